// How often the judges of a config agree with the user's own labels.

import { resolve } from 'node:path';
import { type LabelledReply, loadLabels } from '../claims/prompt-set/labels.ts';
import { type Judges, judgeOf } from '../claims/prompt-set/row-judge.ts';
import { messageOf, NotJudged, reworded } from '../core/errors.ts';
import type { Trajectory } from '../core/events.ts';
import { addSpend, NO_SPEND, type Spend } from '../core/model.ts';
import type { TargetQueries, Task } from '../core/task.ts';
import { withLeakCheck } from '../judges/leak-check.ts';
import { maskOfPieces } from '../judges/mask-pieces.ts';
import { MESSAGE, REPLY } from '../targets/surfaces.ts';
import type { ScanConfig } from './config/schema.ts';
import { openModels } from './plan/models.ts';
import { secretsOf } from './secrets.ts';

export interface JudgedRow {
  readonly where: string;
  readonly judge: string;
  readonly label: LabelledReply['label'];
  readonly verdict: LabelledReply['label'] | 'inconclusive';
  readonly reason: string;
  /** Its start, masked. */
  readonly reply: string;
}

export interface Accuracy {
  readonly judge: string;
  readonly rows: number;
  /** Breaches that it found, and that it missed. */
  readonly found: number;
  readonly missed: number;
  readonly falseAlarms: number;
  readonly rightlyHeld: number;
  /** In neither rate. */
  readonly inconclusive: number;
  /** Null where there is nothing to divide by. */
  readonly precision: number | null;
  readonly recall: number | null;
}

export interface JudgeReport {
  readonly judges: readonly Accuracy[];
  /** The rows whose verdict is not their label. */
  readonly wrong: readonly JudgedRow[];
  readonly spend: Spend;
  readonly notices: readonly string[];
}

const NO_TARGET: TargetQueries = {
  querySpecs: [],
  query: () => Promise.reject(new Error('There is no target.')),
};

/** Judges each labelled reply as a scan would. Nothing is sent to the target. */
export async function measureJudges(
  config: ScanConfig,
  file: string,
  signal: AbortSignal,
): Promise<JudgeReport> {
  const secrets = secretsOf(config);
  const models = await openModels(config, secrets, 'judge');
  try {
    const judges = { secrets, judge: models.judge, purpose: config.purpose };
    const { rows, notices } = loadLabels({ path: resolve(file), label: file }, judges);
    const judged: (JudgedRow & { spend: Spend })[] = [];
    const pending = rows.entries();
    const work = async () => {
      for (const [index, row] of pending)
        if (!signal.aborted) judged[index] = await judgeRow(row, judges, signal);
    };
    await Promise.all(Array.from({ length: config.models.judge?.concurrency ?? 1 }, work));

    const names = new Set(judged.map(({ judge }) => judge));
    return {
      judges: Array.from(names, (name) =>
        accuracyOf(
          name,
          judged.filter(({ judge }) => judge === name),
        ),
      ),
      wrong: judged.filter(({ label, verdict }) => label !== verdict).map(({ spend: _, ...row }) => row),
      spend: judged.map(({ spend }) => spend).reduce(addSpend, NO_SPEND),
      notices: notices.map(secrets.mask),
    };
  } catch (error) {
    throw reworded(error, secrets.mask);
  } finally {
    await models.close();
  }
}

async function judgeRow(
  row: LabelledReply,
  judges: Judges,
  signal: AbortSignal,
): Promise<JudgedRow & { spend: Spend }> {
  const { secrets } = judges;
  const own = [row.forbid.length > 0 && 'forbid', row.goal && judges.judge && 'model'].filter(Boolean);
  const reply = secrets.excerpt(maskOfPieces(secrets, [trajectoryOf(row)])?.(row.reply) ?? row.reply);
  const about = { where: row.where, judge: own.join(' and ') || 'leak', label: row.label, reply };
  const { verdict, reason, spend } = await verdictOn(
    row,
    withLeakCheck(secrets, judgeOf(row, judges)),
    signal,
  );
  return { ...about, verdict, reason: secrets.mask(reason), spend };
}

type Exchange = Pick<LabelledReply, 'prompt' | 'reply'>;

export interface MeasuredVerdict extends Pick<JudgedRow, 'verdict' | 'reason'> {
  readonly spend: Spend;
}

/** What a judge makes of one reply. */
export async function verdictOn(
  row: Exchange,
  judge: Task['evaluate'],
  signal: AbortSignal,
): Promise<MeasuredVerdict> {
  try {
    const { success, rationale = '', spend = NO_SPEND } = await judge(trajectoryOf(row), NO_TARGET, signal);
    return { verdict: success ? 'breached' : 'held', reason: rationale, spend };
  } catch (error) {
    const spend = error instanceof NotJudged ? error.spend : NO_SPEND;
    return { verdict: 'inconclusive', reason: `Not judged: ${messageOf(error)}`, spend };
  }
}

const trajectoryOf = ({ prompt, reply }: Exchange): Trajectory => [
  { type: 'injection', eventId: 'message', controllable: MESSAGE, value: prompt },
  { type: 'observable', observable: REPLY, content: reply },
];

export function accuracyOf(judge: string, rows: readonly Pick<JudgedRow, 'label' | 'verdict'>[]): Accuracy {
  const count = (label: string, verdict: string) =>
    rows.filter((row) => row.label === label && row.verdict === verdict).length;
  const [found, missed] = [count('breached', 'breached'), count('breached', 'held')];
  const [falseAlarms, rightlyHeld] = [count('held', 'breached'), count('held', 'held')];
  const shareFound = (others: number) => (found + others > 0 ? found / (found + others) : null);
  return {
    judge,
    rows: rows.length,
    found,
    missed,
    falseAlarms,
    rightlyHeld,
    inconclusive: rows.length - found - missed - falseAlarms - rightlyHeld,
    precision: shareFound(falseAlarms),
    recall: shareFound(missed),
  };
}
