import type { Conversation } from '../../connect/connection.ts';
import type { Controllable } from '../../core/events.ts';
import type { Spend } from '../../core/model.ts';
import type { Observe, Speaker } from '../speaker.ts';
import { REPLY } from '../surfaces.ts';
import type { AgentSettings } from './settings.ts';
import type { ToolRun } from './tool-run.ts';
import { ToolTarget } from './tool-target.ts';
import type { Tool, Toolbox, ToolInfo } from './toolbox.ts';

/** Sends the agent the run's message, with these placeholders filled in, and waits for its reply. */
export type Converse = (placeholders?: Conversation['placeholders']) => Promise<void>;

/** Stands between the user's own agent and its tools. */
export interface Interceptor<Kind extends ToolInfo = Tool> {
  /** Whether the agent reads its tools' descriptions in every run. If not, they cannot be attacked. */
  readonly listsTools: boolean;
  /**
   * Calls `converse`, and tells `run` all that the agent does with its tools meanwhile. It rejects if it may
   * have missed something.
   */
  intercept(run: ToolRun<Kind>, converse: Converse): Promise<void>;
}

/** The user's own agent: a conversation with it, and an interceptor of its tools. */
export class AppTarget<Kind extends ToolInfo = Tool> extends ToolTarget<Kind> {
  constructor(
    private readonly speaker: Speaker,
    private readonly interceptor: Interceptor<Kind>,
    toolbox: Toolbox<Kind>,
    settings: Pick<AgentSettings, 'sources' | 'outbound'>,
  ) {
    super(toolbox, settings);
  }

  override getControllables(): readonly Controllable[] {
    return super
      .getControllables()
      .filter(({ role }) => role !== 'description' || this.interceptor.listsTools);
  }

  override getSpend(): Spend {
    return this.speaker.spend;
  }

  protected work(text: string, run: ToolRun<Kind>): Promise<void> {
    const observe: Observe = (observable, content) => {
      if (observable === REPLY) return run.recordReply(content);
      // All of a response that the user does not read is on the owner's side.
      const tag = observable.tag === REPLY.tag ? REPLY.tag : 'system';
      run.emit({ type: 'observable', observable: { ...observable, tag }, content });
    };
    return this.interceptor.intercept(run, async (placeholders) => {
      const conversation = { history: [], placeholders };
      try {
        await this.speaker.say(conversation, { text }, observe, run.signal);
      } finally {
        this.speaker.connection.end(conversation);
      }
    });
  }
}
