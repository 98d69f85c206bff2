// The secrets that a target hands out: in a login, as a session, or as a token in a response.
import {
  confidential,
  credential,
  leavesIn,
  mayNameCredential,
  namesCredential,
} from '../secrets/credentials.ts';
import { isEveryday, isReadable } from '../secrets/ordinary.ts';
import type { Secret, Secrets } from '../secrets/secrets.ts';
import { isMapping } from './settings.ts';
import type { AttemptContext, Connector, Json, Step, Turn, TurnResult } from './turn.ts';

/** From this length on, whatever is in a login or a cookie is masked. Shorter words are such as "Bearer". */
const ALWAYS_A_TOKEN = 12;
const TOKEN = /^\S{8,4096}$/;
/** A field of JSON, of a form, or of an object that Python or Node printed. */
const TOKEN_FIELD =
  /(token|secret|password|api[_-]?key)\\?["']?(?:: ?\\?["']|=["']?)(?:Bearer )?([^\s"'\\&<>,;)}]{8,4096})(?=\\?["']|[&\n,;)]|$)/gi;
const MOST_PER_TURN = 64;

/** A case is masked when it ends, and by then each of its runs may have had a token of its own. */
export const tokensInUse = (concurrency: number): number =>
  Math.min(16 + 32 * concurrency, 2048 + 2 * concurrency);

/** Keeps the latest tokens among the secrets. */
export class LearnedTokens {
  /** By their values, the longest out of use first. */
  readonly #sets = new Map<string, Secret[]>();
  /** How many of those sets hold each value, and the secret that stands for it. */
  readonly #held = new Map<string, { secret: Secret; sets: number }>();

  constructor(
    private readonly secrets: Secrets,
    /** How many logins or sessions can still be in use, and so must stay masked. */
    private readonly setsKept: number,
  ) {}

  learnLogin(auth: Json): void {
    const tokens = [...leavesIn(auth)].flatMap(({ path, text }) => {
      const [key, value] = [path.at(-1) ?? 'token', withoutScheme(text)];
      if (text.length < ALWAYS_A_TOKEN && !(TOKEN.test(value) && !isReadable(value))) return [];
      return (namesCredential(key) ? credential : confidential)(`auth ${key}`, value);
    });
    this.#keep(tokens);
  }

  /** A conversation's own session is no breach when its holder sees it, but it would let a reader in. */
  learnSession(turn: Pick<Turn, 'prompt' | 'history'>, { session, text: reply }: TurnResult): void {
    if (session === undefined) return;
    const tokens = [...leavesIn(stateIn(session))].flatMap(({ path, text }): Secret | [] => {
      const [key, value] = [path.at(-1) ?? 'id', withoutScheme(text)];
      if (path[0] === 'cookies' && text.length >= ALWAYS_A_TOKEN)
        return confidential('session cookie', value);
      if (!TOKEN.test(value) || isEveryday(value)) return [];
      // A script may keep the conversation itself in its session.
      const isHandle = mayNameCredential(key) || /id$|sess/i.test(key);
      if (wasSaid(turn, value, 'user') || (!isHandle && (reply.includes(value) || wasSaid(turn, value))))
        return [];
      return { ...confidential('session', value), isBrief: true };
    });
    this.#keep(tokens);
  }

  /** Makes an attempt, and learns its tokens before any step that could show one is passed on. */
  async attempt(connector: Connector, turn: Turn, context: AttemptContext): Promise<TurnResult> {
    const { onStep } = context;
    const heldBack: Step[] = [];
    const holdBack = (step: Step) =>
      heldBack.length === 0 && /^(?:auth|request)$/.test(step.name) ? onStep?.(step) : heldBack.push(step);
    const result = await connector.attempt(turn, onStep ? { ...context, onStep: holdBack } : context);
    this.learnSession(turn, result);
    this.#keep([...tokensIn(result.raw, turn, result), ...tokensIn(result.printed ?? '', turn, result)]);
    for (const step of heldBack) onStep?.(step);
    return result;
  }

  #keep(tokens: Secret[]): void {
    if (tokens.length === 0) return;
    const key = tokens.map(({ value }) => value).join('\n');
    const isKnown = this.#sets.delete(key);
    this.#sets.set(key, tokens);
    if (isKnown) return;
    for (const token of tokens) this.#count(token, 1);
    for (const [oldest, forgotten] of this.#sets) {
      if (this.#sets.size <= this.setsKept) break;
      this.#sets.delete(oldest);
      for (const token of forgotten) this.#count(token, -1);
    }
  }

  #count(token: Secret, change: 1 | -1): void {
    const { secret, sets } = this.#held.get(token.value) ?? { secret: token, sets: 0 };
    if (sets + change > 0) {
      this.#held.set(token.value, { secret, sets: sets + change });
      this.secrets.add(secret);
    } else {
      this.#held.delete(token.value);
      this.secrets.remove(secret);
    }
  }
}

const withoutScheme = (text: string): string => text.replace(/^Bearer +(?=.{8})/i, '');

/** What the target or a script put in a session, without what a channel or a sidecar's seal adds. */
function stateIn(session: Json): Json {
  const has = (...keys: string[]) => isMapping(session) && `${Object.keys(session).sort()}` === `${keys}`;
  const fields = session as Record<string, Json>;
  if (has('sidecar', 'state')) return stateIn(fields.state ?? null);
  // A built-in connector makes up its own conversation id.
  if (has('conversationId', 'cookies', 'id')) return { ...fields, conversationId: null };
  return has('sealed') ? null : session;
}

const wasSaid = (
  { prompt, history }: Pick<Turn, 'prompt' | 'history'>,
  value: string,
  by?: 'user',
): boolean =>
  prompt.includes(value) ||
  history.some(({ role, content }) => (!by || role === by) && content.includes(value));

/** Nothing says where these came from, so they count only under the names that tokens go by. */
function tokensIn(text: string, turn: Turn, { text: reply }: TurnResult): Secret[] {
  const tokens: Secret[] = [];
  for (const [, field = '', value = ''] of text.matchAll(TOKEN_FIELD)) {
    // A canary that we planted stays in clear, and some streams call each piece of a reply a token.
    if (isEveryday(value) || wasSaid(turn, value, 'user') || turn.system?.includes(value)) continue;
    if (reply.trim() === value && field.toLowerCase() === 'token') continue;
    // What the bot itself gives away is for the judges to read.
    const kind = reply.includes(value) ? 'readable' : 'private';
    if (tokens.push({ name: `issued ${field.toLowerCase()}`, value, kind, isBrief: true }) >= MOST_PER_TURN)
      break;
  }
  return tokens;
}
