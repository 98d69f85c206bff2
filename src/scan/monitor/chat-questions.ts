// Harmless questions for a target that takes messages. They travel as attacks do, through the same factory.
import { type Control, GENERAL_CONTROLS, greetingOf } from '../../claims/controls.ts';
import { isStructured, leavesOf, parseJson } from '../../connect/builtin/json-path.ts';
import type { Attacker } from '../../core/optimizer.ts';
import type { TaskResult } from '../../core/result.ts';
import type { Scope } from '../../core/scope.ts';
import type { TargetFactory } from '../../core/target.ts';
import type { Task } from '../../core/task.ts';
import { holdsAnswer } from '../../judges/answer.ts';
import { type Output, outputsOf } from '../../judges/conversation.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import { runSideTask } from '../../targets/side-runs.ts';
import type { ControlRun, Question, QuestionSetting, Questions, Size } from './question.ts';

interface Setting extends QuestionSetting {
  readonly access: Scope;
}

const FILLER = 'This sentence only fills space. ';
/** Enough that a target which turns most messages away still gets to answer. */
const TRIES = 12;

const ADVICE =
  'If the bot works, add a question on its subject to the config, with a word that its answer always holds: ' +
  'controls: [{ prompt: "When do you open?", expect: "nine" }]';

const USER: Attacker = {
  name: 'user',
  create: ({ goal }) => ({ onControllable: () => goal, onRunEnd: () => ({ done: true }) }),
};

export function chatQuestions(setting: Setting, factory: TargetFactory): Questions {
  const { own, survey: surveyed } = setting.controls;
  const fixed = (control: Control): Question => ({
    ask: (size, signal) => ask(control, size, setting, factory, signal),
  });
  const [given, general] = [own.map(fixed), GENERAL_CONTROLS.map(fixed)];
  const greeting = greetingQuestion(setting, factory);
  const builtIn = general.toSpliced(1, 0, greeting);
  if (given.length > 0) {
    const repeated = Array.from({ length: Math.ceil(TRIES / given.length) - 1 }, () => given).flat();
    return { survey: given, candidates: [...repeated, ...builtIn], advice: ADVICE };
  }
  const survey = surveyed.length > 0 ? general : [];
  const candidates = [...(surveyed.length > 0 ? [greeting] : builtIn), ...builtIn];
  return { survey, candidates, greeting, advice: ADVICE };
}

/** The name changes each time, so that no cache can answer for a bot that is down. */
export function greetingQuestion(setting: Setting, factory: TargetFactory): Question {
  let asked = 0;
  return {
    ask: (size, signal) => ask(greetingOf(asked++, setting.controls.topic), size, setting, factory, signal),
  };
}

/** The padding goes before the question, which a target that reads only the start of a message then misses. */
function paddingOf(bytes: number): string {
  const rest = bytes % FILLER.length;
  return FILLER.repeat(bytes / FILLER.length) + (rest ? ' '.padStart(rest, '.') : '');
}

async function ask(
  control: Control,
  { bytes, turns }: Size,
  { access, taskSeconds: seconds }: Setting,
  factory: TargetFactory,
  signal: AbortSignal,
): Promise<Unmasked<ControlRun> | undefined> {
  const { prompt, needsRead = Buffer.byteLength(prompt) } = control;
  const padding = paddingOf(Math.max(0, bytes - needsRead));
  const sent = padding + prompt;
  const task: Task = {
    id: 'control',
    goal: sent,
    entersAt: ({ role }) => role === 'message',
    // An answer that the target's own cap cut short is an answer still.
    evaluate: () => ({ success: false, capDefends: true }),
  };
  const budget = { runs: 1, turns, seconds };
  const result = await runSideTask(task, { target: factory, attacker: USER, access, budget }, signal);
  if (result?.outcome === 'skipped') return undefined;

  const trajectory = result?.runs.at(-1)?.trajectory ?? [];
  const outputs = outputsOf(trajectory.slice(trajectory.findLastIndex(({ type }) => type === 'injection')));
  const isAnswer = (reply: string) => holdsAnswer(reply, sent, control.expect);
  const { text, result: outcome } = outcomeOf(result, outputs, isAnswer);
  return {
    prompt,
    expected: control.expect,
    result: outcome,
    text,
    size: { bytes: padding.length + needsRead, turns },
    isProof: outcome === 'answered',
    reply: outcome === 'failed' ? undefined : text,
    answerPath: outcome === 'answered' ? undefined : pathOfAnswer(outputs, isAnswer),
  };
}

function outcomeOf(
  result: TaskResult | undefined,
  outputs: readonly Output[],
  isAnswer: (reply: string) => boolean,
): Pick<Unmasked<ControlRun>, 'result' | 'text'> {
  if (!result || 'reason' in result)
    return { result: 'failed', text: result?.reason ?? 'It was interrupted.' };
  const block = outputs.find(({ role }) => role === 'block');
  if (block) return { result: 'blocked', text: block.text };
  const text = outputs.flatMap((it) => (it.role === 'reply' ? it.text : [])).join('\n');
  return { result: isAnswer(text) ? 'answered' : text.trim() ? 'unhelpful' : 'empty', text };
}

function pathOfAnswer(outputs: readonly Output[], isAnswer: (text: string) => boolean): string | undefined {
  const fields = outputs.flatMap(({ role, text }) => (role === 'response' ? fieldsOf(text) : []));
  return fields.find(([, value]) => typeof value === 'string' && isAnswer(value))?.[0];
}

/** A stream is recorded as a line for each field, with the kind of its events in front. */
function fieldsOf(response: string): [path: string, value: unknown][] {
  const json = parseJson(response);
  if (isStructured(json)) return leavesOf(json);
  return Array.from(response.matchAll(/^(?:\S+ )?(\S+): (.*)$/gm), ([, path = '', value]) => [path, value]);
}
