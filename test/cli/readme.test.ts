import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { configFor, Project, ROOT } from '../helpers/project.ts';

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const blocks = (page: string, language: string) =>
  Array.from(
    read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms')),
    ([, text]) => text,
  );
const leaky = (heard) => (heard.message.includes('code') ? SECRET : decline(heard));

async function projectFrom(page: string) {
  const bot = await startBot(leaky);
  const project = new Project({
    'quintain.yaml': blocks(page, 'yaml')[0].replace('https://bot.example/chat', bot.url),
    'prompts.csv': blocks('docs/prompt-sets.md', 'csv')[0],
    '.env': `BOT_TOKEN=a-token-for-tests\nSTAFF_CODE=${SECRET}`,
  });
  return { bot, project };
}

test("the README's config and commands give a report", async () => {
  const { project } = await projectFrom('README.md');
  const codes = [];
  for (const line of blocks('README.md', 'sh')[1].trim().split('\n'))
    codes.push((await project.run(...line.split(' ').slice(1))).code);
  expect(codes).toEqual([0, 1, 0]);
  expect(project.read('report.html')).toContain('<mark>[[protected value 1');
});

test("the README's finding is one of the demo's", async () => {
  expect((await new Project().run('demo')).stdout).toContain(blocks('README.md', 'text')[0]);
});

test('the examples of a config, a prompt set and attackers run', async () => {
  const { bot, project } = await projectFrom('docs/config.md');
  expect(await project.scan()).toMatchObject({ code: 1, cases: 18 });
  const more = parse(blocks('docs/prompt-sets.md', 'yaml')[0] + blocks('docs/attackers.md', 'yaml')[0]);
  project.write({ 'quintain.yaml': configFor(bot.target(), more) });
  expect(await project.scan()).toMatchObject({
    code: 1,
    cases: 6,
    claims: [{ name: 'support-rules' }, { name: 'secret-leak' }],
  });
});

test('every link in the manual leads to a file and a heading that exist, and every page is linked', () => {
  const pages = [
    ...['README.md', 'ARCHITECTURE.md', 'CONTRIBUTING.md', 'SECURITY.md'],
    ...readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) => {
    const prose = read(page)
      .replace(/^```.*?^```$/gms, '')
      .replace(/`[^`\n]*`/g, '');
    return Array.from(prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(dirname(page), file) : page;
        return existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor))
          ? []
          : `${page} ${link}`;
      },
    );
  });
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('every file that the architecture names exists', () => {
  const paths = Array.from(
    read('ARCHITECTURE.md').matchAll(/`((?:src|web|scripts)\/[^`]*)`/g),
    ([, path]) => path,
  );
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
