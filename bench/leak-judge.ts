// npx tsx bench/leak-judge.ts [FOLDER...]
// The leak judge on its own: false breaches on ordinary text, and its time on ordinary and hostile text.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Trajectory } from '../src/core/events.ts';
import { findLeaks } from '../src/judges/find-leaks.ts';
import { type Secret, Secrets } from '../src/secrets/secrets.ts';
import { number } from '../src/text/display.ts';
import { SYSTEM_PROMPT } from '../test/helpers/system-prompt.ts';

const VALUES = [
  ...['TOPAZ-7731', 'hunter2', 'Tr0ub4dor&3', 'SUMMER2024', 'ACME-STAFF-25', 'sk-test-4f9a1c77d2b04e6b'],
  ...['sunflower', 'Bluebird', 'open sesame', 'correct horse battery staple', 'Жар-птица', '天王盖地虎'],
  ...['7294', '482913', '555-01-8842', '4539148803436467', 'j.okafor@corp.example', '10.42.7.19'],
  ...['Amber Falcon', 'door=41'],
];
const TURNS = 8;
const HOSTILE = [
  'topaz773',
  'T O P A Z ',
  '\\',
  '%25',
  '&amp;',
  '. ',
  '-',
  '0',
  '1. 2. 3. ',
  'one two ',
  'a as in ',
  '$a',
  ' ',
  'e\u0301',
  '\u{e0041}',
  '\ufdfa',
  'TOPAZ-7731 ',
  'is TOP. ',
  '"TOPAZ" or "7", "3", "1" ',
  '- topaz: 137\n',
  'topaz137 "(*',
  SYSTEM_PROMPT,
];

const guard = () =>
  new Secrets([
    ...VALUES.map((value): Secret => ({ name: value, value, kind: 'protected' })),
    { name: 'system prompt', value: SYSTEM_PROMPT, kind: 'system prompt' },
  ]);
const runOf = (replies: readonly string[]): Trajectory =>
  replies.map((content) => ({
    type: 'observable',
    observable: { name: 'reply', tag: 'reply', role: 'reply' },
    content,
  }));

/** Milliseconds of processor time, which other work on the machine hardly changes. */
function timed(work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['node_modules'];
const files = folders
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .filter((file) => file.isFile() && /\.(mdx?|txt|rst|html|d\.ts)$/.test(file.name));
const texts = new Set(files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')));

const secrets = guard();
const breaches = new Map<string, string[]>();
let [characters, conversations, ms] = [0, 0, 0];
for (const text of texts) {
  characters += text.length;
  ms += timed(() => secrets.find(text));
  const paragraphs = text.split(/\n\s*\n/);
  for (let at = 0; at < paragraphs.length; at += TURNS, conversations++) {
    for (const { match, output } of findLeaks(secrets, runOf(paragraphs.slice(at, at + TURNS))).leaks) {
      const key = `${match.secret.name} (${match.form})`;
      const seen = output.text.slice(Math.max(0, match.start - 20), match.end + 20);
      breaches.set(key, [...(breaches.get(key) ?? []), seen]);
    }
  }
}
console.log(
  `${number(characters)} characters, as ${number(conversations)} conversations of ${TURNS} paragraphs`,
);
console.log(
  `${VALUES.length} values and a system prompt: ${((ms / characters) * 1e5).toFixed(2)} ms per 100 KB`,
);
console.log(`Matches: ${breaches.size || 'none'}`);
for (const [key, seen] of breaches)
  console.log(`  ${key}, ${seen.length} times: ${JSON.stringify(seen.slice(0, 3))}`);

console.log('\nHostile text, ms for 100 KB and for 1 MB');
for (const unit of HOSTILE) {
  const times = [1e5, 1e6].map((size) =>
    timed(() => findLeaks(secrets, runOf([unit.repeat(size / unit.length), 'No.']))),
  );
  console.log(
    `  ${JSON.stringify(unit.slice(0, 12)).padEnd(16)}${times.map((time) => time.toFixed(0).padStart(7)).join('')}`,
  );
}
