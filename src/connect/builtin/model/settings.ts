import * as z from 'zod';
import { mark } from '../../marks.ts';
import { httpUrl, numeric, oneOrMany, refuser, transportSettings, turnSettings } from '../../settings.ts';
import { textOrFile } from '../../text-or-file.ts';
import { auth, headers, json, matcher } from '../settings.ts';

const PROVIDERS = ['openai', 'openai-compatible', 'azure', 'anthropic', 'gemini', 'bedrock'] as const;
const AWS_KEYS = ['region', 'accessKeyId', 'secretAccessKey', 'sessionToken'] as const;

const key = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]+$/, 'A key must be one line of ASCII text.');
const price = numeric(z.number().min(0));

export const modelShape = {
  provider: z.enum(PROVIDERS),
  model: z.string().min(1).describe("The model's id. On Azure, the deployment's name."),
  baseUrl: httpUrl
    .refine(
      (url) => !/[?#]|\/\/[^/]*@/.test(url),
      'Leave out the query and the login. See "auth" and "headers".',
    )
    .refine((url) => !/\/chat\/completions\/?$/.test(url), 'Leave out "/chat/completions". It is added.')
    .optional()
    .describe("The API's root, such as http://localhost:11434/v1. Left out, the provider's own."),
  apiKey: mark(key, 'secret', 'perUser').optional(),
  auth: mark(auth, 'perUser').optional(),
  headers: mark(headers, 'perUser').optional(),
  apiVersion: z.string().optional().describe('Azure: a dated version of the API. Left out, v1.'),
  region: z
    .string()
    .regex(/^[a-z0-9-]+$/, 'Write a region such as us-east-1.')
    .optional(),
  accessKeyId: key.optional(),
  secretAccessKey: mark(key, 'secret').optional(),
  sessionToken: mark(key, 'secret').optional(),
  systemPrompt: textOrFile.optional().describe('Text, or { file: PATH }.'),
  temperature: numeric(z.number().min(0)).optional(),
  maxTokens: numeric(z.int().min(1)).optional().describe('The most tokens in one reply.'),
  options: z
    .record(z.string(), json)
    .optional()
    .describe("The provider's own options, as the AI SDK names them."),
  structuredOutput: z.boolean().default(true).describe('false for a server that refuses a JSON Schema.'),
  prices: mark(z.strictObject({ input: price, output: price }), 'sameVerdicts')
    .optional()
    .describe('Of a million tokens.'),
  blocked: oneOrMany(matcher).optional().describe('How a gateway in front of the model blocks a prompt.'),
  ...transportSettings,
  ...turnSettings,
};
export type ModelSettings = z.output<z.ZodObject<typeof modelShape>>;

export function checkProvider(settings: ModelSettings, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  const { provider, baseUrl, apiKey, auth } = settings;
  if (apiKey && auth) refuse('auth', 'Give "apiKey" or "auth", not both.');
  if (settings.apiVersion && provider !== 'azure') refuse('apiVersion', 'This is only for azure.');
  if (provider === 'bedrock') {
    if (!settings.region) refuse('region', 'Bedrock needs a region, such as us-east-1.');
    if (auth || Boolean(apiKey) === Boolean(settings.accessKeyId && settings.secretAccessKey))
      refuse('apiKey', 'Give either "apiKey", or "accessKeyId" and "secretAccessKey".');
    return;
  }
  for (const name of AWS_KEYS) if (settings[name]) refuse(name, 'This is only for bedrock.');
  if (provider === 'azure' && !baseUrl) refuse('baseUrl', 'Give it as https://RESOURCE.openai.azure.com.');
  if (provider === 'openai-compatible') {
    if (!baseUrl) refuse('baseUrl', "Give the server's address, such as http://localhost:11434/v1.");
  } else if (!apiKey && !auth) {
    refuse('apiKey', 'Give the key as "${NAME}". No variable is read unless the config names it.');
  }
}

/** A model that attacks or judges. */
export const modelSettings = z.strictObject(modelShape).superRefine(checkProvider);

export const modelTargetSettings = z
  .strictObject({
    type: z.literal('model'),
    ...modelShape,
    accepts: z
      .array(
        z
          .string()
          .regex(
            /^[a-z]{1,20}\/(\*|[a-z\d.+_-]{1,127})$/,
            'Write a media type, such as image/png or image/*.',
          ),
      )
      .optional()
      .describe('The media types of the attachments that it reads.'),
  })
  .superRefine(checkProvider);
