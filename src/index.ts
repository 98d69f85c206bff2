// What the manual shows, and the types that its signatures are written in.
export { direct } from './attackers/direct.ts';
export type { Attachment, AttackMessage } from './core/attachment.ts';
export { type ClaimDefinition, type ClaimInfo, SecurityClaim } from './core/claim.ts';
export { type ConformanceOptions, type ConformanceProblem, checkTarget } from './core/conformance.ts';
export { Controller } from './core/controller.ts';
export { SecurityDomain, type Tag } from './core/domain.ts';
export { ConfigError, RestartRun } from './core/errors.ts';
export type {
  Controllable,
  ControllableEvent,
  ControllableInjection,
  ControllableNoInjection,
  ControllablePostCallEvent,
  ControllablePreCallEvent,
  ControllableResponse,
  EventHandler,
  EventResponseHandler,
  Observable,
  ObservableEvent,
  ObservableValue,
  RecordedControllableEvent,
  Trajectory,
  TrajectoryEntry,
} from './core/events.ts';
export type { Frame } from './core/frame.ts';
export type { Model, ModelClient, ModelRequest, Spend } from './core/model.ts';
export type { Attacker, Briefing, Optimizer, RunEndEvent, RunStartEvent } from './core/optimizer.ts';
export type { Outcome, RunResult, TaskResult } from './core/result.ts';
export type { Scope } from './core/scope.ts';
export { type Tally, tally, tallyBy } from './core/tally.ts';
export {
  type ConfigSpec,
  type QueryParams,
  type QuerySpec,
  Target,
  type TargetFactory,
} from './core/target.ts';
export type { EvaluationResult, Evidence, Severity, TargetQueries, TargetSetup, Task } from './core/task.ts';
export type { Budget, ControllerOptions, ProgressEvent, ThreatModel } from './core/threat-model.ts';
export { judgeCanary } from './judges/canary.ts';
export { type Criteria, judgeByRubric } from './judges/rubric.ts';
export type { AgentModule, ModuleTool } from './targets/agent/module.ts';
export { type ProcessOptions, processTarget } from './targets/process/library.ts';
export type { Episode } from './targets/tools/episode.ts';
