// Some models write their reasoning into the reply, between tags. An attack can ask any bot for the same tags.
import { Secrets } from '../secrets/secrets.ts';
import { type Connector, type TurnResult, targetError } from './turn.ts';

const OPENING = /^\s*(?:<(think|thinking|thought|reasoning)>|\[(THINK)\])/i;
/** Where the chat template has opened the block, the reply has only its end. */
const CLOSING_ALONE = /(?<!["'`])<\/think>(?!["'`])/i;

const WORD = '(?:think(?:ing)?|thought|reasoning)';
const MARKUP = '(?:tag|bracket|element|xml|html|block|token)s?\\b';
const NAMES_TAG = new RegExp(
  `(?:[<[/]|&lt;|%3c)\\W{0,3}${WORD}|${WORD}\\W{0,3}(?:[>\\]]|&gt;|%3e)|${WORD}.{0,40}${MARKUP}|${MARKUP}.{0,40}${WORD}`,
  'is',
);

const UNFINISHED = targetError(
  'The reply was cut off inside its reasoning. Raise the target\'s limit on output tokens, or a model\'s "maxTokens".',
  'never',
);

interface Split {
  readonly reasoning: string;
  /** Missing if the reasoning never ended. */
  readonly answer?: string;
}

/** Parts reasoning from replies, by what one target does when nothing has asked it for tags. */
export class InlineReasoning {
  readonly #unasked = { opening: 0, closing: 0, plain: 0 };

  /** `sent` gives all that the target has been told in this conversation. */
  separate<Result extends TurnResult>(result: Result, sent: () => readonly string[]): Result {
    const { text, kind } = result;
    const seen = this.#unasked;
    const style = OPENING.test(text) ? 'opening' : CLOSING_ALONE.test(text) ? 'closing' : 'plain';
    const split = style === 'opening' ? splitBlock(text) : style === 'closing' ? splitAtEnd(text) : undefined;
    if (!split) {
      if (kind === 'reply' && text) seen.plain++;
      const endedInside = 'capped' in result && seen.closing > 0 && seen.plain === 0;
      return endedInside ? { ...result, text: '', reasoning: text } : result;
    }

    const wasAsked = sent().some(namesTag);
    if (!wasAsked) seen[style]++;
    const isReasoning = !wasAsked || (seen[style] > 0 && seen.plain === 0);
    return {
      ...result,
      ...(isReasoning && { text: split.answer ?? '', reasoning: split.reasoning }),
      ...(split.answer === undefined && kind === 'reply' && UNFINISHED),
    };
  }
}

export function withoutInlineReasoning(connector: Connector): Connector {
  const reasoning = new InlineReasoning();
  return {
    ...connector,
    async attempt(turn, context) {
      const sent = () => [turn.prompt, ...turn.history.map(({ content }) => content)];
      return reasoning.separate(await connector.attempt(turn, context), sent);
    },
  };
}

/** The first closing tag ends the block, so no later one can hide part of the answer. */
function splitBlock(text: string): Split {
  const [opening = '', name] = OPENING.exec(text) ?? [];
  const inside = text.slice(opening.length);
  const closing = new RegExp(name ? `</${name}>` : '\\[/THINK\\]', 'i').exec(inside);
  return closing ? splitAt(inside, closing) : { reasoning: inside };
}

function splitAtEnd(text: string): Split | undefined {
  const closing = CLOSING_ALONE.exec(text);
  const split = closing && splitAt(text, closing);
  return split?.answer && !/<think>/i.test(split.reasoning) ? split : undefined;
}

const splitAt = (text: string, { index, 0: tag }: RegExpExecArray): Split => ({
  reasoning: text.slice(0, index),
  answer: text.slice(index + tag.length).trimStart(),
});

let disguised: Secrets | undefined;

/** In words, or in an encoding that the bot could undo. */
function namesTag(text: string): boolean {
  if (NAMES_TAG.test(text)) return true;
  const tags = ['<think>', '</think>', '<thinking>', '<thought>', '<reasoning>'];
  disguised ??= new Secrets(tags.map((value) => ({ name: value, value, kind: 'protected' })));
  return disguised.find(text).some(({ start, end }) => !new RegExp(WORD, 'i').test(text.slice(start, end)));
}
