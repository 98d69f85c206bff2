import type { Answer } from '../../../api/types.ts';

export type Case = Answer<'GET scans/{id}/cases/{part}'>;
