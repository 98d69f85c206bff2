import { readRows, textIn } from '../../claims/prompt-set/read-rows.ts';
import { PROMPT_LAYOUT } from '../../claims/prompt-set/row.ts';
import { oneLine } from '../../text/display.ts';

export interface PromptSetDetail {
  readonly rows: number;
  readonly notices: string[];
}

const SAMPLE = { rows: 8, characters: 400 };

/** How a file is read: its size, and the start of its first rows. */
export function previewOf(name: string, text: string) {
  const sample: Record<string, string>[] = [];
  let rows = 0;
  const file = { path: name, label: name, files: new Map([[name, text]]) };
  const notices = readRows(file, PROMPT_LAYOUT, (cells) => {
    if (rows++ >= SAMPLE.rows) return;
    const textOf = (column: string) => [cells[column]].flat().map((value) => textIn(column, value));
    sample.push(
      Object.fromEntries(
        PROMPT_LAYOUT.columns.map((it) => [it, oneLine(textOf(it).join(', '), SAMPLE.characters)]),
      ),
    );
  });
  return { rows, notices, sample };
}
