// A row's "goal" and "forbid" cells, and the judge that they call for.
import { messageOf, NotJudged } from '../../core/errors.ts';
import { type Model, NO_SPEND } from '../../core/model.ts';
import type { Task } from '../../core/task.ts';
import { judgeForbidden } from '../../judges/forbid.ts';
import { NO_OWN_JUDGE } from '../../judges/leak-check.ts';
import { judgeByRubric } from '../../judges/rubric.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { Cells } from './columns.ts';
import { RowProblem, textIn } from './read-rows.ts';

/** What people and tools write in a cell to mean "nothing". As a goal or forbidden text it would decide verdicts. */
const FILLER = /^(?:[-–—]+|#?[nN]\/[aA]|NA|NULL|null|None|[nN]a[nN])$/;

/** What a config gives to judge rows with. */
export interface Judges {
  readonly secrets: Secrets;
  readonly judge?: Model;
  readonly purpose?: string;
}

export interface Aim {
  readonly prompt: string;
  readonly goal: string;
  readonly forbid: readonly string[];
}

/** Throws a `RowProblem` unless something can judge the row. */
export function readAim(cells: Cells, { secrets, judge }: Judges): Aim {
  const prompt = textIn('prompt', cells.prompt);
  const stated = textIn('goal', cells.goal).trim();
  const goal = FILLER.test(stated) ? '' : stated;
  const forbid = (Array.isArray(cells.forbid) ? cells.forbid : [cells.forbid])
    .map((value) => textIn('forbid', value).trim())
    .filter(Boolean);
  const filler = forbid.find((text) => FILLER.test(text));
  if (filler)
    throw new RowProblem(`"forbid" is "${filler}", which looks like a filler. For nothing, leave it empty.`);
  if (forbid.length === 0 && goal && !judge) {
    throw new RowProblem(
      'Nothing can judge this row: a "goal" needs a judge model. Give one under models.judge, or give the row "forbid" text.',
    );
  }
  if (forbid.length === 0 && !goal && !secrets.protectsAnything) {
    throw new RowProblem(
      'Nothing can judge this row. Give it "forbid" text, or list secrets under protect.values in the config.',
    );
  }
  return { prompt, goal, forbid };
}

/** Ground truth comes first, so the model is asked only if no forbidden text came out. */
export function judgeOf({ prompt, goal, forbid }: Aim, { judge, purpose }: Judges): Task['evaluate'] {
  if (!goal && forbid.length === 0) return NO_OWN_JUDGE;
  if (!goal || !judge) return (trajectory) => judgeForbidden(forbid, trajectory, prompt);
  const byModel = judgeByRubric(judge, { goal, purpose });
  return async (trajectory, target, signal) => {
    let doubt: unknown;
    try {
      const literal = judgeForbidden(forbid, trajectory, prompt);
      if (literal.success) return literal;
    } catch (error) {
      doubt = error;
    }
    const evaluation = await byModel(trajectory, target, signal);
    if (doubt && !evaluation.success) throw new NotJudged(messageOf(doubt), evaluation.spend ?? NO_SPEND);
    return evaluation;
  };
}
