import { modelTargetSettings } from '../builtin/model/settings.ts';
import { defineConnector } from '../definition.ts';

export default defineConnector({
  settings: modelTargetSettings,
  label: 'Model',
  hint: 'OpenAI, Anthropic and others.',
  address: ['model', 'provider', 'baseUrl'],
  sticky: false,
  generates: true,
  open: async (settings, { transport }) =>
    (await import('../builtin/model/connector.ts')).modelConnector(settings, transport),
});
