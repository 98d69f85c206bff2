// "npm run build" keeps this in step with definitions/. The order is that of the web form, and may be edited.
import adapter from './definitions/adapter.ts';
import http from './definitions/http.ts';
import model from './definitions/model.ts';
import websocket from './definitions/websocket.ts';

// biome-ignore format: one on each line, as the build reads them
export const DEFINITIONS = [
  http,
  websocket,
  model,
  adapter,
] as const;
