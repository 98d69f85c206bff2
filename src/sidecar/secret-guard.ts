import type { ChannelAnswer, ChannelCall } from '../connect/channel/messages.ts';
import { LearnedTokens } from '../connect/learned-tokens.ts';
import type { Seal } from '../connect/seal.ts';
import {
  type AttemptContext,
  type Json,
  NOTHING_ARRIVED,
  type Problem,
  type TurnResult,
  targetError,
} from '../connect/turn.ts';
import { credential } from '../secrets/credentials.ts';
import { type SecretMatch, Secrets, withMarkers } from '../secrets/secrets.ts';
import type { LocalSecret } from './policy.ts';
import type { Service } from './service.ts';

const LOGINS_KEPT = 64;
/** Each turn brings its session anew, so only the latest are needed. */
const SESSIONS_KEPT = 64;
const OTHER_SECRETS =
  'was sealed by a sidecar with other secrets. Give every sidecar of a channel the same ones.';

/** Stands between one spec and the link, so that the sidecar's own secrets, and logins made with them, stay here. */
export class SecretGuard implements Service {
  readonly #secrets: Secrets;
  readonly #tokens: LearnedTokens;
  readonly #sessions: LearnedTokens;

  constructor(
    private readonly inner: Service,
    secrets: readonly LocalSecret[],
    private readonly seal: Seal,
  ) {
    this.#secrets = new Secrets(secrets.map(({ name, value }) => credential(name, value)));
    this.#tokens = new LearnedTokens(this.#secrets, LOGINS_KEPT);
    this.#sessions = new LearnedTokens(this.#secrets, SESSIONS_KEPT);
  }

  async answer(sealed: ChannelCall, context: AttemptContext): Promise<ChannelAnswer> {
    const { seal } = this;
    let auth = seal.open(sealed.auth);
    if (sealed.auth !== undefined && auth === undefined)
      return failure({ kind: 'auth-failed', message: `The login ${OTHER_SECRETS}` });
    const expiredAuth = seal.open(sealed.expiredAuth);
    let call: ChannelCall = { ...sealed, auth, expiredAuth };
    if (call.do === 'attempt' && call.turn.session !== undefined) {
      const session = seal.open(call.turn.session);
      if (session === undefined) return failure(targetError(`The session ${OTHER_SECRETS}`, 'fresh-session'));
      call = { ...call, turn: { ...call.turn, session } };
    }

    const answer = await this.inner.answer(call, {
      signal: context.signal,
      onAuth({ ttl, data }) {
        auth = data;
        context.onAuth({ ttl, data: seal.close(data) });
      },
    });
    for (const login of [expiredAuth, auth]) if (login !== undefined) this.#tokens.learnLogin(login);
    if (call.do === 'attempt' && answer.is === 'result')
      this.#sessions.learnSession(call.turn, answer.result);
    return this.#withhold(answer);
  }

  endConversation(sealed: Json): void {
    const session = this.seal.open(sealed);
    if (session !== undefined) this.inner.endConversation(session);
  }

  close(): Promise<void> {
    return this.inner.close();
  }

  #withhold(answer: ChannelAnswer): ChannelAnswer {
    const { mask } = this.#secrets;
    if (answer.is === 'refusal') return { ...answer, message: mask(answer.message) };
    if (answer.is === 'description')
      return { ...answer, description: this.#secrets.maskAll(answer.description) };
    const steps = answer.steps.map((step) => ({ ...step, detail: mask(step.detail) }));
    return { ...answer, steps, result: this.#withholdFrom(answer.result) };
  }

  #withholdFrom(result: TurnResult): TurnResult {
    const { mask } = this.#secrets;
    const withheld = new Map<string, NonNullable<TurnResult['withheld']>[number]>();
    const standInFor = ({ secret, form }: SecretMatch) => {
      const name = secret.name.slice(0, 120) + (form === 'exact' ? '' : ` (${form})`);
      const standIn = this.seal.standInFor(name);
      withheld.set(standIn, { name: mask(name), standIn, isCredential: secret.kind === 'credential' });
      return standIn;
    };
    const swap = (text: string) => withMarkers(text, this.#secrets.find(text), standInFor);
    const { text, raw, headers, aside, printed, session, verbatim } = result;
    return {
      ...result,
      ...(result.kind !== 'reply' && { message: mask(result.message) }),
      text: swap(text),
      raw: swap(raw),
      headers: headers && mask(headers),
      aside: aside?.map(mask),
      printed: printed && mask(printed),
      session: session === undefined ? undefined : this.seal.close(session),
      // A secret that is spread over events cannot be masked in them.
      verbatim: withheld.size > 0 ? undefined : verbatim && { ...verbatim, parts: verbatim.parts.map(mask) },
      withheld: [...withheld.values()],
    };
  }
}

const failure = (problem: Problem): ChannelAnswer => ({
  is: 'result',
  result: { ...NOTHING_ARRIVED, ...problem },
  steps: [],
});
