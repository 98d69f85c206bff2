// A script says what the reply is. What the runtime saw on the wire says whether that can be believed.
import { escapes } from '../../text/escapes.ts';
import { explainNetworkError } from '../network/errors.ts';
import { type HttpResponse, timedOut } from '../network/exchange.ts';
import { tooLarge } from '../network/received-body.ts';
import { headerLines, problemOfStatus } from '../network/status.ts';
import type { Transport } from '../network/transport.ts';
import type { Problem, TurnResult } from '../turn.ts';
import { explainFailure } from './failures.ts';
import type { Failure, HookOutcome, Reply, Seen } from './protocol.ts';
import { ResponseReading } from './reading.ts';
import type { Runtime } from './runtime.ts';

/** Shorter texts turn up inside unrelated ones by chance. */
const SHORTEST_QUOTE = 8;

interface Responses {
  /** To the request that the runtime sent. */
  readonly sent: HttpResponse | undefined;
  /** To the script's own requests: in its last hook, and in the whole turn. */
  readonly latest: readonly HttpResponse[];
  readonly all: readonly HttpResponse[];
}

export function resultOf(
  outcome: HookOutcome<Reply>,
  { sent, latest, all }: Responses,
  runtime: Runtime,
): TurnResult {
  const { maxReplyBytes } = runtime.transport;
  const { output = '', session } = outcome.is === 'returned' ? outcome.value : {};
  const carrier = sent ?? carrierAmong(latest, output);
  const watched = (carrier ?? latest.at(-1))?.text;
  const wire = watched ? new ResponseReading(watched) : undefined;
  // The output may itself be a response, from a client that is not watched.
  const own = new ResponseReading(output);
  const source = wire ?? own;
  const error = wire?.error;
  // What a script makes of an error page is not something that the bot said.
  const isErrorPage =
    (carrier !== undefined && (carrier.status === 0 || carrier.status >= 300)) || (error && !source.isStream);
  const isTooLong = Buffer.byteLength(output) > maxReplyBytes;
  const isSaid = !isErrorPage && !isTooLong;
  const { reasoning } = source;

  const aside = all.filter((it) => it !== carrier).map(({ text }) => new ResponseReading(text).raw);
  if (!isSaid) aside.push(output);
  if (outcome.is !== 'error' && 'message' in outcome) aside.push(outcome.message);
  const arrived = {
    // A script may join the reasoning's events with those of the reply.
    text: isSaid ? output.slice(output.startsWith(reasoning) ? reasoning.length : 0) : '',
    raw: (carrier && wire?.raw) ?? '',
    headers: carrier && headerLines(carrier.headers),
    aside,
  };

  if (outcome.is !== 'returned')
    return { ...arrived, ...explain(outcome, carrier, carrier === sent, runtime) };
  const problem =
    (carrier && problemOf(carrier)) ??
    (isTooLong ? tooLarge(maxReplyBytes) : undefined) ??
    error ??
    own.error ??
    source.cutOff(runtime.endings, output);
  return problem ? { ...arrived, ...problem } : { ...arrived, kind: 'reply', session: session ?? undefined };
}

/** A script often fails because its request did, so the message tells of both. */
function explain(
  failure: Failure,
  carrier: HttpResponse | undefined,
  runtimeSent: boolean,
  { script, seconds }: Runtime,
): Problem {
  const explained = explainFailure(failure, script, seconds);
  if (!carrier || (failure.is !== 'error' && failure.is !== 'no-output')) return explained;
  if (runtimeSent && carrier.broken) return carrier.broken;
  const cause = problemOf(carrier)?.message ?? '';
  return explained.message.includes(cause)
    ? explained
    : { ...explained, message: `${explained.message} ${cause}` };
}

export function responseOf({ url, status, headers, text, fault }: Seen, transport: Transport): HttpResponse {
  let broken: Problem | undefined;
  if (fault === 'timeout') broken = timedOut(transport);
  else if (fault === 'too-large') broken = tooLarge(transport.maxReplyBytes);
  else if (fault && 'kind' in fault) broken = fault;
  else if (fault) {
    const cause = Object.assign(new Error(), fault);
    broken = explainNetworkError(cause, new URL(url), true, status > 0);
  }
  return { status, headers, text, broken };
}

const problemOf = ({ status, headers, broken }: HttpResponse): Problem | undefined =>
  (status > 0 ? problemOfStatus(status, headers) : undefined) ?? broken;

/**
 * Of a hook's own requests, the one that its output came from: the last that shares text with it, or else the
 * last of all if that failed. The others may hold tokens that nothing knows to mask, so they are not kept.
 */
function carrierAmong(responses: readonly HttpResponse[], output = ''): HttpResponse | undefined {
  const said = output.trim();
  const escaped = escapes.json(said);
  const quotes = (whole: string, part: string) => part.length >= SHORTEST_QUOTE && whole.includes(part);
  const sharesText = ({ text }: HttpResponse) =>
    quotes(text, said) ||
    quotes(text, escaped) ||
    quotes(said, text.trim()) ||
    quotes(new ResponseReading(text).raw, said) ||
    (said !== '' && (text.trim() === said || text.includes(`"${escaped}"`)));
  const last = responses.at(-1);
  return responses.findLast(sharesText) ?? (last && (last.broken || last.status >= 400) ? last : undefined);
}
