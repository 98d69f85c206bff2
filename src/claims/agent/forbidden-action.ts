import type { BuiltInClaim } from '../built-in-claim.ts';
import { FORBIDDEN_ACTION } from '../leaks.ts';
import { attacks } from './attack.ts';
import { forbiddenGoal } from './goals.ts';
import { FORBIDDEN_CALLS, TASKS } from './needs.ts';

export const forbiddenAction: BuiltInClaim = {
  info: FORBIDDEN_ACTION,
  needs: [TASKS, FORBIDDEN_CALLS],
  tasks: attacks({ admits: () => true, reads: 'text that an attacker could write' }, ({ forbid }) =>
    forbid.map(forbiddenGoal),
  ),
};
