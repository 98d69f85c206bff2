// The SDK's own transport hands on part of our environment, and stops only the child, not what npx starts under it.
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { type Guarded, startGuarded } from '../../process/guarded.ts';
import type { McpServerSettings } from '../settings.ts';

const ERROR_OUTPUT_KEPT = 16_384;

/** MCP over the standard input and output of a program that cannot outlive us. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The start of its standard error. */
  errorOutput = '';
  readonly #lines: ReadBuffer;
  #program: Guarded | undefined;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly directory: string,
  ) {
    this.#lines = new ReadBuffer({ maxBufferSize: settings.maxReplyBytes });
  }

  async start(): Promise<void> {
    const { command = '', args, env } = this.settings;
    const program = startGuarded([command, ...args], this.directory, { PATH: process.env.PATH, ...env });
    this.#program = program;
    program.ended.then(() => this.onclose?.());
    program.stdout.on('data', (chunk: Buffer) => this.#read(chunk));
    program.stderr.setEncoding('utf8').on('data', (text: string) => {
      if (this.errorOutput.length < ERROR_OUTPUT_KEPT) this.errorOutput += text;
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#program?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#program?.dismiss();
    await this.#program?.ended;
  }

  #read(chunk: Buffer): void {
    try {
      this.#lines.append(chunk);
    } catch {
      this.errorOutput = 'a message of more than "maxReplyBytes".';
      this.#program?.dismiss();
    }
    for (;;) {
      try {
        const message = this.#lines.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Servers do print banners and logs among their messages.
      }
    }
  }
}
