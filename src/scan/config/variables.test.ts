import { expect, test } from 'vitest';
import { Project } from '../../../test/helpers/project.ts';
import { readEnvironment } from './variables.ts';

test.each([
  ['A=pass#word', 'pass#word'],
  ['export A=#1##2 # a note\r', '#1##2'],
  ['A= # fill this in', ''],
  ['A="x # y"# a note', 'x # y'],
  ['A="first\nB=x#y"', 'first\nB=x#y'],
])('%j in a .env is %j', (line, A) => {
  expect(readEnvironment(new Project({ '.env': `${line}\n` }).directory, {})).toEqual({ A });
});
