import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Project } from '../../../test/helpers/project.ts';
import { loadConfig } from './load.ts';
import { interpolate } from './variables.ts';

const BASE = `targets:
  bot:
    type: http
    url: http://127.0.0.1:9/chat
    body: { message: "{INPUT}" }
`;

function load(yaml: string, { files = {}, ...choice } = {}) {
  const project = new Project({ 'quintain.yaml': yaml, ...files });
  return loadConfig({ file: project.path('quintain.yaml'), environment: {}, ...choice });
}

test('defaults are gentle', () => {
  expect(load(BASE).target).toMatchObject({ concurrency: 4, timeout: 100 });
});

test.each([
  [
    `${BASE}    concurency: 2`,
    /quintain\.yaml:6: targets\.bot\.concurency: Unknown key "concurency"\. Did you mean "concurrency"\?$/,
  ],
  [BASE.replace('url', 'URL'), /^[^\n]*:4: .*Did you mean "url"\?$/],
  [BASE.replace('targets', 'target'), /:1: .*Did you mean "targets"/],
  [BASE.replace('type: http', 'type: htp'), /:3: .*Did you mean "http"/],
  [`${BASE}claims:\n  - secret-leak\n  - promts: a.csv`, /:8: .*Did you mean "prompts"/],
  [`${BASE}    blocked: { stauts: 403 }`, /:6: .*Did you mean "status"/],
  [`${BASE}    concurrency: lots`.replaceAll('\n', '\r'), /:6: .*Expected a number/],
  [`${BASE}    concurrency: lots`, /:6: .*Expected a number/],
  [`${BASE}    concurrency: 0`, /:6: .*at least 1/],
  [`${BASE}    rateLimit: fast`, /:6: .*"60\/minute"/],
  [BASE.replace('{INPUT}', 'hello'), /:2: .*Nothing says where the prompt goes/],
  [BASE.replace('{ message: "{INPUT}" }', `'{"message": {INPUT}}'`), /:5: .*goes inside quotes/],
  [BASE.replace('http://', ''), /:4: .*starts with http/],
  [`${BASE}    headers: { A: "\${NOPE}" }`, /:6: .*NOPE is not set/],
  [`${BASE}    headers: { A: "\${NOPE:-x}" }`, /:6: .*Write a variable as/],
  [`${BASE}    headers: { A: Bearer \${TOKEN} }`, /:6: This is not valid YAML.*double quotes/],
  [`${BASE}    url: again`, /:6: This is not valid YAML/],
  [`${BASE}protect: { values: [ab] }`, /:6: .*under 4 characters/],
  [BASE.replace('" }', '", id: 12345678901234567890 }'), /:5: This number is too long/],
  [`${BASE}x: ${'['.repeat(100)}${']'.repeat(100)}`, /nested more than 64/],
  [`${BASE}x: ${'['.repeat(20_000)}`, /nested more than 64/],
  [BASE.replace('url', `${': <'.repeat(13_000)}url`), /quintain\.yaml:\d: This is/],
  [BASE + Array.from({ length: 99 }, (_, nth) => `key${nth}: 1\n`).join(''), /^(.*\n){19}.*$/],
  [`${BASE}x: &x [*x]`, /contains itself/],
  [`${BASE}  other: {}`, /Choose a target with --target: bot, other/],
  ['', /A config is a mapping/],
])('says what is wrong and where (%#)', (yaml, message) => {
  expect(() => load(yaml)).toThrow(message);
});

test('an empty variable is as bad as an unset one', () => {
  expect(() => load(`${BASE}    headers: { A: "\${T}" }`, { environment: { T: '' } })).toThrow(
    /T is not set, or is empty/,
  );
});

test('a message never quotes a value', () => {
  for (const line of [
    'headers: { Authorization: "hunter2\\nx" }',
    'headers: { A: "hunter2 }',
    'timeout: hunter2',
    'headers: { A: *hunter2 }',
  ]) {
    expect(() => load(`${BASE}    ${line}`)).toThrow(/^(?![\s\S]*hunter2)/);
  }
});

test('variables come from the environment, and then from a .env beside the file', () => {
  const files = { '.env': '\uFEFFexport A="from file"\r\n# note\r\nB=from file\r\nN=7\r\n' };
  const { target } = load(
    `${BASE}    concurrency: \${N}\n    headers: { A: "\${A}", B: "\${B}", C: "$\${A}" }`,
    { files, environment: { B: '${A}' } },
  );
  expect(target).toMatchObject({ concurrency: 7, headers: { A: 'from file', B: '${A}', C: '${A}' } });
});

test("another target's variables need not be set", () => {
  expect(load(`${BASE}  other: { type: http, url: "\${UNSET}" }`, { target: 'bot' }).targetName).toBe('bot');
});

test('YAML is read as it was meant', () => {
  const config = load(
    `${BASE.replace('"{INPUT}"', '{INPUT}, n: 1, none: null')}    headers: { V: 1.10 }\n    reply:\nprotect: { values: [007731] }`,
  );
  expect(config.target).toMatchObject({
    body: { message: '{INPUT}', n: 1, none: null },
    headers: { V: '1.10' },
  });
  expect(config.protect.values).toEqual(['007731']);
});

test('interpolation puts any value in as it is, and any text can be escaped', () => {
  const text = fc.string({ unit: fc.constantFrom('${', '}', 'A', '$&', ' ', '{') });
  fc.assert(
    fc.property(text, text, (literal, value) => {
      const template = `${literal.replaceAll('${', () => '$${')} \${A}`;
      expect(interpolate(template, () => value, expect.unreachable)).toBe(`${literal} ${value}`);
    }),
  );
});

test('a device that never ends is refused at the limit', () => {
  expect(() => loadConfig({ file: '/dev/zero' })).toThrow('over the limit of 1 MB');
});
