import * as z from 'zod';
import { BUILT_IN_ATTACKERS } from '../../attackers/catalogue.ts';
import { builtInPacks } from '../../claims/catalogue.ts';
import { needsOf } from '../../claims/pack/fit.ts';
import { severity } from '../../store/record-schemas.ts';
import { planOrder } from '../jobs/start-scan.ts';
import { route } from '../route.ts';
import { connectorForm, connectorForms } from '../setup/connector-forms.ts';
import { scanOrder } from './scans.ts';

const described = z.object({ name: z.string(), description: z.string().optional() });

export const planningRoutes = [
  route({
    name: 'getCatalogue',
    on: 'GET catalogue',
    summary: 'The connectors, built-in claims and attackers that a server can run',
    role: 'viewer',
    answer: z.object({
      connectors: z.array(connectorForm),
      claims: z.array(described.extend({ severity, needs: z.array(z.string()) })),
      attackers: z.array(described.extend({ needsModel: z.boolean().optional() })).readonly(),
    }),
    handle: async () => ({
      claims: builtInPacks('chat').map((pack) => ({ ...pack, needs: needsOf(pack).map(({ name }) => name) })),
      attackers: BUILT_IN_ATTACKERS,
      connectors: connectorForms(),
    }),
  }),
  route({
    name: 'planScan',
    on: 'POST scans/plan',
    summary: 'What a scan would do. Nothing is sent to the target, or stored',
    role: 'tester',
    readsOnly: true,
    body: scanOrder,
    answer: z.object({
      host: z.string(),
      cases: z.int(),
      claims: z.array(described).readonly(),
      untestedClaims: z.array(z.object({ name: z.string(), reason: z.string() })).readonly(),
      attackers: z.array(z.string()).readonly(),
      duplicates: z.int(),
      notices: z.array(z.string()).readonly(),
      plannedRequests: z.number().describe('The most that the cases cost if nothing is retried.'),
      mostRequests: z.number().describe('The scan stops once it has sent this many.'),
    }),
    handle: (call, services) => planOrder(call.body, call, services),
  }),
];
