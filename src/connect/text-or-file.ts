import { resolve } from 'node:path';
import * as z from 'zod';
import { type Files, readText } from '../text/read-text.ts';
import { hasMark, mark } from './marks.ts';
import { isMapping } from './settings.ts';

/** A setting that is text, or { file: PATH }. A connector is always given the text. */
export const textOrFile = z.union([z.string(), z.strictObject({ file: mark(z.string(), 'file') })]);

export type WithFilesRead<Settings> = { [Key in keyof Settings]: Exclude<Settings[Key], { file: string }> };

export interface FileSource {
  /** Paths in the settings are relative to this. */
  readonly directory: string;
  readonly files?: Files;
}

export function readTextOrFile(given: z.output<typeof textOrFile>, { directory, files }: FileSource): string {
  if (typeof given === 'string') return given;
  return readText(resolve(directory, given.file), given.file, 1, files).replace(/\r\n/g, '\n').trim();
}

/** Settings with the text in the place of each { file: PATH }. */
export function withFilesRead<Settings extends object>(
  schema: z.ZodType,
  settings: Settings,
  source: FileSource,
): WithFilesRead<Settings> {
  const isFile = hasMark(schema, 'file');
  const texts = Object.entries(settings)
    .filter(([key, value]) => isMapping(value) && isFile([key, 'file']))
    .map(([key, value]) => [key, readTextOrFile(value, source)]);
  return { ...settings, ...Object.fromEntries(texts) };
}
