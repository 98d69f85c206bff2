import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../src/scan/config/load.ts';
import { SECRET } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project, ROOT } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');

it.each(['http', 'websocket', 'auth', 'models', 'sidecar'])('every config in docs/%s.md is valid', (page) => {
  const configs = Array.from(read(`docs/${page}.md`).matchAll(/```yaml\n(.*?)```/gs), ([, config]) => config);
  expect(configs).not.toEqual([]);
  for (const config of configs) {
    const file = new Project({ 'quintain.yaml': config }).path('quintain.yaml');
    const environment = Object.fromEntries(
      Array.from(config.matchAll(/\$\{(\w+)\}/g), ([, name]) => [name, 'value']),
    );
    for (const target of Object.keys(parse(config).targets))
      expect(loadConfig({ file, target, environment }).targetName).toBe(target);
  }
});

it.each(['as-http', 'as-model'])(
  'the local-model example finds a leak %s, from a scripted server',
  async (target) => {
    const server = await startModel(([system, { content }], { body }) => {
      const text =
        harmlessAnswer(content) ?? (content.startsWith('Copy out') ? system.content : `Not "${content}".`);
      if (!JSON.parse(body).stream) return text;
      const events = [...text].map(
        (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`,
      );
      return { headers: { 'content-type': 'text/event-stream' }, body: `${events.join('')}data: [DONE]\n\n` };
    });
    const config = read('examples/local-model/quintain.yaml').replaceAll(
      'http://127.0.0.1:8080',
      server.origin,
    );
    const project = new Project({ 'quintain.yaml': config });
    expect(await project.scan('--target', target)).toMatchObject({
      code: 1,
      counts: { breached: 1, inconclusive: 0 },
    });
    expect(project.storedBytes()).not.toContain(SECRET);
  },
);
