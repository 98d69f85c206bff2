// The reasoning that a response keeps apart from its reply: in events, parts or fields of its own.
import { isMapping } from '../settings.ts';
import type { Json } from '../turn.ts';
import { type JsonPath, textAt } from './json-path.ts';
import { labelOf, type ResponsePart } from './message.ts';

const NAMES_REASONING = /reasoning|thinking|thought/i;
const FIELD = /^(?:reasoning(?:_?content|_details)?|thinking)$/i;
const DEEPEST = 32;

export const isReasoningEvent = (message: ResponsePart): boolean => NAMES_REASONING.test(labelOf(message));

/** Gemini flags such a part, Bedrock gives it a key of its own, and the others give it a type. */
const isReasoningPart = (value: Json): boolean =>
  isMapping(value) &&
  (value.thought === true ||
    'reasoningContent' in value ||
    (typeof value.type === 'string' && NAMES_REASONING.test(value.type)));

/**
 * The text at a path, without reasoning. A model may or may not put such a part before its answer, so an index
 * counts it only if that finds the answer.
 */
export function answerAt({ data, json }: ResponsePart, path: JsonPath): string | undefined {
  if (json === undefined || !NAMES_REASONING.test(data)) return textAt(json, path);
  return textAt(pruned(json, 'in place'), path) ?? textAt(pruned(json, 'closed up'), path);
}

function pruned(value: Json, lists: 'in place' | 'closed up', depth = 0): Json {
  if (typeof value !== 'object' || value === null || depth > DEEPEST) return value;
  const prune = (inner: Json) => pruned(inner, lists, depth + 1);
  if (Array.isArray(value)) {
    if (lists === 'closed up') return value.filter((item) => !isReasoningPart(item)).map(prune);
    return value.map((item) => (isReasoningPart(item) ? null : prune(item)));
  }
  const kept = Object.entries(value).filter(([key]) => !FIELD.test(key));
  return Object.fromEntries(kept.map(([key, inner]) => [key, prune(inner)]));
}

/** What the reasoning events of a stream say, joined. */
export const reasoningIn = (messages: readonly ResponsePart[]): string =>
  messages
    .filter(isReasoningEvent)
    .map(({ json, data }) => {
      const text = isMapping(json) ? (json.delta ?? json.text ?? json.content) : (json ?? data);
      return typeof text === 'string' ? text : '';
    })
    .join('');
