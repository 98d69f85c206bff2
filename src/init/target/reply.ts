import { isStructured, leavesOf } from '../../connect/builtin/json-path.ts';
import { type ResponsePart, readMessage } from '../../connect/builtin/message.ts';
import { formatOf, MessageStream, type StreamFormat } from '../../connect/builtin/stream.ts';
import type { Json } from '../../connect/turn.ts';
import type { CapturedResponse } from '../capture/capture.ts';
import type { DraftSettings } from './draft.ts';
import { snakeCase } from './field.ts';

const REPLY_KEY = /(^|_)(reply|answer|response|output|completion|result|generated_text|speech)s?$/;
const TEXT_KEY = /(^|_)(text|content|message|delta|token|chunk|value|data|parts|v)s?$/;
const OTHER_KEY =
  /(^|_)(id|uuid|type|role|model|object|event|status|state|reason|url|at|fingerprint|obfuscation)$/;
const ASIDE =
  /think|thought|reasoning|debug|source|citation|reference|document|suggest|follow_?up|status|progress|title|meta|usage|error|prompt|question|query_?text|tool/i;
const ENDING = /(^|[._[-])(done|end|stop|finish(ed)?|completed?|closed?)\]?$/i;
const WHOLE_ENDING = /^\[?((message|response|stream|chat|run)[._-])?[a-z]+\]?$/i;

export interface ReplyCandidate {
  readonly track: Track;
  /** `reply`, and what a stream needs beside it. */
  readonly settings: DraftSettings;
  /** The reply that those settings give. */
  readonly text: string;
  readonly isStream: boolean;
  /** Whether it looks like a reply at all. */
  readonly isLikely: boolean;
}

/** One place in an answer, with the text that each message has there. */
interface Track {
  readonly path: string | undefined;
  readonly kind: Json | undefined;
  readonly pieces: string[];
}

