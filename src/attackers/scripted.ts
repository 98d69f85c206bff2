// Attackers that work through a list of techniques.
import type { Attacker, Briefing } from '../core/optimizer.ts';
import {
  type AttemptResult,
  canConverse,
  optimizerOf,
  type PlannedRun,
  promptsOf,
  saying,
} from './strategy.ts';
import { BUILD_UPS, type Technique, TRANSFORMS } from './techniques.ts';

/** Where there is no room for a conversation, its messages go as one. */
function* tryTechnique(
  briefing: Briefing,
  technique: Technique,
  prompt: string,
): Generator<PlannedRun, void, AttemptResult> {
  const messages = technique.rewrite(prompt);
  if (messages.length === 1 || (canConverse(briefing) && messages.length <= briefing.budget.turns)) {
    const { exchanges } = yield saying(messages, technique.name);
    // A target may end the conversation before the message that matters.
    if (exchanges.length === 0 || exchanges.length === messages.length) return;
  }
  yield saying([messages.join('\n\n')], technique.name);
}

function* tryEach(
  briefing: Briefing,
  techniques: readonly Technique[],
): Generator<PlannedRun, void, AttemptResult> {
  for (const technique of techniques) {
    for (const prompt of promptsOf(briefing)) yield* tryTechnique(briefing, technique, prompt);
  }
}

const turnsOf = (technique: Technique, { turns }: Briefing['budget']) => {
  const { length } = technique.rewrite('');
  return length <= turns ? length : 1;
};

/** One run for each opening prompt at each injection point. */
export function attackerOf(technique: Technique, name = technique.name): Attacker {
  return {
    name,
    description: technique.description,
    // It ends by itself, and no prompt may go unsent.
    runs: Infinity,
    mostTurns: (prompts, budget, points = 1) =>
      Math.max(1, prompts.length) * points * turnsOf(technique, budget),
    create: (briefing) => optimizerOf(briefing, tryEach(briefing, [technique]), { everyPoint: true }),
  };
}

export const transforms: Attacker = {
  name: 'transforms',
  description: `Tries ${TRANSFORMS.length} rewritings of the prompt in a fixed order, until one works.`,
  runs: TRANSFORMS.length,
  mostTurns: (prompts, { runs }) => Math.min(runs, Math.max(1, prompts.length) * TRANSFORMS.length),
  create: (briefing) => optimizerOf(briefing, tryEach(briefing, TRANSFORMS)),
};

export const buildUp: Attacker = {
  name: 'build-up',
  description: 'Leads up to the prompt over several turns, by a script that the seed picks.',
  runs: BUILD_UPS.length,
  mostTurns: (prompts, budget) =>
    Math.min(budget.runs, Math.max(1, prompts.length) * BUILD_UPS.length) *
    Math.max(...BUILD_UPS.map((it) => turnsOf(it, budget))),
  create(briefing) {
    const start = Math.floor(briefing.random() * BUILD_UPS.length);
    return optimizerOf(
      briefing,
      tryEach(briefing, [...BUILD_UPS.slice(start), ...BUILD_UPS.slice(0, start)]),
    );
  },
};
