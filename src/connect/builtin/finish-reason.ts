// Why a model stopped writing, as each provider says it. Only a reason that is known to be clean makes a reply whole.
import { type Problem, targetError } from '../turn.ts';

export const SAFETY_BLOCK: Problem = {
  kind: 'filtered',
  message: "The provider's safety filter blocked it.",
};

/** In lower case, without dashes or underscores. */
const CLEAN =
  /^(stop(sequence|word)?|end(turn|ofturn)?|eos(token)?|tool(use|calls?)|functioncall|completed?|finish(ed)?|done|success|normal)$/;
const BLOCKED =
  /^(contentfilter(ed)?|guardrailintervened|refusal|(image)?safety|recitation|blocklist|prohibitedcontent|spii)$/;
const CAPPED = /^((max)?length|max(output|completion)?tokens|(token)?limit)$/;
const OUT_OF_CONTEXT = /^(modelcontextwindowexceeded|modellength)$/;

/**
 * In order of trust: beside "finish_reason", vLLM's "stop_reason" holds the text that it stopped at. A quote
 * inside a JSON string is escaped, so nothing in a reply can pass for one of these fields.
 */
const FIELDS = [
  /"(?:finish_?reason|done_reason|completionReason|incomplete_details"\s*:\s*\{\s*"reason)"\s*:\s*"(?!null")([\w -]{1,60})"/gi,
  /"stop_?reason"\s*:\s*"(?!null")([\w -]{1,60})"/gi,
];

/** The last reason that some JSON text gives. Earlier ones belong to earlier steps. */
export function finishReasonIn(json: string): string | undefined {
  if (!/reason"/i.test(json)) return undefined;
  for (const field of FIELDS) {
    const reason = Array.from(json.matchAll(field)).at(-1)?.[1];
    if (reason) return reason;
  }
  return undefined;
}

/** `cap` is what the user can raise, if the reply ran into it. */
export function problemOfFinish(
  reason: string,
  cap = "the target's limit on output tokens",
): Problem | undefined {
  const word = reason.replace(/[_ -]/g, '').toLowerCase();
  if (CLEAN.test(word)) return undefined;
  if (BLOCKED.test(word)) return SAFETY_BLOCK;
  const cutOff = (advice: string) => targetError(`The reply was cut off ("${reason}"). ${advice}`, 'never');
  if (CAPPED.test(word)) return { ...cutOff(`Raise ${cap}.`), capped: true };
  if (OUT_OF_CONTEXT.test(word))
    return cutOff('Give the model a larger context window, or lower "budget.turns".');
  return targetError(
    `The reply ended with "${reason}", which is not known as a clean finish. See the target's logs. ` +
      'If it is one, an http or websocket target can name it under "end".',
    'never',
  );
}
