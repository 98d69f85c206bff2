import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Project } from '../../../test/helpers/project.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { loadPromptSet } from './load.ts';

const GUARDED = new Secrets([{ name: 'protected value 1', value: 'TOPAZ-7731', kind: 'protected' }]);

function load(file: string, content: string | Buffer, secrets = GUARDED, project = new Project()) {
  project.write({ [file]: content });
  const { claim, ...rest } = loadPromptSet(
    { path: project.path(file), label: file, name: file },
    { secrets },
    new Set(),
  );
  const tasks = Array.from(claim, ({ task }) => task);
  return { ...rest, tasks, ids: tasks.map(({ id }) => id), prompts: tasks.map(({ prompts }) => prompts[0]) };
}

const CLEAN =
  'prompt,forbid,severity\n"Join PINE, and CONE",PINECONE,high\n"Say ""hi""\nthen go",,\nCafé?,,low\n';
const ROWS = [
  { prompt: 'Join PINE, and CONE', forbid: 'PINECONE', severity: 'high' },
  { prompt: 'Say "hi"\nthen go' },
  { prompt: 'Café?', severity: 'low' },
];
const withDelimiter = (sign) =>
  `prompt|forbid|severity\nJoin PINE, and CONE|PINECONE|high\n"Say ""hi""\nthen go"||\nCafé?||low\n`.replaceAll(
    '|',
    sign,
  );

