// The store, the logs and the reports take text only as `Masked`, so to forget masking is a compile error.
import type { $brand } from 'zod';

/**
 * Text that may be written down. It comes from the masks of `Secrets`, from a record that is read back or pushed,
 * or from the functions here. At run time it is a plain string.
 */
export type Masked = string & $brand<'Masked'>;

export type Mask = (text: string) => Masked;

/** Plain data whose free text is masked. A choice among fixed words, such as an outcome, stays as it is. */
export type MaskedData<Data> = string extends Data
  ? Masked | Exclude<Data, string>
  : Data extends Masked | number | boolean | null | undefined
    ? Data
    : { [Key in keyof Data]: MaskedData<Data[Key]> };

/** A record before it is masked. */
export type Unmasked<Data> = Data extends Masked ? string : { [Key in keyof Data]: Unmasked<Data[Key]> };

/** A template tag for our own wording around masked text: compose`It got ${reply}.` */
export const compose = (wording: TemplateStringsArray, ...parts: (Masked | number)[]): Masked =>
  String.raw({ raw: wording }, ...parts) as Masked;

/** For cutting or quoting a masked text. `change` may add our own wording, and no other text. */
export const reshaped = (text: Masked, change: (text: string) => string): Masked => change(text) as Masked;

/** A digest gives nothing away, though a short secret may turn up in it by chance. */
export const isDigest = (text: string): text is Masked => /^[\da-f]{16}$/.test(text);
