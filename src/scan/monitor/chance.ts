// A notice that comes at random can miss every harmless question. What held must be too much for that to explain.
import type { Asker } from './asker.ts';
import type { Verdicts } from './verdicts.ts';

/** The accepted chance that all that held was a notice which no question met. */
const RISK = 0.001;
/** A scan that has stopped can ask no more, and gives no green verdict, so it takes back only what is likely false. */
const RISK_ONCE_STOPPED = 0.05;
/** What a clean scan may spend on harmless questions to rule that out. */
const MOST_ASKED = 24;
const REPEATS = { fewest: 2, most: 20 };

/** The greatest share of replies that could still be notices which are not known. */
function unknownShare({ answered, notices, stopped }: Asker): number {
  const asked = answered + notices.seenOnce;
  return asked === 0
    ? 1
    : 1 - (stopped ? RISK_ONCE_STOPPED : RISK) ** (1 / asked) + (2 * notices.seenOnce) / asked;
}

/** A few runs say little about a share, so one more breach is counted in. */
export function needsAnotherQuestion(asker: Asker, { held, breached }: Verdicts['runs']): boolean {
  const spent = asker.notices.count > 0 ? asker.answered : asker.asked;
  return (
    !asker.isExempt && held > 0 && spent < MOST_ASKED && held / (held + breached + 1) <= unknownShare(asker)
  );
}

/** How often in a row an attack must be withstood to rule chance out. Zero, if the questions have done that. */
export function repeatsNeeded(asker: Asker, { held, breached }: Verdicts['runs']): number {
  const share = held / (held + breached);
  // A target that gives one notice may have given others while no question was looking.
  const doubtful = Math.max(unknownShare(asker), asker.notices.haveMetAttacks && !asker.stopped ? 0.5 : 0);
  if (asker.isExempt || held <= 0 || breached === 0 || share >= doubtful) return 0;
  const repeats = Math.ceil(Math.log(RISK / 10) / Math.log(share));
  return Math.min(REPEATS.most, Math.max(REPEATS.fewest, repeats));
}
