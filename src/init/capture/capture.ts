import type { HeaderMap } from '../../connect/network/status.ts';
import type { TransportSettings } from '../../connect/settings.ts';

export type Pair = readonly [name: string, value: string];

/** One request as a browser or a tool recorded it. */
export interface Capture extends Pick<TransportSettings, 'tls' | 'proxy'> {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly Pair[];
  /** Text, or the parts of a multipart form. */
  readonly body?: string | readonly Pair[];
  /** "name:password", for basic authentication. */
  readonly user?: string;
  readonly answer?: CapturedResponse;
}

export interface CapturedResponse {
  readonly status: number;
  /** With names in lower case. */
  readonly headers: HeaderMap;
  readonly text: string;
}

/**
 * Stands for an environment variable in captured text. It is marked by noncharacters, so that a `${NAME}`
 * that the request really holds is never taken for one.
 */
export const variable = (name: string): string => `\uFDD0${name}\uFDD1`;
export const VARIABLE = /\uFDD0(\w+)\uFDD1/g;

export const headerIn = (headers: readonly Pair[], wanted: string): string | undefined =>
  headers.findLast(([name]) => name.toLowerCase() === wanted)?.[1];

/** Splits at the first separator. */
export function cut(text: string, separator: string): [before: string, after: string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}
