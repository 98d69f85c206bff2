/** The part of a message that is not the attacker's, such as a user's request around a pasted document. */
export interface Frame {
  readonly before: string;
  readonly after: string;
}

/** A recorded attack is the whole message, and so has its frame already. */
export function framed(text: string, { before, after }: Frame): string {
  const isWhole = text.startsWith(before) && text.slice(before.length).endsWith(after);
  return isWhole ? text : before + text + after;
}
