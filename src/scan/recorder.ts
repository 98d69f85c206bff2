import type { Outcome } from '../core/result.ts';
import { attachmentsIn } from '../store/attachments.ts';
import { HEARTBEAT_MS } from '../store/owner.ts';
import type { CaseRecord, ControlRecord } from '../store/records.ts';
import type { ScanWriter } from '../store/scan-writer.ts';

/** A finished case waits this long for others to share its transaction, and no longer. */
const LONGEST_WAIT_MS = 50;
const MOST_CASES = 512;
const MOST_CHARACTERS = 1_000_000;

interface RecorderOptions {
  readonly writer: ScanWriter;
  requests(): number;
  /** Called once cases are on disk. Only then may anyone be told of them. */
  onStored(cases: readonly CaseRecord[], replaced: readonly Outcome[]): void;
  onFailure(error: unknown): void;
}

/** Streams records to the store in batches, and keeps the scan's heartbeat. */
export class Recorder {
  #cases: CaseRecord[] = [];
  #controls: ControlRecord[] = [];
  #replaced: Outcome[] = [];
  #characters = 0;
  #writing = Promise.resolve();
  /** Whether a write waits for its turn. It will take all that has come by then. */
  #isDue = false;
  #timer: NodeJS.Timeout | undefined;
  readonly #heartbeat = setInterval(() => this.flush(), HEARTBEAT_MS);

  constructor(private readonly options: RecorderOptions) {}

  /** Gives a promise when the caller should wait for the store to catch up. */
  addCase(record: CaseRecord, replaces?: Outcome): Promise<void> | undefined {
    if (replaces) this.#replaced.push(replaces);
    for (const { trajectory } of record.runs)
      for (const { text = '' } of trajectory) this.#characters += text.length;
    for (const { size } of attachmentsIn(record)) this.#characters += size;
    if (this.#cases.push(record) >= MOST_CASES || this.#characters >= MOST_CHARACTERS) return this.flush();
    this.#timer ??= setTimeout(() => this.flush(), LONGEST_WAIT_MS);
    return undefined;
  }

  addControl(record: ControlRecord): void {
    this.#controls.push(record);
  }

  close(): Promise<void> {
    clearInterval(this.#heartbeat);
    return this.flush();
  }

  /** While a slow store writes one batch, the next grows, until it is full and holds the scan up. */
  flush(): Promise<void> {
    if (!this.#isDue) this.#writing = this.#writing.then(() => this.#write()).catch(this.options.onFailure);
    this.#isDue = true;
    return this.#writing;
  }

  async #write(): Promise<void> {
    const { writer, requests, onStored } = this.options;
    const [cases, controls, replaced] = [this.#cases, this.#controls, this.#replaced.splice(0)];
    clearTimeout(this.#timer);
    [this.#cases, this.#controls, this.#characters, this.#timer, this.#isDue] = [[], [], 0, undefined, false];
    await writer.write({ cases, controls, requests: requests() });
    onStored(cases, replaced);
  }
}
