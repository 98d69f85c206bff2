// Targets and models are kept alike. They differ in who may edit them, and in what makes them valid.
import * as z from 'zod';
import { modelSettings } from '../../connect/builtin/model/settings.ts';
import { type Caller, mayActAs, type Role } from '../access/tokens.ts';
import { Admission } from '../jobs/admission.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { mapping, parse, route } from '../route.ts';
import { type Edit, edited } from '../saved/custody.ts';
import { type Item, name, named } from '../saved/repository.ts';
import type { Saved, SavedDetail } from '../saved/saved-settings.ts';
import type { Services } from '../services.ts';
import { tryOut } from '../setup/trial.ts';
import { trial } from '../setup/trial-report.ts';
import { deletion } from './deletion.ts';

export const settings = mapping.describe(
  'As in quintain.yaml. A credential written out here is moved to a secret.',
);
export const secrets = z
  .record(z.string(), z.string().nullable())
  .optional()
  .describe('Write-only: what "${NAME}" and file names in the settings stand for. Null removes one.');
const shown = named.extend({ settings: mapping, secretNames: z.array(z.string()) });

interface Kind<Path> {
  readonly path: Path;
  readonly title: string;
  readonly editor: Role;
  check(saved: Saved, admission: Admission): Promise<unknown>;
}

function routesFor<Path extends 'targets' | 'models'>({ path, title, editor, check }: Kind<Path>) {
  async function save(
    before: Saved,
    edit: Edit,
    caller: Caller,
    services: Services,
    over?: Item<SavedDetail>,
  ) {
    const after = edited(before, edit, mayActAs(caller, 'admin'));
    const admission = new Admission(services, caller);
    await check(after, admission);
    return services[path].save(after, [...admission.uses], over);
  }
  return [
    route({
      name: `list${title}s`,
      on: `GET ${path}`,
      summary: `List ${path}`,
      role: 'viewer',
      query: pageQuery,
      answer: pageOf(shown),
      handle: ({ query }, services) => services[path].page(query),
    }),
    route({
      name: `create${title}`,
      on: `POST ${path}`,
      summary: 'Add one',
      role: editor,
      body: z.strictObject({ name, settings, secrets }),
      status: 201,
      answer: shown,
      handle: ({ body, caller }, services) =>
        save({ name: body.name, settings: {}, secrets: {}, vetted: false }, body, caller, services),
    }),
    route({
      name: `get${title}`,
      on: `GET ${path}/{id}`,
      summary: 'Its settings, and the names of its secrets',
      role: 'viewer',
      answer: shown,
      handle: ({ id }, services) => services[path].get(id),
    }),
    route({
      name: `edit${title}`,
      on: `PATCH ${path}/{id}`,
      summary: 'Merge in settings and secrets. Null removes one, and what is not mentioned is kept',
      role: editor,
      body: z.strictObject({
        settings: settings.optional(),
        secrets,
        replace: z.boolean().optional().describe('The settings replace the old ones as a whole.'),
      }),
      answer: shown,
      async handle({ id, body, caller }, services) {
        const item = await services[path].get(id);
        return save(await services[path].open(item), body, caller, services, item);
      },
    }),
    deletion(
      { name: `delete${title}`, on: `DELETE ${path}/{id}`, role: editor },
      (services) => services[path],
    ),
  ];
}

export const targetRoutes = [
  ...routesFor({
    path: 'targets',
    title: 'Target',
    editor: 'tester',
    check: (target, admission) => admission.admit({ target }),
  }),
  route({
    name: 'validateTarget',
    on: 'POST targets/{id}/validate',
    summary: 'Send it a harmless prompt, and show each step',
    role: 'tester',
    answer: trial,
    async handle(call, services) {
      const { targets } = services;
      return tryOut({ target: await targets.open(await targets.get(call.id)) }, call, services);
    },
  }),
];

export const modelRoutes = routesFor({
  path: 'models',
  title: 'Model',
  editor: 'admin',
  async check(model, admission) {
    const { channel } = parse(modelSettings, admission.unpack(model), 'settings');
    if (channel) await admission.useChannel(channel);
  },
});