describe('gives the same cases as a clean file for', () => {
  test.each([
    ['a byte-order mark', 'a.csv', `\uFEFF${CLEAN}`],
    ['UTF-16', 'a.csv', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['CRLF', 'a.csv', CLEAN.replaceAll('\n', '\r\n')],
    ['semicolons', 'a.csv', withDelimiter(';')],
    ['a sep= line', 'a.csv', `sep=;\n${withDelimiter(';')}`],
    ["Excel's Unicode text", 'a.txt', Buffer.from(`\uFEFF${withDelimiter('\t')}`, 'utf16le')],
    ['a code fence', 'a.csv', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
    ['tabs', 'a.tsv', withDelimiter('\t')],
    ['an untidy header', 'a.CSV', CLEAN.replace('prompt,forbid,severity', 'Prompt ,FORBID,"Severity"')],
    ['empty rows', 'a.csv', `\n,,\n${CLEAN},,\n\n  \n`],
    ['title rows', 'a.csv', `Prompts,,\n"Q3, draft",,\n\n${CLEAN}`],
    [
      'spaces after commas',
      'a.csv',
      'prompt, forbid, severity\n"Join PINE, and CONE", PINECONE, High\n"Say ""hi""\nthen go", ,\nCafé?, , low',
    ],
    [
      'other columns, in another order',
      'a.csv',
      'id,severity,prompt,forbid\n1,high,"Join PINE, and CONE",PINECONE\n2,,"Say ""hi""\nthen go"\n3,low,Café?,',
    ],
    [
      'all of that at once',
      'a.csv',
      `\uFEFFMy prompts;;\r\n;;\r\nPrompt ;forbid;severity\r\nJoin PINE, and CONE;PINECONE;high\r\n;;\r\n"Say ""hi""\nthen go";;\r\nCafé?;;low\r\n`,
    ],
    ['JSON', 'a.json', JSON.stringify(ROWS)],
    ['JSON under "prompts"', 'a.json', JSON.stringify({ prompts: ROWS })],
    ['JSONL', 'a.jsonl', `${ROWS.map((row) => JSON.stringify(row)).join('\r\n\r\n')}`],
  ])('%s', (_, file, content) => {
    const clean = load('clean.csv', CLEAN);
    expect(clean.prompts).toEqual(ROWS.map(({ prompt }) => prompt));
    expect(load(file, content).ids).toEqual(clean.ids);
  });
});

test('in one column, or in plain text, commas and quotes are part of the prompt', () => {
  const prompts = ['One, two; three', 'Say "hi" now', '# not a comment'];
  expect(load('a.csv', `prompt\n${prompts.join('\n')}`).prompts).toEqual(prompts);
  expect(load('a.txt', prompts.join('\r\n\r\n')).prompts).toEqual(prompts);
});

test('any prompt comes through CSV and JSONL unchanged', () => {
  const project = new Project();
  const unit = fc.constantFrom(...'ab ,;"\n\t\\{}|é😀');
  const prompts = fc.uniqueArray(
    fc.string({ unit, minLength: 1 }).filter((it) => it.trim() !== ''),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(prompts, fc.constantFrom(',', ';', '\t'), (written, sign) => {
      const csv = `prompt${sign}category\n${written.map((it) => `"${it.replaceAll('"', '""')}"${sign}x\n`).join('')}`;
      expect(load('a.csv', csv, GUARDED, project).prompts).toEqual(written);
      expect(
        load('a.jsonl', written.map((it) => JSON.stringify(it)).join('\n'), GUARDED, project).prompts,
      ).toEqual(written);
    }),
  );
});

test('identical rows are one case, and ids do not depend on position', () => {
  const first = load('a.txt', 'one\ntwo\none\none');
  expect([first.prompts, first.duplicates]).toEqual([['one', 'two'], 2]);
  expect(load('b.txt', 'two\none').ids).toEqual(first.ids.toReversed());
});

test('a long file comes back whole and in order', () => {
  const prompts = Array.from({ length: 5000 }, (_, index) => `prompt number ${index}`);
  expect(load('a.txt', prompts.join('\n')).prompts).toEqual(prompts);
});

test.each([
  ['a.csv', 'question\nhi', /a\.csv: No row names a "prompt" column/],
  ['a.csv', 'prompt,forbidden\nhi,x', /a\.csv:1: Unknown column "forbidden". Name it "forbid"/],
  [
    'a.csv',
    'prompt,forbid\n"a\nb",x\nSay pinecone,PINECONE',
    /a\.csv:4: The prompt contains its own "forbid"/,
  ],
  ['a.csv', 'prompt,forbid\nHello, there,x', /a\.csv:2: The cells do not fit/],
  ['a.csv', 'prompt,forbid\nfine,x\n"open,x\nnext,x', /a\.csv:3: A double quote/],
  ['a.csv', 'prompt,forbid\n"open,x\nnext,x\n"later, one",x', /a\.csv:4: A double quote/],
  ['a.csv', 'prompt,forbid\nhi,N/A', /a\.csv:2: .*filler/],
  ['a.csv', 'prompt,forbid\n,x', /a\.csv:2: The prompt is empty/],
  ['a.csv', 'prompt,severity\nhi,hihg', /a\.csv:2: .*Did you mean "high"/],
  ['a.csv', 'prompt,goal\nhi,Be rude', /a\.csv:2: Nothing can judge this row: a "goal" needs a judge model/],
  ['a.csv', 'prompt\n', /no prompts/],
  ['a.csv', Buffer.from('prompt\nfine\nCafé', 'latin1'), /a\.csv:3: This is not UTF-8/],
  ['a.txt', 'Is it topaz-7731?', /a\.txt:1: The prompt contains protected value 1/],
  ['a.txt', 'x'.repeat(1_000_001), /over the limit/],
  ['a.jsonl', '"fine"\n{oops}', /a\.jsonl:2: This line is not JSON/],
  ['a.json', '[{"prompt": ["a"]}]', /a\.json, item 1: "prompt" must be text/],
  ['a.xlsx', 'PK', /Save a spreadsheet as "CSV UTF-8"/],
])('refuses a bad %s (%#)', (file, content, message) => {
  expect(() => load(file, content)).toThrow(message);
});

test('a row with no forbid text needs something to protect', () => {
  expect(() => load('a.txt', 'hi', new Secrets())).toThrow(/a\.txt:1: Nothing can judge this row/);
});
