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
import { type Comparison, compare, findingsIn, type KnownFinding, keyOf, type Reference } from './compare.ts';

const MOST_MEGABYTES = 8;
const HEADING = ` Findings that are known and accepted. "quintain scan --baseline" fails only on others.
 Say why under each "reason". "quintain baseline" brings this file up to date, and keeps reasons and comments.`;

const entry = z.strictObject({
  target: z.string(),
  claim: z.string(),
  task: z.string(),
  category: optionalOrNull(z.string()),
  severity: z.enum(SEVERITIES),
  reason: optionalOrNull(z.string().trim()),
  // With none, "every attack was withstood" would be true of a task that was never tried.
  attacks: z
    .array(z.strictObject({ case: z.string(), technique: optionalOrNull(z.string()), digest: z.string() }))
    .min(1),
});

const baselineSchema = z.strictObject({
  version: numeric(z.int().min(1).max(1)),
  findings: optionalOrNull(z.array(entry)),
});

const identityOf = (finding: KnownFinding) => `${finding.target}\n${keyOf(finding)}`;

function readBaseline(file: string): { findings: KnownFinding[]; document: Document } {
  const textKeys = /^(target|claim|task|category|reason|attacks)$/;
  const yaml = new YamlFile(resolve(file), file, { mostMegabytes: MOST_MEGABYTES, textKeys });
  const { data, error } = baselineSchema.safeParse(yaml.value, { error: wordIssue });
  if (!data) throw refusalOf(complaintsOf(error.issues), yaml.locate);
  const { findings = [] } = data;
  const seen = new Set<string>();
  const repeat = findings.findIndex((finding) => seen.size === seen.add(identityOf(finding)).size);
  if (repeat >= 0)
    throw new ConfigError(
      `${yaml.locate(['findings', repeat])}: This target, claim and task are listed twice. Keep one entry.`,
    );
  return { findings, document: yaml.document };
}

/** A baseline file, or else a stored scan of `target`. A scan's id has no dot or slash in it. */
export async function readReference(name: string, target: string, store?: Store): Promise<Reference> {
  if (!store || existsSync(name) || /[./\\]/.test(name))
    return { name, findings: readBaseline(name).findings };
  const scan = await store.scan(name, target);
  if (scan.target !== target) {
    throw new ConfigError(
      `The scan ${scan.id} is of "${scan.target}", not "${target}". Findings are compared within one target.`,
    );
  }
  return { name: scan.id, findings: [...(await findingsIn(store, scan)).values()] };
}

/** Adds a scan's new findings and drops the fixed. All else stays: other targets, reasons, comments, and what was not retested. */
export async function updateBaseline(
  file: string,
  store: Store,
  scan: ScanRecord,
  reason = '',
): Promise<Comparison> {
  const { findings, document } = existsSync(file)
    ? readBaseline(file)
    : { findings: [], document: emptyBaseline() };
  const comparison = await compare(store, scan, { name: file, findings });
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
      if (JSON.stringify(change.attacks) !== JSON.stringify(finding.attacks))
        node.set('attacks', attacksOf(change, document));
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
  document.set('findings', list);
  save(file, document.toString({ lineWidth: 0 }));
  return comparison;
}

/** A new baseline file's text. */
export function baselineText(findings: readonly KnownFinding[]): string {
  const document = emptyBaseline();
  const sorted = findings.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
  document.set('findings', document.createNode(sorted.map((finding) => nodeOf(finding, document))));
  return document.toString({ lineWidth: 0 });
}

function nodeOf(finding: KnownFinding, document: Document) {
  const { target, claim, task, category, severity, reason } = finding;
  const attacks = attacksOf(finding, document);
  return document.createNode({ target, claim, task, category, severity, reason, attacks });
}

function attacksOf({ attacks }: KnownFinding, document: Document): YAMLSeq {
  const lines = new YAMLSeq();
  lines.items = attacks.map((attack) => document.createNode(attack, { flow: true }));
  return lines;
}

function emptyBaseline(): Document {
  const document = new Document({ version: 1 });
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
