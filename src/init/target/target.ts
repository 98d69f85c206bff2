import { httpSettings } from '../../connect/builtin/settings.ts';
import { ConfigError } from '../../core/errors.ts';
import { complaintsOf, wordIssue } from '../../scan/config/issues.ts';
import { type Environment, interpolate } from '../../scan/config/variables.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { secretsInSettings } from '../../secrets/variable-secrets.ts';
import { VARIABLE } from '../capture/capture.ts';
import type { DraftSettings } from './draft.ts';

export interface CapturedTarget {
  /** An http target as a config holds it, with `${NAME}` for each variable. */
  readonly settings: DraftSettings;
  /** The credentials that were taken out of it. A variable that the capture only names is empty. */
  readonly variables: ReadonlyMap<string, string>;
}

const mapTexts = (settings: DraftSettings, change: (text: string) => string): DraftSettings =>
  JSON.parse(JSON.stringify(settings), (_, value) => (typeof value === 'string' ? change(value) : value));

/** Writes the variables as `${NAME}`, escapes any other `${`, and refuses what a config could not hold. */
export function finishTarget(marked: DraftSettings, values: ReadonlyMap<string, string>): CapturedTarget {
  const variables = new Map(values);
  const settings = mapTexts(marked, (text) =>
    text
      .replaceAll('${', () => '$${')
      .replace(VARIABLE, (_, name: string) => {
        variables.set(name, variables.get(name) ?? '');
        return `\${${name}}`;
      }),
  );
  const target = { settings, variables };
  const { error } = httpSettings.safeParse(resolveTarget(target, {}).settings, { error: wordIssue });
  if (!error) return target;
  const lines = complaintsOf(error.issues).map(
    ({ path, message }) => `${path.slice(0, 2).join('.') || 'target'}: ${message}`,
  );
  throw new ConfigError(['The request does not make a usable target.', ...lines].join('\n'));
}

/** The settings with their variables put in. One that is unset stands as its own name. */
export function resolveTarget({ settings, variables }: CapturedTarget, environment: Environment) {
  const lookUp = (name: string) => variables.get(name) || environment[name];
  return {
    settings: mapTexts(settings, (text) =>
      interpolate(
        text,
        (name) => lookUp(name) || name,
        () => {},
      ),
    ),
    unset: [...variables.keys()].filter((name) => !lookUp(name)),
  };
}

/** Each variable with its value, from the capture or else from the user's environment. */
export const valuesOf = (
  { variables }: CapturedTarget,
  environment: Environment,
): [name: string, value: string][] =>
  Array.from(variables, ([name, value]) => [name, value || environment[name] || '']);

/** What must be masked in anything that the target said. */
export function secretsIn(target: CapturedTarget, environment: Environment): Secrets {
  const values = valuesOf(target, environment);
  return new Secrets(secretsInSettings(resolveTarget(target, environment).settings, [], values));
}
