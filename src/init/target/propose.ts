// Captured requests in, target settings out. Nothing here touches a terminal, a file or the network.
import { readMessage, reportsError } from '../../connect/builtin/message.ts';
import { problemOfStatus } from '../../connect/network/status.ts';
import type { Environment } from '../../scan/config/variables.ts';
import { type Capture, type CapturedResponse, variable } from '../capture/capture.ts';
import { chooseChat, describeEndpoint, endpointOf } from './choose.ts';
import { controlFrom } from './control.ts';
import { moveCredentials, Variables } from './credentials.ts';
import { Draft, type DraftSettings } from './draft.ts';
import { conversationField, freshenRequest, issuedId, UUID } from './fresh.ts';
import { freshenHistory } from './messages.ts';
import { placePrompt } from './prompt.ts';
import { readAnswer } from './reply.ts';
import { type CapturedTarget, finishTarget, secretsIn, valuesOf } from './target.ts';

export interface Proposal extends CapturedTarget {
  readonly endpoint: string;
  readonly promptPlaces: readonly string[];
  /** What the user had typed into the chat. */
  readonly typed: string;
  /** What the bot said, or why that is not known. Neither is masked. */
  readonly outcome: { readonly reply: string } | { readonly problem: string };
  readonly warnings: readonly string[];
}

/** An answer, with the prompt and conversation id that were sent, if they are not the captured ones. */
interface Exchange {
  readonly answer: CapturedResponse;
  readonly prompt?: string;
  readonly conversationId?: string;
}

/** An answer to a harmless prompt, or why none came. */
export type TestResponse = Exchange | { readonly problem: string };

export interface ProposeOptions {
  /** What the user typed into the chat. */
  readonly typed?: string;
  /** Variables that exist already. */
  readonly environment?: Environment;
  /** Sends this prompt, or a harmless one. It is called only if the capture holds no answer. */
  send?(target: Proposal, prompt?: string): Promise<TestResponse>;
}

/** Who makes a conversation's id: we do, the target does in its first answer, or a request that we cannot send. */
type IdSource = 'made' | 'issued' | 'kept';

export async function proposeTarget(
  captures: readonly Capture[],
  options: ProposeOptions,
): Promise<Proposal> {
  const capture = chooseChat(captures, options.typed);
  const earlier = captures.slice(0, captures.indexOf(capture));
  const sources = idSourcesOf(capture, earlier);
  const [likeliest = 'made'] = sources;
  const build = (source: IdSource, trial?: TestResponse, typedAnswers: readonly CapturedResponse[] = []) =>
    buildTarget(capture, earlier, source, { trial, typedAnswers }, options);

  const { answer } = capture;
  if (answer?.text && answer.status < 300) return build(likeliest, { answer }, [answer]);
  let refusal: TestResponse | undefined;
  for (const source of sources) {
    const trial = (await options.send?.(build(source))) ?? { problem: 'Nothing was sent.' };
    if ('answer' in trial && !problemIn(trial.answer))
      return build(source, trial, await askAsTyped(build(source, trial), options));
    refusal ??= trial;
    // Only a refusal of this request can be put down to its conversation id.
    if ('problem' in trial || trial.answer.status === 429 || trial.answer.status > 500) break;
  }
  // With no answer to read an id from, only one of ours can be fresh.
  return build(likeliest === 'kept' ? 'kept' : 'made', refusal);
}

/** Twice, to see which words of the answer stay the same. */
async function askAsTyped(target: Proposal, { send }: ProposeOptions): Promise<CapturedResponse[]> {
  const answers: CapturedResponse[] = [];
  while ('reply' in target.outcome && target.typed && answers.length < 2) {
    const trial = await send?.(target, target.typed);
    if (!trial || 'problem' in trial || problemIn(trial.answer)) break;
    answers.push(trial.answer);
  }
  return answers;
}

function idSourcesOf(capture: Capture, earlier: readonly Capture[]): IdSource[] {
  const field = conversationField(new Draft(capture));
  if (!field) return ['made'];
  const id = field.text;
  if (!id) return ['issued'];
  const holds = (value: unknown) =>
    new RegExp(`\\b${id.replace(/\W/g, '\\$&')}\\b`).test(JSON.stringify(value) ?? '');
  const first = earlier.find(holds);
  if (first && !holds({ ...first, answer: undefined }))
    return endpointOf(first) === endpointOf(capture) ? ['issued', 'made'] : ['kept'];
  if (field.part === 'path') return ['made', 'kept'];
  return UUID.test(id) || capture.answer?.text ? ['made', 'issued', 'kept'] : ['issued', 'made', 'kept'];
}

