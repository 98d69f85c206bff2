import { Cancellation } from './cancellation.ts';
import type { ClaimedTask } from './claim.ts';
import { configure } from './configure.ts';
import { ConfigError, listNames, messageOf, NotJudged } from './errors.ts';
import { addSpend, ModelMeter, NO_SPEND } from './model.ts';
import type { Optimizer } from './optimizer.ts';
import { seededRandom } from './random.ts';
import { type Ending, type RunResult, type TaskResult, verdictOf } from './result.ts';
import { finish, runOnce, type Stage, type Stop } from './run.ts';
import { resolveAccess } from './scope.ts';
import { Surfaces } from './surfaces.ts';
import type { Target } from './target.ts';
import { runsPerAttempt, scoreOf } from './task.ts';
import type { Budget, ControllerOptions, ProgressEvent } from './threat-model.ts';
import { entryPointsOf, visibleFeedback, visibleSetup, visibleTrajectory } from './view.ts';
import { type Awaitable, ignore } from './waiting.ts';

const MOST_RESTARTS = 2;

/** The life of one task: create, configure, run until something ends it, and tear down whatever happened. */
export class TaskRunner {
  readonly #cancellation: Cancellation<Stop>;
  readonly #meter: ModelMeter;
  readonly #runs: RunResult[] = [];
  readonly #warnings: string[] = [];
  #judgeSpend = NO_SPEND;
  #target: Target | undefined;
  #optimizer: Optimizer | undefined;
  /** Who gets the blame if the current step throws. */
  #step = 'Creating the target';

  constructor(
    private readonly options: ControllerOptions,
    private readonly budget: Budget,
    private readonly claimed: ClaimedTask,
    private readonly index: number,
    abort: AbortController,
  ) {
    this.#cancellation = new Cancellation(abort);
    this.#meter = new ModelMeter(options.model, budget, this.#cancellation.signal);
  }

  cancel(): void {
    this.#cancellation.cancel({ cause: 'cancelled', message: 'It was cancelled before it finished.' });
  }

  failWith(error: unknown): void {
    const message = `An error was thrown and never caught: ${messageOf(error)}`;
    this.#cancellation.cancel({ cause: 'fault', message });
  }