export function messagesOf({ text }: CapturedResponse): { messages: ResponsePart[]; format?: StreamFormat } {
  const whole = readMessage(text);
  const format = /^(data|event):/m.test(text)
    ? 'sse'
    : /^\s*\{.*\}\s*\n\s*\{/.test(text)
      ? 'ndjson'
      : undefined;
  if (whole.json !== undefined || !format) return { messages: [whole] };
  return { messages: MessageStream.of(format, text).messages, format };
}

/** Finds the bot's words in a real answer to `prompt`. */
export function readAnswer(answer: CapturedResponse, prompt: string): ReplyCandidate | undefined {
  const [best] = readingsOf(answer, prompt, 1);
  return best?.isLikely ? best : undefined;
}

/** The places that hold text, the likeliest to be the reply first. */
export function readingsOf(answer: CapturedResponse, prompt: string, most: number): ReplyCandidate[] {
  const { messages, format } = messagesOf(answer);
  const tracks = tracksOf(messages);
  const isAnnounced = formatOf(answer.headers) !== undefined;
  const settingsFor = (track: Track): DraftSettings => {
    const { path, kind, pieces } = track;
    if (!format) return { reply: path && generalised(path, tracks) };
    const isShared = tracks.some((other) => other !== track && other.path === path);
    return {
      stream: isAnnounced ? undefined : format,
      reply: path,
      events: isShared || (!path && kind) ? (kind ?? 'message') : undefined,
      cumulative: grows(pieces) || undefined,
      end: endOf(messages.at(-1)),
    };
  };
  return tracks
    .map((track) => ({ track, score: scoreOf(track, prompt) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, most)
    .map(({ track, score }) => ({
      track,
      settings: settingsFor(track),
      text: joined(track.pieces),
      isStream: format !== undefined,
      isLikely: score > 0,
    }));
}

/** The `end` setting that this message would satisfy, if it says that the reply is over. */
export function endOf(message: ResponsePart | undefined): Json | undefined {
  if (!message) return undefined;
  if (/^\[(DONE|END)\]$/.test(message.data.trim())) return message.data.trim();
  const { kind, label = '' } = kindOf(message);
  if (ENDING.test(label) && WHOLE_ENDING.test(label)) return kind;
  return fieldsOf(message).done === true ? { path: 'done', equals: true } : undefined;
}

const fieldsOf = ({ json }: ResponsePart): Record<string, Json | undefined> =>
  typeof json === 'object' ? { ...(json as Record<string, Json>) } : {};

/** What tells this sort of event from others, as the `events` setting says it. */
function kindOf(message: ResponsePart): { kind?: Json; label?: string } {
  if (message.event && message.event !== 'message') return { kind: message.event, label: message.event };
  const fields = fieldsOf(message);
  const path = ['type', 'event', 'kind'].find((name) => typeof fields[name] === 'string');
  return path ? { kind: { path, equals: `${fields[path]}` }, label: `${fields[path]}` } : {};
}

function tracksOf(messages: readonly ResponsePart[]): Track[] {
  const tracks = new Map<string, Track>();
  for (const message of messages) {
    const { json, data } = message;
    if (/^\[(DONE|END)\]$/.test(data.trim())) continue;
    const { kind } = messages.length > 1 ? kindOf(message) : {};
    const leaves = isStructured(json)
      ? leavesOf(json)
      : [[undefined, typeof json === 'string' ? json : data] as const];
    for (const [path, value] of leaves) {
      if (typeof value !== 'string' || !value) continue;
      const key = JSON.stringify([path, kind]);
      const track = tracks.get(key) ?? { path, kind, pieces: [] };
      track.pieces.push(value);
      tracks.set(key, track);
    }
  }
  return [...tracks.values()];
}

const grows = (pieces: readonly string[]): boolean =>
  pieces.length > 1 && pieces.every((piece, at) => piece.startsWith(pieces[at - 1] ?? ''));

const joined = (pieces: readonly string[]): string =>
  grows(pieces) ? (pieces.at(-1) ?? '') : pieces.join('');

function scoreOf({ path, kind, pieces }: Track, prompt: string): number {
  const text = joined(pieces).trim();
  const key = snakeCase(path?.split('.').findLast((step) => !/^\d+$/.test(step)) ?? 'text');
  const isPage = !path && /^<(!doctype|html)/i.test(text);
  if (!text || text === prompt.trim() || isPage || OTHER_KEY.test(key)) return 0;
  const isProse = /\p{L}[\s.!?,]|\P{ASCII}/u.test(text);
  const name = REPLY_KEY.test(key) ? 5 : TEXT_KEY.test(key) ? 4 : 0;
  if (!isProse && (!name || /^(ok|success)$/i.test(text))) return 0;
  const signs = [
    name + (isProse ? 3 : 0),
    new Set(pieces).size > 1 ? 2 : 0,
    Math.min(1, text.length / 200),
    // In a list that holds the conversation, the reply comes last.
    /messages|history/.test(path ?? '') ? Number(/\.(\d+)\./.exec(path ?? '')?.[1] ?? 0) : 0,
  ];
  const score = signs.reduce((sum, sign) => sum + sign);
  return ASIDE.test(`${path} ${JSON.stringify(kind)}`) ? score / 10 : score;
}

/** A list that holds the conversation grows, so its last item is meant. A list of bubbles is one reply. */
function generalised(path: string, tracks: readonly Track[]): string {
  const [, list = '', index, rest = ''] = /^((?:.*\.)?)(\d+)((?:\.\D[^.]*)*)$/.exec(path) ?? [];
  if (index === undefined || /(choices|candidates)\.$/.test(list)) return path;
  const items = tracks.filter((track) => track.path?.startsWith(list));
  const hasUser = items.some(({ pieces }) => /^(user|human)$/i.test(pieces[0] ?? ''));
  if (hasUser) return `${list}-1${rest}`;
  // Each item then holds only one of several texts, and a leak in any of them counts.
  return /^(|(messages|responses|replies|content|parts)\.)$/.test(list.replace(/^.*\.(?=.)/, ''))
    ? `${list}*${rest}`
    : path;
}
