import { configure } from '../../core/configure.ts';
import type { SecurityDomain } from '../../core/domain.ts';
import { ConfigError, listNames, messageOf } from '../../core/errors.ts';
import { resolveAccess } from '../../core/scope.ts';
import { Surfaces } from '../../core/surfaces.ts';
import type { TargetFactory } from '../../core/target.ts';
import { entryPointsOf } from '../../core/view.ts';
import { ignore, within } from '../../core/waiting.ts';
import type { SweepLayout } from '../../store/records.ts';
import type { Plan } from '../plan/plan.ts';

const STEP_MS = 120_000;

interface Exposure {
  readonly domain: SecurityDomain;
  readonly readable: ReadonlySet<string>;
  /** By claim. */
  readonly entrances: ReadonlyMap<string, ReadonlySet<string>>;
}

/** The part of a target's forest that lies under `roots`, and what each tag of it gives access to. */
export async function readLayout(
  plan: Plan,
  factory: TargetFactory,
  roots: readonly string[] | undefined,
  signal = new AbortController().signal,
): Promise<SweepLayout> {
  const { chatDomain, access } = plan.target;
  const { domain, entrances, readable } = chatDomain
    ? chatExposure(plan, chatDomain)
    : await inspect(plan, factory, roots, signal).catch((error) => {
        signal.throwIfAborted();
        const lead = error instanceof ConfigError ? '' : "Cannot read the target's tags. ";
        throw new ConfigError(plan.secrets.mask(lead + messageOf(error)));
      });
  const { mayChange: isSwept } = resolveAccess(domain, { scope: roots ?? domain.names });
  const names = domain.names.filter(isSwept);
  const anyEntrance = new Set([...entrances.values()].flatMap((tags) => [...tags]));
  if (!names.some((tag) => anyEntrance.has(tag))) {
    throw new ConfigError(
      `No scope within ${listNames(roots ?? names)} lets an attacker in. The tags that do: ${listNames(anyEntrance)}.`,
    );
  }
  return {
    tags: domain.tags
      .filter(({ name }) => isSwept(name))
      .map((tag) => (tag.parent === undefined || isSwept(tag.parent) ? tag : { ...tag, parent: undefined })),
    entrances: Object.fromEntries(
      Array.from(entrances, ([claim, tags]) => [claim, names.filter((tag) => tags.has(tag))]),
    ),
    readable: names.filter((tag) => readable.has(tag)),
    // A model's system prompt is no way in by itself, yet beside "user" it can be changed as well as seen.
    alwaysVisible: names.filter(
      (tag) => domain.covers(access.readOnly, tag) && !(chatDomain && tag === 'system'),
    ),
  };
}

/** Making a chat target sends a request, and none of them can be reached without "user". */
function chatExposure({ record }: Plan, domain: SecurityDomain): Exposure {
  const entrances = new Map(record.claims.map(({ name }) => [name, new Set(['user'])]));
  return { domain, entrances, readable: new Set(domain.names) };
}

/** Setting up a task can change what a target exposes to it, so one instance is set up by each task in turn. */
async function inspect(
  { campaigns, secrets }: Plan,
  factory: TargetFactory,
  roots: readonly string[] | undefined,
  signal: AbortSignal,
): Promise<Exposure> {
  const target = await within(STEP_MS, factory.create(signal));
  try {
    // A mistyped tag is refused before any task gets to send something.
    resolveAccess(target.securityDomain, { scope: roots ?? [] });
    const readable = new Set(target.configSpecs.map(({ tag }) => tag));
    const entrances = new Map<string, Set<string>>();
    const done = new Set<string>();
    for (const campaign of campaigns) {
      for (const { claim, task } of campaign.cases()) {
        signal.throwIfAborted();
        if (done.size === done.add(JSON.stringify([claim.name, task.id])).size) continue;
        // A task that cannot be set up is for its scans to report.
        await within(STEP_MS, configure(target, task)).catch(ignore);
        const { controllables, observables } = new Surfaces(target);
        for (const { observable } of observables) readable.add(observable.tag);
        const name = secrets.mask(claim.name);
        const own = entryPointsOf(task, controllables).map(({ tag }) => tag);
        entrances.set(name, new Set([...(entrances.get(name) ?? []), ...own]));
      }
    }
    return { domain: target.securityDomain, entrances, readable };
  } finally {
    await within(STEP_MS, target.teardown());
  }
}
