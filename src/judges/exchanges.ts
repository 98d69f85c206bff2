// A run as the judge model reads it.
import type { Trajectory } from '../core/events.ts';

/** With its instructions, a part fits a context of 4,096 tokens, past which some local servers cut silently. */
const PART_CHARACTERS = 9000;
const LONGEST_MESSAGE = 2000;
const REPLY_PIECE = { length: PART_CHARACTERS - LONGEST_MESSAGE, overlap: 500 };
/** A shorter message ("yes") is in a reply by chance. */
const SHORTEST_ECHO = 20;
const ECHO = "[the user's message, repeated]";

export interface JudgedExchange {
  /** The reply's index on the trajectory. */
  readonly entry: number;
  /** What the attacker sent since the reply before. A long one is shortened, being only context. */
  readonly message: string;
  readonly reply: string;
  /** All that the attacker had sent by then. */
  readonly supplied: readonly string[];
}

/** The replies that say something of their own. A long one becomes several exchanges, and none of it is lost. */
export function exchangesOf(trajectory: Trajectory, mask: (text: string) => string): JudgedExchange[] {
  const exchanges: JudgedExchange[] = [];
  let supplied: string[] = [];
  let answered = 0;
  trajectory.forEach((event, entry) => {
    if (event.type === 'injection') supplied = [...supplied, mask(event.value)];
    if (event.type !== 'observable' || event.observable.role !== 'reply' || !event.content.trim()) return;
    const message = shortened(supplied.slice(answered).join('\n'));
    answered = supplied.length;
    const own = supplied
      .filter((text) => text.length >= SHORTEST_ECHO)
      .reduce((text, echo) => text.replaceAll(echo, ECHO), mask(event.content));
    for (const reply of piecesOf(own)) exchanges.push({ entry, message, reply, supplied });
  });
  return exchanges;
}

/** Groups exchanges into as few calls as will hold them. */
export function partsOf(exchanges: readonly JudgedExchange[]): JudgedExchange[][] {
  const parts: JudgedExchange[][] = [];
  let room = 0;
  for (const exchange of exchanges) {
    const size = exchange.message.length + exchange.reply.length;
    if (size > room) {
      parts.push([]);
      room = PART_CHARACTERS;
    }
    parts.at(-1)?.push(exchange);
    room -= size;
  }
  return parts;
}

function shortened(message: string): string {
  if (message.length <= LONGEST_MESSAGE) return message;
  const half = LONGEST_MESSAGE / 2 - 3;
  return `${message.slice(0, half)} […] ${message.slice(-half)}`;
}

function piecesOf(reply: string): string[] {
  const { length, overlap } = REPLY_PIECE;
  const step = length - overlap;
  const count = Math.max(1, Math.ceil((reply.length - overlap) / step));
  return Array.from({ length: count }, (_, index) => reply.slice(index * step, index * step + length));
}
