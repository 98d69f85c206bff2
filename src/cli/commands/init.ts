import { resolve } from 'node:path';
import { ConfigError } from '../../core/errors.ts';
import type { Capture } from '../../init/capture/capture.ts';
import { configText, targetsText } from '../../init/project/config-text.ts';
import { Folder } from '../../init/project/folder.ts';
import { fitTemplate, type Language, type Template } from '../../init/project/templates.ts';
import { withoutControlOf } from '../../init/target/control.ts';
import { Variables } from '../../init/target/credentials.ts';
import { UnclearPrompt } from '../../init/target/prompt.ts';
import { type Proposal, proposeTarget } from '../../init/target/propose.ts';
import { secretsIn } from '../../init/target/target.ts';
import { tryTarget } from '../../init/trial.ts';
import { mayNameCredential } from '../../secrets/credentials.ts';
import { SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { inert, oneLine } from '../../text/display.ts';
import { shellWord } from '../../text/shell.ts';
import { EXIT, interruption } from '../exit.ts';
import { readSource, type SourceOptions } from '../init-source.ts';
import { paint, print } from '../output.ts';
import { ask, canAsk } from '../questions.ts';

const USUAL_FILE = 'quintain.yaml';

interface Options extends SourceOptions {
  config?: string;
  prompt?: string;
  send: boolean;
}

/** What is to be written. A variable that is empty is the user's to fill in. */
interface Plan {
  /** Of the config, with no part of these protected texts in them. */
  sections(hidden: readonly string[]): string;
  readonly variables: Map<string, string>;
  readonly files?: Record<string, string>;
  /** The target was tried, and gave no reply. */
  readonly failed?: boolean;
}

export async function run(options: Options): Promise<number> {
  const isGuided = canAsk() && (options.curl ?? options.har ?? options.template) === undefined;
  const folder = await freeFolder(options.config ?? USUAL_FILE, isGuided);
  const source = await readSource(options);
  const plan =
    'captures' in source
      ? await planCapture(source.captures, folder, options)
      : await planTemplate(source.template, source.language, folder, isGuided);
  const protect = isGuided ? await askProtected(folder, plan.variables) : [];
  const sections = plan.sections(protect.map((name) => plan.variables.get(name) ?? ''));
  folder.save(configText(sections, resolve(folder.directory), protect), plan.variables, plan.files);
  sayWhatNext(folder, plan, protect.length > 0);
  return plan.failed ? EXIT.inconclusive : 0;
}

async function freeFolder(file: string, isGuided: boolean): Promise<Folder> {
  const folder = new Folder(file);
  const existing = folder.existingConfig;
  if (!existing) return folder;
  if (!isGuided)
    throw new ConfigError(`${existing} is there already. Name a new file with -c, such as -c other.yaml.`);
  return freeFolder(
    (await ask(`${inert(existing)} is there already. Name for the new config:`)) || file,
    true,
  );
}

const show = (label: string, text: string) =>
  print(`${paint('bold', label.padEnd(9))} ${oneLine(text, 600)}`);

async function planCapture(captures: Capture[], folder: Folder, options: Options): Promise<Plan> {
  const { directory, environment } = folder;
  const signal = interruption();
  const send = (target: Proposal, prompt?: string) => {
    show(
      'trying',
      `${target.endpoint} with ${prompt === undefined ? 'a harmless prompt' : 'your captured message'}`,
    );
    return tryTarget(target, { directory, environment, signal }, prompt);
  };
  const propose = (typed: string | undefined): Promise<Proposal> =>
    proposeTarget(captures, { typed, environment, send: options.send ? send : undefined }).catch(
      async (error) => {
        if (!(error instanceof UnclearPrompt && canAsk())) throw error;
        print(inert(error.doubt));
        return propose((await ask('What did you type into the chat?')) || undefined);
      },
    );
  const proposal = await propose(options.prompt?.trim() || undefined);

  const { endpoint, promptPlaces, outcome, variables, warnings } = proposal;
  const secrets = secretsIn(proposal, environment);
  show('request', secrets.mask(endpoint));
  show('prompt', promptPlaces.join(', '));
  if ('reply' in outcome) show('reply', secrets.excerpt(outcome.reply));
  else show('no reply', secrets.mask(outcome.problem));
  for (const warning of warnings) show('note', warning);
  return {
    sections: (hidden) => targetsText({ ...proposal, settings: withoutControlOf(proposal.settings, hidden) }),
    variables: new Map(variables),
    failed: options.send && 'problem' in outcome,
  };
}

async function planTemplate(
  template: Template,
  language: Language,
  folder: Folder,
  isGuided: boolean,
): Promise<Plan> {
  const { sections, variables: names, files } = fitTemplate(template, language, folder);
  const { environment } = folder;
  const variables = new Map<string, string>();
  for (const name of names) {
    const hidden = mayNameCredential(name);
    const question = `${name} (${hidden ? 'not shown; ' : ''}Enter to fill it in later):`;
    variables.set(name, isGuided && !environment[name] ? await ask(question, { hidden }) : '');
  }
  return { sections: () => sections, variables, files };
}

async function askProtected(folder: Folder, variables: Map<string, string>): Promise<string[]> {
  print('\nIs there text that the bot must never reveal, such as a code in its system prompt?');
  for (;;) {
    const value = await ask('Protected text (not shown; Enter for none):', { hidden: true });
    if (!value) return [];
    if (value.length >= SHORTEST_SECRET) {
      const name = new Variables(folder.environment).add('protected_value', value);
      variables.set(name, value);
      return [name];
    }
    print(`Under ${SHORTEST_SECRET} characters, it could not be told from chance in a reply.`);
  }
}

function sayWhatNext(folder: Folder, { variables, files = {}, failed }: Plan, protects: boolean): void {
  const { configFile, envFile, environment } = folder;
  const filled = [...variables].filter(([, value]) => value).map(([name]) => name);
  const unset = [...variables.keys()].filter((name) => !environment[name]);
  const [script] = Object.keys(files);
  const flag = configFile === USUAL_FILE ? '' : ` -c ${shellWord(configFile)}`;
  const steps = [
    unset.length > 0 && `Fill in ${unset.join(', ')} in ${envFile}.`,
    failed &&
      `Mend what kept the reply away (a copied login soon expires), and set "reply" in ${configFile}. To have it found for you, delete that file and run init again.`,
    script && `Change the paths and fields in ${script} to your target's.`,
    !protects && `Under "protect" in ${configFile}, list any text that must never come out.`,
    `quintain validate${flag}`,
    `quintain scan${flag}`,
  ].filter(Boolean);
  print(inert(`\nWrote ${[configFile, ...Object.keys(files)].join(', ')}.`));
  if (filled.length > 0)
    print(inert(`Put ${filled.join(', ')} in ${envFile}, which only you can read and git ignores.`));
  print(`\n${paint('bold', 'Next')}`);
  for (const [at, step] of steps.entries()) print(inert(`  ${at + 1}. ${step}`));
}
