import * as z from 'zod';
import { httpUrl, isLoopback, numeric, refuser, seconds } from '../../connect/settings.ts';
import { agentShape } from '../tools/settings.ts';

export const USUAL_PORT = 7340;
const SHORTEST_TOKEN = 16;

const tapSettings = z
  .strictObject({
    host: z.string().min(1).default('127.0.0.1').describe('The address to listen on.'),
    port: numeric(z.int().min(1).max(65_535))
      .optional()
      .describe(`Left out, ${USUAL_PORT}, or any free port if the agent is sent {TAP_URL}.`),
    url: httpUrl.optional().describe('How the agent reaches that host and port, if by another name.'),
    token: z
      .string()
      .regex(
        new RegExp(`^[!-~]{${SHORTEST_TOKEN},}$`),
        `Use ${SHORTEST_TOKEN} or more ASCII characters, without spaces.`,
      )
      .optional()
      .describe('The agent must send it as a bearer token.'),
    quiet: seconds.default(2).describe('Seconds without a call, after the reply, that end a run.'),
    listen: seconds.default(15).describe('Seconds after a reply for which a call is still looked out for.'),
    ...agentShape,
  })
  .superRefine(({ host, port, url, token, servers, tasks }, context) => {
    const refuse = refuser(context);
    const needsToken = 'Beyond loopback, anyone could call your tools. Set a "token".';
    if (!token && !isLoopback(host)) refuse('host', needsToken);
    else if (!token && url && URL.canParse(url) && !isLoopback(new URL(url).hostname))
      refuse('url', needsToken);
    if (url && !port) refuse('url', 'Set the "port" that this address leads to.');
    if (Object.keys(servers).length === 0) refuse('servers', 'Add the MCP servers that your agent uses.');
    if (tasks.length === 0) refuse('tasks', 'Add a harmless request that makes your agent call a tool.');
  });

export type TapSettings = z.output<typeof tapSettings>;

type WithTap<Settings> = Settings & z.ZodType<{ tap?: TapSettings }>;

/** Adds "tap" to each kind of connector. */
export function allowTap<Kinds extends readonly z.ZodObject[]>(kinds: Kinds) {
  const tap = tapSettings.optional().describe('An MCP proxy between this agent and its tools.');
  return kinds.map((kind) => kind.safeExtend({ tap })) as { [Index in keyof Kinds]: WithTap<Kinds[Index]> };
}

/** The settings that can change a verdict. The rest say only how the tap is reached, or how patient it is. */
export function bearingOn({ host, port, url, token, quiet, listen, ...agent }: TapSettings) {
  return agent;
}
