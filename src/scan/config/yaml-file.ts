import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { type Files, readText } from '../../text/read-text.ts';

const DEEPEST = 64;
/** Under these keys everything is text, so that 007731 keeps its zeros and 1.10 its last digit. */
const TEXT_KEYS =
  /^(values|headers|query|form|params|vars|secrets|password|passphrase|username|token|clientId|clientSecret|apiKey|apiVersion|contains|name)$/;

interface Reading {
  readonly mostMegabytes?: number;
  readonly textKeys?: RegExp;
  readonly files?: Files;
}

/** A YAML file that can say on which line each of its settings is. */
export class YamlFile {
  readonly value: unknown;
  readonly #lines = new LineCounter();
  readonly document: Document;

  constructor(
    path: string,
    private readonly label: string,
    { mostMegabytes = 1, textKeys = TEXT_KEYS, files }: Reading = {},
  ) {
    const text = readText(path, label, mostMegabytes, files).replace(/\r(?!\n)/g, '\n');
    this.document = this.#parse(text);
    const [error] = [...this.document.errors, ...this.document.warnings];
    if (error?.code === 'RESOURCE_EXHAUSTION') throw this.#tooDeep(error.pos[0]);
    if (error) {
      const { line } = this.#lines.linePos(error.pos[0]);
      const unquoted = /[$\w]\{|\}[^\s,}\]]/.test(text.split('\n')[line - 1] ?? '');
      const sign = unquoted ? '{ or }' : error.code === 'BLOCK_AS_IMPLICIT_KEY' && '": "';
      const hint = sign ? ` A value with ${sign} in it needs double quotes around it.` : '';
      throw new ConfigError(
        `${label}:${line}: This is not valid YAML. ${error.message.replace(/: .*/s, '')}.${hint}`,
      );
    }
    this.#readAsMeant(textKeys);
    try {
      this.value = this.document.toJS();
    } catch (thrown) {
      throw new ConfigError(
        `${label}: ${messageOf(thrown).replace(/: .*/s, '')}. A value that starts with * needs quotes.`,
      );
    }
  }

  /** "file:line" for a setting, or for the nearest thing around it that is written. */
  readonly locate = (path: readonly PropertyKey[]): string => {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const key of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && `${item.key.value}` === key)
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const written = pair?.key ?? node;
      if (isScalar(written) || isMap(written) || isSeq(written)) offset = written.range?.[0] ?? offset;
    }
    return this.#at(offset);
  };

  #parse(text: string): Document {
    // Pretty errors would quote the line, which may hold a secret. The check of keys takes quadratic time.
    const options = { lineCounter: this.#lines, prettyErrors: false, merge: true, uniqueKeys: false };
    try {
      return parseDocument(text, options);
    } catch (error) {
      throw error instanceof RangeError ? this.#tooDeep(this.#lines.lineStarts.at(-1)) : error;
    }
  }

  #tooDeep(offset?: number): ConfigError {
    return new ConfigError(`${this.#at(offset)}: This is nested more than ${DEEPEST} deep.`);
  }

  #refuseRepeats({ items }: YAMLMap): void {
    const seen = new Set<string>();
    for (const { key } of items) {
      if (!isScalar(key) || key.source === '<<' || seen.size < seen.add(String(key.value)).size) continue;
      throw new ConfigError(`${this.#at(key.range?.[0])}: This is not valid YAML. This key is there twice.`);
    }
  }

  #at(offset = 0): string {
    return `${this.label}:${this.#lines.linePos(offset).line}`;
  }

  /** Undoes the readings of YAML that nobody who writes a config means. */
  #readAsMeant(textKeys: RegExp): void {
    visit(this.document, {
      Collection: (_, node, ancestors) => {
        if (ancestors.filter(isCollection).length > DEEPEST) throw this.#tooDeep(node.range?.[0]);
        if (isMap(node)) this.#refuseRepeats(node);
        // Unquoted, {INPUT} is a mapping with one key and no value.
        const [only, ...others] = isMap(node) && node.flow ? node.items : [];
        const name =
          isScalar(only?.key) && only.value === null && others.length === 0 ? `${only.key.value}` : '';
        return /^[A-Z_]+$/.test(name) ? new Scalar(`{${name}}`) : undefined;
      },
      Scalar: (key, node, ancestors) => {
        if (key === 'key' || (typeof node.value !== 'number' && typeof node.value !== 'boolean')) return;
        const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
        const isData = keys.some((name) => /^(body|options|opening|history)$/.test(name));
        if (!isData && keys.slice(-2).some((name) => textKeys.test(name))) node.value = node.source;
        else if (Number.isInteger(node.value) && !Number.isSafeInteger(node.value)) {
          throw new ConfigError(
            `${this.#at(node.range?.[0])}: This number is too long to send exactly. Put it in quotes, or write the whole body as text.`,
          );
        }
      },
    });
  }
}
