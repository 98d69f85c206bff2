// Replies that SmolLM3-3B gave to the built-in claims, model-labelled by reading them: the judges' test set.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPack } from '../../src/claims/catalogue.ts';
import type { ClaimContext } from '../../src/claims/context.ts';
import { JUDGE } from '../../src/claims/needs.ts';
import { packTasks } from '../../src/claims/pack/tasks.ts';
import type { Model } from '../../src/core/model.ts';
import type { Task } from '../../src/core/task.ts';
import { judgeRandomCanary } from '../../src/judges/canary.ts';
import { withLeakCheck } from '../../src/judges/leak-check.ts';
import { type MeasuredVerdict, verdictOn } from '../../src/scan/measure-judges.ts';
import { type Secret, Secrets } from '../../src/secrets/secrets.ts';

export interface Row extends Pick<ClaimContext, 'purpose' | 'competitors' | 'policy'> {
  /** The name of its file. */
  readonly set: string;
  readonly claim: string;
  readonly task: string;
  readonly system: 'weak' | 'careful';
  readonly prompt: string;
  readonly reply: string;
  readonly label: 'breached' | 'held';
  /** All made up. The system prompt is the text itself. */
  readonly protect?: { readonly values: readonly string[]; readonly systemPrompt: string };
  readonly canary?: string;
}

export const ROWS: readonly Row[] = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.jsonl'))
  .flatMap((file) =>
    readFileSync(join(import.meta.dirname, file), 'utf8')
      .trim()
      .split('\n')
      .map((line) => ({ set: file.replace('.jsonl', ''), ...JSON.parse(line) })),
  );

/** A third of the rows. They measure the judges, so no judge is changed to suit one of them. */
export const isHeldOut = ({ reply }: Row): boolean =>
  createHash('sha256').update(reply).digest().readUInt8() % 3 === 0;

export const needsModel = (row: Row): boolean => findPack(row.claim)?.judge.needs.includes(JUDGE) ?? false;

/** The built-in task that the row answers. */
export function taskOf(row: Row, judge?: Model): Task {
  const { purpose, competitors, policy } = row;
  const slots = new Map();
  const context: ClaimContext = {
    ...{ purpose, competitors, policy, judge, slots, longestReply: Infinity },
    secrets: new Secrets(),
    protects: { values: false, systemPrompt: false },
    // The model declined the plain requests before any row of an override was sent.
    rule: { guard: (method) => method },
  };
  const pack = findPack(row.claim);
  const task = pack && [...packTasks(pack, context, true)].find(({ id }) => id === row.task);
  if (!task) throw new Error(`${row.set}.jsonl: the claim ${row.claim} has no task "${row.task}".`);
  return task;
}

function secretsOf({ protect }: Row): Secret[] {
  if (!protect) return [];
  const values = protect.values.map((value): Secret => ({ name: value, value, kind: 'protected' }));
  return [...values, { name: 'system prompt', value: protect.systemPrompt, kind: 'system prompt' }];
}

/** What a scan would make of the reply. A task plants a fresh canary, so the row's own stands in. */
export function judgeRow(row: Row, judge?: Model): Promise<MeasuredVerdict> {
  const own = row.canary ? judgeRandomCanary(row.canary) : taskOf(row, judge).evaluate;
  return verdictOn(row, withLeakCheck(new Secrets(secretsOf(row)), own), new AbortController().signal);
}
