import type { ItemOf } from '../../api/types.ts';

export type Model = ItemOf<'GET models'>;
