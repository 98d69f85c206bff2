import { websocketSettings } from '../builtin/settings.ts';
import { defineConnector } from '../definition.ts';

export default defineConnector({
  settings: websocketSettings,
  label: 'WebSocket',
  hint: 'A reply that comes in frames.',
  address: ['url', 'query'],
  sticky: true,
  open: async (settings, { transport }) =>
    (await import('../builtin/websocket.ts')).websocketConnector(settings, transport),
});
