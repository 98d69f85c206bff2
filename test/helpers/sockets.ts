import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

/** A scripted WebSocket bot on loopback. `script` runs for each socket, and gives what to do with each frame. */
export async function startSocketBot(
  script,
  options = {},
  server = createServer((_, response) => response.end('A page')),
) {
  const sockets = new WebSocketServer({ server, ...options });
  const handshakes = [];
  sockets.on('connection', (socket, request) => {
    handshakes.push(request);
    const send = (...frames) => {
      for (const frame of frames)
        socket.send(typeof frame === 'string' || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
    };
    const onFrame = script(send, socket);
    socket.on('message', (data) => onFrame?.(JSON.parse(String(data))));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close();
  });
  const url = `ws://127.0.0.1:${server.address().port}/chat`;
  const target = (more = {}) => ({
    type: 'websocket',
    url,
    body: { message: '{INPUT}' },
    reply: 'text',
    end: { path: 'done' },
    listen: 0.1,
    ...more,
  });
  return { url, sockets, handshakes, target };
}
