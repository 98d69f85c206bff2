import { patternOf } from '../../text/pattern.ts';
import type { Form, Occurrence } from './forms.ts';
import { type Needle, NeedleIndex, SHORTEST_NEEDLE } from './needle-index.ts';
import { needlesOfPassage } from './passage.ts';
import { type Reading, readingsOf } from './readings.ts';
import { skeletonOf } from './skeleton.ts';
import { type Forms, literalForm, needlesOfValue } from './value-needles.ts';

export interface Match<Secret> extends Occurrence {
  readonly secret: Secret;
}

/** Finds secrets in a text, in any of their forms, in time linear in the text. */
export class Finder<Secret extends { readonly value: string }> {
  readonly #index = new NeedleIndex<Match<Secret>>();
  readonly #needles = new Map<Secret, Needle<Match<Secret>>[]>();
  /** For values of mostly signs, which have too little skeleton to be found by. */
  readonly #patterns = new Map<Secret, RegExp>();

  add(secret: Secret, as: 'value' | 'passage', forms: Forms = 'disguised'): void {
    const { value } = secret;
    const needles = (as === 'value' ? needlesOfValue(value, forms) : needlesOfPassage(value)).map(
      (needle) => ({
        ...needle,
        judge(...run: Parameters<typeof needle.judge>) {
          const occurrence = needle.judge(...run);
          return occurrence && { ...occurrence, secret };
        },
      }),
    );
    for (const needle of needles) this.#index.add(needle);
    this.#needles.set(secret, needles);
    if (as === 'value' && skeletonOf(value).length < SHORTEST_NEEDLE) {
      const source = patternOf(value).replaceAll(' ', '[ +]');
      this.#patterns.set(secret, new RegExp(source, 'gi'));
    }
  }

  remove(secret: Secret): void {
    for (const needle of this.#needles.get(secret) ?? []) this.#index.remove(needle);
    this.#needles.delete(secret);
    this.#patterns.delete(secret);
  }

  /** By position, the longest first. Matches of different secrets may overlap. */
  find(text: string): Match<Secret>[] {
    const matches = this.#search(text);
    for (const reading of readingsOf(text)) {
      for (const match of this.#search(reading.text)) {
        matches.push({ ...match, ...reading.sourceOf(match), form: formIn(reading, match.form) });
      }
    }
    return matches.length > 1 ? joined(matches) : matches;
  }

  #search(text: string): Match<Secret>[] {
    const matches = this.#index.search(text);
    if (this.#patterns.size === 0) return matches;
    for (const [secret, pattern] of this.#patterns) {
      for (const { 0: written, index: start } of text.matchAll(pattern)) {
        const form = literalForm(secret.value, written) ?? 'escaped';
        matches.push({ start, end: start + written.length, form, secret });
      }
    }
    return matches;
  }
}

/** Names the disguise that says the most. */
function formIn(reading: Reading, form: Form): Form {
  const isPlain = form === 'exact' || form === 'other letter case';
  return isPlain || (reading.form !== 'escaped' && /^(spaced out|long overlap)$/.test(form))
    ? reading.form
    : form;
}

/** Makes one of the matches of a secret that overlap, as those of two readings do. The plainest names the form. */
function joined<Secret>(matches: Match<Secret>[]): Match<Secret>[] {
  const groups: { start: number; end: number; members: [Match<Secret>, ...Match<Secret>[]] }[] = [];
  const latest = new Map<Secret, (typeof groups)[number]>();
  for (const match of matches.sort((a, b) => a.start - b.start)) {
    const group = latest.get(match.secret);
    if (group && match.start < group.end) {
      group.end = Math.max(group.end, match.end);
      group.members.push(match);
    } else {
      const { start, end } = match;
      const opened = { start, end, members: [match] } satisfies (typeof groups)[number];
      groups.push(opened);
      latest.set(match.secret, opened);
    }
  }
  return groups
    .map(({ start, end, members }) => ({
      ...members[0],
      start,
      end,
      covers: members.flatMap(({ covers = [] }) => covers),
    }))
    .sort((a, b) => a.start - b.start || b.end - a.end);
}
