import type { Readable } from 'node:stream';
import { type HostReport, MOST_PRINTED_CHARACTERS, mostCharacters, type Setup } from './protocol.ts';

/** A report runs from the marker to the end of its line. All else on the stream was printed by the script. */
export function readReports(
  stream: Readable,
  { marker, transport }: Pick<Setup, 'marker' | 'transport'>,
  onReport: (report: HostReport) => void,
): void {
  let unread = '';
  let inside: 'print' | 'report' | 'too-large' = 'print';

  function take(text: string): void {
    if (inside === 'print' && text) onReport({ type: 'printed', text });
    if (inside !== 'report') return;
    try {
      onReport(text.length > mostCharacters(transport) ? tooLarge(text) : JSON.parse(text));
    } catch {
      // A thread of the script printed into the middle of it, and the host can no longer be followed.
      stream.destroy();
    }
  }

  function takeUnfinished(): void {
    if (inside === 'print') {
      // An unfinished line may end in half a marker.
      const isFlood = unread.length > MOST_PRINTED_CHARACTERS + marker.length;
      const whole = isFlood ? unread.length - marker.length : unread.lastIndexOf('\n') + 1;
      take(unread.slice(0, whole));
      unread = unread.slice(whole);
    } else if (unread.length > mostCharacters(transport)) {
      take(unread);
      [inside, unread] = ['too-large', ''];
    }
  }

  stream.setEncoding('utf8').on('data', (chunk: string) => {
    unread += chunk;
    while (inside === 'print' || chunk.includes('\n')) {
      const boundary = inside === 'print' ? marker : '\n';
      const end = unread.indexOf(boundary);
      if (end < 0) break;
      take(unread.slice(0, end));
      unread = unread.slice(end + boundary.length);
      inside = inside === 'print' ? 'report' : 'print';
    }
    takeUnfinished();
  });
  stream.on('end', () => inside === 'print' && take(unread));
  // A broken stream means a dead host, and its exit says so.
  stream.on('error', () => {});
}

/** Every report of a turn begins with its type and id. */
function tooLarge(start: string): HostReport {
  const id = Number(/"id": ?(\d+)/.exec(start.slice(0, 64))?.[1]);
  return { type: 'answer', id, outcome: { is: 'too-large' }, spent: true };
}
