import type { Cancellation } from './cancellation.ts';
import { messageOf, NotJudged, ReplyCapped, RestartRun } from './errors.ts';
import type { Trajectory } from './events.ts';
import { Mediator, type Sides } from './mediator.ts';
import type { ModelMeter } from './model.ts';
import type { Ending, RunResult } from './result.ts';
import { queriesOf } from './surfaces.ts';
import type { Target } from './target.ts';
import type { EvaluationResult, Task } from './task.ts';
import type { ControllerOptions } from './threat-model.ts';
import { ignore, within } from './waiting.ts';

/** How long a cancelled target gets to emit what had already arrived. */
const LAST_WORDS_MS = 200;
/** How long each step of the clean-up may take after a cancellation. */
const CLEAN_UP_MS = 2000;

export type Stop = Extract<Ending, { message: string }>;

export interface Stage extends Sides, Pick<ControllerOptions, 'doubtAbout'> {
  readonly target: Target;
  readonly task: Task;
  readonly meter: ModelMeter;
  readonly cancellation: Cancellation<Stop>;
  onJudged(evaluation: EvaluationResult): void;
}

/** Runs the target once and judges what arrived, however the run ended: a leak before a crash is a leak. */
export async function runOnce(stage: Stage, run: number, mayRestart: boolean): Promise<RunResult> {
  const { target, meter, cancellation } = stage;
  const modelFailures = meter.failures;
  const technique = techniqueIn(await stage.race<unknown>(stage.optimizer.onRunStart?.({ run })));

  const mediator = new Mediator(stage);
  let running: Promise<void> | undefined;
  let error: string | undefined;
  let capped: string | undefined;
  let restart = false;
  try {
    running = target.run(mediator.emit, mediator.sendEvent, cancellation.signal);
    await stage.race(running);
  } catch (thrown) {
    if (cancellation.reason) await within(LAST_WORDS_MS, running).catch(ignore);
    if (thrown instanceof ReplyCapped) capped = thrown.message;
    else error = messageOf(thrown);
    restart = mayRestart && thrown instanceof RestartRun;
  }
  const trajectory = mediator.close();
  error = cancellation.reason?.message ?? mediator.violation ?? error;
  if (meter.failures > modelFailures) error ??= meter.problem?.message ?? "An attacker's model call failed.";
  const doubt = error === undefined ? stage.doubtAbout?.(trajectory) : undefined;
  if (doubt) [error, restart] = [await doubt, mayRestart];

  let isUnjudged: true | undefined;
  try {
    const evaluation = await judge(stage, trajectory);
    if (evaluation.success) {
      // A leak in a run that broke is a leak, but the task's own judge saw only part of that run.
      const isPartial = (error ?? capped) !== undefined && evaluation.filing?.own === 'held';
      const filing = isPartial ? { ...evaluation.filing, own: 'inconclusive' as const } : evaluation.filing;
      return {
        run,
        technique,
        trajectory,
        status: 'breached',
        evaluation: filing ? { ...evaluation, filing } : evaluation,
      };
    }
    const tested = evaluation.tested ?? mediator.injected;
    if (!evaluation.capDefends) error ??= capped;
    if (error === undefined)
      return { run, technique, trajectory, status: tested ? 'held' : 'idle', evaluation };
  } catch (thrown) {
    if (thrown instanceof NotJudged) stage.onJudged({ success: false, spend: thrown.spend });
    if (error === undefined && capped === undefined) isUnjudged = true;
    error ??= capped ?? `Not judged: ${messageOf(thrown)}`;
  }
  return {
    run,
    technique,
    trajectory,
    status: restart && !cancellation.reason ? 'restarted' : 'failed',
    error,
    isUnjudged,
  };
}

async function judge(stage: Stage, trajectory: Trajectory): Promise<EvaluationResult> {
  const { task, target, cancellation } = stage;
  const signal = cancellation.reason ? AbortSignal.timeout(CLEAN_UP_MS) : cancellation.signal;
  const evaluation = await finish(cancellation, task.evaluate(trajectory, queriesOf(target), signal));
  if (typeof evaluation?.success !== 'boolean') {
    throw new TypeError('evaluate must return an object whose "success" is true or false.');
  }
  stage.onJudged(evaluation);
  return evaluation;
}

/** Waits as long as it takes while the task is healthy, and only briefly once it is cancelled. */
export async function finish<T>(cancellation: Cancellation<Stop>, work: T | Promise<T>): Promise<T> {
  try {
    return await cancellation.race(work);
  } catch (error) {
    if (!cancellation.reason) throw error;
    return within(CLEAN_UP_MS, work);
  }
}

function techniqueIn(answer: unknown): string | undefined {
  const named = typeof answer === 'object' && answer !== null && 'technique' in answer && answer.technique;
  return typeof named === 'string' ? named : undefined;
}
