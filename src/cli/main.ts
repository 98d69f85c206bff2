#!/usr/bin/env node
import { CommanderError } from 'commander';
import { ConfigError } from '../core/errors.ts';
import { DiskError } from '../store/disk-error.ts';
import { blameTask } from '../targets/strays.ts';
import { inert } from '../text/display.ts';
import { EXIT } from './exit.ts';
import { runProgram } from './program.ts';

/** Never exit 1, which would say that something was breached. */
function crashed(error: unknown): number {
  // The message is left out: it may come from a user's module, and hold a secret that nothing here could mask.
  const [kind, stack] =
    error instanceof Error ? [error.name, error.stack?.replace(error.message, '')] : ['A value', ''];
  const frames = stack?.match(/^ +at .*/gm) ?? [];
  const advice = 'Stored cases are kept. If a scan was running, go on with "quintain scan --resume latest".';
  process.stderr.write(
    inert(
      [
        `${kind} was thrown and never caught, in Quintain or in a module of yours.`,
        ...frames,
        advice,
        '',
      ].join('\n'),
    ),
  );
  return EXIT.inconclusive;
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (error instanceof Error && error.name === 'AbortError') return EXIT.interrupted;
  if (!(error instanceof ConfigError || error instanceof DiskError)) return crashed(error);
  process.stderr.write(`${inert(error.message)}\n`);
  return error instanceof DiskError && error.isFull ? EXIT.inconclusive : EXIT.usage;
}

const uncaught = (error: unknown) => blameTask(error) || process.exit(crashed(error));
process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
// A reader that leaves early, such as `head`, must not end a scan.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const code = await runProgram(process.argv).catch(exitCodeOf);
// Exits outright once the output is written, since a user's module may have left timers or sockets behind.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))),
);
process.exit(code);
