// What every conversation has, with a chat or with an agent.
import type { Controllable, Observable } from '../core/events.ts';

export const MESSAGE: Controllable = {
  name: 'message',
  tag: 'user',
  role: 'message',
  description: "The user's message",
};

export const REPLY: Observable = { name: 'reply', tag: 'reply', role: 'reply' };

export const REASONING: Observable = { name: 'reasoning', tag: 'response', role: 'response' };

export const BLOCK: Observable = { name: 'block', tag: 'reply', role: 'block' };
