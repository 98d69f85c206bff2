import { type Document, isPair, visit } from 'yaml';
import { BUILT_IN_NAMES } from '../../claims/catalogue.ts';
import { SHOWN_BY_ANY_CASE } from '../../claims/leaks.ts';
import { mistakesIn } from '../../claims/pack/mistakes.ts';
import { type Pack, packSchema } from '../../claims/pack/schema.ts';
import { digest } from '../../text/digest.ts';
import type { Files } from '../../text/read-text.ts';
import { type Complaint, complaintsOf, refusalOf, wordIssue } from './issues.ts';
import type { Locate } from './schema.ts';
import { YamlFile } from './yaml-file.ts';

const TAKEN_NAMES = [...BUILT_IN_NAMES, ...SHOWN_BY_ANY_CASE.map(({ name }) => name)];

export interface PackFile {
  readonly pack: Pack;
  /** Of its content, without comments and layout. */
  readonly digest: string;
  readonly locate: Locate;
}

/** Reads and checks a user's pack. `label` is its name as the user wrote it. */
export function readPack(path: string, label: string, files?: Files): PackFile {
  const { value, locate, document } = new YamlFile(path, label, { textKeys: /^(values|texts)$/, files });
  const { data: pack, error } = packSchema.safeParse(value, { error: wordIssue });
  if (!pack) throw refusalOf(complaintsOf(error.issues), locate);
  const mistakes = [...cutByComments(document), ...mistakesIn(pack)];
  if (TAKEN_NAMES.includes(pack.name))
    mistakes.push({ path: ['name'], message: 'A built-in claim has this name. Choose another.' });
  if (mistakes.length > 0) throw refusalOf(mistakes, locate);
  return { pack, digest: digest(value), locate };
}

/** YAML reads the end of "Refund order #4417" as a comment, and the probe would be sent without it. */
function cutByComments(document: Document): Complaint[] {
  const cut: Complaint[] = [];
  visit(document, {
    Scalar(_, { type, value, comment }, ancestors) {
      if (type !== 'PLAIN' || typeof value !== 'string' || !/^\S/.test(comment ?? '')) return;
      cut.push({
        path: ancestors.filter(isPair).map(({ key }) => String(key)),
        message: 'YAML takes all from the # as a comment. Put the text in quotes, or a space after the #.',
      });
    },
  });
  return cut;
}
