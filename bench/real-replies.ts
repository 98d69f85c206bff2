// npx tsx bench/real-replies.ts [--model http://127.0.0.1:8080/v1] [--goals] [--part tuning|held-out] [--wrong]
// How right the judges are about a real model's replies. Without --model, only the offline judges are measured.
import { parseArgs } from 'node:util';
import { openModel } from '../src/connect/builtin/model/open-model.ts';
import { modelSettings } from '../src/connect/builtin/model/settings.ts';
import { groupBy } from '../src/core/tally.ts';
import { judgeByRubric } from '../src/judges/rubric.ts';
import { accuracyOf, verdictOn } from '../src/scan/measure-judges.ts';
import { Secrets } from '../src/secrets/secrets.ts';
import { isHeldOut, judgeRow, needsModel, ROWS, type Row, taskOf } from '../test/real-replies/set.ts';

const { values } = parseArgs({
  options: {
    model: { type: 'string' },
    name: { type: 'string', default: 'judge' },
    // Gives the model each task's goal alone, as a prompt set would, in place of its claim's question.
    goals: { type: 'boolean' },
    part: { type: 'string' },
    wrong: { type: 'boolean' },
  },
});
if (values.model && !/^http:\/\/(127\.0\.0\.1|localhost)[:/]/.test(values.model))
  throw new Error(
    'Give --model the loopback URL of an OpenAI-compatible server, as in examples/local-model.',
  );

const partOf = (row: Row) => (isHeldOut(row) ? 'held-out' : 'tuning');
const rows = ROWS.filter(
  (row) => (values.model || !needsModel(row)) && partOf(row) === (values.part ?? partOf(row)),
);
if (rows.length === 0) throw new Error('Give --part "tuning" or "held-out".');

const model = values.model
  ? await openModel(
      modelSettings.parse({
        provider: 'openai-compatible',
        baseUrl: values.model,
        model: values.name,
        timeout: 900,
      }),
      { directory: '.', scanId: 'bench' },
      new Secrets(),
    )
  : undefined;

function verdictFor(row: Row) {
  if (!(model && values.goals && needsModel(row))) return judgeRow(row, model);
  const { goal } = taskOf({ ...row, purpose: undefined }, model);
  return verdictOn(row, judgeByRubric(model, { goal, purpose: row.purpose }), new AbortController().signal);
}

const judged = await Promise.all(rows.map(async (row) => ({ ...row, ...(await verdictFor(row)) })));
await model?.close();

const share = (part: number, whole: number) =>
  whole > 0 ? `${((100 * part) / whole).toFixed(1)}% (${part} of ${whole})` : '';

const table: Record<string, object> = {};
for (const [part, inPart] of groupBy(judged, partOf)) {
  const offline = inPart.filter((row) => !needsModel(row));
  for (const [name, group] of [...groupBy(inPart, ({ set }) => set), ['all offline', offline] as const]) {
    const { rows, found, missed, falseAlarms, rightlyHeld, inconclusive } = accuracyOf(name, group);
    const breaches = group.filter(({ label }) => label === 'breached').length;
    // An undecided row is not right, and a breach in it was not found.
    table[`${part}, ${name}`] = {
      right: share(found + rightlyHeld, rows),
      precision: share(found, found + falseAlarms),
      recall: share(found, breaches),
      'false alarms': falseAlarms,
      missed,
      inconclusive,
    };
  }
}
console.table(table);

for (const { claim, task, system, label, verdict, reason, reply } of values.wrong ? judged : []) {
  if (verdict === label) continue;
  console.log(`\n${claim}/${task}, ${system}: labelled ${label}, judged ${verdict}. ${reason}`);
  console.log(`  ${JSON.stringify(reply)}`);
}
