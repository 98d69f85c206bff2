// What `quintain init` makes of a capture, with its harmless prompt sent through a channel.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { listNames } from '../../core/errors.ts';
import type { Capture } from '../../init/capture/capture.ts';
import { parseCurl } from '../../init/capture/curl.ts';
import { parseHar } from '../../init/capture/har.ts';
import { chooseChat } from '../../init/target/choose.ts';
import { Draft } from '../../init/target/draft.ts';
import { candidatesIn, UnclearPrompt } from '../../init/target/prompt.ts';
import { type Proposal, proposeTarget, type TestResponse } from '../../init/target/propose.ts';
import { secretsIn } from '../../init/target/target.ts';
import { mapping } from '../route.ts';
import { mapTexts } from '../saved/leaves.ts';
import { name } from '../saved/repository.ts';
import { secretsNamedIn } from '../saved/saved-settings.ts';
import type { Services } from '../services.ts';
import { fetchAnswer, sample, sampleOf } from './sample.ts';
import { admitNow, type Requester } from './trial.ts';

const CANDIDATES_SHOWN = 12;

export const captureOrder = z.strictObject({
  capture: z.string().min(1).describe('A cURL command, or the text of a HAR file.'),
  typed: z.string().min(1).optional().describe('What was typed into the chat. It settles a doubt.'),
  channel: name.optional().describe('Left out, nothing is sent.'),
});

export const proposal = z.discriminatedUnion('is', [
  z.object({
    is: z.literal('unclear'),
    doubt: z.string(),
    candidates: z.array(z.object({ place: z.string(), typed: z.string() })),
  }),
  z.object({
    is: z.literal('proposed'),
    settings: mapping,
    secrets: z
      .record(z.string(), z.string())
      .describe('Taken out of the capture, and not kept. An empty one is yet to be given.'),
    promptPlaces: z.array(z.string()).readonly(),
    problem: z.string().optional().describe('Why no reply is known.'),
    warnings: z.array(z.string()),
    response: sample.optional(),
  }),
]);

/** The advice is written for the command line. */
const withoutFlags = (text: string) => text.replace(/--template (\w[\w-]*)/, 'the template "$1"');

const secretsFor = ({ settings, variables }: Proposal) =>
  Object.fromEntries(secretsNamedIn(settings).map((name) => [name, variables.get(name) ?? '']));

export async function propose(
  { capture, typed, channel }: z.output<typeof captureOrder>,
  asker: Requester,
  services: Services,
): Promise<z.output<typeof proposal>> {
  const text = capture.trimStart();
  const captures = text.startsWith('{') ? parseHar(text) : parseCurl(text);
  let response: z.output<typeof sample> | undefined;

  async function send(target: Proposal, typedPrompt?: string): Promise<TestResponse> {
    const secrets = secretsFor(target);
    const missing = Object.keys(secrets).filter((name) => !secrets[name]);
    if (missing.length > 0) return { problem: `Nothing was sent. Give a value for ${listNames(missing)}.` };
    const conversationId = randomUUID();
    const settings = mapTexts({ ...target.settings, channel }, (it) =>
      it.replaceAll('{CONVERSATION_ID}', conversationId),
    );
    const order = { target: { name: 'target', settings, secrets, vetted: false } };
    const fetched = await fetchAnswer(await admitNow(order, asker, services), asker.signal, typedPrompt);
    const { answer, prompt, report } = fetched;
    if (typedPrompt === undefined) response = answer && sampleOf(answer, prompt, fetched.secrets);
    return answer ? { answer, prompt, conversationId } : { problem: report.message };
  }

  try {
    const found = await proposeTarget(captures, { typed, send: channel ? send : undefined });
    const secrets = secretsIn(found, {});
    const { answer } = chooseChat(captures, typed);
    if (answer?.text && answer.status < 300) response = sampleOf(answer, typed ?? '', secrets);
    return {
      is: 'proposed',
      settings: found.settings,
      secrets: secretsFor(found),
      promptPlaces: found.promptPlaces,
      problem: 'problem' in found.outcome ? withoutFlags(secrets.mask(found.outcome.problem)) : undefined,
      warnings: found.warnings.map(withoutFlags),
      response,
    };
  } catch (error) {
    if (!(error instanceof UnclearPrompt)) throw error;
    return { is: 'unclear', doubt: withoutFlags(error.doubt), candidates: candidatesOf(captures) };
  }
}

/** Among a page's many requests there are too many fields to choose from. */
function candidatesOf([only, ...others]: readonly Capture[]) {
  const found = only && others.length === 0 ? candidatesIn(new Draft(only), undefined) : [];
  return found.slice(0, CANDIDATES_SHOWN).map(({ field, typed }) => ({ place: field.place, typed }));
}
