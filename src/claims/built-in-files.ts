// The build puts these in the bundle as JSON, so that a scan parses no YAML for them.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../text/package.ts';

/** Each file under packs/, as "chat/01-secret-leak.yaml", with the way to read it. */
export const BUILT_IN_FILES: [path: string, read: () => unknown][] = ['chat', 'agent'].flatMap((folder) =>
  readdirSync(packageFile(`packs/${folder}`))
    .filter((file) => file.endsWith('.yaml'))
    .sort()
    .map((file): [string, () => unknown] => [
      `${folder}/${file}`,
      () => parse(readFileSync(packageFile(`packs/${folder}/${file}`), 'utf8')),
    ]),
);
