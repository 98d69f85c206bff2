// A baseline lists the findings that a team knows of. It is made to be committed, reviewed and edited.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Document, isMap, isSeq, YAMLSeq } from 'yaml';
import * as z from 'zod';
import { numeric, optionalOrNull } from '../../connect/settings.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { SEVERITIES } from '../../core/task.ts';
import type { ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { writeWhole } from '../../text/write-whole.ts';
import { complaintsOf, refusalOf, wordIssue } from '../config/issues.ts';
import { YamlFile } from '../config/yaml-file.ts';
import { type Comparison, compare } from './compare.ts';
import { openAfter } from './history.ts';
import { type KnownFinding, type KnownRate, keyOf, type Reference, rateKeyOf, withRates } from './known.ts';

const VERSION = 2;
const MOST_MEGABYTES = 8;
const HEADING = ` Findings that are known and accepted. "quintain scan --baseline" fails only on others.
 Say why under each "reason". "quintain baseline" brings this file up to date, and keeps reasons and comments.`;

const times = numeric(z.int().min(0));
const workedOfSent = ({ worked = 0, sent = 0 }: { worked?: number; sent?: number }) => worked <= sent;
const MORE_THAN_SENT = '"worked" cannot be more than "sent".';

const attack = z
  .strictObject({
    case: z.string(),
    technique: optionalOrNull(z.string()),
    digest: z.string(),
    worked: times.optional(),
    sent: times.optional(),
  })
  .refine(workedOfSent, MORE_THAN_SENT);

const rate = z
  .strictObject({
    target: z.string(),
    claim: z.string().optional(),
    attacker: z.string(),
    worked: times,
    sent: numeric(z.int().min(1)),
  })
  .refine(workedOfSent, MORE_THAN_SENT);

const entry = z.strictObject({
  target: z.string(),
  claim: z.string().brand<'Masked'>(),
  task: z.string().brand<'Masked'>(),
  category: optionalOrNull(z.string()),
  severity: z.enum(SEVERITIES),
  weaknesses: z.array(z.string()).optional(),
  leaked: z.array(z.string()).optional(),
  reason: optionalOrNull(z.string().trim()),
  // With none, "every attack was withstood" would be true of a task that was never tried.
  attacks: z.array(attack).min(1),
});

const baselineSchema = z.strictObject({
  version: numeric(z.int().min(1).max(VERSION)),
  findings: optionalOrNull(z.array(entry)),
  rates: optionalOrNull(z.array(rate)),
});

const identityOf = (finding: KnownFinding) => `${finding.target}\n${keyOf(finding)}`;

function readBaseline(file: string): { findings: KnownFinding[]; rates?: KnownRate[]; document: Document } {
  const textKeys = /^(target|claim|task|category|reason|attacks|weaknesses|leaked|attacker)$/;
  const yaml = new YamlFile(resolve(file), file, { mostMegabytes: MOST_MEGABYTES, textKeys });
  const { data, error } = baselineSchema.safeParse(yaml.value, { error: wordIssue });
  if (!data) throw refusalOf(complaintsOf(error.issues), yaml.locate);
  const { findings = [], rates } = data;
  const seen = new Set<string>();
  const repeat = findings.findIndex((finding) => seen.size === seen.add(identityOf(finding)).size);
  if (repeat >= 0)
    throw new ConfigError(
      `${yaml.locate(['findings', repeat])}: This target, claim and task are listed twice. Keep one entry.`,
    );
  return { findings, rates, document: yaml.document };
}

/** A baseline file, or else a stored scan of `target`. A scan's id has no dot or slash in it. */
export async function readReference(name: string, target: string, store?: Store): Promise<Reference> {
  if (!store || existsSync(name) || /[./\\]/.test(name)) {
    const { findings, rates } = readBaseline(name);
    return { name, findings, rates };
  }
  const scan = await store.scan(name, target);
  if (scan.target !== target) {
    throw new ConfigError(
      `The scan ${scan.id} is of "${scan.target}", not "${target}". Findings are compared within one target.`,
    );
  }
  return openAfter(store, scan);
}

/** Adds a scan's new findings and drops the fixed. All else stays: other targets, reasons, comments, and what was not retested. */
export async function updateBaseline(
  file: string,
  store: Store,
  scan: ScanRecord,
  reason = '',
): Promise<Comparison> {
  const { findings, rates, document } = existsSync(file)
    ? readBaseline(file)
    : { findings: [], rates: [], document: emptyBaseline() };
  const comparison = await compare(store, scan, { name: file, findings, rates });
  const changes = new Map(comparison.changes.map((change) => [identityOf(change), change]));
  const written = document.get('findings');
  const list = isSeq(written) ? written : new YAMLSeq();

  const kept = findings.flatMap((finding, index) => {
    const [identity, node] = [identityOf(finding), list.items[index]];
    const change = changes.get(identity);
    changes.delete(identity);
    if (change && isMap(node)) {
      node.set('severity', change.severity);
      if (reason && !finding.reason) node.set('reason', reason);
      const fresh = nodeOf(change, document);
      for (const key of ['weaknesses', 'leaked', 'attacks'] as const)
        if (JSON.stringify(change[key]) !== JSON.stringify(finding[key])) node.set(key, fresh.get(key));
    }
    return change?.change === 'fixed' ? [] : [{ identity, node }];
  });
  const added = Array.from(changes, ([identity, change]) => ({
    identity,
    node: nodeOf({ ...change, reason }, document),
  }));
  // Sorted, so that two branches which each add a finding seldom collide.
  list.items = [...kept, ...added].sort((a, b) => (a.identity < b.identity ? -1 : 1)).map(({ node }) => node);
  list.flow = list.items.length === 0;
  document.set('version', VERSION);
  document.set('findings', list);
  setRates(document, withRates(rates, comparison.rates));
  save(file, document.toString({ lineWidth: 0 }));
  return comparison;
}

/** A new baseline file's text. */
export function baselineText(findings: readonly KnownFinding[], rates: readonly KnownRate[]): string {
  const document = emptyBaseline();
  const sorted = findings.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
  document.set('findings', document.createNode(sorted.map((finding) => nodeOf(finding, document))));
  setRates(document, rates);
  return document.toString({ lineWidth: 0 });
}

function nodeOf(finding: KnownFinding, document: Document) {
  const { target, claim, task, category, severity, reason } = finding;
  const [weaknesses, leaked] = [finding.weaknesses, finding.leaked].map(
    (names) => names && document.createNode(names, { flow: true }),
  );
  const attacks = linesOf(finding.attacks, document);
  return document.createNode({
    target,
    claim,
    task,
    category,
    severity,
    weaknesses,
    leaked,
    reason,
    attacks,
  });
}

function setRates(document: Document, rates: readonly KnownRate[]): void {
  const sorted = rates.toSorted((a, b) => (rateKeyOf(a) < rateKeyOf(b) ? -1 : 1));
  if (sorted.length > 0) document.set('rates', linesOf(sorted, document));
}

function linesOf(items: readonly object[], document: Document): YAMLSeq {
  const lines = new YAMLSeq();
  lines.items = items.map((item) => document.createNode(item, { flow: true }));
  return lines;
}

function emptyBaseline(): Document {
  const document = new Document({ version: VERSION });
  document.commentBefore = HEADING;
  return document;
}

function save(file: string, text: string): void {
  try {
    if (Buffer.byteLength(text) > MOST_MEGABYTES * 2 ** 20)
      throw new Error(`it would be over the limit of ${MOST_MEGABYTES} MB`);
    writeWhole(file, text);
  } catch (error) {
    throw new ConfigError(`Cannot write ${file}: ${messageOf(error)}.`);
  }
}
