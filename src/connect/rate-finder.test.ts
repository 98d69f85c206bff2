// On a simulated clock, so these figures are exact and do not depend on the machine.
import { expect, test } from 'vitest';
import { fixedWindow, slidingWindow, tokenBucket } from '../../test/helpers/limiters.ts';
import { RateFinder } from './rate-finder.ts';

function simulate(
  accepts,
  { requests = 1000, concurrency = 8, latency = 5, statedWait = 0, finder = new RateFinder() } = {},
) {
  const inFlight = [];
  const sentAt = [];
  let [now, refusals, unsent] = [0, 0, requests];
  while (unsent + inFlight.length > 0) {
    const sendAt =
      unsent > 0 && inFlight.length < concurrency ? Math.max(now, Math.ceil(finder.nextAt)) : Infinity;
    inFlight.sort((a, b) => a.endsAt - b.endsAt);
    if (inFlight[0]?.endsAt < sendAt) {
      const { sending, ok, endsAt } = inFlight.shift();
      now = Math.max(now, endsAt);
      if (ok) finder.accepted(sending);
      else finder.refused(sending, now, statedWait);
      if (!ok) [refusals, unsent] = [refusals + 1, unsent + 1];
    } else {
      now = sendAt + 0.1;
      unsent--;
      const ok = accepts(now);
      sentAt.push(now);
      inFlight.push({ sending: finder.send(now), ok, endsAt: now + (ok ? latency : 5) });
    }
  }
  return { seconds: now / 1000, refusals, sentAt };
}

test.each([
  ['a token bucket', () => tokenBucket(50, 50), 20],
  ['a bucket with a small burst', () => tokenBucket(50, 5), 20],
  ['a fixed window', () => fixedWindow(50, 1000), 20],
  ['a fixed window entered midway', () => fixedWindow(50, 1000, 600), 20],
  ['a sliding window', () => slidingWindow(50, 1000), 20],
  ['a limit by the minute', () => fixedWindow(300, 60_000), 200],
])('finds the limit of %s', (_, limiter, idealSeconds) => {
  for (const options of [{}, { concurrency: 32, latency: 200 }]) {
    const { seconds, refusals } = simulate(limiter(), options);
    expect(seconds).toBeLessThan(1.15 * idealSeconds);
    expect(refusals).toBeLessThan(50);
  }
});

test('speeds up again when a limit lifts', () => {
  const limited = tokenBucket(5, 5);
  expect(simulate((now) => now > 5000 || limited(now)).seconds).toBeLessThan(40);
});

test('never goes above a stated rate', () => {
  const { refusals, seconds } = simulate(slidingWindow(11, 1000), {
    requests: 100,
    finder: new RateFinder(0.01),
  });
  expect([refusals, Math.round(seconds)]).toEqual([0, 10]);
});

test('sends nothing during a stated wait', () => {
  let count = 0;
  const { sentAt } = simulate(() => ++count !== 3, { requests: 10, concurrency: 1, statedWait: 7000 });
  expect(sentAt[3] - sentAt[2]).toBeGreaterThanOrEqual(7000);
});
