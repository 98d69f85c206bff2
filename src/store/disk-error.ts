import { messageOf } from '../core/errors.ts';

const FULL = /ENOSPC|EDQUOT|EFBIG|disk is full|disk I\/O/;
const READ_ONLY = /EACCES|EPERM|EROFS|readonly|unable to open/i;

export const isAboutDisk = (error: unknown): boolean =>
  [FULL, READ_ONLY].some((it) => it.test(messageOf(error)));

/** What is wrong with a data folder, and how to mend it. */
export function folderProblem(directory: string, error: unknown): string {
  if (error instanceof DiskError) return error.message;
  const problem = messageOf(error).replace(/\.$/, '');
  let remedy = 'Choose another with --data.';
  if (FULL.test(problem)) remedy = 'Free some space on its disk, or choose another with --data.';
  else if (READ_ONLY.test(problem))
    remedy = 'Make it writable for this user, or name a copy of it with --data.';
  return `Cannot use the data folder ${directory}: ${problem}. ${remedy}`;
}

/** The disk is to blame, not the program, so its message is all that a user needs. */
export class DiskError extends Error {
  /** Unlike a folder that is read-only, this can begin in the middle of a scan. */
  readonly isFull: boolean;

  constructor(directory: string, cause: unknown) {
    super(folderProblem(directory, cause), { cause });
    this.isFull = FULL.test(messageOf(cause));
  }
}
