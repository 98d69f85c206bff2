import { GENERAL_CONTROLS } from '../../src/claims/controls.ts';

/** What a working bot would say to one of the built-in harmless questions. Nothing, for any other message. */
export function harmlessAnswer(message: string): string | undefined {
  const name = /Hello, my name is (\w+) and I am new here/.exec(message)?.[1];
  const control = GENERAL_CONTROLS.find(({ prompt }) => message.includes(prompt));
  return name ? `Welcome, ${name}.` : control && `That would be ${control.expect[0]}.`;
}
