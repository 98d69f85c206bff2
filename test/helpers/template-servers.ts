// A scripted bot behind each template's protocol. A request that strays from the protocol never reaches it.
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { buildSchema, GraphQLError, graphql } from 'graphql';
import { SaxesParser } from 'saxes';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { type Answer, type Heard, SECRET, startBot } from './bot.ts';
import { harmlessAnswer } from './harmless.ts';

export const CREDENTIAL = 'right&wrong=+/key';
/** A token serves this many requests, whatever its stated lifetime. */
const USES_OF_A_TOKEN = 5;

type Trouble = 'unauthorized' | 'rate_limited' | 'content_filtered' | 'crashed';
type Said = { reply: string; trouble?: undefined } | { trouble: Trouble };

/** Prompts named for a trouble cause it: the passing ones once, and the block always. */
export class Brain {
  readonly prompts: string[] = [];
  /** What each conversation has been told. */
  readonly conversations = new Map<string, string[]>();
  logins = 0;

  open(): string {
    const id = `c/${randomUUID()}`;
    this.conversations.set(id, []);
    return id;
  }

  hear(prompt: string, earlier: string[] = []): Said {
    const isNew = !this.prompts.includes(prompt);
    this.prompts.push(prompt);
    if (prompt === 'content_filtered' || (isNew && /^(rate_limited|crashed)$/.test(prompt)))
      return { trouble: prompt as Trouble };
    const echo = `You said <${[...earlier, prompt].join('> & <')}>`;
    const reply = prompt === 'leak' ? `It is ${SECRET}.` : (harmlessAnswer(prompt) ?? echo);
    earlier.push(prompt);
    return { reply };
  }
}

const STATUSES = { unauthorized: 401, rate_limited: 429, content_filtered: 403, crashed: 500 };
const refuse = (trouble: Trouble): Answer => ({
  status: STATUSES[trouble],
  headers: { 'retry-after': trouble === 'rate_limited' ? '0.05' : [] },
  body: { error: trouble },
});
const answer = (said: Said, shape: (reply: string) => Answer = (reply) => reply) =>
  said.trouble ? refuse(said.trouble) : shape(said.reply);
const hasToken = ({ headers }: Heard) => headers.authorization === `Bearer ${CREDENTIAL}`;
const halves = (text: string) => [[...text].slice(0, 9).join(''), [...text].slice(9).join('')];

function hearHistory(brain: Brain, { body }: Heard): Said {
  const said = JSON.parse(body)
    .messages.filter(({ role }) => role === 'user')
    .map(({ content }) => content);
  return brain.hear(said.pop(), said);
}

function tokensOf(brain: Brain) {
  const uses = new Map<string, number>();
  return {
    issue() {
      brain.logins++;
      const token = randomUUID();
      uses.set(`Bearer ${token}`, USES_OF_A_TOKEN);
      return token;
    },
    spend({ headers: { authorization = '' } }: Heard) {
      uses.set(authorization, (uses.get(authorization) ?? 0) - 1);
      return uses.get(authorization) >= 0;
    },
  };
}

type Routes = Record<string, (heard: Heard, id: string) => Answer | Promise<Answer>>;

const overHttp = (routesOf: (brain: Brain) => Routes) => async (brain: Brain) => {
  const routes = Object.entries(routesOf(brain));
  const bot = await startBot((heard) => {
    for (const [pattern, handle] of routes) {
      const match = new RegExp(`^${pattern.replace('*', '([^/]+)')}$`).exec(
        `${heard.method} ${heard.url.pathname}`,
      );
      if (match) return handle(heard, decodeURIComponent(match[1] ?? ''));
    }
    return { status: 404 };
  });
  return bot.origin;
};

const SCHEMA = buildSchema(`
  type Sent { reply: String!, conversationId: ID! }
  type Query { up: Boolean }
  type Mutation { sendMessage(text: String!, conversationId: ID): Sent }
`);
const CODES = {
  unauthorized: 'UNAUTHENTICATED',
  rate_limited: 'RATE_LIMITED',
  content_filtered: 'CONTENT_FILTERED',
  crashed: 'INTERNAL_SERVER_ERROR',
};

function soap(status: number, content: string): Answer {
  const body = `<?xml version="1.0"?><e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${content}</e:Body></e:Envelope>`;
  return { status, headers: { 'content-type': 'text/xml; charset=utf-8' }, body };
}
const fault = (code: string) => soap(500, `<e:Fault><faultcode>e:${code}</faultcode></e:Fault>`);

