export interface ScriptText {
  /** A file name, for messages. Its ending gives the language. */
  readonly name: string;
  readonly text: string;
}

export interface Bundle {
  readonly code: string;
  /** What the host imports for the code, once. */
  readonly packages: readonly string[];
  readonly sourceMap?: string;
}
