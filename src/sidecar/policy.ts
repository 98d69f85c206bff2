import { hash } from 'node:crypto';
import * as z from 'zod';
import type { SentSpec } from '../connect/channel/frames.ts';
import { connectorSettings, openSpec } from '../connect/connectors.ts';
import { hasMark } from '../connect/marks.ts';
import { type Fence, type HostRule, refusalOf } from '../connect/network/fence.ts';
import { transportOf } from '../connect/network/transport.ts';
import { definitionOf, type Spec } from '../connect/spec.ts';
import type { Connector } from '../connect/turn.ts';
import { ConfigError } from '../core/errors.ts';
import { leavesIn } from '../secrets/credentials.ts';
import { mapStrings } from '../text/map-strings.ts';
import { VERSION } from '../text/package.ts';

export interface LocalSecret {
  readonly name: string;
  readonly value: string;
  readonly hosts: readonly HostRule[];
}

/** What the sidecar's owner permits. Nothing that the server sends can widen it. */
export interface Policy {
  /** Missing for any host. */
  readonly hosts?: readonly HostRule[];
  /** SHA-256 hashes. Missing for any script. */
  readonly scripts?: readonly string[];
  readonly secrets: readonly LocalSecret[];
  /** PEM text, trusted for every target. */
  readonly ca?: string;
}

const REFERENCE = /\{SIDECAR:(\w+)\}/g;
const anySettings = z.discriminatedUnion('type', connectorSettings);

/** Opens a spec from the server inside the owner's limits, or refuses it with a `ConfigError`. */
export async function openWithin(policy: Policy, sent: SentSpec): Promise<Connector> {
  const used = new Set<LocalSecret>();
  const settings = parseSettings(fillIn(sent.settings, policy.secrets, used));
  if (sent.script) requireAllowed(sent.script, policy);

  // A spec that holds a secret reaches only that secret's hosts, whatever it makes of the value.
  const fences: Fence[] = [...used].map(({ name, hosts }) => ({
    hosts,
    refusal: `the sidecar's secret ${name} is not bound to that host. Its owner can add it to --secret`,
  }));
  if (policy.hosts) {
    const refusal = 'the sidecar does not allow that host. Its owner can add it with --allow-host';
    fences.unshift({ hosts: policy.hosts, refusal });
  }
  const proxyRefusal = settings.proxy && refusalOf(fences, new URL(settings.proxy));
  if (proxyRefusal) throw new ConfigError(`"proxy" cannot be used: ${proxyRefusal}.`);

  const tls = { ...sent.tls, ca: [policy.ca, sent.tls.ca].filter(Boolean).join('\n') || undefined };
  if (used.size > 0 && (!sent.tls.verify || sent.tls.ca !== undefined)) {
    throw new ConfigError(
      "With a sidecar's secret, only its owner says which certificates to trust. Leave out tls.caFile and tls.verify, and give the sidecar --ca-file.",
    );
  }
  return openSpec(
    { ...sent, settings },
    { transport: { ...transportOf(settings, tls, sent.scanId), fences } },
  );
}

function fillIn(settings: unknown, secrets: Policy['secrets'], used: Set<LocalSecret>): unknown {
  return mapStrings(settings, (text) =>
    text.replace(REFERENCE, (_, wanted: string) => {
      const secret = secrets.find(({ name }) => name === wanted);
      if (!secret)
        throw new ConfigError(`The sidecar has no secret ${wanted}. Its owner can add it with --secret.`);
      used.add(secret);
      return secret.value;
    }),
  );
}

function parseSettings(given: unknown) {
  const { data: settings, error } = anySettings.safeParse(given);
  if (!settings) {
    const [{ path = [], message = '' } = {}] = error.issues;
    throw new ConfigError(
      `The sidecar, which is Quintain ${VERSION}, cannot use these settings. ${path.join('.') || 'At the top'}: ${message}`,
    );
  }
  const isFile = hasMark(definitionOf(settings.type).settings, 'file');
  if ([...leavesIn(settings)].some(({ path }) => isFile(path)))
    throw new ConfigError('The settings name a file, and a sidecar reads none for the server.');
  return settings as Spec['settings'];
}

function requireAllowed({ name, text }: NonNullable<SentSpec['script']>, { scripts }: Policy): void {
  const actual = hash('sha256', text);
  if (!scripts || scripts.includes(actual)) return;
  throw new ConfigError(
    `The sidecar does not allow this version of ${name}. Its owner can add it with --allow-script ${actual}`,
  );
}
