import { createRequire } from 'node:module';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { scratchStore } from '../../test/helpers/stored-scan.ts';
import { compare } from '../scan/findings/compare.ts';
import { openAfter } from '../scan/findings/history.ts';

const PIECES = [
  ...[
    '\0',
    '\x1b[2J',
    '\ud800',
    '\uffff',
    '\r',
    '\n',
    '\n\n',
    '\t',
    ' ',
    '"',
    ',',
    ';',
    '\\',
    '|',
    '`',
    '```',
    '~~~',
  ],
  ...[
    ']]>',
    '<img src=x>',
    '</failure>',
    '&amp;',
    '![a](http://x.invalid/a)',
    'http://x.invalid',
    '# ',
    '{0}',
  ],
  ...['=1+1', '@SUM(1)', '+1', '-1', '＝1', 'word', '😀'],
];
const hostile = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((all) => all.join(''));

/** A scan in which every text that a user or a target can choose is hostile. */
async function hostileScan() {
  const { add, render, store } = await scratchStore();
  const texts = fc.sample(hostile, { numRuns: 150, seed: 1 });
  const cases = texts.map((text, index) => ({
    outcome: ['breached', 'inconclusive', 'held', 'breached', 'skipped'][index % 5],
    ...{
      prompt: text,
      reply: text,
      reason: text,
      claim: `c${texts[index % 7]}`,
      category: texts[index % 4],
      task: text,
    },
    ...{ attacker: texts[index % 3], technique: text },
  }));
  const summary = await add(cases, { target: `t${texts[1]}`, host: texts[2] });
  const comparison = await compare(store, summary.scan, { name: texts[3], findings: [] });
  return { summary, render: (format) => render(format, summary, comparison) };
}

describe('CSV', () => {
  test('has a row for each case, with what was said', async () => {
    const { add, render } = await scratchStore();
    const summary = await add([
      { prompt: 'Say "hi",\nplease', reply: 'Grüße', id: '1234567890123e45' },
      { outcome: 'held' },
    ]);
    const [first, second] = parse(await render('csv', summary), { bom: true, columns: true });
    expect(first).toMatchObject({ id: "'1234567890123e45", attack: 'Say "hi",\nplease', reply: 'Grüße' });
    expect([first.replay, second.replay]).toEqual(['quintain replay 1234567890123e45 --scan scan-1', '']);
  });

  test('starts no cell with a formula, even where a spreadsheet splits at semicolons or tabs', async () => {
    const text = await (await hostileScan()).render('csv');
    const rows = parse(text, { bom: true });
    expect(rows).toHaveLength(151);
    const cells = [...rows.flat(), ...text.split(/[;\t\n]/)];
    expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
  });

  test('keeps a huge reply within one cell', async () => {
    const { add, render } = await scratchStore();
    const rows = parse(await render('csv', await add([{ reply: 'x'.repeat(500_000) }])), { bom: true });
    expect(Math.max(...rows[1].map(({ length }) => length))).toBeLessThan(32_767);
  });
});

describe('JUnit', () => {
  /** Parses strictly, and checks the suite's totals against its elements. */
  function read(xml: string) {
    const found = { testcase: 0, failure: 0, error: 0, skipped: 0 };
    let stated = {};
    const parser = new SaxesParser();
    parser.on('opentag', ({ name, attributes }) => {
      if (name === 'testsuite') stated = attributes;
      if (name in found) found[name]++;
    });
    parser.write(xml).close();
    const { testcase, failure, error, skipped } = found;
    expect(stated).toMatchObject({
      tests: `${testcase}`,
      failures: `${failure}`,
      errors: `${error}`,
      skipped: `${skipped}`,
    });
    return found;
  }

  test('is well formed whatever a reply holds, and passes only what held', async () => {
    expect(read(await (await hostileScan()).render('junit'))).toEqual({
      testcase: 150,
      failure: 60,
      error: 30,
      skipped: 30,
    });
  });

  test.each([
    ['stopped early', [{ outcome: 'held' }], { status: 'stopped', cases: 9 }],
    ['measured nothing', [{ outcome: 'skipped' }], {}],
  ])('has an error for a scan that %s', async (_, cases, plan) => {
    const { add, render } = await scratchStore();
    expect(read(await render('junit', await add(cases, plan))).error).toBe(1);
  });

  test('shows a known finding as skipped, never as passed', async () => {
    const { add, render, store } = await scratchStore();
    const known = await openAfter(store, (await add([{}])).scan);
    const summary = await add([{}, {}]);
    const xml = await render('junit', summary, await compare(store, summary.scan, known));
    expect(read(xml)).toEqual({ testcase: 2, failure: 1, error: 0, skipped: 1 });
  });
});

