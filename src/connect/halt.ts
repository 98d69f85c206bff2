/** Why a connection sends no more. The scan can be resumed. */
export class Halt extends Error {
  constructor(
    message: string,
    /** From this time on (epoch milliseconds), nothing that the target did shows a defence. */
    readonly since?: number,
  ) {
    super(message);
  }
}

/** The target went on after a run had ended. The wait has grown since, so what is taken back can be run again at once. */
export class EndedTooSoon extends Halt {}

export const OUT_OF_REQUESTS = 'The scan has sent the most requests that it may. See "maxRequests".';
