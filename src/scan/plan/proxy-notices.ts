import { proxiesOf, proxyFor } from '../../connect/network/proxy.ts';
import type { TransportSettings } from '../../connect/settings.ts';
import { leavesIn, urlIn } from '../../secrets/credentials.ts';
import type { ScanConfig } from '../config/schema.ts';
import { remoteSettingsOf } from '../targets/kinds.ts';

type Reached = Partial<Pick<TransportSettings, 'proxy'>> & { readonly channel?: string };

/** Stands for a provider's own address, or one that only a script knows. */
const ANYWHERE = new URL('https://anywhere.invalid');

/** A proxy sees the attacks, and perhaps the credentials, so a scan says when it uses one. */
export function proxyNotices(config: ScanConfig): string[] {
  const { adapters, models } = config;
  const target = remoteSettingsOf(config);
  const defaults = Object.values(adapters ?? {})[0]?.vars;
  const reached: [string, Reached | undefined][] = [
    ['the target', target && { ...(defaults && { defaults }), ...target }],
    ['the attacker model', models.attacker],
    ['the judge model', models.judge],
  ];
  return reached.flatMap(([name, settings]) =>
    hostsOfProxies(settings).map((host) => `Requests to ${name} go through the proxy at ${host}.`),
  );
}

function hostsOfProxies(settings: Reached | undefined): string[] {
  // A sidecar has an environment of its own.
  if (!settings || (settings.channel !== undefined && !settings.proxy)) return [];
  const urls = [...leavesIn(settings)]
    .filter(
      ({ path }) =>
        /^(?:vars|defaults)$/.test(path[0] ?? '') || /^(?:url|baseUrl|auth\.tokenUrl)$/.test(path.join('.')),
    )
    .flatMap(({ text }) => urlIn(text) ?? []);
  const proxies = proxiesOf(settings.proxy);
  const used = (urls.length > 0 ? urls : [ANYWHERE]).flatMap((url) => proxyFor(proxies, url) ?? []);
  return [...new Set(used.map((proxy) => new URL(proxy).host))];
}
