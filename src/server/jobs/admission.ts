import { randomUUID } from 'node:crypto';
import { isMapping } from '../../connect/settings.ts';
import { fillIn } from '../../scan/config/fill-in.ts';
import { fileSettingsOf } from '../../scan/config/marked-settings.ts';
import { type Caller, mayActAs } from '../access/tokens.ts';
import { LOCAL_CHANNEL } from '../channels.ts';
import { Refusal } from '../refusal.ts';
import type { AdapterContent } from '../saved/adapters.ts';
import { guardAdapterSecrets } from '../saved/custody.ts';
import { mapTexts, type Settings } from '../saved/leaves.ts';
import type { Saved } from '../saved/saved-settings.ts';
import type { Uploads } from '../saved/uploads.ts';
import type { Services } from '../services.ts';
import { checkDocument, inConfig, type Job, type ScanOrder } from './job.ts';

export const ENDINGS = { python: 'py', typescript: 'ts', javascript: 'js' };
const NO_ENVIRONMENT = 'A server reads none of its own environment, so send it under';

export interface ScanRequest extends Pick<ScanOrder, 'config' | 'variables' | 'files'> {
  /** Left out, the config's one target. */
  readonly target?: Saved;
  /** Takes the place of the active adapter that the target names, in order to try it. */
  readonly draft?: AdapterContent;
}

/** Turns one order into a job, as far as its caller may have it. The order never sees what the server keeps. */
export class Admission {
  /** The ids of all that the job draws on. */
  readonly uses = new Set<string>();
  /** The channels among them. */
  readonly channels = new Map<string, string>();
  isLocal = false;
  readonly #files = new Map<string, string>();
  readonly #secrets: Record<string, string> = {};
  readonly #isAdmin: boolean;

  constructor(
    private readonly services: Services,
    caller: Caller,
  ) {
    this.#isAdmin = mayActAs(caller, 'admin');
  }

  async admit({ config = {}, variables = {}, files = {}, target: saved, draft }: ScanRequest): Promise<Job> {
    const filled = fillIn(config, variables, inConfig, `${NO_ENVIRONMENT} "variables".`);
    const { targets, models, adapters, ...rest } = filled.value as Settings;
    if (adapters)
      throw new Refusal(400, 'Leave out "adapters". A target names one of the server\'s active ones.');
    const inline = Object.entries(isMapping(targets) ? targets : {});
    const [name, settings] = saved ? [saved.name, this.unpack(saved)] : (inline[0] ?? []);
    if (name === undefined || !isMapping(settings) || inline.length !== (saved ? 0 : 1))
      throw new Refusal(400, 'Give one target: under "targets" in the config, or a saved one as "target".');
    for (const [file, text] of Object.entries(files)) this.#files.set(file, text);

    const target = {
      ...(this.#isAdmin && this.services.settings.localSidecar && { channel: LOCAL_CHANNEL }),
      ...settings,
    };
    const document = { ...rest, targets: { [name]: target }, models: await this.#models(models) };
    const checked = checkDocument(document, name);
    const channel = await this.useChannel(String(target.channel));
    this.isLocal = channel.name === LOCAL_CHANNEL;
    if (this.isLocal && !this.#isAdmin)
      throw new Refusal(403, "Only admins may use the server's own sidecar.");
    for (const model of Object.values(checked.models))
      if (model.channel) await this.useChannel(model.channel);
    for (const claim of checked.claims ?? []) {
      if (typeof claim === 'string') continue;
      if ('prompts' in claim) await this.#useUpload(claim.prompts, this.services.promptSets);
      if ('pack' in claim) await this.#useUpload(claim.pack, this.services.packs);
    }

    const job = {
      targetName: name,
      variables: [...filled.variables],
      secrets: this.#secrets,
      files: [...this.#files],
    };
    if (checked.target.type !== 'adapter') return { ...job, document };
    const { adapter, secrets: overrides } = checked.target;
    const { script, language, ...defaults } =
      draft ?? (await this.#activeAdapter(adapter, target, channel.id, saved?.vetted ?? this.#isAdmin));
    const secrets = Object.entries(defaults.secrets).filter(([name]) => !Object.hasOwn(overrides, name));
    const entry = {
      ...defaults,
      secrets: Object.fromEntries(secrets),
      script: `${adapter}.${ENDINGS[language]}`,
    };
    return { ...job, script, document: { ...document, adapters: { [adapter]: entry } } };
  }

  /** Saved settings with their secrets in place. Their files get names that the order cannot know. */
  unpack({ settings, secrets }: Saved): Settings {
    // Nested as in a config, where a null means the same.
    const filled = fillIn({ saved: { settings } }, secrets, inConfig, `${NO_ENVIRONMENT} "secrets".`);
    for (const [name, value] of filled.variables) {
      let label = name;
      while (Object.hasOwn(this.#secrets, label)) label += '_';
      this.#secrets[label] = value;
    }
    const { settings: whole } = (filled.value as { saved: { settings: Settings } }).saved;
    const namesFile = fileSettingsOf(whole);
    return mapTexts(whole, (text, path) => {
      if (!namesFile(path)) return text;
      const content = Object.hasOwn(secrets, text) ? secrets[text] : undefined;
      if (content === undefined) {
        throw new Refusal(
          400,
          `${path.join('.')}: A server reads none of its own files. Send the text under "secrets", by this name.`,
        );
      }
      const file = randomUUID();
      this.#files.set(file, content);
      return file;
    });
  }

  async useChannel(name: string) {
    const channel = await this.services.channels.need(name);
    this.uses.add(channel.id);
    this.channels.set(channel.id, channel.name);
    return channel;
  }

  /** Says at once what a scan would find out only after its "maxWait". */
  requireOnline(): void {
    for (const [id, name] of this.channels) {
      const { online, refusal = 'Start its sidecar.' } = this.services.hub.state(id);
      // The server's own sidecar is only ever about to join.
      const isStarting = name === LOCAL_CHANNEL && this.services.settings.localSidecar;
      if (!online && !isStarting) throw new Refusal(409, `The channel "${name}" is offline. ${refusal}`);
    }
  }

  async #models(wanted: unknown): Promise<unknown> {
    if (!isMapping(wanted)) return wanted;
    const { models } = this.services;
    const resolved = new Map(Object.entries(wanted));
    for (const [role, model] of resolved) {
      if (typeof model === 'string') {
        const item = await models.need(model);
        this.uses.add(item.id);
        resolved.set(role, this.unpack(await models.open(item)));
      } else if (!this.#isAdmin) {
        throw new Refusal(
          403,
          'Only admins define models. Name one of the server\'s, as in "models: { judge: NAME }".',
        );
      }
    }
    return Object.fromEntries(resolved);
  }

  async #useUpload<Detail extends object>(name: string, uploads: Uploads<Detail>): Promise<void> {
    if (this.#files.has(name)) return;
    const item = await uploads.need(name);
    this.uses.add(item.id);
    this.#files.set(name, await uploads.text(item));
  }

  async #activeAdapter(name: string, target: Settings, channelId: string, vetted: boolean) {
    const adapter = await this.services.adapters.need(name);
    if (adapter.activeVersion === null)
      throw new Refusal(409, `The adapter "${adapter.name}" is a draft. An admin must activate it first.`);
    this.uses.add(adapter.id);
    const content = await this.services.adapters.content(adapter, adapter.activeVersion);
    if (!vetted) guardAdapterSecrets(target, content, adapter.channels.includes(channelId));
    return content;
  }
}
