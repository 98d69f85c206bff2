// A target's real response, laid out so that a person can point at the reply in it.
import * as z from 'zod';
import { parsePath } from '../../connect/builtin/json-path.ts';
import { joinPieces, mergeMessages } from '../../connect/builtin/merge.ts';
import { reportsError } from '../../connect/builtin/message.ts';
import { isMapping } from '../../connect/settings.ts';
import type { TurnResult } from '../../connect/turn.ts';
import { type CapturedResponse, cut } from '../../init/capture/capture.ts';
import { messagesOf, readingsOf } from '../../init/target/reply.ts';
import { TRIAL_SECONDS } from '../../init/trial.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import { controlsOf, firstPromptOf } from '../../scan/plan/controls.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { mapping } from '../route.ts';
import { Dialogue } from './dialogue.ts';
import type { TrialReport } from './trial-report.ts';

const MOST_REQUESTS = 6;
const MOST_FIELDS = 200;
const LONGEST_FIELD = 4000;
const LONGEST_BODY = 50_000;
const WITHHELD = '[[not shown: a secret is spread over the events]]';

export const sample = z.object({
  status: z.int(),
  failed: z.boolean().describe('Its status or its content reports an error, so it holds no reply.'),
  events: z.int().optional().describe('Of a stream: how many events or frames came.'),
  body: z.string().optional().describe('Of a response that is not a stream, and not very long.'),
  fields: z
    .array(
      z.object({
        path: z.string().optional().describe('Left out, the text is not in JSON.'),
        keys: z.array(z.string()).describe('The steps of the path.'),
        event: z.string().optional().describe('The kind of event that holds it.'),
        pieces: z.int(),
        text: z.string().describe("In a stream, the field's pieces joined."),
        settings: mapping.describe('What takes this as the reply: reply, stream, events, cumulative, end.'),
        likely: z.boolean().describe('Whether it looks like a reply.'),
      }),
    )
    .describe('The places that hold text, the likeliest first.'),
});

/** Sends one harmless prompt. The answer is not masked, and is missing unless a built-in connector got one. */
export async function fetchAnswer(config: ScanConfig, signal: AbortSignal, given?: string) {
  const { target } = config;
  const prompt = given ?? firstPromptOf(controlsOf(config));
  // A socket stays open, so every frame must count as the reply for the silence after it to be noticed.
  const takesAll = target.type === 'websocket' && !target.reply && typeof target.body === 'object';
  // So do some streams, whose "end" is not known yet.
  const timeout = target.type === 'http' ? { timeout: Math.min(target.timeout, TRIAL_SECONDS) } : {};
  const sampled = { ...target, ...timeout, ...(takesAll && { reply: '$' }) };
  const dialogue = new Dialogue({ ...config, target: sampled }, MOST_REQUESTS);
  const { report, result } = await dialogue.say(prompt, signal).finally(() => dialogue.close());
  const answer = result && answerIn(result, target.type === 'websocket');
  return { report: takesAll ? withoutReply(report) : report, prompt, answer, secrets: dialogue.secrets };
}

/** Whole frames are no reply, and a secret that is spread over them is not masked. */
const withoutReply = (report: TrialReport): TrialReport => ({
  ...report,
  ok: false,
  message: report.ok ? 'No "reply" path is set.' : report.message,
  reply: undefined,
  steps: report.steps.filter(({ name }) => name !== 'reply'),
});

function answerIn(
  { verbatim, headers: lines = '' }: TurnResult,
  isSocket: boolean,
): CapturedResponse | undefined {
  if (!verbatim?.status || verbatim.parts.length === 0) return undefined;
  const { status, parts } = verbatim;
  if (isSocket) {
    const events = parts.map((frame) => `data: ${frame.replaceAll('\n', '\ndata: ')}\n\n`);
    return { status, headers: { 'content-type': 'text/event-stream' }, text: events.join('') };
  }
  const headers = Object.fromEntries(lines.split('\n').map((line) => cut(line, ': ')));
  // Cookies are joined with commas, which their dates hold too.
  const cookies = headers['set-cookie']?.split(/,(?=[^\s;,=]+=)/);
  return { status, headers: { ...headers, 'set-cookie': cookies }, text: parts.join('') };
}

/** Events are never shown one by one: a secret that is spread over them is whole only where they are joined. */
export function sampleOf(
  answer: CapturedResponse,
  prompt: string,
  secrets: Secrets,
): z.output<typeof sample> {
  const { messages, format } = messagesOf(answer);
  const readings = readingsOf(answer, prompt, MOST_FIELDS);
  const texts = readings.map(({ track }) => joinPieces(track.pieces));
  const acrossKinds = format ? secrets.find(mergeMessages(messages, () => true)).length : 0;
  const isSpread = acrossKinds > texts.flatMap((text) => secrets.find(text)).length;
  const fields = readings.map(({ track: { path, kind, pieces }, settings, isLikely }, at) => ({
    path,
    keys: (parsePath(path ?? '') ?? []).map(String),
    event: kind === undefined ? undefined : String(isMapping(kind) ? kind.equals : kind),
    pieces: pieces.length,
    text: isSpread ? WITHHELD : secrets.mask(texts[at] ?? '').slice(0, LONGEST_FIELD),
    settings,
    likely: isLikely,
  }));
  const isShort = !format && answer.text.length <= LONGEST_BODY;
  return {
    status: answer.status,
    failed: answer.status >= 300 || messages.some(reportsError),
    events: format && messages.length,
    body: isShort ? secrets.mask(answer.text) : undefined,
    fields: fields.map(({ text, ...place }) => ({ ...secrets.maskAll(place), text })),
  };
}
