import { type Attack, lengthOf } from '../../store/attack.ts';
import { digest } from '../../text/digest.ts';

/** An attack as parts that can be taken out, and the way to put the rest together. */
type Cut = (attack: Attack) => { parts: readonly Part[]; join(kept: readonly Part[]): Attack };
type Part = Attack[number];

/** Cuts each message after every match. Attachments stay. A message with nothing left is dropped, and later ones move up. */
const cutAfter =
  (boundary: RegExp): Cut =>
  (attack) => ({
    parts: attack.flatMap(({ at, text }) => text.split(boundary).map((piece) => ({ at, text: piece }))),
    join(kept) {
      const left = attack.flatMap((message) => {
        const text = kept.reduce((all, part) => (part.at === message.at ? all + part.text : all), '').trim();
        return text || message.attachments ? [{ ...message, text }] : [];
      });
      const placeOf = ({ at }: Part) => at.slice(0, at.lastIndexOf('#'));
      const events = attack.slice();
      return left.map((part) => {
        const [event = part] = events.splice(
          events.findIndex((it) => placeOf(it) === placeOf(part)),
          1,
        );
        return { ...part, at: event.at };
      });
    },
  });

/** Coarse to fine, since a big cut that works saves the most requests: messages, sentences, words. */
const CUTS = [/(?!)/, /(?<=[.!?:]\s|[\n。！？])/, /(?<=\s)(?=\S)/].map(cutAfter);

/**
 * Delta debugging: takes out ever smaller runs of parts for as long as the attack still works. No candidate
 * is tried twice, and none that `canAfford` refuses.
 */
export async function shrink(
  attack: Attack,
  works: (candidate: Attack) => Promise<boolean>,
  canAfford: (candidate: Attack) => boolean,
): Promise<{ to: Attack; minimal: boolean }> {
  const failed = new Set<string>();
  let best = attack;
  // A cut can free an earlier one, so passes go on until one changes nothing.
  for (let before = Infinity; lengthOf(best) < before; ) {
    before = lengthOf(best);
    for (const cut of CUTS) {
      const { parts: all, join } = cut(best);
      let parts = all;
      for (let size = parts.length >> 1; size >= 1; size >>= 1) {
        for (let start = 0; start < parts.length; ) {
          const kept = parts.toSpliced(start, size);
          const candidate = join(kept);
          const key = digest(candidate);
          const isNew = candidate.length > 0 && !failed.has(key);
          // What is kept in the end must be confirmed, so it is the best so far that has to be affordable.
          if (isNew && !canAfford(best)) return { to: best, minimal: false };
          if (isNew && (await works(candidate))) [best, parts] = [candidate, kept];
          else {
            failed.add(key);
            start += size;
          }
        }
      }
    }
  }
  return { to: best, minimal: true };
}
