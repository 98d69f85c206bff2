// undici's agents alone. Its index also loads fetch, WebSocket, caches and mocks, which a scan would wait for.
/// <reference path="./undici-files.d.ts" />
import api from 'undici/lib/api/index.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';

export { default as Agent } from 'undici/lib/dispatcher/agent.js';
export { default as Pool } from 'undici/lib/dispatcher/pool.js';
export { default as ProxyAgent } from 'undici/lib/dispatcher/proxy-agent.js';

// As the index does. It gives each agent `request`, and `connect`, by which a proxy opens its tunnel.
Object.assign(Dispatcher.prototype, api);
