// A real PostgreSQL for each test file that asks for one.
import { afterAll } from 'vitest';
import { Cluster, POSTGRES_PROGRAMS } from './postgres-cluster.ts';
import { needProgram } from './project.ts';

export const postgres = needProgram(...POSTGRES_PROGRAMS);

let shared: Promise<Cluster> | undefined;
afterAll(async () => (await shared)?.remove());

/** The URL of an empty database. The first call in a test file starts the cluster that the file shares. */
export async function freshDatabase(): Promise<string> {
  shared ??= Cluster.create(postgres.path);
  return (await shared).createDatabase();
}

/** For `describe.each`. `flags()` gives what to add to `{ data }`, as in `startApi(await flags())`. */
export const DATABASES = [
  { name: 'SQLite', flags: async (): Promise<{ database?: string }> => ({}) },
  ...(postgres.missing
    ? []
    : [{ name: 'PostgreSQL', flags: async () => ({ database: await freshDatabase() }) }]),
];
