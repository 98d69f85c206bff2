import { SecurityDomain } from '../core/domain.ts';
import { CHAT_DOMAIN, ChatTarget } from './chat.ts';

export const ADAPTER_DOMAIN = new SecurityDomain([
  ...CHAT_DOMAIN.tags,
  { name: 'adapter', description: 'What your own script prints. It is no part of the system under test.' },
]);

/** A chat through a user's script, whose printed output is kept beside each turn. */
export class AdapterTarget extends ChatTarget {
  override readonly securityDomain = ADAPTER_DOMAIN;
}
