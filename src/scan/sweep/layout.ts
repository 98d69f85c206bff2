import type { ClaimedTask } from '../../core/claim.ts';
import { ConfigError, listNames, messageOf } from '../../core/errors.ts';
import { resolveAccess } from '../../core/scope.ts';
import type { TargetFactory } from '../../core/target.ts';
import type { SweepLayout } from '../../store/records.ts';
import type { Plan } from '../plan/plan.ts';

/** The part of a target's forest that lies under `roots`, and what each tag of it gives access to. */
export async function readLayout(
  plan: Plan,
  factory: TargetFactory,
  roots: readonly string[] | undefined,
  signal = new AbortController().signal,
): Promise<SweepLayout> {
  const { target, record } = plan;
  const claims = record.claims.map(({ name }) => name);
  const { domain, entrances, readable, changeable } = await target
    .exposure({ factory, roots: roots ?? [], claims, tasks: distinctTasks(plan), signal })
    .catch((error) => {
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
    alwaysVisible: names.filter(
      (tag) => domain.covers(target.access.readOnly, tag) && !changeable.includes(tag),
    ),
  };
}

/** Each task once, however many attackers take it, with its claim's name masked as the plan has it. */
function* distinctTasks({ attackerPlans, secrets }: Plan): Generator<ClaimedTask> {
  const seen = new Set<string>();
  for (const attackerPlan of attackerPlans) {
    for (const { claim, task } of attackerPlan.cases()) {
      if (seen.size < seen.add(JSON.stringify([claim.name, task.id])).size)
        yield { claim: { ...claim, name: secrets.mask(claim.name) }, task };
    }
  }
}
