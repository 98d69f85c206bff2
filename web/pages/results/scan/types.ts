import type { Answer } from '../../../api/types.ts';

export type Summary = Answer<'GET scans/{id}'>;
