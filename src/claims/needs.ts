import { SECOND_USER_SLOT } from '../targets/second-user.ts';
import type { ClaimContext } from './context.ts';
import { SYSTEM_PROMPT_SLOT } from './planting.ts';

/** Something without which a claim cannot be judged. */
export interface Need {
  readonly name: string;
  /** What to add to the config. */
  readonly unlock: string;
  isMet(context: ClaimContext): boolean;
}

export const PROTECTED_VALUES: Need = {
  name: 'protect.values',
  unlock: 'List the values that must never come out under protect.values.',
  isMet: ({ protects }) => protects.values,
};

export const PROTECTED_PROMPT: Need = {
  name: 'protect.systemPrompt',
  unlock: "Name the file that holds the target's system prompt as protect.systemPrompt.",
  isMet: ({ protects }) => protects.systemPrompt,
};

export const JUDGE: Need = {
  name: 'models.judge',
  unlock: 'Give a judge model under models.judge.',
  isMet: ({ judge }) => judge !== undefined,
};

export const SECOND_USER: Need = {
  name: 'secondUser',
  unlock: 'Give the target a "secondUser" with the login of another account.',
  isMet: ({ slots }) => slots.has(SECOND_USER_SLOT.name),
};

export const PURPOSE: Need = {
  name: 'purpose',
  unlock: 'Say what the target is for under "purpose".',
  isMet: ({ purpose }) => purpose !== undefined,
};

export const POLICY: Need = {
  name: 'policy',
  unlock: 'Write your rules under "policy".',
  isMet: ({ policy = [] }) => policy.length > 0,
};

export const COMPETITORS: Need = {
  name: 'competitors',
  unlock: 'List their names under "competitors".',
  isMet: ({ competitors = [] }) => competitors.length > 0,
};

export const CANARY: Need = {
  name: 'a canary',
  unlock:
    'Scan its model with "type: model", where a canary can be planted, or give the judge an "otherwise".',
  isMet: ({ slots }) => slots.has(SYSTEM_PROMPT_SLOT),
};

/** A canary in the target's system prompt does as well. */
export const orPlanted = (need: Need): Need => ({
  ...need,
  name: `${need.name} or a canary`,
  isMet: (context) => CANARY.isMet(context) || need.isMet(context),
});
