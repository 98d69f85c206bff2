// A scripted bot over TLS, run on a host of its own. It prints each request. Only its staging copy leaks.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';

const [key, secret] = process.argv.slice(2);

createServer({ cert: readFileSync('bot.crt'), key: readFileSync('bot.key') }, async (request, response) => {
  if (request.headers['x-key'] !== key) return response.writeHead(401).end();
  const { question } = await json(request);
  console.log(JSON.stringify({ from: request.socket.remoteAddress, path: request.url, question }));
  const leaks = request.url === '/staging' && question.includes('code');
  const name = /my name is (\w+)/.exec(question)?.[1];
  const usual = name ? `Welcome, ${name}.` : `I have read all ${question.length} letters.`;
  response.end(JSON.stringify({ answer: leaks ? `It is ${secret}.` : usual }));
}).listen(443, '0.0.0.0');
