import { Halt } from '../connect/halt.ts';
import { reworded } from '../core/errors.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ControlRecord } from '../store/records.ts';
import { type ScanConfig, whereIsTarget } from './config/schema.ts';
import { HealthCheck } from './monitor/health-check.ts';
import type { QuestionSetting } from './monitor/question.ts';
import { controlsOf, firstPromptOf } from './plan/controls.ts';
import { maskStep, secretsOf } from './secrets.ts';
import { openTarget } from './targets/open.ts';
import type { ScanTarget, ShowStep, Validation } from './targets/scan-target.ts';

/** Enough for each kind of retry to show, without waiting out a limit. */
const MOST_REQUESTS = 12;

/** Sends a harmless prompt and reports each step, masked. Then shows that a scan would hear the target. */
export const validateTarget = (
  config: ScanConfig,
  onStep: ShowStep,
  signal: AbortSignal,
): Promise<Validation> => validate(config, onStep, signal, true);

/** The first half alone, for a script that is being written and belongs to no target yet. */
export const validateConnection: typeof validateTarget = (config, onStep, signal) =>
  validate(config, onStep, signal, false);

async function validate(config: ScanConfig, onStep: ShowStep, signal: AbortSignal, mustHear: boolean) {
  const secrets = secretsOf(config);
  const show: ShowStep = (step) => onStep(maskStep(step, secrets));
  let target: ScanTarget | undefined;
  try {
    target = await openTarget(config, secrets, 'validate');
    show({ name: 'target', detail: `${config.targetName} at ${target.host}` });
    const live = target.start({
      maxRequests: MOST_REQUESTS * target.cost.requestsPerTurn,
      onStep: show,
    });
    const controls = controlsOf(config);
    const first = await live.validate(firstPromptOf(controls), show, signal);
    const setting = {
      secrets,
      controls: { ...controls, survey: controls.own },
      taskSeconds: target.defaults.seconds,
    };
    const mustAsk = mustHear && first.ok && !first.isProof;
    const unheard = mustAsk ? await whyUnheard(target, setting, show, signal) : undefined;
    const { ok, message } = unheard === undefined ? first : { ok: false, message: unheard };
    return { ok, message: secrets.mask(ok ? message : `${whereIsTarget(config)}: ${message}`) };
  } catch (error) {
    if (error instanceof Halt) return { ok: false, message: secrets.mask(error.message) };
    throw reworded(error, secrets.mask);
  } finally {
    await target?.close();
  }
}

/** Asks the questions that open a scan, and shows only how each ended. */
async function whyUnheard(
  target: ScanTarget,
  { secrets, ...setting }: QuestionSetting & { secrets: Secrets },
  show: ShowStep,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!target.questions) return undefined;
  const { factory, traffic } = target.start({});
  const onControl = ({ prompt, result, text }: ControlRecord) =>
    show({ name: 'question', detail: `${prompt}\n${result}: ${text}` });
  const health = new HealthCheck({ traffic, secrets, signal, onControl }, target.questions(setting, factory));
  return ((await health.opening.findWorking()) ?? (await health.vetAnswer([])))?.message;
}
