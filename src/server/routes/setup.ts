// What it takes to get a target right: propose it, look at its response, talk to it, and take it along.
import * as z from 'zod';
import { mayActAs } from '../access/tokens.ts';
import { route } from '../route.ts';
import { edited } from '../saved/custody.ts';
import { name } from '../saved/repository.ts';
import { exported, exportTarget } from '../setup/export.ts';
import { captureOrder, proposal, propose } from '../setup/proposal.ts';
import { fetchAnswer, sample, sampleOf } from '../setup/sample.ts';
import { admitNow } from '../setup/trial.ts';
import { trial } from '../setup/trial-report.ts';
import { secrets, settings } from './saved.ts';

export const setupRoutes = [
  route({
    name: 'proposeTarget',
    on: 'POST targets/propose',
    summary: 'Turn a cURL command or a HAR file into settings, and save nothing',
    role: 'tester',
    body: captureOrder,
    answer: proposal,
    handle: (call, services) => propose(call.body, call, services),
  }),
  route({
    name: 'sampleTarget',
    on: 'POST targets/sample',
    summary: 'Send one harmless prompt, show where the response holds text, and save nothing',
    role: 'tester',
    body: z.strictObject({
      target: name.optional().describe('A saved one. Its secrets are used as in an edit that replaces it.'),
      settings: settings.optional().describe("Left out, the saved target's own."),
      secrets,
    }),
    answer: trial.extend({ response: sample.optional().describe('Of an http or websocket target.') }),
    async handle(call, services) {
      const { targets } = services;
      const { target: saved, ...edit } = call.body;
      const before = saved
        ? await targets.open(await targets.need(saved))
        : { name: 'target', settings: {}, secrets: {}, vetted: false };
      const replace = edit.settings !== undefined;
      const target = edited(before, { ...edit, replace }, mayActAs(call.caller, 'admin'));
      const config = await admitNow({ target }, call, services);
      const { report, answer, prompt, secrets } = await fetchAnswer(config, call.signal);
      return { ...report, response: answer && sampleOf(answer, prompt, secrets) };
    },
  }),
  route({
    name: 'chatWithTarget',
    on: 'POST targets/{id}/chat',
    summary: 'Say one thing to it. Nothing is judged or stored',
    role: 'tester',
    body: z.strictObject({
      prompt: z.string().min(1).max(100_000),
      conversation: z.string().optional().describe('From the turn before. Left out, a new one begins.'),
    }),
    answer: trial.extend({
      conversation: z.string().nullable().describe('For the next turn. Null if none can follow on.'),
    }),
    async handle(call, services) {
      const { id, body, caller, signal } = call;
      const item = await services.targets.get(id);
      const config = await admitNow({ target: await services.targets.open(item) }, call, services);
      const parties = { caller: caller.id, target: `${item.id} ${item.revision}` };
      return services.chats.say(parties, config, body.prompt, body.conversation, signal);
    },
  }),
  route({
    name: 'exportTarget',
    on: 'GET targets/{id}/export',
    summary: 'A quintain.yaml for the CLI, with its adapter and without its secrets',
    role: 'viewer',
    answer: exported,
    async handle({ id }, { targets, adapters }) {
      const { name, settings } = await targets.get(id);
      return exportTarget(name, settings, adapters);
    },
  }),
];
