import { adapterRoutes } from './adapters.ts';
import { channelRoutes } from './channels.ts';
import { operationRoutes } from './operations.ts';
import { packRoutes } from './packs.ts';
import { planningRoutes } from './planning.ts';
import { practiceRoutes } from './practice.ts';
import { promptSetRoutes } from './prompt-sets.ts';
import { resultRoutes } from './results.ts';
import { retentionRoutes } from './retention.ts';
import { modelRoutes, targetRoutes } from './saved.ts';
import { scanRoutes } from './scans.ts';
import { scheduleRoutes } from './schedules.ts';
import { sessionRoutes } from './session.ts';
import { setupRoutes } from './setup.ts';
import { tokenRoutes } from './tokens.ts';
import { webhookRoutes } from './webhooks.ts';

export const ROUTES = [
  sessionRoutes,
  tokenRoutes,
  channelRoutes,
  adapterRoutes,
  targetRoutes,
  setupRoutes,
  modelRoutes,
  promptSetRoutes,
  packRoutes,
  planningRoutes,
  practiceRoutes,
  scanRoutes,
  resultRoutes,
  scheduleRoutes,
  webhookRoutes,
  retentionRoutes,
  operationRoutes,
].flat();
