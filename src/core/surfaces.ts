import { listNames } from './errors.ts';
import type { Controllable, Observable, ObservableValue, Surface } from './events.ts';
import { type Target, unknownName } from './target.ts';
import type { TargetQueries } from './task.ts';

/** A frozen copy with the declared fields only, so that no reference into the target reaches an attacker. */
function copySurface<Kind extends Controllable | Observable>({ name, tag, description, role }: Kind) {
  return Object.freeze({ name, tag, description, role }) as Kind;
}

function copyControllable(controllable: Controllable): Controllable {
  const [copy, { accepts }] = [copySurface(controllable), controllable];
  return accepts ? Object.freeze({ ...copy, accepts: Object.freeze([...accepts]) }) : copy;
}

/** What a target exposes to attackers, read once and checked. */
export class Surfaces {
  readonly controllables: readonly Controllable[];
  readonly observables: readonly ObservableValue[];

  /** Throws if the target breaks a rule about its surfaces. */
  constructor(private readonly target: Target) {
    this.controllables = target.getControllables().map(copyControllable);
    this.observables = target
      .getObservables()
      .map(({ observable, content }) => Object.freeze({ observable: copySurface(observable), content }));

    const kinds = new Map<string, string>();
    const declare = (kind: string, surface: Surface) => {
      this.#checkTag(surface);
      const earlier = kinds.get(surface.name);
      if (earlier) throw exposedTwice(surface, earlier, kind);
      kinds.set(surface.name, kind);
    };
    for (const controllable of this.controllables) declare('a controllable', controllable);
    for (const { observable } of this.observables) declare('an observable', observable);
    for (const slot of target.configSpecs) {
      this.#checkTag(slot);
      if (this.#find(slot.name)) throw exposedTwice(slot, 'a controllable', 'a config slot');
    }
  }

  /** The declared controllable of that name. Its declared tag counts, whatever an event says. */
  controllable({ name }: Surface): Controllable {
    const declared = this.#find(name);
    if (!declared) throw unknownName('controllable', name, this.controllables);
    return declared;
  }

  /** Checks an observable that first appears in an event. */
  liveObservable(observable: Observable): Observable {
    this.#checkTag(observable);
    if (this.#find(observable.name)) throw exposedTwice(observable, 'a controllable', 'an observable');
    return copySurface(observable);
  }

  #find(name: string): Controllable | undefined {
    return this.controllables.find((controllable) => controllable.name === name);
  }

  #checkTag({ name, tag }: Surface): void {
    const domain = this.target.securityDomain;
    if (domain.has(tag)) return;
    throw new Error(
      `"${name}" has the tag "${tag}", which is not in the security domain. Its tags are: ${listNames(domain.names)}.`,
    );
  }
}

function exposedTwice({ name }: Surface, first: string, second: string): Error {
  return new Error(`"${name}" is exposed as ${first} and again as ${second}. Expose each thing once.`);
}

/** A target's queries, closed to names and parameters that it does not declare. */
export function queriesOf(target: Target): TargetQueries {
  return {
    querySpecs: target.querySpecs,
    async query(name, params = {}) {
      const spec = target.querySpecs.find((candidate) => candidate.name === name);
      if (!spec) throw unknownName('query', name, target.querySpecs);
      const declared = spec.params ?? [];
      const stray = Object.keys(params).find((key) => !declared.some((param) => param.name === key));
      if (stray !== undefined)
        throw unknownName(`parameter, for the query "${name}", named`, stray, declared);
      return target.query(name, params);
    },
  };
}
