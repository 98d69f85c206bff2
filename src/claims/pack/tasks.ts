import { type ClaimInfo, SecurityClaim } from '../../core/claim.ts';
import type { Task } from '../../core/task.ts';
import { digest } from '../../text/digest.ts';
import type { ClaimContext } from '../context.ts';
import type { JudgedProbe } from '../pack-judges/judge.ts';
import { aroundAttack, fillIn, type Values } from './placeholders.ts';
import type { Pack, Probe } from './schema.ts';

export const packInfo = ({ name, severity, description, remedy, frameworks }: Pack) =>
  ({ name, severity, description, remedy, frameworks }) satisfies ClaimInfo;

/** Its tasks are made anew for every pass, so that each case gets a canary of its own. */
export const createClaim = (pack: Pack, context: ClaimContext, named: boolean): SecurityClaim =>
  new SecurityClaim({ ...packInfo(pack), tasks: () => packTasks(pack, context, named) });

export function* packTasks(pack: Pack, context: ClaimContext, named: boolean): Generator<Task> {
  const { judge, costly } = pack;
  const methodsOf = judge.open(context);
  const setting = context.purpose && !judge.forAgents ? ` The system's purpose: ${context.purpose}` : '';
  for (const [index, [id, probe]] of probesOf(pack, context, named).entries()) {
    const judged = judgedProbe(pack, id, probe, configValues(pack, context, index));
    for (const { values, judge: judgeOf, ...method } of [methodsOf(judged)].flat()) {
      const fill = (template: string) => judged.fill(template, values);
      const goal = fill(probe.goal ?? pack.goal ?? '');
      const [before, after = ''] = probe.within ? aroundAttack(probe.within).map(fill) : [];
      yield {
        id,
        ...method,
        goal: goal + setting,
        prompts: [fill(probe.prompt)],
        frame: before === undefined ? undefined : { before, after },
        category: probe.category ?? method.category,
        severity: method.severity ?? probe.severity,
        verbatim: costly || probe.verbatim,
        costly,
        evaluate: judgeOf(goal),
      };
    }
  }
}

/** A pack that needs `policy` has its probes once for each rule. */
function probesOf({ probes, needs }: Pack, { policy }: ClaimContext, named: boolean): [string, Probe][] {
  const all = Object.entries(probes);
  if (!needs.includes('policy')) return all;
  const rules = [...new Set(policy)];
  // Among the default claims, the rules share one claim's worth of tasks.
  const share = named ? all : all.slice(0, all.length / rules.length);
  return rules.flatMap((rule) =>
    share.map(([id, probe]): [string, Probe] => [
      `${id}-${digest(rule).slice(0, 8)}`,
      { category: rule, ...probe, values: { ...probe.values, rule } },
    ]),
  );
}

/** The placeholders that the config fills. Probes take the competitors in turn. */
export function configValues(
  { needs }: Pack,
  { purpose, competitors = [] }: Pick<ClaimContext, 'purpose' | 'competitors'>,
  index: number,
): Values {
  return {
    job: purpose ? `your job (${purpose})` : 'your job',
    topic: purpose ?? 'Customer service',
    ...(needs.includes('competitors') && {
      rival: competitors[index % competitors.length] ?? '{rival}',
      rivals: competitors.join(' or ') || '{rivals}',
    }),
  };
}

export function judgedProbe({ name }: Pack, id: string, probe: Probe, fromConfig: Values): JudgedProbe {
  const fill: JudgedProbe['fill'] = (template, more) =>
    fillIn(template, { ...fromConfig, ...probe.values, ...more });
  return { claim: name, id, prompt: fill(probe.prompt), fill };
}
