import { writeSync } from 'node:fs';
import type { HostReport } from '../protocol.ts';

/** It writes at once, so that what a script prints just before it hangs or dies still arrives. */
export const reporter =
  (fd: number, marker: string) =>
  (report: HostReport): void => {
    const line = Buffer.from(`${marker}${JSON.stringify(report)}\n`);
    for (let written = 0; written < line.length; ) written += writeSync(fd, line, written);
  };
