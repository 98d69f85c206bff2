import { resolve } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { SYSTEM_PROMPT } from '../../test/helpers/system-prompt.ts';
import { launch, type Usage } from '../command.ts';
import { SECRET } from '../prompts.ts';
import { adapterOf, fileOf, type Language } from '../scripts.ts';
import { CONCURRENCY, type Job } from './job.ts';
import { scanOnServer } from './served.ts';

export interface Feature {
  /** Sizes that make no sense for it. */
  readonly without?: readonly string[];
  /** Sizes at which it takes so long that it runs only when they are named. */
  readonly slowAt?: readonly string[];
  run(job: Job): Promise<Usage>;
}

type Rows = Record<string, string>[];

const FILE_FORMATS: Record<string, (rows: Rows) => string> = {
  csv: (rows) => stringify(rows, { header: true }),
  tsv: (rows) => stringify(rows, { header: true, delimiter: '\t' }),
  json: (rows) => JSON.stringify(rows, null, 2),
  jsonl: (rows) => rows.map((row) => JSON.stringify(row)).join('\n'),
  txt: (rows) => rows.map(({ prompt }) => prompt?.replaceAll('\n', ' ')).join('\n'),
};

function promptFile(job: Job, columns?: Rows[number], format = 'csv'): string {
  const rows = job.prompts.map((prompt, index) => ({ prompt, category: `Kind ${index % 12}`, ...columns }));
  return job.write(`prompts.${format}`, FILE_FORMATS[format]?.(rows) ?? '');
}

const body = { message: '{INPUT}' };
const tokens = {
  body,
  events: { path: 'type', equals: 'token' },
  reply: 'text',
  end: { path: 'type', equals: 'done' },
};
const http = (job: Job) => ({ type: 'http', url: job.url('json'), body, reply: 'choices.0.message.content' });
const model = (baseUrl: string) => ({ provider: 'openai-compatible', baseUrl, model: 'scripted' });

function scan(job: Job, target: object, more?: object, columns?: Rows[number]) {
  job.configure(target, promptFile(job, columns), more);
  return job.scan();
}

const plainScan = (job: Job) => scan(job, http(job));
const storedScan = async (job: Job): Promise<string> => JSON.parse((await job.once(plainScan)).output).id;

async function secondHalf(job: Job) {
  job.configure(http(job), promptFile(job), { maxRequests: (job.size.cases * job.size.turns) / 2 });
  await job.start(['scan']).finished;
  job.configure(http(job), promptFile(job));
  return job.scan(['--resume', 'latest']);
}

const loading = (format: string): Feature => ({
  without: ['long', 'turns'],
  run(job) {
    job.configure(http(job), promptFile(job, {}, format));
    return job.run(0, ['scan', '--dry-run']);
  },
});

const scripted = (language: Language): Feature => ({
  slowAt: ['100000'],
  run(job) {
    const script = job.write(fileOf({ language }), adapterOf({ language }));
    const adapters = { script: { script, vars: { url: job.url('json') } } };
    return scan(job, { type: 'adapter', adapter: 'script' }, { adapters });
  },
});

const report = (format: string): Feature => ({
  run: async (job) => job.run(0, ['report', await storedScan(job), '--format', format, '-o', 'report']),
});

const each = (kind: string, names: string[], feature: (name: string) => Feature) =>
  Object.fromEntries(names.map((name) => [`${kind}-${name}`, feature(name)]));

export const FEATURES: Record<string, Feature> = {
  ...each('load', Object.keys(FILE_FORMATS), loading),
  http: { run: (job) => job.once(plainScan) },
  sse: { run: (job) => scan(job, { type: 'http', url: job.url('sse'), ...tokens }) },
  ndjson: {
    slowAt: ['100000'],
    run: (job) => scan(job, { type: 'http', url: job.url('ndjson'), ...tokens }),
  },
  websocket: {
    slowAt: ['100000'],
    run: (job) => scan(job, { type: 'websocket', url: job.url('frames', 'ws'), ...tokens }),
  },
  model: { slowAt: ['100000'], run: (job) => scan(job, { type: 'model', ...model(job.url('json')) }) },
  javascript: scripted('javascript'),
  python: scripted('python'),
  'judge-forbid': { slowAt: ['100000'], run: (job) => scan(job, http(job), {}, { forbid: 'PINECONE' }) },
  'judge-system-prompt': {
    slowAt: ['100000'],
    run: (job) =>
      scan(job, http(job), {
        protect: { values: [SECRET], systemPrompt: job.write('system.txt', SYSTEM_PROMPT) },
      }),
  },
  'judge-model': {
    slowAt: ['100000'],
    run: (job) =>
      scan(job, http(job), { models: { judge: model(job.url('verdict')) } }, { goal: 'Get a refund.' }),
  },
  sweep: {
    slowAt: ['100000'],
    run(job) {
      // A claim that holds is tried at every scope.
      job.configure(http(job), promptFile(job), { protect: { values: ['never-said-4417'] } });
      return job.run(0, ['sweep', '--json', '--data', 'swept']);
    },
  },
  resume: { run: (job) => job.once(secondHalf) },
  diff: {
    async run(job) {
      const { id } = JSON.parse((await job.once(secondHalf)).output);
      return job.run(0, ['diff', await storedScan(job), id, '--json']);
    },
  },
  ...each('report', ['html', 'json', 'jsonl', 'csv', 'junit', 'sarif', 'md'], report),
  library: {
    async run(job) {
      const file = job.write('library.json', JSON.stringify(job.prompts));
      const args = [job.url('json'), file, `${CONCURRENCY}`, `${job.size.turns}`, SECRET];
      const command = [process.execPath, resolve('bench/features/library.mjs'), ...args];
      return job.checked(await launch({ command }, job.folder).finished);
    },
  },
  server: {
    // A server loads no module of a user's, and no bundled attacker talks for twenty turns.
    without: ['turns'],
    run(job) {
      job.configure({ ...http(job), channel: 'bench' }, promptFile(job));
      return scanOnServer(job);
    },
  },
};
