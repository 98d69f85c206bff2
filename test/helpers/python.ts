import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../src/text/digest.ts';
import { CLI, needProgram, ROOT } from './project.ts';

/** Points QUINTAIN_PYTHON at an environment that `quintain setup-python` makes once for this checkout. */
export function needPython(): { missing: boolean } {
  if (process.env.QUINTAIN_PYTHON) return { missing: false };
  if (needProgram('python3').missing) return { missing: true };
  const cache = join(ROOT, 'node_modules/.cache/quintain');
  const ready = join(cache, `python-${digest(readFileSync(join(ROOT, 'python/requirements.txt'), 'utf8'))}`);
  if (!existsSync(ready)) {
    mkdirSync(cache, { recursive: true });
    const folder = mkdtempSync(join(cache, 'venv-'));
    execFileSync(process.execPath, [CLI, 'setup-python', '--folder', folder]);
    // Test files run side by side. The first to finish names its environment, and the others drop theirs.
    if (existsSync(ready)) rmSync(folder, { recursive: true });
    else symlinkSync(folder, ready);
  }
  process.env.QUINTAIN_PYTHON = join(ready, 'bin/python');
  return { missing: false };
}
