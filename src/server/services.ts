import type { Kysely } from 'kysely';
import { Hub } from '../connect/channel/hub.ts';
import type { Tables } from '../store/schema.ts';
import { Store } from '../store/store.ts';
import { AuditLog } from './access/audit.ts';
import { Gatekeeper } from './access/gatekeeper.ts';
import type { TokenDetail } from './access/tokens.ts';
import { type ChannelDetail, watchChannels } from './channels.ts';
import { Jobs } from './jobs/jobs.ts';
import { InProcessRunner, type ScanRunner } from './jobs/runner.ts';
import type { Log } from './log.ts';
import { Metrics } from './metrics.ts';
import type { QueueParts } from './queue/queue-runner.ts';
import { WorkerLinks } from './queue/worker-links.ts';
import { Sweeps } from './results/sweeps.ts';
import { Adapters } from './saved/adapters.ts';
import type { PackDetail } from './saved/packs.ts';
import type { PromptSetDetail } from './saved/prompt-sets.ts';
import { Repository } from './saved/repository.ts';
import { SavedSettings } from './saved/saved-settings.ts';
import { Uploads } from './saved/uploads.ts';
import { Vault } from './saved/vault.ts';
import { Schedules } from './schedules/schedules.ts';
import type { ServerSettings } from './settings.ts';
import { Chats } from './setup/chats.ts';
import { Outbox } from './webhooks/outbox.ts';
import { Webhooks } from './webhooks/webhooks.ts';

/** All that one server holds. */
export type Services = Awaited<ReturnType<typeof openServices>>;

export async function openServices(db: Kysely<Tables>, settings: ServerSettings, log: Log) {
  const vault = await Vault.open(db, settings);
  const channels = new Repository<ChannelDetail>(db, 'channels', 'channel');
  const [store, metrics] = [new Store(db), new Metrics()];
  const hub = new Hub({ onChange: watchChannels(channels, log) });
  const jobs = new Jobs(db, vault);
  const webhooks = new Webhooks(db, vault);
  return {
    db,
    settings,
    log,
    vault,
    channels,
    tokens: new Repository<TokenDetail>(db, 'tokens', 'token'),
    adapters: new Adapters(db, vault),
    targets: new SavedSettings(db, 'targets', vault),
    models: new SavedSettings(db, 'models', vault),
    promptSets: new Uploads<PromptSetDetail>(db, 'prompt_sets', 'prompt set', vault),
    packs: new Uploads<PackDetail>(db, 'packs', 'pack', vault),
    store,
    sweeps: new Sweeps(store),
    jobs,
    runner: await openRunner({ db, settings, vault, store, jobs, channels, hub, metrics, log }),
    workers: new WorkerLinks(hub, vault, settings),
    schedules: new Schedules(db, vault),
    webhooks,
    outbox: new Outbox(db, webhooks),
    audit: new AuditLog(db),
    hub,
    chats: new Chats(),
    gatekeeper: new Gatekeeper(settings),
    metrics,
  };
}

async function openRunner(parts: QueueParts): Promise<ScanRunner> {
  const { database, maxScans } = parts.settings;
  if (database === undefined) return new InProcessRunner(parts, maxScans);
  return (await import('./queue/queue-runner.ts')).QueueRunner.open(parts, database);
}
