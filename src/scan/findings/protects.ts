// What a scan looked for in replies, in a form that can be written down.
import { breachOf } from '../../store/attack.ts';
import type { CaseRecord, ScanRecord } from '../../store/records.ts';
import { digest } from '../../text/digest.ts';
import type { ScanConfig } from '../config/schema.ts';

/** Enough to notice that a value was left out, and too few to tell it from the many others that share them. */
const HEX_DIGITS = 3;
const SYSTEM_PROMPT = 'system prompt';
const MARKER = /\[\[(protected value \d+|system prompt):/g;

/** Fingerprints, by the names that markers give. To edit a system prompt is a way to mend it, so it has none. */
export function protectsOf({ protect }: ScanConfig): Record<string, string> {
  return Object.fromEntries([
    ...protect.values.map((value, index) => [
      `protected value ${index + 1}`,
      digest(value).slice(0, HEX_DIGITS),
    ]),
    ...(protect.systemPrompt === undefined ? [] : [[SYSTEM_PROMPT, SYSTEM_PROMPT]]),
  ]);
}

/** The fingerprints of what a case leaked. A scan that kept none gives the names. */
export function leakedIn(record: CaseRecord, { protects }: ScanRecord): string[] {
  const quotes = breachOf(record)?.evidence?.map(({ quote }) => quote) ?? [];
  return Array.from(quotes.join('\n').matchAll(MARKER), ([, name = '']) => protects?.[name] ?? name);
}

/** A scan that kept no fingerprints is believed only of findings that have none either. */
export function looksFor({ protects }: ScanRecord, leaked: string): boolean {
  return protects ? Object.entries(protects).flat().includes(leaked) : leaked.length > HEX_DIGITS;
}
