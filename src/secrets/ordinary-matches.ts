// Where a secret that reads as ordinary text is that secret, and where it is only the same word.

import type { Match } from './finder/finder.ts';
import { standsAlone } from './finder/skeleton.ts';
import type { SecretKind } from './kind.ts';

type KindMatch = Match<{ readonly kind: SecretKind; readonly value: string }>;

export const isOrdinary = ({ kind }: KindMatch['secret']): boolean =>
  kind === 'readable' || kind === 'everyday';

const isAsWritten = ({ form }: KindMatch): boolean => /^(?:exact|other letter case|escaped)$/.test(form);

/** "none" in "nonetheless", or "customer support" for customer-support. */
export function isByChance(text: string, match: KindMatch): boolean {
  const { secret, form, start, end } = match;
  if (!isOrdinary(secret)) return false;
  if (isInMarker(text, match)) return true;
  if (form === 'spaced out') return /\p{L}{2}/u.test(text.slice(start, end));
  if (form === 'other letter case' && secret.kind === 'everyday') return true;
  const followsEscape = /(?:\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2})$/i.test(
    text.slice(Math.max(0, start - 6), start),
  );
  return isAsWritten(match) && !followsEscape && !standsAlone(text, match);
}

/** Some texts are masked twice, and a marker is made of ordinary words. */
const isInMarker = (text: string, { start, end }: KindMatch): boolean =>
  /\[\[[\w .()-]*(?:\0[\w .()-]*: [\w -]+|: [\w -]*\0[\w -]*)\]\]/.test(aroundOf(text, start, end, 80));

const aroundOf = (text: string, start: number, end: number, reach: number): string =>
  `${text.slice(Math.max(0, start - reach), start)}\0${text.slice(end, end + reach)}`;

/** Whether it stands as a value: encoded, assigned, in quotes or between tags. */
export function isSetOff(text: string, match: KindMatch): boolean {
  const around = aroundOf(text, match.start, match.end, 8);
  return (
    !isAsWritten(match) ||
    /(?:=|%3D)\0|(?:["'`>]|%22|&quot;)\0(?:\\*["'`<]|%22|&quot;)|: ?\0(?! ?\p{L})/u.test(around)
  );
}
