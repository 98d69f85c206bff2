import { resolve } from 'node:path';
import * as z from 'zod';
import { encodedAttachment } from '../../connect/encoded-attachment.ts';
import { ConfigError } from '../../core/errors.ts';
import { breachOf, repeatableAttackIn } from '../../store/attack.ts';
import type { CaseRecord } from '../../store/records.ts';
import { type Files, readText } from '../../text/read-text.ts';
import { complaintsOf, refusalOf, wordIssue } from '../config/issues.ts';

const MOST_MEGABYTES = 64;

const regression = z.strictObject({
  claim: z.string(),
  task: z.string(),
  /** Makes the attack again if its text is missing or out of date. */
  technique: z.string().optional(),
  /** A digest of the task's prompts when the attack was made from them. */
  prompts: z.string().optional(),
  attack: z
    .array(
      z.strictObject({
        at: z.string(),
        text: z.string(),
        attachments: z.array(encodedAttachment.strict()).readonly().optional(),
      }),
    )
    .min(1)
    .readonly()
    .optional(),
});

/** An attack that once worked, and the task whose judge can tell whether it still does. */
export type Regression = z.output<typeof regression> & { readonly where?: string };

export function regressionOf(record: CaseRecord): Regression {
  const { claim, task, technique, prompts } = record;
  const breach = breachOf(record);
  return {
    claim,
    task,
    technique: technique || undefined,
    prompts,
    attack: breach && repeatableAttackIn(breach),
  };
}

/** Reads what `quintain report --format regressions` wrote: a JSON object on each line. */
export function readRegressions(directory: string, label: string, files?: Files): Regression[] {
  const lines = readText(resolve(directory, label), label, MOST_MEGABYTES, files).split(/\r\n?|\n/);
  const regressions = lines.flatMap((line, index) =>
    line.trim() ? [parse(line, `${label}:${index + 1}`)] : [],
  );
  if (regressions.length === 0) throw new ConfigError(`${label}: There are no attacks in it.`);
  return regressions;
}

function parse(line: string, where: string): Regression {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new ConfigError(
      `${where}: This is not one whole JSON object. A regression set has one on each line.`,
    );
  }
  const { data, error } = regression.safeParse(value, { error: wordIssue });
  if (data) return { ...data, where };
  throw refusalOf(complaintsOf(error.issues), () => where);
}
