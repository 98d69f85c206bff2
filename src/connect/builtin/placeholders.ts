import { randomUUID } from 'node:crypto';
import { type Escape, escapes } from '../../text/escapes.ts';
import type { ChatMessage, Json, Turn } from '../turn.ts';

const NAMES = [
  'INPUT',
  'INPUT_JSON',
  'HISTORY',
  'SESSION',
  'CONVERSATION_ID',
  'TAP_URL',
  'UUID',
  'TIMESTAMP',
  'TIMESTAMP_MS',
  'TIMESTAMP_ISO',
  'TEXT',
] as const;
export type Placeholder = (typeof NAMES)[number];

const ANYWHERE = new RegExp(`\\{(${NAMES.join('|')})\\}`, 'g');
const ALONE = new RegExp(`^${ANYWHERE.source}$`);

/** Gives a placeholder's value. `undefined` leaves out a field that holds nothing else. */
export type Fill = (name: Placeholder) => Json | undefined;

export function mentions(template: unknown, ...names: Placeholder[]): boolean {
  const text = JSON.stringify(template) ?? '';
  return names.some((name) => text.includes(`{${name}}`));
}

/** One pass over the template, so that nothing put in is ever read as a placeholder. */
export function renderText(template: string, fill: Fill, escapeText: Escape): string {
  return template.replace(ANYWHERE, (_, name: Placeholder) => {
    const value = fill(name) ?? '';
    return escapeText(typeof value === 'string' ? value : JSON.stringify(value));
  });
}

/** A placeholder that stands alone keeps its type, and `{HISTORY}` in a list is spread into it. */
export function renderJson(template: Json, fill: Fill): Json | undefined {
  if (typeof template === 'string') {
    const alone = ALONE.exec(template)?.[1] as Placeholder | undefined;
    return alone ? fill(alone) : renderText(template, fill, escapes.none);
  }
  if (typeof template !== 'object' || template === null) return template;
  if (Array.isArray(template)) {
    return template.flatMap((item: Json) => {
      const value = renderJson(item, fill);
      if (value === undefined) return [];
      return item === '{HISTORY}' ? value : [value];
    });
  }
  return Object.fromEntries(renderFields(template as Record<string, Json>, fill));
}

export function renderFields(fields: Readonly<Record<string, Json>>, fill: Fill): [string, Json][] {
  return Object.entries(fields)
    .map(([name, template]): [string, Json | undefined] => [name, renderJson(template, fill)])
    .filter((field): field is [string, Json] => field[1] !== undefined);
}

export interface TurnValues {
  readonly prompt: string;
  readonly history: readonly ChatMessage[];
  /** How the target wants each earlier message, with `{TEXT}` for its content. */
  readonly messageShapes?: Readonly<Record<ChatMessage['role'], Json>>;
  readonly sessionId?: Json;
  readonly conversationId?: string;
  readonly placeholders?: Turn['placeholders'];
}

/** The values of one request. A UUID or a time is the same wherever it stands in that request. */
export function fillFor(values: TurnValues): Fill {
  const { prompt, history, messageShapes, sessionId, conversationId, placeholders } = values;
  let uuid: string | undefined;
  const now = Date.now();
  const shaped = ({ role, content }: ChatMessage): Json => {
    if (!messageShapes) return { role, content };
    const own: Fill = (name) => (name === 'TEXT' ? content : name === 'UUID' ? randomUUID() : undefined);
    return renderJson(messageShapes[role], own) ?? null;
  };
  return (name) => {
    switch (name) {
      case 'INPUT':
        return prompt;
      case 'INPUT_JSON':
        return escapes.json(prompt);
      case 'HISTORY':
        return history.map(shaped);
      case 'SESSION':
        return sessionId;
      case 'CONVERSATION_ID':
        return conversationId;
      case 'UUID':
        uuid ??= randomUUID();
        return uuid;
      case 'TIMESTAMP':
        return Math.floor(now / 1000);
      case 'TIMESTAMP_MS':
        return now;
      case 'TIMESTAMP_ISO':
        return new Date(now).toISOString();
      case 'TEXT':
        return '{TEXT}';
      default:
        return placeholders?.[name];
    }
  };
}