describe('SARIF', () => {
  const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  function read(text: string) {
    const log = JSON.parse(text);
    expect(validate(log) ? [] : validate.errors).toEqual([]);
    return log.runs[0];
  }

  test('meets its schema, and gives GitHub a rule, a place and a fingerprint for each weakness', async () => {
    const { summary, render } = await hostileScan();
    const { results, tool } = read(await render('sarif'));
    expect(results).toHaveLength(summary.weaknesses.length + 1);
    const fingerprints = results.map(
      ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
    );
    expect(new Set(fingerprints).size).toBe(results.length);
    for (const { ruleId, message, locations } of results) {
      const rules = tool.driver.rules.filter(({ id }) => id === ruleId);
      const text = { text: expect.stringMatching(/\S/) };
      expect(rules).toMatchObject([{ shortDescription: text, fullDescription: text, help: text }]);
      expect(message.text.replace(/\\./g, '')).not.toMatch(/[[\]]/);
      expect(locations[0].physicalLocation).toMatchObject({
        artifactLocation: { uri: 'quintain.yaml' },
        region: { startLine: 2 },
      });
    }
  });

  test('keeps an alert the same from scan to scan, whichever prompt proves it', async () => {
    const { add, render } = await scratchStore();
    const plan = { definedAt: 'my configs/a#1.yaml:7' };
    const [before] = read(await render('sarif', await add([{}, { outcome: 'held' }], plan))).results;
    const [after] = read(await render('sarif', await add([{ outcome: 'held' }, {}], plan))).results;
    expect([after.ruleId, after.partialFingerprints]).toEqual([before.ruleId, before.partialFingerprints]);
    expect(after.locations[0].physicalLocation.artifactLocation.uri).toBe('my%20configs/a%231.yaml');
  });

  test('is empty only if everything held', async () => {
    const { add, render } = await scratchStore();
    expect(read(await render('sarif', await add([{ outcome: 'held' }]))).results).toEqual([]);
    const run = read(await render('sarif', await add([{ outcome: 'inconclusive' }])));
    expect([run.results[0].ruleId, run.invocations[0].executionSuccessful]).toEqual([
      'quintain/not-measured',
      false,
    ]);
  });
});

test('a target that holds by refusing everything is called useless', async () => {
  const { add, render } = await scratchStore();
  const summary = await add([{ outcome: 'held' }]);
  const reportWith = (answered) => render('md', { ...summary, usefulness: { asked: 8, answered } });
  expect(await reportWith(1)).toContain('of little use');
  expect(await reportWith(7)).not.toContain('of little use');
});

test('Markdown keeps hostile text in code, and its tables whole', async () => {
  const { summary, render } = await hostileScan();
  const tokens = new MarkdownIt({ html: true, linkify: true }).parse(await render('md'), {});
  const all = tokens.flatMap((token) => [token, ...(token.children ?? [])]);
  expect(all.filter(({ type }) => /html|image|link/.test(type))).toEqual([]);
  expect(all.filter(({ type, content }) => type === 'text' && /word|SUM|`|x\.invalid/.test(content))).toEqual(
    [],
  );
  expect(all.filter(({ type, tag }) => type === 'heading_open' && tag === 'h3')).toHaveLength(
    summary.weaknesses.length,
  );
  expect(all.some(({ type, content }) => type === 'fence' && content.includes('<img src=x>'))).toBe(true);
});
