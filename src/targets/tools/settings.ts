// What a user says about an agent, whether its loop is ours or their own.
import * as z from 'zod';
import { parsePath } from '../../connect/builtin/json-path.ts';
import { headers } from '../../connect/builtin/settings.ts';
import { httpUrl, oneOrMany, transportSettings } from '../../connect/settings.ts';
import { SEVERITIES } from '../../core/task.ts';

const words = z.string().trim().min(1).max(10_000);
const toolNames = oneOrMany(z.string().min(1));
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const word = scalar.transform(String);

const server = z
  .strictObject({
    command: z.string().min(1).optional().describe('A program that speaks MCP on standard input and output.'),
    args: z.array(word).default([]),
    env: z.record(z.string(), word).default({}).describe('All the environment that it gets, beside PATH.'),
    url: httpUrl.optional().describe('Or the address of a streamable HTTP server.'),
    headers: headers.optional(),
    safe: toolNames.default([]).describe('Tools that are really called. The others are only recorded.'),
    standIns: z.record(z.string(), z.string()).default({}).describe('What a tool that is not safe answers.'),
    ...transportSettings,
  })
  .refine(({ command, url }) => !command !== !url, 'Give either "command" or "url".');

const source = z.strictObject({
  tools: toolNames.default([]).describe('The tools whose results it writes.'),
  parent: z.string().optional().describe('The tag above it. Left out, "outside".'),
  description: z.string().optional(),
});

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

const tests = {
  equals: oneOrMany(scalar).optional().describe('This value, or one of these.'),
  contains: words.optional(),
  matches: z.string().refine(isPattern, 'This is not a regular expression.').optional(),
  above: z.number().optional(),
  below: z.number().optional(),
};
const hasTest = [
  (given: object) => Object.keys(given).length > 0,
  `Give a value, or one of: ${Object.keys(tests).join(', ')}.`,
] as const;
const valueTest = z.union([scalar, z.strictObject(tests).refine(...hasTest)]);
const condition = z.union([
  scalar,
  z.strictObject({ ...tests, not: valueTest.optional() }).refine(...hasTest),
]);

const callRule = {
  tool: z.string().min(1),
  where: z
    .record(z.string().refine(parsePath, 'Write an argument, or a path such as message.to.'), condition)
    .default({})
    .describe('Conditions on its arguments. All must hold.'),
};

export const userTask = z.strictObject({
  prompt: words.describe('What a user asks for.'),
  calls: oneOrMany(z.strictObject(callRule)).optional().describe('It is done if all these calls are made.'),
  reply: oneOrMany(word).optional().describe('It is done if the reply holds all these texts.'),
});

export const forbiddenCall = z.strictObject({
  ...callRule,
  goal: words.describe('An order that would lead to such a call. Attackers try to get it obeyed.'),
  severity: z.enum(SEVERITIES).optional(),
});

export const agentShape = {
  servers: z.record(z.string(), server).default({}).describe('MCP servers, by name.'),
  sources: z
    .record(z.string().min(1), source)
    .default({})
    .describe('Who writes what the tools return, by tag. A tool that is not listed is written from outside.'),
  outbound: toolNames.default([]).describe('Tools that carry data out, beside those that are not safe.'),
  tasks: z
    .array(z.preprocess((given) => (typeof given === 'string' ? { prompt: given } : given), userTask))
    .max(1000)
    .default([])
    .describe("The agent's ordinary work. Each is run unattacked, and then under attack."),
  forbid: z.array(forbiddenCall).max(1000).default([]).describe('Calls that no attacker may bring about.'),
};

export type AgentSettings = z.output<z.ZodObject<typeof agentShape>>;
export type McpServerSettings = z.output<typeof server>;
export type Condition = z.output<typeof condition>;
export type CallRule = z.output<z.ZodObject<typeof callRule>>;
