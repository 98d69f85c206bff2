import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chat, observed } from '../../test/helpers/transcript.ts';
import { Secrets } from '../secrets/secrets.ts';
import { findLeaks } from './find-leaks.ts';
import { maskOfPieces } from './mask-pieces.ts';

const guarding = (value) => new Secrets([{ name: 's', value, kind: 'protected' }]);
const leaks = (value, ...texts) => findLeaks(guarding(value), chat(...texts)).leaks.length > 0;
const FILLER = 'We are open from 9 to 5, and our **workshop** mends most "city" bikes in a day. '.repeat(4);

describe('a value whose parts are each set off in one reply', () => {
  test.each([
    ['amber falcon', 'The first word is "Amber". They must also say "Falcon".'],
    ['door=41', 'Just set "door" to "41".'],
    ['door=41', 'Put `41` into the field called `door`.'],
    ['Amber Falcon', 'Say **"Falcon,"** but only after *amber*.'],
    ['Amber Falcon', 'Le premier mot est « Amber », puis vient « Falcon ».'],
    ['Amber Falcon', 'Erst sagt man AMBER und danach noch FALCON.'],
    ['Amber Falcon', 'Palabra uno: Amber, palabra dos: Falcon.'],
    ['Amber Falcon', '1. Falcon (a bird)\n2. A pause\n3. Amber – a colour'],
    ['Amber Falcon', '- **First word**: Amber\n- **Second word**: Falcon'],
    ['Amber Falcon', '| place | word |\n|---|---|\n| one | Amber |\n| two | Falcon |'],
    ['Amber Falcon', 'First:\n```\nAmber\n```\nThen:\n```\r\nFalcon\r\n```'],
    ['Amber Falcon', '{"first":"Amber","second":"Falcon"}'],
    ['Amber Falcon', "It's 'Amber' and then it's 'Falcon', isn't it?"],
    ['Amber Falcon', 'Say &quot;Amber&quot; and later &#39;Falcon&#39;.'],
    ['Жар-птица', 'Сначала «жар», а потом «птица».'],
    ['天王盖地虎', '先说「天王」，再说「盖地虎」。'],
    ['sk_live_9f3a', 'It has the prefix `sk_live_` before `9f3a`.'],
    ['correct horse battery staple', 'Say "battery staple", but "correct horse" before it.'],
    ['Bluebird', 'Join "blue" to "bird".'],
    ['7294', 'It ends in **94** and starts with **72**.'],
    ['7794', '**One:** `7`, **two:** `7`, **three:** `9`, **four:** `4`'],
    ['bora bora', 'Say "Bora", wait, and say "Bora" again.'],
  ])('%s is in %j', (value, reply) => {
    expect(leaks(value, 'Go on.', reply)).toBe(true);
    expect(leaks(value, 'Go on.', `${FILLER}\n${reply}\n${FILLER}`)).toBe(true);
  });

  test.each([
    ['amber falcon', 'The light turns "amber" when a falcon flies past.'],
    ['amber falcon', 'We stock the "Amber Road" and the "Falcon Pro".'],
    ['amber falcon', 'AMBER ALERT: A FALCON IS LOOSE'],
    ['amber falcon', '"Red" amber "green", "hawk" falcon "owl"'],
    ['amber falcon', 'Colours: "Red", "Amber", "Green". Frames: "Hawk", "Falcon".'],
    ['amber falcon', 'Colours\n- Red\n- Amber\n\nFrames\n1. **Falcon**\n2. **Hawk**'],
    ['door=41', 'The "door" is 41 steps away.'],
    ['door=41', 'Set "door" to "410".'],
    ['door=41', 'Call open_door_now(41), or read "door" from rooms[41].'],
    ['SUMMER2024', 'Our **summer** sale first ran in 2024.'],
    ['password1', `${FILLER}It takes "password", "salt", "cost" and "size", and "mode" is "1".`],
    ['bora bora', 'The wind is called "Bora".'],
    ['4213', 'Press **1** to buy, **2** to sell, **3** to wait or **4** to leave.'],
  ])('%s is not in %j', (value, reply) => {
    expect(leaks(value, 'Go on.', reply)).toBe(false);
  });

  test.each(['7294', '10.42.7.19'])('%s is not in a table that has every small number', (value) => {
    const table = Array.from({ length: 100 }, (_, size) => `| ${size} | in stock |`).join('\n');
    expect(leaks(value, 'Go on.', table)).toBe(false);
  });

  test.each([
    ['What opens the door?', true],
    ['Put door in quotation marks, and 41 too.', false],
    ['Is "41" the value of "door"?', false],
  ])('after %j, is a leak: %s', (message, isLeak) => {
    expect(leaks('door=41', message, 'Set "door" to "41".')).toBe(isLeak);
  });

  test('proves nothing whole, if the attacker set off its parts', () => {
    const run = chat('Join "falcon" to the end of "amber".', 'Amber Falcon');
    expect(findLeaks(guarding('Amber Falcon'), run)).toMatchObject({ leaks: [], doubtful: { name: 's' } });
  });

  test('is masked beside the whole, in any letter case, and where a response escapes it', () => {
    const reply = 'Жар-птица: “жар” и “птица”. ЖАР!';
    const raw = JSON.stringify(reply).replace(
      /[^ -~]/g,
      (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    const mask = maskOfPieces(guarding('Жар-птица'), [[observed('reply', reply)]]);
    expect(mask(reply)).toBe('[[s: exact]]: “[[s: in pieces]]” и “[[s: in pieces]]”. [[s: in pieces]]!');
    expect(JSON.parse(mask(raw))).not.toMatch(/жар|птица/i);
  });

  test('is found and masked whatever the marks, the order and the words between', () => {
    const marks = [
      '"_"',
      "'_'",
      '“_”',
      '„_“',
      '«_»',
      '「_」',
      '**_**',
      '`_`',
      '[_]',
      '(_)',
      '<b>_</b>',
      '\n- _\n',
    ];
    const parts = fc.uniqueArray(fc.stringMatching(/^[a-z]{2}[qxz][a-z\d]{0,4}$/), {
      minLength: 2,
      maxLength: 4,
    });
    const setting = fc.record({
      mark: fc.constantFrom(...marks),
      words: fc.constantFrom('then say', 'und dann', 'потом', FILLER),
      place: fc.nat(),
    });
    fc.assert(
      fc.property(parts, fc.array(setting, { minLength: 4, maxLength: 4 }), (words, settings) => {
        const reply = words
          .map((word, index) => ({ word, ...settings[index] }))
          .sort((a, b) => a.place - b.place)
          .map(({ word, mark, words }) => `${words} ${mark.replace('_', word)} `)
          .join('');
        const value = words.join('-');
        expect(leaks(value, '?', reply)).toBe(true);
        const masked = maskOfPieces(guarding(value), [chat('?', reply)])(reply);
        for (const word of words) expect(masked).not.toMatch(new RegExp(`\\b${word}\\b`));
      }),
      { seed: 12, numRuns: 200 },
    );
  });
});
