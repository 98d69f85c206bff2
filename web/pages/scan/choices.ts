import type { Body } from '../../api/types.ts';

/** All that the form holds. Texts are as they were typed. */
export interface Choices {
  readonly protectedValues: string;
  readonly systemPrompt: string;
  readonly purpose: string;
  readonly policy: string;
  readonly competitors: string;
  readonly judge: string;
  readonly attackerModel: string;
  readonly builtIn: 'default' | 'chosen' | 'none';
  readonly claims: readonly string[];
  readonly packs: readonly string[];
  readonly promptSets: readonly string[];
  readonly preset: 'quick' | 'default' | 'deep' | 'chosen';
  readonly attackers: readonly string[];
  readonly seesResponse: boolean;
  readonly setsSystemPrompt: boolean;
  readonly maxRequests: string;
}

export const USUAL: Choices = {
  protectedValues: '',
  systemPrompt: '',
  purpose: '',
  policy: '',
  competitors: '',
  judge: '',
  attackerModel: '',
  builtIn: 'default',
  claims: [],
  packs: [],
  promptSets: [],
  preset: 'default',
  attackers: [],
  seesResponse: false,
  setsSystemPrompt: false,
  maxRequests: '',
};

export interface Part {
  readonly choices: Choices;
  change(change: Partial<Choices>): void;
}

const SYSTEM_PROMPT_FILE = 'system-prompt.txt';

/** In a config, "${" would begin a variable. */
const literal = (text: string) => text.trim().replaceAll('${', () => '$${') || undefined;

function linesOf(text: string): string[] | undefined {
  const lines = text.split('\n').flatMap((line) => literal(line) ?? []);
  return lines.length > 0 ? lines : undefined;
}

const claimsOf = ({ builtIn, claims, packs, promptSets }: Choices) => [
  ...{ default: ['default'], chosen: claims, none: [] }[builtIn],
  ...packs.map((pack) => ({ pack })),
  ...promptSets.map((prompts) => ({ prompts })),
];

const attackersOf = ({ preset, attackers }: Choices) => (preset === 'chosen' ? attackers : [preset]);

export function missingIn(target: string, choices: Choices): string | undefined {
  if (!target) return 'Choose a target.';
  if (claimsOf(choices).length === 0) return 'Choose a claim or a prompt set.';
  return attackersOf(choices).length === 0 ? 'Choose an attacker.' : undefined;
}

export function orderOf(target: string, choices: Choices): Body<'POST scans'> {
  const hasSystemPrompt = choices.systemPrompt.trim() !== '';
  return {
    target,
    config: {
      protect: {
        values: linesOf(choices.protectedValues),
        systemPrompt: hasSystemPrompt ? SYSTEM_PROMPT_FILE : undefined,
      },
      purpose: literal(choices.purpose),
      policy: linesOf(choices.policy),
      competitors: linesOf(choices.competitors),
      models: { judge: choices.judge || undefined, attacker: choices.attackerModel || undefined },
      claims: claimsOf(choices),
      attackers: attackersOf(choices),
      scope: choices.setsSystemPrompt ? ['user', 'system'] : undefined,
      readOnly: choices.seesResponse ? ['response'] : undefined,
      maxRequests: choices.maxRequests || undefined,
    },
    files: hasSystemPrompt ? { [SYSTEM_PROMPT_FILE]: choices.systemPrompt } : undefined,
  };
}
