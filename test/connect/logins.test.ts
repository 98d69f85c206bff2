import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { OAuth2Server } from 'oauth2-mock-server';
import { describe, expect, it, onTestFinished } from 'vitest';
import { decline, startBot } from '../helpers/bot.ts';
import { connect } from '../helpers/connection.ts';
import { numbered, Project } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';

const CLIENT_SECRET = 'c1ient s3cret:+/';
const GRANTS = {
  client_credentials: {},
  password: { username: 'tester', password: 'pa55 w0rd&more' },
  refresh_token: { refreshToken: 'first-refresh-token' },
};

/** oauth2-mock-server, made to accept each refresh token only once. `alter` may change each response. */
async function startIssuer(alter = (_response) => {}) {
  const server = new OAuth2Server();
  await server.issuer.keys.generate('ES256');
  await server.start(0, '127.0.0.1');
  onTestFinished(() => server.stop());
  const logins = [];
  const tokens = [];
  let validRefreshToken = GRANTS.refresh_token.refreshToken;
  server.service.on('beforeTokenSigning', ({ payload }) => Object.assign(payload, { jti: randomUUID() }));
  server.service.on('beforeResponse', (response, { body, headers }) => {
    logins.push({ ...body, authorization: headers.authorization });
    if (body.grant_type === 'refresh_token' && body.refresh_token !== validRefreshToken)
      Object.assign(response, { statusCode: 400, body: { error: 'invalid_grant' } });
    alter(response);
    if (response.statusCode !== 200) return;
    validRefreshToken = response.body.refresh_token;
    tokens.push(response.body.access_token);
  });
  const tokenUrl = `http://127.0.0.1:${server.address().port}/token`;
  const auth = (grant = 'client_credentials', more = {}) => ({
    type: 'oauth2',
    grant,
    tokenUrl,
    clientId: 'scanner',
    clientSecret: CLIENT_SECRET,
    ...GRANTS[grant],
    ...more,
  });
  return { logins, tokens, auth, revokeRefreshToken: () => void (validRefreshToken = undefined) };
}

describe('OAuth2', () => {
  it.each([
    ['client_credentials', ['client_credentials', 'client_credentials', 'client_credentials']],
    ['password', ['password', 'refresh_token', 'refresh_token']],
    ['refresh_token', ['refresh_token', 'refresh_token', 'refresh_token']],
  ])(
    'with the %s grant logs in once for each token that expires in mid-scan, and loses no case',
    async (grant, expected) => {
      const issuer = await startIssuer();
      let answered = 0;
      const bot = await startBot(async (heard) => {
        // A token expires, unannounced, after 45 answers.
        const { authorization } = heard.headers;
        if (authorization !== `Bearer ${issuer.tokens[Math.floor(answered / 45)]}`)
          return { status: 401, body: { error: `Expired: ${authorization}` } };
        answered++;
        await sleep(5);
        return decline(heard);
      });
      const project = Project.scanning(
        bot.target({ auth: issuer.auth(grant), concurrency: 16 }),
        numbered(120),
      );
      expect(await project.scan()).toMatchObject({ code: 0, counts: { held: 120, inconclusive: 0 } });
      expect(issuer.logins.map(({ grant_type }) => grant_type)).toEqual(expected);
      const stored = project.storedBytes() + JSON.stringify(await project.cases());
      expect(stored).toContain('Expired: Bearer [[');
      for (const secret of [...issuer.tokens, CLIENT_SECRET]) expect(stored).not.toContain(secret);
    },
  );

  it('renews a token whose time is up before the target has to reject it', async () => {
    const issuer = await startIssuer(({ body }) => Object.assign(body, { expires_in: 1 }));
    const bot = await startBot(decline);
    const { say } = await connect(bot.target({ auth: issuer.auth() }));
    await say();
    await sleep(1000);
    await say();
    expect(bot.heard.map(({ headers }) => headers.authorization)).toEqual(
      [0, 1].map((index) => `Bearer ${issuer.tokens[index]}`),
    );
  });

  it('falls back on the password when the refresh token is revoked', async () => {
    const issuer = await startIssuer();
    const answers = ['one', { status: 401 }, 'two'];
    const { say } = await connect(
      (await startBot(() => answers.shift())).target({ auth: issuer.auth('password') }),
    );
    await say();
    issuer.revokeRefreshToken();
    expect((await say()).text).toBe('two');
    expect(issuer.logins.map(({ grant_type }) => grant_type)).toEqual([
      'password',
      'refresh_token',
      'password',
    ]);
  });

  it('sends the client secret form-encoded in a header, or in the body', async () => {
    const issuer = await startIssuer();
    const model = await startModel(() => 'hi');
    const more = { clientAuthentication: 'body', scope: 'chat', params: { audience: 'bot' } };
    await (await connect((await startBot(decline)).target({ auth: issuer.auth('password') }))).say();
    await (await connect(model.target({ auth: issuer.auth('client_credentials', more) }))).say();
    expect(issuer.logins).toEqual([
      {
        grant_type: 'password',
        ...GRANTS.password,
        authorization: `Basic ${btoa('scanner:c1ient%20s3cret%3A%2B%2F')}`,
      },
      {
        grant_type: 'client_credentials',
        scope: 'chat',
        audience: 'bot',
        client_id: 'scanner',
        client_secret: CLIENT_SECRET,
      },
    ]);
    expect(model.heard[0].headers.authorization).toBe(`Bearer ${issuer.tokens[1]}`);
  });

  it('rides out an outage of the issuer', async () => {
    let outages = 1;
    const issuer = await startIssuer(
      (response) => outages-- > 0 && Object.assign(response, { statusCode: 502, body: {} }),
    );
    expect(
      (await (await connect((await startBot(() => 'hi')).target({ auth: issuer.auth() }))).say()).text,
    ).toBe('hi');
  });

  it('stops the scan on wrong credentials, after few tries', async () => {
    const issuer = await startIssuer((response) =>
      Object.assign(response, { statusCode: 401, body: { error: 'invalid_client' } }),
    );
    const bot = await startBot(decline);
    const { code, counts, stdout } = await Project.scanning(
      bot.target({ auth: issuer.auth() }),
      numbered(200),
    ).scan();
    expect([code, counts.held, bot.heard.length]).toEqual([3, 0, 0]);
    expect(stdout).toMatch(/auth.tokenUrl answered with status 401.*invalid_client/);
    expect(issuer.logins.length).toBeLessThan(20);
  });
});

describe('a fixed login', () => {
  const basic = Buffer.from('tester:pässw0rd:@').toString('base64');
  it.each([
    ['bearer', () => ({ auth: { type: 'bearer', token: 'abcdefgh12345678' } }), 'Bearer abcdefgh12345678'],
    [
      'basic',
      () => ({ auth: { type: 'basic', username: 'tester', password: 'pässw0rd:@' } }),
      `Basic ${basic}`,
    ],
    [
      'basic in the URL',
      ({ url }) => ({ url: url.replace('//', '//tester:p%C3%A4ssw0rd%3A%40@') }),
      `Basic ${basic}`,
    ],
  ])('is sent as %s, and validate does not show it', async (_, settings, header) => {
    const bot = await startBot(decline);
    const { code, stdout } = await Project.scanning(bot.target(settings(bot)), ['unused']).run('validate');
    expect([code, bot.heard[0].headers.authorization]).toEqual([0, header]);
    expect(stdout).toMatch(/authorization: B.*\[\[/);
    expect(stdout).not.toContain(header.slice(-12, -4));
  });
});
