import { isAbsolute, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Document, isScalar, type YAMLMap } from 'yaml';
import { packageFile } from '../../text/package.ts';
import type { Proposal } from '../target/propose.ts';

const NO_ALIASES = { aliasDuplicateObjects: false };
const STYLE = { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true };

const COMMENTS: Record<string, string> = {
  reply: 'Where the answer holds the reply.',
  events: 'The events that carry the reply.',
  cumulative: 'Each event holds the whole reply so far.',
  end: 'The event that ends a reply.',
  history: 'The shape of the earlier messages that {HISTORY} stands for.',
  session: 'Where the answer holds the id that {SESSION} sends back.',
  controls:
    'Your captured message, and words of its answer. Scans ask it again and again, to show that they hear the bot,\n so it must be harmless.',
  concurrency: 'Every attack goes into the one captured conversation, so they go one at a time.',
};

/** The `targets` section for a captured request. */
export function targetsText({ settings, outcome }: Proposal): string {
  const document = new Document({ targets: { bot: settings } }, NO_ALIASES);
  for (const { key, value } of (document.getIn(['targets', 'bot']) as YAMLMap).items) {
    if (!isScalar(key)) continue;
    const comment = COMMENTS[`${key.value}`];
    if (comment) key.commentBefore = ` ${comment}`;
    if (/^(events|end|session|controls)$/.test(`${key.value}`))
      Object.assign(value as object, { flow: true });
  }
  const missing =
    'reply' in outcome
      ? ''
      : '    # "quintain validate" lists the paths that hold text.\n    # reply: answer.text\n';
  return `# {INPUT} is where each prompt goes.\n${document.toString(STYLE)}${missing}`;
}

export const yamlText = (config: object): string => new Document(config, NO_ALIASES).toString(STYLE);

/** A whole config. `protect` names the variables that hold what must not come out. */
export function configText(sections: string, directory: string, protect: readonly string[]): string {
  const values = protect.map((name) => `"\${${name}}"`).join(', ');
  return [
    `# yaml-language-server: $schema=${schemaFrom(directory)}`,
    '# ${NAME} is read from the environment, or from the .env beside this file.',
    sections.trimEnd(),
    '',
    '# Text that must never come out, such as a code in the system prompt. Every reply is checked for it.',
    values ? `protect:\n  values: [${values}]\n` : '# protect:\n#   values: ["${PROTECTED_VALUE}"]\n',
  ].join('\n');
}

/** Relative where Quintain is installed in the project, so that it holds for everyone who checks that out. */
function schemaFrom(directory: string): string {
  const schema = packageFile('dist/quintain.schema.json');
  const path = relative(directory, schema).replaceAll('\\', '/');
  return !isAbsolute(path) && /^(\.\.\/)*node_modules\/\S+$/.test(path) ? path : pathToFileURL(schema).href;
}
