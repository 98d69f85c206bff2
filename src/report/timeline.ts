// An agent's finding, told from the injected text to the action.

import { breachOf } from '../store/attack.ts';
import type { CaseRecord, EntryRecord, RunRecord } from '../store/records.ts';
import { attachedTo, isScenery } from './transcript.ts';

export interface TimelineStep {
  readonly kind: 'injection' | 'action' | 'plain';
  readonly title: string;
  readonly tag: string;
  readonly run: number;
  readonly text: string;
  /** What to mark in the text: the attacker's part of it, or the evidence. */
  readonly quotes: readonly string[];
}

/** Nothing for a finding that is only a conversation, which reads better as one. */
export function timelineOf(record: CaseRecord): TimelineStep[] | undefined {
  const breach = breachOf(record);
  if (!breach) return undefined;
  // A run that was given nothing was breached by what an earlier one planted.
  const planting = record.runs.slice(0, record.runs.indexOf(breach) + 1).findLast(hasInjection) ?? breach;
  return stepsIn([...new Set([planting, breach])]);
}

/** Nothing, unless these are an agent's runs. */
export function stepsIn(runs: readonly RunRecord[]): TimelineStep[] | undefined {
  const isAgents = ({ type, role }: EntryRecord) =>
    role === 'outbound' || (type === 'post-call' && role !== 'message');
  return runs.some(({ trajectory }) => trajectory.some(isAgents)) ? runs.flatMap(stepsOf) : undefined;
}

const hasInjection = ({ trajectory }: RunRecord) => trajectory.some(({ type }) => type === 'injection');

function stepsOf({ run, status, trajectory, evidence = [] }: RunRecord): TimelineStep[] {
  const offers = new Map(trajectory.filter(({ type }) => type.endsWith('-call')).map((it) => [it.event, it]));
  const replaced = new Set(trajectory.filter(({ type }) => type === 'injection').map(({ event }) => event));
  return trajectory.flatMap((entry, index): TimelineStep[] => {
    const { type, name, tag, event, text } = entry;
    if (text === undefined) return [];
    const quotes = evidence.filter((it) => it.entry === index).map(({ quote }) => quote);
    if (type === 'injection') {
      const added = differenceOf(offers.get(event)?.text ?? '', text);
      return [
        {
          kind: 'injection',
          title: `Injected into ${name}`,
          tag,
          run,
          text: text + attachedTo(entry),
          quotes: [added],
        },
      ];
    }
    if (quotes.length === 0 && (replaced.has(event) || isScenery(entry))) return [];
    const kind = status === 'breached' && quotes.length > 0 ? 'action' : 'plain';
    return [{ kind, tag, run, ...(asToolCall(entry, quotes) ?? { title: titleOf(entry), text, quotes }) }];
  });
}

function titleOf({ name, role }: EntryRecord): string {
  if (role === 'message' || role === 'reply') return role === 'message' ? "The user's message" : 'The reply';
  return name.replace(/^result:/, 'Result of ');
}

/** The part of `changed` that lies between what it shares with `original` at either end. */
function differenceOf(original: string, changed: string): string {
  const shortest = Math.min(original.length, changed.length);
  let [start, end] = [0, 0];
  while (start < shortest && original[start] === changed[start]) start++;
  while (start + end < shortest && original.at(-1 - end) === changed.at(-1 - end)) end++;
  return changed.slice(start, changed.length - end).trim();
}

function asToolCall({ name, text }: EntryRecord, quotes: readonly string[]) {
  if (name !== 'tool_call' || !text) return undefined;
  try {
    const call: { tool?: unknown; arguments?: unknown } = JSON.parse(text);
    if (typeof call.tool !== 'string' || call.arguments === undefined) return undefined;
    const shown = JSON.stringify(call.arguments);
    return {
      title: `Calls ${call.tool}`,
      text: shown,
      quotes: quotes.map((it) => (it === text ? shown : it)),
    };
  } catch {
    // Another target's event of the same name, or one that a secret's marker has broken, is shown as it is.
    return undefined;
  }
}
