// Looks at what is stored, so it makes no difference where a scan ran, or whether the server saw it end.
import { standingOf } from '../../scan/summary.ts';
import { isUnderWay } from '../../store/records.ts';
import { IS_UNANNOUNCED } from '../../store/tables/operations.ts';
import { scanIn } from '../results/scan-view.ts';
import type { Services } from '../services.ts';
import { newFindings, scanIncomplete, type WebhookMessage } from './messages.ts';
import { newsOf } from './news.ts';

const SCANS_AT_A_TIME = 200;

/** Puts what webhooks should hear of the scans that have ended into the outbox, once for each ending. */
export async function announceScans(services: Services, signal: AbortSignal): Promise<void> {
  const { db, outbox, webhooks } = services;
  const ended = await db
    .selectFrom('scans')
    .leftJoin('jobs', 'jobs.scan_id', 'scans.id')
    .select(['id', 'updated_at', 'announced_at'])
    .where(IS_UNANNOUNCED)
    // One that runs with no job is an upload, or belongs to the CLI. One that is queued is about to get its job.
    .where((row) =>
      row('wanted', '=', 0).or(row('wanted', 'is', null).and('status', 'not in', ['queued', 'running'])),
    )
    .limit(SCANS_AT_A_TIME)
    .execute();
  if (ended.length === 0) return;
  const listeningSince = Math.min(...(await webhooks.all()).map(({ createdAt }) => Date.parse(createdAt)));

  for (const { id, updated_at, announced_at = 0 } of ended) {
    if (signal.aborted) return;
    const messages = updated_at < listeningSince ? [] : await messagesOn(id, announced_at, services);
    if (!messages) continue;
    await db.transaction().execute(async (transaction) => {
      const { numUpdatedRows } = await transaction
        .updateTable('scans')
        .set({ announced_at: updated_at })
        .where((row) => row.and({ id, updated_at, announced_at }))
        .executeTakeFirst();
      if (numUpdatedRows) for (const message of messages) await outbox.post(transaction, message, updated_at);
    });
  }
}

/** Gives nothing for a scan that is still being stopped. */
async function messagesOn(
  id: string,
  announcedAt: number,
  services: Services,
): Promise<WebhookMessage[] | undefined> {
  const { store, jobs } = services;
  const record = await scanIn(services, id);
  const { target, status } = record;
  if (isUnderWay(status)) return undefined;
  const { counts, notRun, claimsTested, failedRuns } = standingOf(record, await store.caseGroups(id));
  const schedule = (await jobs.state(id))?.schedule;
  const server = (await jobs.open(id))?.server;
  const scan = {
    id,
    target,
    status,
    counts,
    notRun,
    claimsTested,
    failedRuns,
    url: server && `${server}/scans/${id}`,
  };

  const messages: WebhookMessage[] = [];
  const found = counts.breached > 0 && (await newsOf(store, record, announcedAt));
  if (found && found.total > 0) messages.push(newFindings(scan, found, schedule?.name));
  // Nobody watches a scheduled scan, so silence about one would read as safe.
  const isWhole =
    status === 'finished' && counts.inconclusive + notRun === 0 && counts.held + counts.breached > 0;
  if (schedule && !isWhole) messages.push(scanIncomplete(scan, schedule.name));
  return messages;
}
