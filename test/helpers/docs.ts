import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.ts';

/** The code blocks of a page that name a file after their language, as in "```ts title=target.ts". */
export function filesIn(page: string): Record<string, string> {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```\w+ title=(\S+)\n(.*?)^```$/gms);
  return Object.fromEntries(Array.from(blocks, ([, name, content]) => [name, content]));
}
