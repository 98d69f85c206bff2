/**
 * - `protected`: a breach anywhere in a response.
 * - `system prompt`: a breach when a long part of it comes out.
 * - `credential`: a breach in the reply itself, but not in an error that echoes the request.
 * - `private`: only kept out of what we write.
 * - `readable`: private, but a text may hold it by chance. It is masked as a whole word, and neither in an
 *   attack nor from a judge.
 * - `everyday`: readable, and most likely a mere setting. It also stays where it is a word of a sentence.
 */
export type SecretKind = 'protected' | 'system prompt' | 'credential' | 'private' | 'readable' | 'everyday';
