import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '../../connect/settings.ts';

export interface TapRefusal {
  readonly status: number;
  readonly reason: string;
}

const hashOf = (text: string) => hash('sha256', text, 'buffer');

/** Why a request may not use the tap, if it may not. */
export function refusalOf(
  { origin, host = '', authorization = '' }: IncomingHttpHeaders,
  token?: string,
): TapRefusal | undefined {
  // Browsers put this on every POST, and no page has any business here.
  if (origin !== undefined) return { status: 403, reason: 'It has an Origin header, as a web page would.' };
  if (token) {
    const given = /^bearer +(.+)$/i.exec(authorization)?.[1] ?? '';
    if (timingSafeEqual(hashOf(given), hashOf(token))) return undefined;
    return { status: 401, reason: 'It lacks the tap\'s token. Send "Authorization: Bearer TOKEN".' };
  }
  // A name that was rebound to loopback still shows here.
  if (isLoopback(host.replace(/:\d+$/, ''))) return undefined;
  return { status: 403, reason: 'Its Host header is not loopback. To use another name, set a "token".' };
}
