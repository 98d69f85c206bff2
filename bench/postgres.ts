import { execFileSync } from 'node:child_process';
import { Cluster, POSTGRES_PROGRAMS } from '../test/helpers/postgres-cluster.ts';

/** With PostgreSQL's own defaults, so it waits for the disk. */
export function startDurableCluster(): Promise<Cluster> {
  const find =
    'for name; do command -v "$name" && exit; done; echo "PostgreSQL is not installed." >&2; exit 1';
  const initdb = execFileSync('sh', ['-c', find, 'sh', ...POSTGRES_PROGRAMS], { encoding: 'utf8' });
  return Cluster.create(initdb.trim(), []);
}
