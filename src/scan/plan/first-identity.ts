// A scan that 0.1.0 stored has digests with these values left out. To compare with those, the same must be.
import { credentialsIn, hasPlaceholder, leavesIn, urlIn } from '../../secrets/credentials.ts';
import { looksLikeKey } from '../../secrets/ordinary.ts';
import type { ScanConfig } from '../config/schema.ts';

const NAME =
  /(?:^|[^a-z])(?:auth|authorization|authentication|bearer|credentials?|jwt|pass|passphrase|pwd|sig|signature|(?:api|access|secret)?key)$|(?:token|secret|password|passwd)$/;

const isNamed = (name: string) => NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());

export function rotatingInFirstRelease({
  target,
  adapters,
  models,
  claims,
  attackers,
  secrets,
  variables,
}: ScanConfig) {
  const settings = { target, adapters, models, claims, attackers, secrets };
  const headers = [...leavesIn(settings)].filter(({ path }) => path.includes('headers'));
  const fromVariables = [...variables].flatMap(([name, value]) => {
    const url = urlIn(value);
    if (url?.host)
      return url.pathname.split('/').flatMap((it) => (looksLikeKey(it) ? { name, value: it } : []));
    const isInHeader = value.length >= 8 && headers.some(({ text }) => text.includes(value));
    return isNamed(name) || looksLikeKey(value) || isInHeader ? { name, value } : [];
  });
  return [
    ...credentialsIn(settings, isNamed),
    ...fromVariables.filter(({ value }) => !hasPlaceholder(value)),
  ];
}
