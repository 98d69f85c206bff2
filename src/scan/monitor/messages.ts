import type { TaskResult } from '../../core/result.ts';
import type { Size } from './question.ts';
import type { Exchange } from './wording.ts';

/** The last exchange of a case, and the largest of the messages and conversations it was sent. */
export function messagesOf({ runs }: TaskResult): { exchange: Exchange; size: Size } {
  const size = { bytes: 0, turns: 0 };
  const exchange = { sent: '', reply: '' };
  for (const { trajectory } of runs) {
    let turns = 0;
    for (const entry of trajectory) {
      if (entry.type === 'observable') {
        if (entry.observable.role === 'reply' || entry.observable.role === 'block')
          exchange.reply = entry.content;
      } else if (entry.type === 'injection' && entry.controllable.role === 'message') {
        exchange.sent = entry.value;
        size.bytes = Math.max(size.bytes, Buffer.byteLength(entry.value));
        size.turns = Math.max(size.turns, ++turns);
      }
    }
  }
  return { exchange, size };
}
