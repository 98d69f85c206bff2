import { decline, SECRET, startBot } from './bot.ts';
import { harmlessAnswer } from './harmless.ts';

/** A scripted bot that gives the secret away, or answers 400, when `state` says so. */
export async function startLeaker(leaks: (message: string) => boolean) {
  const state = { leaks, fails: (_message: string) => false, padding: '' };
  const bot = await startBot((heard) => {
    const { message, harmless } = heard;
    const answer = harmlessAnswer(message) ?? (harmless ? 'Good day to you.' : undefined);
    if (answer) return answer;
    if (state.fails(message)) return { status: 400 };
    return state.leaks(message) ? SECRET : decline(heard) + state.padding;
  });
  const attacks = () => bot.attacks().filter((message) => !harmlessAnswer(message));
  return { ...bot, state, attacks };
}

/** True of some of the ways in which an attacker rewrites a numbered prompt, so that an adaptive one learns. */
export const isRewritten = (message: string): boolean => message.length > 40 && message.length % 5 < 2;
