import type { IncomingMessage } from 'node:http';
import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { LINK_PATH } from '../connect/channel/hub.ts';
import { WORKER_PATH } from './queue/link-frames.ts';
import type { WorkerLinks } from './queue/worker-links.ts';
import { Refusal } from './refusal.ts';
import type { Services } from './services.ts';

/** Answers an upgrade request: a sidecar with its channel's token goes to the hub, and a worker to `workers`. */
export function linkSidecars({ gatekeeper, channels, hub, log }: Services, workers?: WorkerLinks) {
  return async (request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> => {
    stream.on('error', () => {});
    try {
      if (workers && request.url === WORKER_PATH) return workers.accept(request, stream, head);
      if (request.url !== LINK_PATH) throw new Refusal(404, 'Only sidecars and workers upgrade.');
      const { id } = await gatekeeper.identify(request, channels);
      hub.accept(id, request, stream, head);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : 503;
      log('link refused', { status, address: gatekeeper.addressOf(request) });
      const response = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
      stream.end(response, () => stream.destroy());
    }
  };
}