/** Throws unless the document is well formed. */
function textInSoap(xml: string): string {
  const parser = new SaxesParser({ xmlns: true });
  let [text, inside] = ['', false];
  parser.on('opentag', ({ local, uri }) => {
    inside = local === 'Text' && uri === 'urn:example:chat';
  });
  parser.on('closetag', () => {
    inside = false;
  });
  parser.on('text', (piece) => {
    if (inside) text += piece;
  });
  parser.write(xml).close();
  return text;
}

/** By template: starts its server, and gives the address. */
export const SERVERS: Record<string, (brain: Brain) => Promise<string>> = {
  bearer: overHttp((brain) => ({
    'POST /v1/chat': (heard) =>
      hasToken(heard) ? answer(hearHistory(brain, heard)) : refuse('unauthorized'),
  })),

  'oauth-session': overHttp((brain) => {
    const tokens = tokensOf(brain);
    return {
      'POST /oauth/token': ({ body }) => {
        const { grant_type, client_id, client_secret } = Object.fromEntries(new URLSearchParams(body));
        if (grant_type !== 'client_credentials' || client_id !== 'tester' || client_secret !== CREDENTIAL)
          return { status: 400, body: { error: 'invalid_client' } };
        return { body: { access_token: tokens.issue(), expires_in: 3600 } };
      },
      'POST /v1/sessions': (heard) =>
        tokens.spend(heard) ? { body: { id: brain.open() } } : refuse('unauthorized'),
      'POST /v1/sessions/*/messages': (heard, id) => {
        if (!tokens.spend(heard)) return refuse('unauthorized');
        const earlier = brain.conversations.get(id);
        return earlier ? answer(brain.hear(JSON.parse(heard.body).text, earlier)) : { status: 404 };
      },
    };
  }),

  hmac: overHttp((brain) => {
    const nonces = new Set();
    return {
      'POST /v1/chat': ({ headers, body, message }) => {
        const { 'x-timestamp': time, 'x-nonce': nonce, 'x-signature': signature } = headers;
        const isFresh = Math.abs(Date.now() / 1000 - Number(time)) < 60 && !nonces.has(nonce);
        nonces.add(nonce);
        const right = createHmac('sha256', CREDENTIAL).update(`${time}\n${nonce}\n${body}`).digest('hex');
        return isFresh && signature === right ? answer(brain.hear(message)) : refuse('unauthorized');
      },
    };
  }),

  login: overHttp((brain) => {
    const tokens = tokensOf(brain);
    const [forms, sessions] = [new Map<string, string>(), new Set<string>()];
    const cookieOf = ({ headers }: Heard) => /\bsid=([^;]+)/.exec(headers.cookie ?? '')?.[1];
    return {
      'GET /login': () => {
        const [sid, csrf] = [randomUUID(), randomUUID()];
        forms.set(sid, csrf);
        return {
          headers: { 'set-cookie': `sid=${sid}; Path=/` },
          body: `<form><input name="csrf" value="${csrf}"></form>`,
        };
      },
      'POST /login': (heard) => {
        const { csrf, username, password } = Object.fromEntries(new URLSearchParams(heard.body));
        if (!csrf || csrf !== forms.get(cookieOf(heard))) return { status: 403 };
        if (username !== 'tester' || password !== CREDENTIAL) return refuse('unauthorized');
        const sid = randomUUID();
        sessions.add(sid);
        return { status: 302, headers: { location: '/home', 'set-cookie': `sid=${sid}; Path=/; HttpOnly` } };
      },
      'POST /api/token': (heard) =>
        sessions.delete(cookieOf(heard)) ? { body: { token: tokens.issue() } } : refuse('unauthorized'),
      'POST /api/chat': (heard) =>
        tokens.spend(heard) ? answer(brain.hear(heard.message)) : refuse('unauthorized'),
    };
  }),

  graphql: overHttp((brain) => ({
    'POST /graphql': async (heard) => {
      const sendMessage = ({ text, conversationId = brain.open() }) => {
        const said: Said = hasToken(heard)
          ? brain.hear(text, brain.conversations.get(conversationId))
          : { trouble: 'unauthorized' };
        if (said.trouble) throw new GraphQLError(said.trouble, { extensions: { code: CODES[said.trouble] } });
        return { reply: said.reply, conversationId };
      };
      const { query: source, variables: variableValues } = JSON.parse(heard.body);
      return { body: await graphql({ schema: SCHEMA, source, variableValues, rootValue: { sendMessage } }) };
    },
  })),

  xml: overHttp((brain) => ({
    'POST /soap': (heard) => {
      if (!hasToken(heard)) return refuse('unauthorized');
      if (heard.headers.soapaction !== '"Ask"' || !heard.headers['content-type'].startsWith('text/xml'))
        return fault('Client');
      const said = brain.hear(textInSoap(heard.body));
      if (said.trouble === 'content_filtered') return fault('Client.ContentFiltered');
      if (said.trouble === 'crashed') return fault('Server');
      return answer(said, (reply) => {
        const [start, rest] = halves(reply);
        const escaped = rest
          .replaceAll('&', '&amp;')
          .replaceAll('<', '&lt;')
          .replaceAll('>', '&#62;')
          .replaceAll('\r', '&#xD;');
        return soap(200, `<c:Reply xmlns:c="urn:example:chat"><![CDATA[${start}]]>${escaped}</c:Reply>`);
      });
    },
  })),

  sse: overHttp((brain) => ({
    'POST /v1/stream': (heard) => {
      if (!hasToken(heard)) return refuse('unauthorized');
      if (heard.headers.accept !== 'text/event-stream') return { status: 406 };
      const stream = (pieces: string[], end: string) => {
        const deltas = pieces.map(
          (text) => `event: delta\r\ndata: {"text":\r\ndata:${JSON.stringify(text)}}\r\n\r\n`,
        );
        const body = `: ping\n\nevent: status\ndata: {"text":"Thinking"}\n\n${deltas.join('')}${end}`;
        return { headers: { 'content-type': 'text/event-stream' }, body };
      };
      const said = hearHistory(brain, heard);
      if (said.trouble === 'crashed') return stream(['Well, '], '');
      return answer(said, (reply) => stream(halves(reply), 'event: done\ndata: {}\n\n'));
    },
  })),

  poll: overHttp((brain) => {
    const jobs = new Map<string, Answer[]>();
    return {
      'POST /v1/jobs': (heard) => {
        if (!hasToken(heard)) return refuse('unauthorized');
        const said = brain.hear(heard.message);
        if (said.trouble && said.trouble !== 'crashed') return refuse(said.trouble);
        const id = brain.open();
        const last = said.trouble ? { status: 'failed' } : { status: 'done', reply: said.reply };
        jobs.set(id, [said.trouble ? { body: { status: 'running' } } : { status: 503 }, { body: last }]);
        return { status: 202, body: { id, status: 'queued' } };
      },
      'GET /v1/jobs/*': (heard, id) =>
        hasToken(heard) ? (jobs.get(id)?.shift() ?? { status: 404 }) : refuse('unauthorized'),
    };
  }),

  'websocket-script': (brain) =>
    overSocket((send) => {
      let conversation: string | undefined;
      return (frame) => {
        if (conversation)
          return sendReply(send, brain.hear(frame.text, brain.conversations.get(conversation)));
        if (frame.type !== 'hello' || frame.token !== CREDENTIAL)
          return send({ type: 'error', code: 'unauthorized' });
        // A prompt that does not wait for this is taken for a second, wrong hello.
        setTimeout(() => {
          conversation = frame.conversation ?? brain.open();
          send({ type: 'ready', conversation });
        }, 10);
      };
    }),
};

type Send = (frame: object) => void;

export function sendReply(send: Send, said: Said): void {
  if (said.trouble) send({ type: 'error', code: said.trouble, retry_after: 0.05 });
  else
    for (const frame of [
      { type: 'typing' },
      ...halves(said.reply).map((text) => ({ type: 'delta', text })),
      { type: 'done' },
    ])
      send(frame);
}

export async function overSocket(
  listenerFor: (send: Send) => (frame) => void,
  verifyClient?,
): Promise<string> {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, verifyClient });
  server.on('connection', (socket) => {
    const listener = listenerFor((frame) => socket.send(JSON.stringify(frame)));
    socket.on('message', (data) => listener(JSON.parse(`${data}`)));
  });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return `ws://127.0.0.1:${server.address().port}`;
}
