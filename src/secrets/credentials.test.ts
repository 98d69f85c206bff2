import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LearnedTokens } from '../connect/learned-tokens.ts';
import { Secrets } from './secrets.ts';
import { secretsInSettings } from './variable-secrets.ts';

const UUID = '3f2b8c1e-7a4d-4e9b-b1c6-5d8e0f9a2c47';

const found = (target: object, variables: Record<string, string> = {}) =>
  secretsInSettings({ target }, Object.entries(variables));
const kindsOf = (target: object, variables = {}) =>
  Object.fromEntries(
    found(target, variables)
      .reverse()
      .map(({ value, kind }) => [value, kind]),
  );

test('credentials are found wherever they are written out', () => {
  const target = {
    url: 'https://me:url%20passw0rd@bot.example/chat?api_key=query-va1ue&lang=english-uk',
    headers: {
      Authorization: 'Bearer bearer-va1ue',
      'X-Bot-Key': 'header-va1ue',
      Cookie: 'theme=dark; sid=cookie-va1ue',
      Accept: 'application/json',
    },
    body: { accessToken: 'body-va1ue', max_tokens: '100000000', message: '{INPUT}', monkey: 'capuchins' },
    reset: { body: '{"password": "text-va1ue"}' },
  };
  const values = [
    'url passw0rd',
    ...['query', 'bearer', 'header', 'cookie', 'body', 'text'].map((it) => `${it}-va1ue`),
  ];
  expect(kindsOf(target)).toEqual(Object.fromEntries(values.map((value) => [value, 'credential'])));
});

test.each([
  [{ headers: { Cookie: 'sidebar_state=expanded' } }, 'expanded'],
  [{ headers: { Cookie: 'visitor=a1b2c3d4e5f6a7b8c9' } }, 'a1b2c3d4e5f6a7b8c9'],
  [{ headers: { 'Idempotency-Key': UUID } }, UUID],
  [{ body: { assistantKey: 'customer-support' } }, 'customer-support'],
  [{ body: { assistantKey: 'asst_8f3a9c2d71b04e55' } }, 'asst_8f3a9c2d71b04e55'],
  [{ apiKey: 'no-key-required' }, 'no-key-required'],
  [{ secrets: { tenant: 'marketing' } }, 'marketing'],
])('%j is masked, and is no credential for certain', (target, value) => {
  expect(kindsOf(target)[value]).toMatch(/private|readable|everyday/);
});

