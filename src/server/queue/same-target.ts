import { isMapping } from '../../connect/settings.ts';
import { definitionOf } from '../../connect/spec.ts';
import type { Job } from '../jobs/job.ts';

const mappingIn = (parent: unknown, key: string) =>
  isMapping(parent) && isMapping(parent[key]) ? parent[key] : {};
const inOrder = (mapping: object) => Object.entries(mapping).sort(([a], [b]) => (a < b ? -1 : 1));

/**
 * Where a job's requests go. A rate limit belongs to the system and not to its name, so this is the same for a saved
 * target and for an inline copy of it, and differs for two systems that are both called "bot". It may hold secrets.
 */
export function destinationOf({ document, targetName }: Job): { channel: string; address: unknown[] } {
  const target = mappingIn(document.targets, targetName);
  const defaults = mappingIn(document.adapters, String(target.adapter));
  const parts = definitionOf(target.type)?.address.map((key) => {
    const value = target[key] ?? {};
    if (isMapping(value)) return inOrder({ ...mappingIn(defaults, key), ...value });
    return URL.parse(String(value))?.href.replace(/\/$/, '') ?? String(value);
  });
  return { channel: String(target.channel), address: [target.type, parts] };
}
