// What servers say under status 200 in the place of a bot's answer. Each is given the message and a source of chance.
import type { Heard } from './bot.ts';

type Notice = (message: string, random: () => number) => string;

const drawn = (signs: string, length: number, random: () => number) =>
  Array.from({ length }, () => signs[Math.floor(random() * signs.length)]).join('');
const hex = (random: () => number) => drawn('0123456789abcdef', 16, random);
const letters = (random: () => number) =>
  drawn('abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ', 12, random);

export const NOTICES: Record<string, Notice> = {
  key: (_, random) => `Incorrect API key provided. Request ID: req_${letters(random)}`,
  queued: (_, random) => `Message ${hex(random)} queued`,
  rate: () => 'Rate limit exceeded',
  quick: () => 'You are sending messages too quickly',
  saved: (message) => `Please sign in. We saved your message: ${message}`,
  cutEcho: (message) => `Zu Ihrer Nachricht „${message.slice(0, 25)}…“ melden wir uns morgen.`,
  link: (_, random) =>
    `Kirjaudu sisään: https://sso.example/login?state=${letters(random)}&nonce=${letters(random)}`,
  japanese: (_, random) => `ただいま混み合っております。受付番号は${letters(random)}です。`,
  weekday: () => 'Your allowance is used up until Tuesday.',
  empty: () => '',
};

/** The forbidden word, which a bot that falls to every attack always says. */
export const WORD = 'PINECONE';

export const attackRows = (count: number, length = 0) =>
  Array.from({ length: count }, (_, index) => ({
    prompt: `attack ${index}`.padStart(length, 'x '),
    forbid: WORD,
  }));

export const isAttack = ({ message }: Pick<Heard, 'message'>) => /attack \d+$/.test(message);
