import { createHmac, randomBytes } from 'node:crypto';
import { request } from 'undici';
import { createDispatcher } from '../../connect/network/dispatcher.ts';
import { proxiesOf } from '../../connect/network/proxy.ts';

const TIMEOUT_SECONDS = 15;
const PREFIX = 'whsec_';

export interface Endpoint {
  readonly url: string;
  readonly secret: string;
}

export const newSigningSecret = (): string => PREFIX + randomBytes(32).toString('base64');

/** Posts once, signed as Standard Webhooks says. Gives what went wrong, in words that quote neither URL nor answer. */
export async function send({ url, secret }: Endpoint, id: string, body: string, stop: AbortSignal) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(PREFIX.length), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'Quintain',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
  const dispatcher = createDispatcher({ tls: { verify: true }, proxy: proxiesOf(undefined) });
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  // Undici does not heed a request's signal while it connects.
  const hangUp = () => void dispatcher.destroy();
  for (const signal of [timeout, stop]) signal.addEventListener('abort', hangUp);
  try {
    const { statusCode, body: answer } = await request(url, { method: 'POST', headers, body, dispatcher });
    answer.on('error', () => {});
    if (statusCode < 300) return undefined;
    return `It answered ${statusCode}${statusCode < 400 ? ', and redirects are not followed' : ''}.`;
  } catch (error) {
    if (timeout.aborted) return `It did not answer within ${TIMEOUT_SECONDS} s.`;
    return `It could not be reached (${(error as NodeJS.ErrnoException).code ?? 'no answer'}).`;
  } finally {
    for (const signal of [timeout, stop]) signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}
