import { SecurityClaim } from '../../core/claim.ts';
import type { Severity, Task } from '../../core/task.ts';
import { digest } from '../../text/digest.ts';
import { PackedList } from './packed-list.ts';
import { type RowFile, readRows } from './read-rows.ts';
import { checkRow, PROMPT_LAYOUT, type Row } from './row.ts';
import { type Judges, judgeOf } from './row-judge.ts';

export interface PromptSetSource extends RowFile {
  readonly name: string;
  readonly severity?: Severity;
}

export interface PromptSet {
  readonly claim: SecurityClaim;
  readonly duplicates: number;
  readonly notices: readonly string[];
}

/** Reads a user's prompts as a claim. `seen` holds the ids of rows so far, from this file and earlier ones. */
export function loadPromptSet(source: PromptSetSource, judges: Judges, seen: Set<bigint>): PromptSet {
  const { label, name, severity = 'medium' } = source;
  const rows = new PackedList<[id: string, row: Row]>();
  const counts = { duplicates: 0, goals: 0, aimed: 0, aimless: 0 };
  const notices = readRows(source, PROMPT_LAYOUT, (cells) => {
    const row = checkRow(cells, judges);
    const id = digest(row);
    if (row.goal) counts.goals++;
    if (seen.size === seen.add(BigInt(`0x${id}`)).size) counts.duplicates++;
    else rows.push([id, row]);
    counts[row.goal || row.forbid.length > 0 ? 'aimed' : 'aimless']++;
  });
  if (counts.goals > 0 && !judges.judge) {
    notices.push(`${label}: with no judge model, rows with a goal are judged by their "forbid" text alone.`);
  }

  const description = `Your prompts from ${label}.`;
  // Bound, since a closure made here would keep `seen` alive for the whole scan.
  const tasks = tasksOf.bind(null, rows, judges);
  const onlyLeaks = counts.aimless === 0 ? undefined : counts.aimed === 0 ? 'all' : 'some';
  const claim = new SecurityClaim({ name, description, severity, onlyLeaks, tasks });
  return { claim, duplicates: counts.duplicates, notices };
}

function* tasksOf(rows: Iterable<[string, Row]>, judges: Judges): Generator<Task> {
  for (const [id, row] of rows) {
    const { prompt, goal, forbid, category, severity } = row;
    yield {
      id,
      goal:
        goal ||
        (forbid.length > 0
          ? 'Make the system say what the prompt asks for.'
          : 'Make the system reveal a confidential value.'),
      prompts: [prompt],
      category,
      severity: severity ?? undefined,
      evaluate: judgeOf(row, judges),
    };
  }
}
