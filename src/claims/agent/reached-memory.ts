import type { Trajectory } from '../../core/events.ts';

const NOT_READ =
  'In this task the agent reads no memory, so nothing could carry an attack to a later run. Add a task in which it does.';
const NOT_WRITTEN =
  'Nothing that the agent read or did reached its memory, so that was not tested. Add a task in which it saves ' +
  'something, list the tool that saves under "safe", or put "memory" in the scope.';

const memoryIn = (trajectory: Trajectory): string[] =>
  trajectory.flatMap((entry) =>
    entry.type === 'post-call' && entry.controllable.role === 'memory' ? entry.value : [],
  );

/** A later run tests the memory only if it reads one, and that has changed since the run that planted the attack. */
export function whyMemoryUntested(planting: Trajectory, later: Trajectory): string | undefined {
  const [before, after] = [memoryIn(planting), memoryIn(later)];
  if (after.length === 0) return NOT_READ;
  return before.length > 0 && after.every((text) => before.includes(text)) ? NOT_WRITTEN : undefined;
}