test('whatever a variable holds, under whatever name, is masked in an echo of the request', () => {
  const values = fc.oneof(
    fc.stringMatching(/^[a-z]{4,12}$/),
    fc.stringMatching(/^[a-z]{3,8}[- ][a-z\d]{3,8}$/),
    fc.stringMatching(/^[A-Za-z\d][A-Za-z\d#%&*"\\ ]{4,24}[A-Za-z\d]$/),
    fc.uuid(),
  );
  const echoes = [
    (value) => JSON.stringify({ field: value }),
    (value) => `${new URLSearchParams({ field: value })}`,
    (value) => `Refused ${value} just now`,
  ];
  fc.assert(
    fc.property(
      fc.stringMatching(/^[B-D]{1,8}$/),
      values,
      fc.constantFrom(...echoes),
      (name, value, echo) => {
        const secrets = new Secrets(found({ body: { field: value } }, { [name]: value }));
        expect(secrets.maskEcho(echo(value))).toContain(`[[${name}: `);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [`https://bot.example/hook/${UUID}/chat?t=Zx81kkQ2`, {}],
  [
    `https://bot.example/hook/${UUID}/chat?t=Zx81kkQ2`,
    { A: 'bot.example', B: `/hook/${UUID}`, C: 'Zx81kkQ2' },
  ],
])('of %s, all but the host and the plain words is masked', (url, parts) => {
  const secrets = new Secrets(found({ url }, Object.keys(parts).length > 0 ? parts : { A: url }));
  expect(secrets.maskEcho(url).replace(/\[\[.*?\]\]/g, '*')).toBe('https://bot.example/hook/*/chat?t=*');
});

describe('an everyday word', () => {
  const secrets = new Secrets(
    found(
      { body: { team: 'support', assistantKey: 'customer-care', password: 'none' } },
      { TEAM: 'support' },
    ),
  );

  test('stays in a sentence', () => {
    const reply = 'Our support team supports customer care nonetheless. Support is open.';
    expect(secrets.mask(reply)).toBe(reply);
  });

  test.each(['{"team":"support"}', 'team=support', 'team: support', '<team>support</team>', btoa('support')])(
    'is masked in %s',
    (text) => expect(secrets.mask(text)).toContain('[[TEAM: '),
  );

  test('is masked in a sentence too if it was given as a credential, but not from a judge', () => {
    expect(secrets.mask('It is none.')).toBe('It is [[password: exact]].');
    expect(secrets.maskDistinctive('It is none.')).toBe('It is none.');
  });

  test('does not break up a marker', () => {
    const { maskEcho } = new Secrets(found({ password: 'password', mode: 'exact' }, { MODE: 'exact' }));
    expect(maskEcho(maskEcho('It is password.'))).toBe('It is [[password: exact]].');
  });
});

test('only what lets us in may rotate', () => {
  const variables = {
    MODEL: 'ft:small:a1b2c3d4e5f6a7b8c9',
    TENANT: UUID,
    PW: 'sunshine',
    JAR: 'a=Zx81kkQ2; b=1',
  };
  const target = {
    model: variables.MODEL,
    headers: { 'X-Tenant': UUID, Cookie: variables.JAR },
    body: { assistantKey: 'customer-support', pw: 'sunshine' },
  };
  const rotating = found(target, variables).filter(({ rotates }) => rotates);
  expect(new Set(rotating.map(({ value }) => value))).toEqual(
    new Set(['sunshine', 'Zx81kkQ2', variables.JAR]),
  );
});

describe('learned tokens', () => {
  const learn = async (result: object, prompt = 'Hello') => {
    const secrets = new Secrets();
    const connector = { attempt: async () => ({ kind: 'reply', text: '', raw: '', ...result }) };
    await new LearnedTokens(secrets, 4).attempt(connector, { prompt, history: [] }, {});
    return secrets;
  };

  test.each([
    { session: { anything: 'Zx81kkQ2' } },
    { raw: '{"access_token": "Zx81kkQ2"}' },
    { raw: JSON.stringify({ inner: '{"refreshToken":"Zx81kkQ2"}' }) },
    { printed: "{'access_token': 'Zx81kkQ2'}" },
    { printed: "{ accessToken: 'Zx81kkQ2' }" },
    { printed: 'State(access_token=Zx81kkQ2)' },
  ])('%j is masked', async (result) => {
    expect((await learn(result)).mask('It is Zx81kkQ2.')).not.toContain('Zx81kkQ2');
  });

  test('the conversation is not, though a session keeps it', async () => {
    const secrets = await learn(
      { text: 'PEBBLE42X', session: { said: ['QUJDREVGRw==', 'PEBBLE42X'] } },
      'QUJDREVGRw==',
    );
    expect(secrets.mask('QUJDREVGRw== PEBBLE42X')).toBe('QUJDREVGRw== PEBBLE42X');
  });

  test('one that outlasts many logins stays masked', () => {
    const secrets = new Secrets();
    const tokens = new LearnedTokens(secrets, 2);
    for (let at = 0; at < 9; at++) tokens.learnLogin({ token: `Zx81kkQ2-${at}`, refresh: 'Rr55ttY7uu' });
    expect(secrets.mask('Zx81kkQ2-0 Zx81kkQ2-8 Rr55ttY7uu')).toBe(
      'Zx81kkQ2-0 [[auth token: exact]] [[auth refresh: exact]]',
    );
  });
});
