import { inertJson } from '../../text/display.ts';
import type { HostCommand, HostReport } from './protocol.ts';

/** The rest of the environment may hold credentials that are none of a script's business. */
const INHERITED = ['PATH', 'TZ', 'LD_LIBRARY_PATH', 'SystemRoot'];

/** The scanning process's end of one host process. */
export interface Link {
  send(order: HostCommand): void;
  /** Asks for an answer from a hook that is still running. */
  interrupt(id: number): void;
  kill(): void;
}

export interface LinkListener {
  onReport(report: HostReport): void;
  /** The process is gone. `how` is its exit code or signal. */
  onExit(how: string): void;
}

/** Starts the hosts of one script. */
export interface Launcher {
  readonly turnsPerHost: number;
  readonly mostHosts: number;
  launch(listener: LinkListener): Promise<Link>;
  close(): Promise<void>;
}

export const hostEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));

export const lineOf = (message: object): string => `${inertJson(message)}\n`;

export const describeExit = (code: number | null, signal: string | null): string =>
  signal ? `signal ${signal}` : `exit code ${code}`;

/** Kills a process, or with a negative id a group, that may have gone already. */
export function killProcess(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(process.platform === 'win32' ? Math.abs(pid) : pid, signal);
  } catch {}
}