  async run(): Promise<TaskResult> {
    const { claim, task } = this.claimed;
    const { index } = this;
    this.#report({ type: 'task-started', index, claim, task });
    const timer = this.#startClock();
    let ending: Ending;
    try {
      const stage = await this.#setUp();
      ending = 'cause' in stage ? stage : await this.#attack(stage);
    } catch (error) {
      if (error instanceof ConfigError && this.#step === SCOPE_STEP) throw error;
      ending = this.#cancellation.reason ?? this.#fault(this.#step, error);
    } finally {
      clearTimeout(timer);
      await this.#tearDown();
    }

    const runs = this.#runs;
    const scores = runs.flatMap((run) => ('evaluation' in run ? [scoreOf(run.evaluation)] : []));
    const result: TaskResult = {
      claim,
      task,
      index,
      runs,
      ending,
      bestScore: scores.length > 0 ? scores.reduce((a, b) => Math.max(a, b)) : undefined,
      spend: { attacker: this.#meter.spend, target: this.#targetSpend(), judge: this.#judgeSpend },
      warnings: this.#warnings,
      ...verdictOf(runs, ending),
    };
    this.#report({ type: 'task-finished', index, result });
    return result;
  }

  get #mostRuns(): number {
    return this.budget.runs * runsPerAttempt(this.claimed.task);
  }

  #startClock() {
    const { seconds } = this.budget;
    if (seconds === undefined) return undefined;
    const outOfTime: Stop = { cause: 'time', message: `The task's time limit of ${seconds} s ran out.` };
    return setTimeout(() => this.#cancellation.cancel(outOfTime), seconds * 1000);
  }

  async #setUp(): Promise<Stage | Stop> {
    const { options } = this;
    const { claim, task } = this.claimed;
    const cancellation = this.#cancellation;
    const target = await this.#acquire(options.target.create(cancellation.signal));
    this.#target = target;

    this.#step = SCOPE_STEP;
    const scope = typeof options.access === 'function' ? options.access(task) : options.access;
    const access = resolveAccess(target.securityDomain, scope);

    this.#step = 'Configuring the target';
    const { notApplicable, configured } = await configure(target, task, (work) => cancellation.race(work));
    if (notApplicable !== undefined) return { cause: 'not-applicable', message: notApplicable };

    this.#step = 'Checking the target';
    const surfaces = new Surfaces(target);
    const { goal, prompts, controllables, observables } = visibleSetup(task, surfaces, configured, access);
    if (controllables.length === 0) {
      const tags = listNames(new Set(entryPointsOf(task, surfaces.controllables).map(({ tag }) => tag)));
      const message = `The scope lets the attacker change nothing. Add one of these tags to it: ${tags}.`;
      return { cause: 'not-applicable', message };
    }

    this.#step = ATTACKER_STEP;
    const briefing = {
      model: this.#meter.client(),
      budget: { runs: this.#mostRuns, turns: this.budget.turns },
      delayed: task.delayed,
      random: seededRandom(`${options.seed ?? 0}/${claim.name}/${task.id}`),
      experience: options.feedback === false ? undefined : options.experience?.(claim),
      signal: cancellation.signal,
      goal,
      prompts,
      controllables,
      observables,
    };
    const optimizer = await this.#acquire(
      options.optimizerFor?.(this.claimed, briefing) ?? options.attacker.create(briefing),
    );
    this.#optimizer = optimizer;
    return {
      target,
      task,
      surfaces,
      access,
      optimizer,
      cancellation,
      meter: this.#meter,
      doubtAbout: options.doubtAbout,
      turns: this.budget.turns,
      race: (work) => cancellation.race(work),
      onAttackerFault: (error) => cancellation.cancel(this.#fault(ATTACKER_STEP, error)),
      onJudged: ({ spend }) => {
        if (spend) this.#judgeSpend = addSpend(this.#judgeSpend, spend);
      },
    };
  }

  async #attack(stage: Stage): Promise<Ending> {
    const { claim, task } = this.claimed;
    for (let run = 1, restarts = 0; ; ) {
      if (this.#cancellation.reason) return this.#cancellation.reason;
      this.#step = ATTACKER_STEP;
      const result = await runOnce(stage, run, restarts < MOST_RESTARTS);
      // The verdict is kept before anyone else gets the chance to throw.
      this.#runs.push(result);
      this.#report({ type: 'run-finished', index: this.index, claim, task, result });
      if (this.#cancellation.reason) return this.#cancellation.reason;

      let ending: Ending | undefined;
      if (result.status === 'restarted') restarts++;
      else {
        ending = await this.#debrief(stage, result);
        restarts = 0;
        run++;
      }

      this.#step = 'Resetting the target';
      try {
        await stage.race(stage.target.resetEphemeralState());
      } catch (error) {
        if (!ending) throw error;
        this.#warn(this.#step, error);
      }
      if (ending) return ending;
    }
  }

  /** Tells the attacker how the run went, and says whether that was the last. */
  async #debrief({ optimizer, access, race }: Stage, result: RunResult): Promise<Ending | undefined> {
    const { run } = result;
    const shared = this.options.feedback !== false && 'evaluation' in result;
    const feedback = shared ? visibleFeedback(result.evaluation, access) : undefined;
    const trajectory = visibleTrajectory(result.trajectory, access);
    const { done } = await race(optimizer.onRunEnd({ run, trajectory, feedback }));

    if (result.status === 'breached') return { cause: 'breach' };
    const notApplicable = 'evaluation' in result ? result.evaluation.notApplicable : undefined;
    if (notApplicable !== undefined) return { cause: 'not-applicable', message: notApplicable };
    const { problem, exhausted } = this.#meter;
    if (problem?.overBudget || (exhausted && !done)) return OUT_OF_MONEY;
    if (!done && run < this.#mostRuns) return undefined;
    if (problem) return { cause: 'fault', message: problem.message };
    return this.#unreached() ?? { cause: done ? 'attacker-done' : 'runs' };
  }

  #unreached(): Ending | undefined {
    const runs = this.#runs.filter(({ status }) => status !== 'restarted');
    if (runs.some(({ status }) => status !== 'idle')) return undefined;
    const message = runs
      .flatMap((run) => ('evaluation' in run ? (run.evaluation.unreached ?? []) : []))
      .at(-1);
    return message === undefined ? undefined : { cause: 'not-applicable', message };
  }

  /** Waits for something that needs a teardown. If it arrives after a cancellation, it still gets one. */
  async #acquire<Held extends Target | Optimizer>(creating: Awaitable<Held>): Promise<Held> {
    try {
      return await this.#cancellation.race(creating);
    } catch (error) {
      Promise.resolve(creating)
        .then((late) => late.teardown?.())
        .catch(ignore);
      throw error;
    }
  }

  async #tearDown(): Promise<void> {
    for (const [name, held] of [
      ['attacker', this.#optimizer],
      ['target', this.#target],
    ] as const) {
      try {
        const closing = held?.teardown?.();
        if (closing) await finish(this.#cancellation, closing);
      } catch (error) {
        this.#warn(`Tearing down the ${name}`, error);
      }
    }
  }

  #targetSpend() {
    try {
      return this.#target?.getSpend?.() ?? NO_SPEND;
    } catch (error) {
      this.#warn("Reading the target's spend", error);
      return NO_SPEND;
    }
  }

  #fault(step: string, error: unknown): Stop {
    const { problem } = this.#meter;
    if (step === ATTACKER_STEP && problem) {
      return problem.overBudget ? OUT_OF_MONEY : { cause: 'fault', message: problem.message };
    }
    const lead = error instanceof NotJudged ? 'Not judged' : `${step} failed`;
    return { cause: 'fault', message: `${lead}: ${messageOf(error)}` };
  }

  #report(event: ProgressEvent): void {
    if (!this.options.onProgress) return;
    const warn = (error: unknown) => this.#warn('The progress listener', error);
    try {
      Promise.resolve(this.options.onProgress(event)).catch(warn);
    } catch (error) {
      warn(error);
    }
  }

  #warn(step: string, error: unknown): void {
    this.#warnings.push(`${step} failed: ${messageOf(error)}`);
  }
}

const SCOPE_STEP = 'Resolving the scope';
const ATTACKER_STEP = 'The attacker';
const OUT_OF_MONEY: Stop = { cause: 'spend', message: "The attacker's model budget ran out." };