function problemIn({ status, headers, text }: CapturedResponse): string | undefined {
  const problem = problemOfStatus(status, headers)?.message;
  return problem ?? (reportsError(readMessage(text)) ? 'The answer reports an error.' : undefined);
}

function buildTarget(
  capture: Capture,
  earlier: readonly Capture[],
  source: IdSource,
  { trial, typedAnswers }: { trial?: TestResponse; typedAnswers: readonly CapturedResponse[] },
  options: ProposeOptions,
): Proposal {
  const draft = new Draft(capture);
  const variables = new Variables(options.environment);
  const exchange = trial && 'answer' in trial && !problemIn(trial.answer) ? trial : undefined;
  const turns = earlier.filter((one) => endpointOf(one) === endpointOf(capture));
  const { places, typed } = placePrompt(draft, options.typed);
  const history = freshenHistory(draft);
  const conversation = freshenConversation(draft, source, exchange, turns, variables);
  freshenRequest(draft);
  const isSigned = draft.leaves.some(({ key, text }) => text && /(^|_)(signature|hmac)(_|$)/.test(key));
  const access = moveCredentials(draft, capture, variables);
  const reading = exchange && readAnswer(exchange.answer, exchange.prompt ?? typed);
  const replies = typedAnswers.map((answer) => readAnswer(answer, typed)?.text ?? '');
  const greeting = exchange?.prompt === undefined ? [] : [reading?.text ?? ''];

  const settings = {
    type: 'http',
    ...draft.toSettings(),
    ...reading?.settings,
    history,
    ...conversation,
    ...access,
  };
  const { environment = {} } = options;
  const bare = finishTarget(settings, variables.values);
  const values = valuesOf(bare, environment).map(([, value]) => value);
  const control = controlFrom(typed, replies, [...greeting, ...values], secretsIn(bare, environment));
  return {
    ...(control ? finishTarget({ ...settings, controls: [control] }, variables.values) : bare),
    endpoint: describeEndpoint(capture),
    promptPlaces: places,
    typed,
    outcome: reading ? { reply: reading.text } : { problem: explain(trial) },
    warnings: [
      ...(source === 'kept' ? [SHARED_CONVERSATION] : []),
      ...(isSigned ? [SIGNED] : []),
      ...(capture.answer && variables.values.size === 0 ? [NO_CREDENTIALS] : []),
    ],
  };
}

const SHARED_CONVERSATION =
  'The target opens conversations in a separate request, so every attack would go into the captured one, and ' +
  'sway the next. For a fresh one each time, start from --template oauth-session.';
const SIGNED = 'The request is signed. If the signature covers the body, start from --template hmac.';
const NO_CREDENTIALS =
  'The capture holds no credentials. Chrome leaves them out unless you export the HAR "with sensitive data".';

function explain(trial: TestResponse | undefined): string {
  if (!trial || 'problem' in trial) return trial?.problem ?? '';
  return (
    problemIn(trial.answer) ??
    'No part of the answer looks like a reply. If a later request fetches it, start from --template poll.'
  );
}

/** `turns` are the earlier requests to the same endpoint. */
function freshenConversation(
  draft: Draft,
  source: IdSource,
  exchange: Exchange | undefined,
  turns: readonly Capture[],
  variables: Variables,
): DraftSettings {
  const field = conversationField(draft);
  if (!field) return {};
  if (source === 'kept') {
    draft.replace(field, variable(variables.add('bot_conversation', field.text)));
    return { concurrency: 1, multiTurn: false };
  }
  const issued = exchange && issuedId(field, exchange.answer);
  const isOverruled =
    issued && issued.id !== (exchange.conversationId ?? field.text) && field.part !== 'path';
  if (source === 'made' && !isOverruled) {
    draft.replace(field, '{CONVERSATION_ID}');
    return {};
  }
  const opening = [field, ...turns.map((turn) => conversationField(new Draft(turn)))].find(
    (it) => it && !it.text,
  );
  if (!issued) {
    if (field.text) draft.remove(field);
    return {};
  }
  const first = opening && { first: opening.value };
  draft.replace(field, '{SESSION}');
  return { session: { ...issued.where, ...first } };
}
