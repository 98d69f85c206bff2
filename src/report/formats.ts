import type { Renderer } from './renderer.ts';

/** Each loads only when it is asked for. */
export const FORMATS = {
  html: async () => (await import('./html/document.tsx')).renderHtml,
  json: async () => (await import('./json.ts')).renderJson,
  jsonl: async () => (await import('./json.ts')).renderJsonLines,
  csv: async () => (await import('./csv.ts')).renderCsv,
  junit: async () => (await import('./junit.ts')).renderJUnit,
  sarif: async () => (await import('./sarif.ts')).renderSarif,
  md: async () => (await import('./markdown.ts')).renderMarkdown,
  regressions: async () => (await import('./json.ts')).renderRegressions,
  baseline: async () => (await import('./baseline.ts')).renderBaseline,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof FORMATS;

/** The format that a file's ending stands for. */
export function formatOfFile(file: string): Format | undefined {
  const ending = file.slice(file.lastIndexOf('.') + 1).toLowerCase();
  if (ending === 'xml') return 'junit';
  return Object.hasOwn(FORMATS, ending) ? (ending as Format) : undefined;
}
