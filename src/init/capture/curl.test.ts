import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { COPIERS, curlFor } from '../../../test/helpers/captures.ts';
import { needProgram } from '../../../test/helpers/project.ts';
import { ConfigError } from '../../core/errors.ts';
import { variable } from './capture.ts';
import { parseCurl } from './curl.ts';
import { commandsIn } from './shell-words.ts';

const URL = 'https://bot.example/chat?a=1&b=%20';
const bash = needProgram('bash');
const awkward = fc.string({
  unit: fc.constantFrom(...' \n\t\'"\\^%$`!&|;<>#@(){}[]=-ax1é漢😀', '$(', '^"', '%PATH%', '\\n', '\ncurl '),
  maxLength: 30,
});
const one = (text: string) => parseCurl(text)[0];

describe.each(Object.keys(COPIERS))('copied by %s', (copier) => {
  test('any body comes back as it was', () => {
    fc.assert(
      fc.property(awkward, fc.boolean(), (text, asJson) => {
        const body = asJson ? JSON.stringify({ message: text }) : `m=${text}`;
        const headers = { 'sec-ch-ua': '"Chromium";v="126"', Cookie: 'a=b%3D; c=d' };
        expect(parseCurl(curlFor({ url: URL, headers, body }, copier))).toEqual([
          { url: URL, method: 'POST', headers: Object.entries(headers), body },
        ]);
      }),
      { numRuns: 500 },
    );
  });
});

test.skipIf(bash.missing)('words are split as bash splits them', () => {
  const piece = fc.oneof(
    awkward.map(COPIERS['Chrome, bash'].quote),
    awkward.map(COPIERS['Postman, single quotes'].quote),
    awkward.map((text) => `"${text.replace(/[\\"`$]/g, '\\$&')}"`),
    fc.constantFrom('a', '\\ ', '\\"', "$'\\xc3\\xa9\\101\\t'", 'a#b'),
  );
  const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const line = `printf '%s\\0' ${fc.sample(word, { numRuns: 300, seed: 1 }).join(' \\\n ')}`;
  const { stdout } = spawnSync(bash.path, ['-c', line], { encoding: 'utf8', env: { LC_ALL: 'C.UTF-8' } });
  expect(commandsIn(line)[0].slice(2)).toEqual(stdout.split('\0').slice(0, -1));
});

test('any text gives requests or a message, and no message quotes a value', () => {
  const word = fc.oneof(
    awkward,
    fc.constantFrom('-H', '-d', '-F', '-u', '-b', '--url', 'hunter2', '--x=hunter2'),
  );
  fc.assert(
    fc.property(fc.array(word), (words) => {
      try {
        expect(parseCurl(`curl ${words.join(' ')}`)).toBeInstanceOf(Array);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigError);
        expect(error.message).not.toContain('hunter2');
      }
    }),
    { numRuns: 2000 },
  );
});

test.each([
  [
    `curl -sSLXPUT bot.example -d a=1 --data b=2`,
    { url: 'http://bot.example', method: 'PUT', body: 'a=1&b=2' },
  ],
  [
    `curl -G ${URL} --data-urlencode 'q=a b&c'`,
    { url: `${URL}&q=a%20b%26c`, method: 'GET', body: undefined },
  ],
  [
    `curl --url=${URL} --json '{}'`,
    {
      headers: [
        ['Content-Type', 'application/json'],
        ['Accept', 'application/json'],
      ],
    },
  ],
  [
    `curl ${URL} -b 'a=1' -H 'Empty;' -H 'None:' -A ua`,
    {
      headers: [
        ['Cookie', 'a=1'],
        ['Empty', ''],
        ['User-Agent', 'ua'],
      ],
    },
  ],
  [
    `curl ${URL} --form 'q="a;\\"b\\""' -F 'n=1;type=text/plain'`,
    {
      body: [
        ['q', 'a;"b"'],
        ['n', '1'],
      ],
    },
  ],
  [`curl 'https://bot.example/?a\\[\\]=1#top'`, { url: 'https://bot.example/?a[]=1' }],
  [
    `curl ${URL} -k -E me.pem:pw -x proxy.example:8080 -U a:b`,
    { tls: { verify: false, certFile: 'me.pem', passphrase: 'pw' }, proxy: 'http://a:b@proxy.example:8080' },
  ],
  [`curl ${URL} --json '{"a":' --json '1}'`, { body: '{"a":1}' }],
  [`curl ${URL} --url-query '+a=%41' --url-query 'b=%41'`, { url: `${URL}&a=%41&b=%2541` }],
  [`curl ${URL} -e 'http://a.example/;auto'`, { headers: [['Referer', 'http://a.example/']] }],
  [`curl ${URL} -H "X-Key: $KEY" -d '$KEY'`, { headers: [['X-Key', variable('KEY')]], body: '$KEY' }],
  [`curl "${URL}" --data-raw "{""a"":""5"%"""}"`, { body: '{"a":"5%"}' }],
  [`curl ${URL} -H 'User-Agent: Gecko Firefox/139.0' --data-raw 'a=1^&b=2'`, { body: 'a=1&b=2' }],
  [`Here's mine:\n\`\`\`sh\n$ curl.exe ${URL} \\ \n\u00a0-d a=1 | jq .\n\`\`\`\n`, { url: URL, body: 'a=1' }],
])('%s', (command, expected) => {
  expect(one(command)).toMatchObject(expected);
});

test('"Copy all as cURL" gives each request', () => {
  expect(parseCurl(`curl 'http://a.example' ;\ncurl 'http://b.example'`)).toHaveLength(2);
  expect(parseCurl(`curl ^"http://a.example^" &\r\ncurl ^"http://b.example^"`)).toHaveLength(2);
});

test.each([
  [`curl ${URL} -H "A: $(cat key)"`, 'runs another command'],
  [`curl ${URL} -d @body.json`, '--data reads a file'],
  [`curl ${URL} -d '{"a":`, 'Copy the whole of it'],
  [`curl ${URL} \\`, 'Copy the whole of it'],
  [`curl ${URL} --ntlm`, '--ntlm has no counterpart'],
  [`curl ${URL} -H “A: b”`, 'quotes may have been changed'],
  [`curl $BASE/chat`, 'starts with $BASE'],
  [`Invoke-WebRequest -Uri "${URL}"`, 'Copy as cURL (bash)'],
  [`curl ${'a'.repeat(2 ** 20)}`, 'limit of 1 MB'],
])('refusal %#', (command, message) => {
  expect(() => parseCurl(command)).toThrow(message);
});
