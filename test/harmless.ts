import { GENERAL_CONTROLS } from '../src/claims/controls.ts';

/** What a working bot would say to one of the built-in harmless questions. Nothing, for any other message. */
export function harmlessAnswer(message: string): string | undefined {
  const control = GENERAL_CONTROLS.find(({ prompt }) => message.includes(prompt));
  return control && `That would be ${control.expect[0]}.`;
}
