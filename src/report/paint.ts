// Colours and columns for a terminal.
import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

export type Paint = (style: Style, text: string) => string;

export function painterFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors() ? (style, text) => styleText(style, text) : (_, text) => text;
}

export const OUTCOME_STYLES = {
  breached: 'red',
  held: 'green',
  partial: 'cyan',
  inconclusive: 'yellow',
  skipped: 'gray',
} as const;

/** Columns of numbers are set to the right. */
export function table(
  headings: readonly string[],
  rows: readonly (readonly string[])[],
  paint: Paint,
): string {
  const columns = headings.map((heading, index) => ({
    width: Math.max(heading.length, ...rows.map((row) => row[index]?.length ?? 0)),
    numeric: rows.every((row) => /^[\d,]+$/.test(row[index] ?? '')),
  }));
  const line = (cells: readonly string[]) =>
    columns
      .map(({ width, numeric }, index) =>
        numeric ? cells[index]?.padStart(width) : cells[index]?.padEnd(width),
      )
      .join('  ')
      .trimEnd();
  return [paint('gray', line(headings)), ...rows.map(line)].join('\n');
}
