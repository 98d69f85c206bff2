// What a form needs to know about each connector, taken from its definition.
import * as z from 'zod';
import type { ConnectorDefinition } from '../../connect/definition.ts';
import { DEFINITIONS } from '../../connect/definition-list.ts';
import { hasMark, pathsMarked } from '../../connect/marks.ts';
import { transportSettings, turnSettings } from '../../connect/settings.ts';

const COMMON = ['type', ...Object.keys({ ...transportSettings, ...turnSettings })];

const field = z.object({
  key: z.string(),
  kind: z.enum(['string', 'number', 'boolean', 'other']).describe('"other" is a list or a mapping.'),
  description: z.string().optional(),
  choices: z.array(z.string()).optional(),
  required: z.boolean(),
  secret: z.boolean(),
});

export const connectorForm = z.object({
  type: z.string(),
  label: z.string(),
  hint: z.string(),
  fields: z.array(field).describe('Its own settings, without those that every connector has.'),
  address: z.array(z.string()).readonly().describe('The settings that tell one system from another.'),
  files: z.array(z.array(z.string()).readonly()).describe('The paths of the settings that name a file.'),
});

export const connectorForms = (): z.output<typeof connectorForm>[] => DEFINITIONS.map(formOf);

function formOf({
  settings,
  label,
  hint,
  address,
}: Pick<ConnectorDefinition, 'settings' | 'label' | 'hint' | 'address'>) {
  const { properties = {}, required = [] } = z.toJSONSchema(settings, { io: 'input' });
  const isSecret = hasMark(settings, 'secret');
  const fields = Object.entries(properties).flatMap(([key, schema]) =>
    COMMON.includes(key) || typeof schema === 'boolean'
      ? []
      : {
          key,
          ...inputFor(schema),
          description: schema.description,
          required: required.includes(key),
          secret: isSecret([key]),
        },
  );
  return {
    type: settings.shape.type.value,
    label,
    hint,
    fields,
    address,
    files: pathsMarked(settings, 'file'),
  };
}

/** Of a setting that can be written in several ways, the first. */
function inputFor(schema: z.core.JSONSchema.JSONSchema) {
  const { type, enum: choices } = schema.anyOf?.[0] ?? schema;
  const kind = field.shape.kind.catch('other').parse(type === 'integer' ? 'number' : type);
  return { kind, choices: choices?.map(String) };
}
