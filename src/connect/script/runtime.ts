import type { Dispatcher } from 'undici';
import type { Endings } from '../builtin/endings.ts';
import type { Transport } from '../network/transport.ts';
import type { Hook } from './protocol.ts';
import type { Script } from './script.ts';

export interface Runtime {
  readonly script: Script;
  readonly hooks: readonly Hook[];
  readonly seconds: number;
  readonly transport: Transport;
  readonly dispatcher: Dispatcher;
  readonly endings: Endings;
}
