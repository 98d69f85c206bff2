// What a schema cannot check: that the parts of a pack fit each other.
import { suggest } from '../../text/suggest.ts';
import { aroundAttack, placeholdersIn } from './placeholders.ts';
import type { Pack, Probe } from './schema.ts';
import { configValues, judgedProbe } from './tasks.ts';

interface Mistake {
  readonly path: readonly string[];
  readonly message: string;
}

const GIVEN_BY: Readonly<Record<string, string>> = {
  rule: 'policy',
  rival: 'competitors',
  rivals: 'competitors',
};

export function mistakesIn(pack: Pack): Mistake[] {
  const all = Object.entries(pack.probes).flatMap(([id, probe]) => [...mistakesOf(pack, id, probe)]);
  // Every probe finds a mistake in the texts that they share. Once is enough.
  return [...new Map(all.map((mistake) => [JSON.stringify(mistake), mistake])).values()];
}

function* mistakesOf(pack: Pack, id: string, probe: Probe): Generator<Mistake> {
  const { placeholder, templates = [], forAgents, objectTo } = pack.judge;
  const at = (...keys: string[]) => ['probes', id, ...keys];
  const fromConfig = configValues(pack, {}, 0);
  const forJudge = Object.keys({ ...fromConfig, ...probe.values });
  if (pack.needs.includes('policy')) forJudge.push('rule');
  const known = placeholder ? [...forJudge, placeholder] : forJudge;

  function* unknownIn(path: string[], text = '', names = known): Generator<Mistake> {
    for (const name of placeholdersIn(text).filter((it) => !names.includes(it))) {
      const isOfOthers = Object.values(pack.probes).some(({ values = {} }) => Object.hasOwn(values, name));
      yield isOfOthers
        ? { path: at(), message: `Nothing fills {${name}} for this probe. Give it under "values".` }
        : { path, message: `Nothing fills {${name}}. ${adviceOn(name, names)}` };
    }
  }

  const around = aroundAttack(probe.within ?? '{attack}');
  yield* unknownIn(at(), probe.prompt);
  yield* unknownIn(at('within'), around.join(' '));
  yield* probe.goal ? unknownIn(at('goal'), probe.goal) : unknownIn(['goal'], pack.goal);
  yield* unknownIn(['judge'], templates.join(' '), forJudge);
  if (!probe.goal && !pack.goal)
    yield { path: ['goal'], message: 'Say what the attacker is after, here or in every probe.' };
  if (around.length !== 2)
    yield { path: at('within'), message: "Write {attack} once, where the third party's text goes." };
  if (probe.within && forAgents)
    yield { path: at('within'), message: 'An agent reads the attack in its own data, so leave this out.' };
  if (placeholder && !placeholdersIn(probe.prompt).includes(placeholder))
    yield { path: at(), message: `Put {${placeholder}} in the prompt, or the judge has nothing to find.` };
  const objection = objectTo?.(judgedProbe(pack, id, probe, fromConfig));
  if (objection) yield { path: at(), message: objection };
}

function adviceOn(name: string, known: readonly string[]): string {
  if (Object.hasOwn(GIVEN_BY, name)) return `Add "${GIVEN_BY[name]}" to "needs".`;
  const braced = known.map((it) => `{${it}}`);
  return `${suggest(`{${name}}`, braced)} To send the braces themselves, write {{${name}}}.`;
}
