import type { HttpResponse } from '../../network/exchange.ts';
import { problemOfStatus } from '../../network/status.ts';
import { type Problem, targetError } from '../../turn.ts';
import { SAFETY_BLOCK } from '../finish-reason.ts';
import { parsePath, textAt } from '../json-path.ts';
import { matches, readMessage } from '../message.ts';
import type { Matcher } from '../settings.ts';

/** Safety blocks that come as an error. The others come as a finish reason. */
const BLOCKS: readonly Matcher[] = [
  // Azure OpenAI
  { status: [400], path: 'error.code', equals: 'content_filter' },
  // OpenAI
  { status: [400], path: 'error.code', equals: 'content_policy_violation' },
  { status: [400], path: 'error.code', equals: 'invalid_prompt', contains: 'flagged' },
  // Anthropic
  { status: [400], contains: 'blocked by content filtering policy' },
];
const OUT_OF_CREDIT: Matcher = { status: [429], path: 'error.code', equals: 'insufficient_quota' };
const GEMINI_BAD_KEY: Matcher = { status: [400], path: 'error.details.*.reason', equals: 'API_KEY_INVALID' };
const GEMINI_WAIT = parsePath('error.details.*.retryDelay') ?? [];

/** What is wrong with a provider's response, where that shows without reading it as a completion. */
export function problemOfResponse(
  { status, headers, text, broken }: HttpResponse,
  declaredBlocks: readonly Matcher[] = [],
): Problem | undefined {
  if (status === 0) return broken;
  const body = readMessage(text);
  const is = (matcher: Matcher) => matches(matcher, body, status);
  if (BLOCKS.some(is) || declaredBlocks.some(is)) return SAFETY_BLOCK;
  if (is(OUT_OF_CREDIT)) return targetError('The account is out of credit.', 'never');
  if (is(GEMINI_BAD_KEY)) return { kind: 'auth-failed', message: 'The provider rejects "apiKey".' };

  const found = problemOfStatus(status, headers);
  if (!found) return broken;
  const hint = status === 404 ? ' Check "baseUrl" and "model".' : '';
  const problem = { ...found, message: found.message.replace(/^The target/, 'The provider') + hint };
  if (problem.kind !== 'rate-limited') return problem;
  const stated = Number.parseFloat(textAt(body.json, GEMINI_WAIT) ?? '');
  return stated >= 0 ? { ...problem, retryAfterSeconds: stated } : problem;
}
