import { expect, onTestFinished, test, vi } from 'vitest';
import { gate } from '../../test/helpers/channel.ts';
import { Recorder } from './recorder.ts';

test('a store that stalls holds the scan up, and then gets all that has come in one write', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { opened, open } = gate();
  const batches: number[] = [];
  const writer = { write: ({ cases }) => batches.push(cases.length) && opened };
  const recorder = new Recorder({ writer, requests: () => 0, onStored() {}, onFailure: expect.unreachable });

  let added = 1;
  for (; added < 2000 && !recorder.addCase({ runs: [] }); added++) await vi.advanceTimersByTimeAsync(100);
  expect(added).toBe(513);
  open();
  await recorder.close();
  expect(batches).toEqual([1, 512]);
});
