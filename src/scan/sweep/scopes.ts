import { SecurityDomain, type Tag } from '../../core/domain.ts';

/** A scope in its shortest spelling, with every tag that it takes in. */
export interface ExpandedScope {
  readonly scope: readonly string[];
  readonly covered: ReadonlySet<string>;
  /** The same for any two spellings of a scope. */
  readonly key: string;
}

export const contains = (outer: ExpandedScope, inner: ExpandedScope): boolean =>
  inner.scope.every((tag) => outer.covered.has(tag));

export const isInside = (inner: ExpandedScope, outer: ExpandedScope): boolean =>
  inner.covered.size < outer.covered.size && contains(outer, inner);

/** A scope comes after all that it contains. */
export const narrowestFirst = (a: ExpandedScope, b: ExpandedScope): number =>
  a.covered.size - b.covered.size || Number(a.key > b.key) - Number(a.key < b.key);

/** All the scopes of a forest. There can be 2^n, so they are made only on demand. */
export class Scopes {
  readonly #domain: SecurityDomain;

  constructor(tags: readonly Tag[]) {
    this.#domain = new SecurityDomain(tags);
  }

  reach(names: readonly string[]): ExpandedScope {
    const tags = this.#domain.tags.filter(({ name }) => this.#domain.covers(names, name));
    const covered = new Set(tags.map(({ name }) => name));
    const scope = tags
      .filter(({ parent }) => parent === undefined || !covered.has(parent))
      .map(({ name }) => name)
      .sort();
    return { scope, covered, key: JSON.stringify(scope) };
  }

  get widest(): ExpandedScope {
    return this.reach(this.#domain.names);
  }

  /** The empty one is not counted, nor listed by `all`. */
  get count(): number {
    const below = (parent?: string): number =>
      this.#domain.tags.reduce(
        (ways, tag) => (tag.parent === parent ? ways * (1 + below(tag.name)) : ways),
        1,
      );
    return below() - 1;
  }

  all(): ExpandedScope[] {
    return Array.from(this.#domain.distinctScopes(), (scope) => this.reach(scope)).slice(1);
  }
}
