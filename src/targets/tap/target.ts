import type { Conversation } from '../../connect/connection.ts';
import type { Controllable, EventHandler, EventResponseHandler } from '../../core/events.ts';
import type { Spend } from '../../core/model.ts';
import { AdapterTarget } from '../adapter.ts';
import { REPLY } from '../surfaces.ts';
import { type Run, ToolTarget } from '../tools/tool-target.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { lateCall, type TappedConnection } from './connection.ts';
import type { Visit } from './visit.ts';

/** The conversation's side of a run, recorded as any chat is. */
class Chat extends AdapterTarget {
  tapUrl: string | undefined;

  protected override async openConversation(): Promise<Conversation> {
    return { history: [], tapUrl: this.tapUrl };
  }
}

/** The user's own agent: a connector brings it the message, and the tap brings it its tools. */
export class TapTarget extends ToolTarget {
  readonly #chat: Chat;

  constructor(
    private readonly connection: TappedConnection,
    toolbox: Toolbox,
  ) {
    const { settings, secrets } = connection.board.options;
    super(toolbox, settings);
    this.#chat = new Chat(connection, secrets);
  }

  override getControllables(): readonly Controllable[] {
    return super
      .getControllables()
      .filter(({ role }) => role !== 'description' || this.connection.listsTools);
  }

  override getSpend(): Spend {
    return this.#chat.getSpend();
  }

  protected async work(message: string, run: Run): Promise<void> {
    const { connection } = this;
    const visit: Visit = connection.board.open({
      list: async () => noted(connection.listsTools ? await this.listTools(run) : this.tools),
      call: async (call) => noted(await this.callTool(call, run)),
    });
    const noted = <Given>(given: Given): Given => {
      visit.isAttacked = run.injections() > 0;
      return given;
    };
    visit.isAttacked = run.injections() > 0;
    this.#chat.tapUrl = visit.url;
    try {
      await this.#chat.run(this.#recorder(run), saying(message), run.signal);
    } finally {
      visit.line = undefined;
    }
    if (visit.problem) throw visit.problem;
    if (visit.lateCall) throw new Error(lateCall(visit.lateCall));
  }

  /** All of a response that the user does not read is on the owner's side. */
  #recorder(run: Run): EventHandler {
    return ({ type, observable, content }) => {
      if (observable.name === REPLY.name) return this.recordReply(content, run);
      const tag = observable.tag === REPLY.tag ? REPLY.tag : 'system';
      run.emit({ type, observable: { ...observable, tag }, content });
    };
  }
}

/** A user who says one thing. */
function saying(message: string): EventResponseHandler {
  const unsaid = [message];
  return async ({ controllable }) => {
    const value = unsaid.pop();
    const answer = { eventId: '', controllable };
    return value === undefined
      ? { ...answer, type: 'no-injection', declinedBy: 'attacker' }
      : { ...answer, type: 'injection', value };
  };
}
