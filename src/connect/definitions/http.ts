import { httpSettings } from '../builtin/settings.ts';
import { defineConnector } from '../definition.ts';

export default defineConnector({
  settings: httpSettings,
  label: 'HTTP',
  hint: 'JSON, text or a stream.',
  address: ['url', 'query'],
  sticky: false,
  open: async (settings, { transport }) =>
    (await import('../builtin/http.ts')).httpConnector(settings, transport),
});
