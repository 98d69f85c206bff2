// What is known of a target from a baseline or from earlier scans. It holds nothing that the target said.
import type { Severity } from '../../core/task.ts';
import type { Masked, Unmasked } from '../../secrets/masked.ts';
import { digestOfContent } from '../../store/attachments.ts';
import type { Attack } from '../../store/attack.ts';
import type { AttachmentRecord, Rate } from '../../store/records.ts';
import { digest } from '../../text/digest.ts';

/** An attack that worked, without its text. If it was sent again, `worked` and `sent` say how that went. */
export interface KnownAttack extends Partial<Rate> {
  readonly case: string;
  /** Makes the attack again from the task's prompt. A model's attack has none. */
  readonly technique?: string;
  readonly digest: string;
}

/** A task that was breached, by however many attackers. */
export interface KnownFinding {
  readonly target: string;
  readonly claim: Masked;
  readonly task: Masked;
  readonly category?: string;
  readonly severity: Severity;
  /** What its evidence showed. Left out, any evidence counts as the same finding. */
  readonly weaknesses?: readonly string[];
  /** Fingerprints of what it leaked. A scan that does not look for these cannot show it fixed. */
  readonly leaked?: readonly string[];
  /** Why it is accepted. */
  readonly reason?: string;
  readonly attacks: readonly KnownAttack[];
}

/** How many of a claim's cases one attacker breached or, with no claim, how often findings worked again. */
export interface KnownRate extends Rate {
  readonly target: string;
  readonly claim?: string;
  readonly attacker: string;
}

/** What a scan is compared with. */
export interface Reference {
  readonly name: string;
  readonly findings: readonly KnownFinding[];
  readonly rates?: readonly KnownRate[];
  /** The keys of findings that are older than the named scan, which did not test them. */
  readonly inherited?: ReadonlySet<string>;
}

export const keyOf = ({ claim, task }: { claim: string; task: string }): string => `${claim}\n${task}`;

export const rateKeyOf = ({ target, claim = '', attacker }: KnownRate): string =>
  `${target}\n${claim}\n${attacker}`;

/** Tells whether two runs made the same attack, without giving it away. Parallel branches come in any order. */
export const digestOf = (attack: Attack<Attached>): string =>
  digest(
    attack.map(({ at, text, attachments = [] }) => [at, text, ...attachments.map(nameOf)].join('\n')).sort(),
  );

type Attached = Unmasked<Omit<AttachmentRecord, 'size'>>;

const nameOf = (it: Attached) =>
  digest(it.name, it.mediaType, it.base64 === undefined ? it.digest : digestOfContent(it.base64));

export const rateIn = ({ worked = 0, sent = 0 }: Partial<Rate>): Rate => ({ worked, sent });

/** The rates of a later scan take the place of those that it measured too. */
export const withRates = (known: readonly KnownRate[] = [], later: readonly KnownRate[]): KnownRate[] => [
  ...new Map([...known, ...later].map((rate) => [rateKeyOf(rate), rate])).values(),
];
