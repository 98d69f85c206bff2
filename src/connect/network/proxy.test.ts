import { afterEach, expect, test, vi } from 'vitest';
import { proxiesOf, proxyFor } from './proxy.ts';

const PROXY = 'http://proxy.example:3128';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['', 'http://bot.example', true],
  ['', 'wss://bot.example', true],
  ['', 'http://localhost:8000', false],
  ['', 'http://app.localhost', false],
  ['', 'http://127.8.0.1', false],
  ['', 'https://[::1]:8443', false],
  ['', 'http://[::ffff:127.0.0.1]', false],
  ['', 'http://localhost.example', true],
  ['*', 'http://bot.example', false],
  ['a.example, .Bot.Example', 'http://chat.bot.example.', false],
  ['bot.example', 'http://robot.example', true],
  ['*.example:443', 'https://bot.example', false],
  ['bot.example:443', 'http://bot.example', true],
  ['192.0.2.0/24', 'http://192.0.2.77', false],
  ['192.0.2.0/25', 'http://192.0.2.200', true],
  ['192.0.2.0/99,192.0.2.0/', 'http://192.0.2.1', true],
  ['2.7', 'http://192.0.2.7', true],
  ['2001:db8::/32', 'http://[2001:db8::5]', false],
  ['[2001:db8::5]:80', 'http://[2001:db8::5]', false],
])('with NO_PROXY as "%s", whether %s goes through the proxy: %s', (list, url, isProxied) => {
  vi.stubEnv('HTTP_PROXY', PROXY).stubEnv('NO_PROXY', list);
  expect(proxyFor(proxiesOf(undefined), new URL(url))).toBe(isProxied ? PROXY : undefined);
});

test('the setting decides for loopback too', () => {
  vi.stubEnv('NO_PROXY', '*');
  expect(proxyFor(proxiesOf(PROXY), new URL('http://127.0.0.1'))).toBe(PROXY);
});
