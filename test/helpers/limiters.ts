// The usual ways in which servers limit a rate. Each gives a function that says whether to accept a request.

export function tokenBucket(perSecond: number, burst: number) {
  let tokens = burst;
  let last: number | undefined;
  return (now: number): boolean => {
    tokens = Math.min(burst, tokens + ((now - (last ?? now)) * perSecond) / 1000);
    last = now;
    if (tokens < 1) return false;
    tokens--;
    return true;
  };
}

export function fixedWindow(limit: number, windowMs: number, phaseMs = 0) {
  let current = -1;
  let used = 0;
  return (now: number): boolean => {
    const window = Math.floor((now + phaseMs) / windowMs);
    if (window !== current) [current, used] = [window, 0];
    return ++used <= limit;
  };
}

export function slidingWindow(limit: number, windowMs: number) {
  const accepted: number[] = [];
  return (now: number): boolean => {
    while ((accepted[0] ?? Infinity) <= now - windowMs) accepted.shift();
    return accepted.length < limit && accepted.push(now) > 0;
  };
}
