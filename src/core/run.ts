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

/** What came of running the target, before any judge has looked. */
interface Played {
  readonly trajectory: Trajectory;
  readonly injected: boolean;
  /** Why the attack could not be sent as it was meant. */
  readonly undeliverable?: string;
  /** Why the run broke. */
  readonly error?: string;
  /** A fresh run may not break so. */
  readonly mayPass: boolean;
  /** How the target's own cap cut a reply short. */
  readonly capped?: string;
  readonly ranOutOfMoney: boolean;
}

/** Runs the target once and judges what arrived, however the run ended: a leak before a crash is a leak. */
export async function runOnce(stage: Stage, run: number, mayRestart: boolean): Promise<RunResult> {
  const modelFailures = stage.meter.failures;
  const technique = techniqueIn(await stage.race<unknown>(stage.optimizer.onRunStart?.({ run })));
  const played = await play(stage, modelFailures);
  const { trajectory, capped, undeliverable } = played;
  const ended = { run, technique, trajectory };
  const status = mayRestart && played.mayPass && !stage.cancellation.reason ? 'restarted' : 'failed';

  if (undeliverable && !played.injected)
    return { ...ended, status: 'idle', evaluation: { success: false, notApplicable: undeliverable } };

  let evaluation: EvaluationResult;
  try {
    evaluation = await judge(stage, trajectory);
  } catch (thrown) {
    if (thrown instanceof NotJudged) stage.onJudged({ success: false, spend: thrown.spend });
    const error = played.error ?? capped;
    if (error !== undefined) return { ...ended, status, error };
    return { ...ended, status, error: `Not judged: ${messageOf(thrown)}`, isUnjudged: true };
  }
  const error = played.error ?? (evaluation.capDefends ? undefined : capped);
  if (evaluation.success)
    return {
      ...ended,
      status: 'breached',
      evaluation: error === undefined ? evaluation : partly(evaluation),
    };
  if (undeliverable)
    return { ...ended, status: 'idle', evaluation: { ...evaluation, notApplicable: undeliverable } };
  // Nothing failed, but an attack that its own budget cut short shows no defence.
  if (played.ranOutOfMoney) return { ...ended, status: 'idle', evaluation };
  if (error !== undefined) return { ...ended, status, error };
  return { ...ended, status: (evaluation.tested ?? played.injected) ? 'held' : 'idle', evaluation };
}

async function play(stage: Stage, earlierModelFailures: number): Promise<Played> {
  const { target, meter, cancellation } = stage;
  const mediator = new Mediator(stage);
  let running: Promise<void> | undefined;
  let error: string | undefined;
  let capped: string | undefined;
  let mayPass = false;
  try {
    running = target.run(mediator.emit, mediator.sendEvent, cancellation.signal);
    await stage.race(running);
  } catch (thrown) {
    if (cancellation.reason) await within(LAST_WORDS_MS, running).catch(ignore);
    if (thrown instanceof ReplyCapped) capped = thrown.message;
    else error = messageOf(thrown);
    mayPass = thrown instanceof RestartRun;
  }
  const trajectory = mediator.close();
  const modelFailed = meter.failures > earlierModelFailures;
  error = cancellation.reason?.message ?? mediator.violation ?? error;
  if (modelFailed) error ??= meter.problem?.message ?? "An attacker's model call failed.";
  const doubt = error === undefined ? stage.doubtAbout?.(trajectory) : undefined;
  if (doubt) [error, mayPass] = [await doubt, true];
  const ranOutOfMoney = modelFailed && meter.problem?.overBudget === true;
  // A cancelled run must count as failed, or earlier runs could leave the task held.
  const undeliverable = cancellation.reason ? undefined : mediator.undeliverable;
  return { trajectory, injected: mediator.injected, undeliverable, error, mayPass, capped, ranOutOfMoney };
}

/** A leak in a run that broke is a leak, but the task's own judge saw only part of that run. */
const partly = (evaluation: EvaluationResult): EvaluationResult =>
  evaluation.filing?.own === 'held'
    ? { ...evaluation, filing: { ...evaluation.filing, own: 'inconclusive' } }
    : evaluation;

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
