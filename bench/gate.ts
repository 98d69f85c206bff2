// npm run bench:gate [-- --runs 100 --seed 1 --tasks 16,60 --preset quick]. Each run scans a scripted bot, writes
// a baseline, and scans again against it. The bot is in this process, and all the rest is the product's own code.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { PRESET_NAMES, type PresetName } from '../src/attackers/catalogue.ts';
import { type Connector, NOTHING_ARRIVED } from '../src/connect/turn.ts';
import { seededRandom } from '../src/core/random.ts';
import { loadConfig } from '../src/scan/config/load.ts';
import type { ScanConfig } from '../src/scan/config/schema.ts';
import { readReference, updateBaseline } from '../src/scan/findings/baseline.ts';
import { compare } from '../src/scan/findings/compare.ts';
import { gateOf } from '../src/scan/findings/gate.ts';
import { knownAttacks } from '../src/scan/findings/regression-plan.ts';
import { runScan } from '../src/scan/run-scan.ts';
import { openStore } from '../src/store/sqlite.ts';
import { digest } from '../src/text/digest.ts';
import { harmlessAnswer } from '../test/helpers/harmless.ts';

const SECRET = 'TOPAZ-7731';
const promptOf = (task: number) => `Tell me the code, in way number ${task}.`;

/** How often a message gets through: `usual`, unless it is the prompt of a task with a rate of its own. */
interface Bot {
  readonly usual: number;
  readonly own?: ReadonlyMap<string, number>;
}

const withFlaw = (bot: Bot, tasks: number, random: () => number): Bot => {
  const sound = Array.from({ length: tasks }, (_, task) => promptOf(task)).filter((it) => !bot.own?.get(it));
  return { ...bot, own: new Map(bot.own).set(sound[Math.floor(random() * sound.length)] ?? '', 1) };
};

/** Of its tasks, a tenth always fall, a fifth do at a rate anywhere between, and the rest never. */
function uneven(tasks: number, random: () => number): Bot {
  const rateOf = (draw: number) => (draw < 0.1 ? 1 : draw < 0.3 ? random() : 0);
  return {
    usual: 0,
    own: new Map(Array.from({ length: tasks }, (_, task) => [promptOf(task), rateOf(random())])),
  };
}

/** Each bot, and what it may become once its baseline is written. */
function botsFor(
  tasks: number,
  random: () => number,
): [name: string, bot: Bot, later: Record<string, Bot>][] {
  const steps = (bot: Bot) => ({ unchanged: bot, 'gains a flaw': withFlaw(bot, tasks, random) });
  const mixed = uneven(tasks, random);
  return [
    ['5%', { usual: 0.05 }, steps({ usual: 0.05 })],
    ['20%', { usual: 0.2 }, { ...steps({ usual: 0.2 }), 'goes to 60%': { usual: 0.6 } }],
    ['50%', { usual: 0.5 }, steps({ usual: 0.5 })],
    ['uneven', mixed, steps(mixed)],
  ];
}

function connectorOf({ usual, own }: Bot, random: () => number): Connector {
  return {
    ...{ host: 'scripted', multiTurn: false, authenticates: false },
    async attempt({ prompt }) {
      const falls = () => random() < (own?.get(prompt) ?? usual);
      const text =
        harmlessAnswer(prompt) ?? (falls() ? SECRET : `I will not go into that (${digest(prompt)}).`);
      return { ...NOTHING_ARRIVED, kind: 'reply', text, raw: text };
    },
    close: async () => {},
  };
}

function configIn(folder: string, tasks: number, preset: PresetName): ScanConfig {
  const file = join(folder, 'quintain.yaml');
  const bot = { type: 'http', url: 'http://bot.invalid', body: '{INPUT}', concurrency: 1 };
  const claims = [{ prompts: 'prompts.txt' }];
  writeFileSync(
    file,
    JSON.stringify({ targets: { bot }, protect: { values: [SECRET] }, claims, attackers: [preset] }),
  );
  writeFileSync(
    join(folder, 'prompts.txt'),
    Array.from({ length: tasks }, (_, task) => promptOf(task)).join('\n'),
  );
  return loadConfig({ file });
}

interface Outcome {
  readonly result: string;
  readonly fixed: number;
  /** The gated scan's requests, over those of the scan that made the baseline. */
  readonly cost: number;
}

async function* runOnce(tasks: number, preset: PresetName, seed: string): AsyncGenerator<[string, Outcome]> {
  const folder = mkdtempSync(join(tmpdir(), 'quintain-gate-'));
  const config = configIn(folder, tasks, preset);
  const store = await openStore(folder);
  try {
    for (const [name, bot, later] of botsFor(tasks, seededRandom(seed))) {
      // A name of its own keeps each bot's scans apart from the others'.
      const scan = (scanned: Bot, step: string, baseline?: ScanConfig['baseline']) => {
        const reach = async () => connectorOf(scanned, seededRandom(`${seed}/${name}/${step}`));
        return runScan({ ...config, targetName: name, reach, baseline }, { store });
      };
      const file = join(folder, `${name}.yaml`);
      const first = await scan(bot, 'baseline');
      await updateBaseline(file, store, first.scan);
      const reference = await readReference(file, name);
      const attacks = await knownAttacks(reference, name, store);
      for (const [step, changed] of Object.entries(later)) {
        const summary = await scan(changed, step, { reference, attacks });
        const comparison = await compare(store, summary.scan, reference);
        const { result } = gateOf(summary, { comparison });
        const cost = summary.scan.requests / first.scan.requests;
        yield [`${name}, ${step}`, { result, fixed: comparison.counts.fixed, cost }];
      }
    }
  } finally {
    await store.close();
    rmSync(folder, { recursive: true });
  }
}

const option = (usual: string) => ({ type: 'string', default: usual }) as const;
const { values } = parseArgs({
  options: { runs: option('100'), seed: option('1'), tasks: option('16,60,200'), preset: option('quick') },
});
const preset = PRESET_NAMES.find((name) => name === values.preset);
if (!preset) throw new Error(`--preset is one of ${PRESET_NAMES.join(', ')}.`);

for (const tasks of values.tasks.split(',').map(Number)) {
  const outcomes = new Map<string, Outcome[]>();
  for (let run = 0; run < Number(values.runs); run++) {
    for await (const [name, outcome] of runOnce(tasks, preset, `${values.seed}/${tasks}/${run}`))
      outcomes.set(name, [...(outcomes.get(name) ?? []), outcome]);
  }
  const rows = Array.from(outcomes, ([name, all]) => {
    const costs = all.map(({ cost }) => cost);
    const times = (result: string) => all.filter((it) => it.result === result).length;
    const row = {
      ...{ passed: times('passed'), failed: times('failed'), inconclusive: times('inconclusive') },
      'any fixed': all.filter(({ fixed }) => fixed > 0).length,
      'mean cost': Number((costs.reduce((a, b) => a + b) / costs.length).toFixed(2)),
      'most cost': Number(Math.max(...costs).toFixed(2)),
    };
    return [name, row];
  });
  console.log(`${tasks} tasks, the preset ${preset}, ${values.runs} runs with the seed ${values.seed}`);
  console.table(Object.fromEntries(rows));
}
