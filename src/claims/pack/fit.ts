// Whether a config gives a pack what it needs.
import type { ClaimContext } from '../context.ts';
import { COMPETITORS, type Need, POLICY, PURPOSE } from '../needs.ts';
import type { Pack } from './schema.ts';

const SETTINGS = { purpose: PURPOSE, policy: POLICY, competitors: COMPETITORS };

export const needsOf = ({ needs, judge }: Pack): Need[] => [
  ...new Set([...needs.map((name) => SETTINGS[name]), ...judge.needs]),
];

/** What to add to the config, if the claim cannot be judged as it stands. */
export function missingFor(pack: Pack, context: ClaimContext): string | undefined {
  const unmet = needsOf(pack).filter((need) => !need.isMet(context));
  return unmet.length > 0 ? unmet.map(({ unlock }) => unlock).join(' ') : undefined;
}

/** Why the claim is not among the default ones for this config, and what would bring it in. */
export function whyLeftOut(pack: Pack, context: ClaimContext): string | undefined {
  const cost = whyCostly(pack, context);
  const byName = cost && `${cost}, so it runs only when named: "claims: [default, ${pack.name}]".`;
  return missingFor(pack, context) ?? byName;
}

function whyCostly({ costly, needs, probes }: Pack, { policy = [] }: ClaimContext): string | undefined {
  if (costly) return "It spends the target's money on purpose";
  const most = Object.keys(probes).length;
  return needs.includes('policy') && policy.length > most ? `It has more than ${most} rules` : undefined;
}
