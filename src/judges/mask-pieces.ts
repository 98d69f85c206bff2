import type { Trajectory } from '../core/events.ts';
import { readingsOf } from '../secrets/finder/readings.ts';
import type { Mask } from '../secrets/masked.ts';
import { type SecretMatch, type Secrets, withMarkers } from '../secrets/secrets.ts';
import { outputsOf } from './conversation.ts';
import { spreadLeaks } from './find-leaks.ts';
import { placesOf } from './pieces.ts';

/**
 * A mask for the texts of these runs that also hides the pieces in which a value came out, wherever they stand
 * again: in the raw response, in the attacker's next message, in another run. Nothing, if there are no pieces.
 * Pieces under `shortest` characters are left alone.
 */
export function maskOfPieces(secrets: Secrets, runs: readonly Trajectory[], shortest = 1): Mask | undefined {
  const outputs = runs.map(outputsOf);
  // Pieces from separate runs are no breach, but side by side in the store they would still be the value.
  const groups = runs.length > 1 ? [...outputs, outputs.flat()] : outputs;
  const leaks = groups
    .flatMap((group) => spreadLeaks(secrets, group))
    .filter(({ match }) => match.end - match.start >= shortest);
  if (leaks.length === 0) return undefined;

  const pieces = new Map(
    leaks.map(({ match, output }) => [output.text.slice(match.start, match.end), match]),
  );
  return (text) => {
    const matches: SecretMatch[] = [...secrets.find(text)];
    // A raw response has the reply's line breaks, quotation marks and accents as escapes.
    const readings = readingsOf(text).filter(({ form }) => form === 'escaped');
    for (const [piece, match] of pieces) {
      const escaped = readings.flatMap((reading) => placesOf(piece, reading.text).map(reading.sourceOf));
      for (const span of [...placesOf(piece, text), ...escaped]) matches.push({ ...match, ...span });
    }
    return withMarkers(
      text,
      matches.sort((a, b) => a.start - b.start || b.end - a.end),
    );
  };
}
