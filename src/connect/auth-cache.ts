import type { Secrets } from '../secrets/secrets.ts';
import { LearnedTokens } from './learned-tokens.ts';
import type { AuthGrant, AuthState, Json, TurnResult } from './turn.ts';

type Attempt = (state: AuthState, onAuth: (grant: AuthGrant) => void) => Promise<TurnResult>;

/** One login for many turns. The first turn that needs it logs in; the others wait and share the outcome. */
export class AuthCache {
  #grant: { readonly data: Json; expiresAt: number } | undefined;
  /** Resolves when the login in progress ends, with its result if it failed. */
  #login: Promise<TurnResult | undefined> | undefined;
  #eachTurnLogsIn = false;
  readonly #tokens: LearnedTokens;

  constructor(secrets: Secrets, loginsKept: number) {
    this.#tokens = new LearnedTokens(secrets, loginsKept);
  }

  get data(): Json | undefined {
    return this.#grant?.data;
  }

  async run(attempt: Attempt, signal: AbortSignal): Promise<TurnResult> {
    while (this.#login && !this.#eachTurnLogsIn) {
      const failure = await this.#login;
      if (failure) return failure;
    }
    let grant = this.#grant;
    let result: TurnResult;
    if (grant && performance.now() < grant.expiresAt) {
      result = await attempt({ auth: grant.data }, () => {});
    } else {
      let release: (failure?: TurnResult) => void = () => {};
      const login = new Promise<TurnResult | undefined>((resolve) => {
        release = (failure) => {
          if (this.#login === login) this.#login = undefined;
          resolve(failure);
        };
      });
      this.#login = login;
      result = await attempt({ expiredAuth: grant?.data }, (granted) => {
        grant = this.#keep(granted);
        release();
      });
      // A failure is shared so that one wrong password is not tried once for every waiting turn.
      const failed = !signal.aborted && result.kind !== 'reply' && result.kind !== 'filtered';
      release(failed ? { ...result, session: undefined, printed: undefined } : undefined);
    }
    // Only the token that was rejected expires. Another turn may already have replaced it.
    if (result.kind === 'auth-failed' && grant) grant.expiresAt = -Infinity;
    return result;
  }

  #keep({ ttl, data }: AuthGrant) {
    this.#tokens.learnLogin(data);
    this.#eachTurnLogsIn = ttl <= 0;
    this.#grant = { data, expiresAt: performance.now() + ttl * 1000 };
    return this.#grant;
  }
}
