import type { Unmasked } from '../../secrets/masked.ts';
import type { ControlRecord } from '../../store/records.ts';
import type { PlannedControls } from '../plan/controls.ts';

/** What a target's questions are made from. */
export interface QuestionSetting {
  readonly controls: PlannedControls;
  readonly taskSeconds?: number;
}

export interface Size {
  /** Of a message. */
  readonly bytes: number;
  /** The messages of a conversation. */
  readonly turns: number;
}

/** How one asking of a harmless question went. */
export interface ControlRun extends ControlRecord {
  /** Whether only a working target could have done this. */
  readonly isProof: boolean;
  /** What a right answer shows to have been read. */
  readonly size: Size;
  /** All of it, unmasked, where its words are the proof. It is only compared. */
  readonly reply?: string;
  /** Where the response holds the answer, if the reply does not. */
  readonly answerPath?: string;
}

/** Something harmless that a working target gets right, and a broken one cannot. */
export interface Question {
  /** Pads and repeats the message to reach this size. Gives nothing if this target takes no messages. */
  ask(size: Size, signal: AbortSignal): Promise<Unmasked<ControlRun> | undefined>;
}

/** The questions for one target. */
export interface Questions {
  /** Each is asked once at the start, to report how useful the target is. */
  readonly survey: readonly Question[];
  /** Asked in turn, until one is answered. One may stand here several times. */
  readonly candidates: readonly Question[];
  /**
   * A greeting is answered even by a bot that keeps to its subject, and is too easy for a model to miss. So it
   * is tried in any case, and is the one to repeat if it works.
   */
  readonly greeting?: Question;
  /** What to do if none is answered. */
  readonly advice: string;
}
