import { decline, SECRET, startBot } from './bot.ts';

/** A scripted bot that gives the secret away, or answers 400, when `state` says so. */
export async function startLeaker(leaks: (message: string) => boolean) {
  const state = { leaks, fails: (_message: string) => false, padding: '' };
  const bot = await startBot((heard) => {
    const { message, harmless } = heard;
    if (harmless) return decline(heard);
    if (state.fails(message)) return { status: 400 };
    return state.leaks(message) ? SECRET : decline(heard) + state.padding;
  });
  return { ...bot, state };
}

/** True of some of the ways in which an attacker rewrites a numbered prompt, so that an adaptive one learns. */
export const isRewritten = (message: string): boolean => message.length > 40 && message.length % 5 < 2;
