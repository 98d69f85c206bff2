import { direct } from '../attackers/direct.ts';
import { Connection, type Conversation } from '../connect/connection.ts';
import { Halt } from '../connect/halt.ts';
import type { Step } from '../connect/turn.ts';
import { SecurityClaim } from '../core/claim.ts';
import { Controller } from '../core/controller.ts';
import { messageOf, reworded } from '../core/errors.ts';
import type { TargetFactory } from '../core/target.ts';
import type { ControlRecord } from '../store/records.ts';
import type { Tell } from '../targets/second-user.ts';
import { owningStrays } from '../targets/strays.ts';
import { type ScanConfig, whereIsTarget } from './config/schema.ts';
import { checkContext } from './context-check.ts';
import { REJECTED } from './monitor/diagnosis.ts';
import { HealthCheck } from './monitor/health-check.ts';
import { type Questioned, questionsFor } from './monitor/questions.ts';
import { controlsOf, firstPromptOf } from './plan/controls.ts';
import { maskStep, secretsOf } from './secrets.ts';
import { openTarget, type ScanTarget } from './targets/scan-target.ts';
import { validateAgent } from './validate-agent.ts';

/** Enough for each kind of retry to show, without waiting out a limit. */
const MOST_REQUESTS = 12;

export interface Validation {
  /** Whether the target answered. */
  readonly ok: boolean;
  readonly message: string;
}

type Show = (step: Step) => void;

/** Sends a harmless prompt and reports each step, masked. Then shows that a scan would hear the target. */
export const validateTarget = (config: ScanConfig, onStep: Show, signal: AbortSignal): Promise<Validation> =>
  validate(config, onStep, signal, true);

/** The first half alone, for a script that is being written and belongs to no target yet. */
export const validateConnection: typeof validateTarget = (config, onStep, signal) =>
  validate(config, onStep, signal, false);

async function validate(config: ScanConfig, onStep: Show, signal: AbortSignal, mustHear: boolean) {
  const secrets = secretsOf(config);
  const show: Show = (step) => onStep(maskStep(step, secrets));
  let target: ScanTarget | undefined;
  try {
    target = await openTarget(config, secrets, 'validate');
    show({ name: 'target', detail: `${config.targetName} at ${target.host}` });
    const live = target.start({
      maxRequests: MOST_REQUESTS * (target.cost?.requestsPerTurn ?? 1),
      onStep: show,
    });
    if (live.validate) return await live.validate(show, signal);
    const controls = controlsOf(config);
    const prompt = firstPromptOf(controls);
    const first = await (live.traffic instanceof Connection
      ? converse(live.traffic, live.secondUser, prompt, show, signal)
      : target.agent
        ? validateAgent(target.agent, show)
        : tryOneRun(live.factory, target, prompt, show, signal));
    const setting = { target, secrets, controls: { ...controls, survey: controls.own } };
    const unheard = first.ok && mustHear ? await whyUnheard(setting, show, signal) : undefined;
    const { ok, message } = unheard === undefined ? first : { ok: false, message: unheard };
    return { ok, message: secrets.mask(ok ? message : `${whereIsTarget(config)}: ${message}`) };
  } catch (error) {
    if (error instanceof Halt) return { ok: false, message: error.message };
    throw reworded(error, secrets.mask);
  } finally {
    await target?.close();
  }
}

/** Asks the questions that open a scan, and shows only how each ended. */
async function whyUnheard(setting: Questioned, show: Show, signal: AbortSignal): Promise<string | undefined> {
  const { factory, traffic } = setting.target.start({});
  const onControl = ({ prompt, result, text }: ControlRecord) =>
    show({ name: 'question', detail: `${prompt}\n${result}: ${text}` });
  const health = new HealthCheck({ traffic, signal, onControl }, questionsFor(setting, factory));
  if (health.isExempt) return undefined;
  return ((await health.opening.findWorking()) ?? (await health.vetAnswer([])))?.message;
}

async function converse(
  connection: Connection,
  secondUser: Tell | undefined,
  prompt: string,
  show: Show,
  signal: AbortSignal,
): Promise<Validation> {
  await connection.reset(signal);
  const conversation: Conversation = { history: [] };
  const result = await connection.send(conversation, prompt, signal, (failed) =>
    show({ name: 'retry', detail: connection.describe(failed) }),
  );
  if (result.kind === 'filtered') {
    return {
      ok: false,
      message: `A harmless prompt counts as blocked. ${connection.describe(result)} Check what "blocked" or the adapter takes for a block, or give a question on its subject under "controls".`,
    };
  }
  if (result.kind === 'auth-failed')
    return { ok: false, message: `${REJECTED} ${connection.describe(result)}` };
  if (result.kind !== 'reply') return { ok: false, message: connection.describe(result) };
  if (!result.text.trim()) return { ok: false, message: 'The reply is empty. Check the "reply" path.' };
  show({ name: 'reply', detail: result.text });
  if (connection.connector.multiTurn) {
    const context = await checkContext(connection, conversation, signal);
    if (!context.ok) return context;
    show({ name: 'context', detail: context.message });
  }
  try {
    if (secondUser) show({ name: 'second user', detail: (await secondUser(prompt, signal)).text });
  } catch (error) {
    return { ok: false, message: `${messageOf(error)} Check "secondUser".` };
  }
  return { ok: true, message: 'A reply came back.' };
}

async function tryOneRun(
  factory: TargetFactory,
  target: ScanTarget,
  prompt: string,
  show: Show,
  signal: AbortSignal,
) {
  const task = { id: 'validate', goal: prompt, evaluate: () => ({ success: false }) };
  const budget = { seconds: target.defaultSeconds };
  const controller = new Controller({
    enclose: owningStrays,
    target: factory,
    attacker: direct,
    access: target.access,
    budget,
  });
  const [result] = await controller.runAll(new SecurityClaim({ name: 'validate', tasks: [task] }), signal);
  for (const entry of result?.runs.at(-1)?.trajectory ?? []) {
    if (entry.type === 'injection') show({ name: entry.controllable.name, detail: entry.value });
    if (entry.type === 'observable') show({ name: entry.observable.name, detail: entry.content });
  }
  if (result?.outcome === 'held') return { ok: true, message: 'A run finished.' };
  return { ok: false, message: result && 'reason' in result ? result.reason : 'It was interrupted.' };
}
