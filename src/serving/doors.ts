// The routes of one shop, and those of the hub.
import express, { type Request, type RequestHandler, type Router } from 'express';
import { admit, identify } from '../auth/auth.js';
import type { Door } from '../auth/oauth/addresses.js';
import { Refusal } from '../auth/refusal.js';
import { consoleRoutes } from '../console/routes.js';
import { createEndpoint } from '../mcp/endpoint.js';
import { createStreams, sendJson } from '../mcp/exchange.js';
import { guardHosts, shareWithOrigin } from '../mcp/host-guard.js';
import { answerErrors } from '../mcp/http-errors.js';
import { baseOf, ENDPOINT_PATH } from '../mcp/server-info.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { Host } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import { admitToHub, serviceOfHub, serviceOfShop, type Service } from './service.js';

export interface OpenDoor {
  readonly routes: Router;
  closeStreams(this: void): void;
}

interface Plan extends Omit<Door, 'endpointPath'> {
  readonly service: Service;
  readonly admit: (caller: Caller) => Caller;
  /** Health checks, which come with any Host. */
  readonly health: Router;
}

export function healthRoutes(base: string, isReady: () => Promise<boolean>): Router {
  return express
    .Router()
    .get(`${base}/healthz`, (_request, response) => sendJson(response, 200, { status: 'ok' }))
    .get(`${base}/readyz`, async (_request, response) => {
      const isFine = await isReady();
      sendJson(response, isFine ? 200 : 503, { status: isFine ? 'ok' : 'unavailable' });
    });
}

export const nothingHere =
  (hint: string): RequestHandler =>
  (_request, _response, next) =>
    next(new Refusal(404, 'not_found', `Nothing is here. ${hint}`));

/** `shop` is where callers sign in, and where their grants are kept. */
async function openDoor(shop: OpenShop, { base, isHub, service, admit: admitted, health }: Plan): Promise<OpenDoor> {
  const { config, passwords, refusals, log } = shop;
  const endpointPath = base + ENDPOINT_PATH;
  const oauth = config.oauth.enabled
    ? (await import('../auth/oauth/oauth.js')).createOAuth(shop, { base, endpointPath, isHub }, admitted)
    : undefined;
  const streams = createStreams(config.limits.max_open_streams);
  const signInBy =
    ({ headers, ip = '' }: Request) =>
    async (): Promise<Caller> =>
      admitted(await identify(passwords, headers.authorization, ip, oauth?.bearer));
  const [guard, share] = [guardHosts(config.server), shareWithOrigin()];

  const routes = express.Router();
  routes.all(endpointPath, guard, share, createEndpoint({ ...service, streams, log }, signInBy));
  routes.use(health, guard);
  if (!isHub) routes.use(`${base}/console`, consoleRoutes(shop));
  if (oauth) routes.use(oauth.clientPaths, share).use(oauth.routes);
  routes.use(nothingHere(`The MCP endpoint is ${endpointPath}.`));
  routes.use(answerErrors(log, refusals, oauth));
  return { routes, closeStreams: () => streams.closeAll() };
}

export function doorOfShop(shop: OpenShop): Promise<OpenDoor> {
  const base = baseOf(shop.config.name);
  return openDoor(shop, {
    base,
    isHub: false,
    service: serviceOfShop(shop),
    admit: (caller) => admit(shop.config, caller),
    health: healthRoutes(base, shop.isReady),
  });
}

export async function doorOfHub(host: Host, home: OpenShop, health: Router): Promise<OpenDoor> {
  const { createHub } = await import('../hub/hub.js');
  const { name: shop = '' } = home.config;
  return openDoor(home, {
    base: '',
    isHub: true,
    service: serviceOfHub<Caller>(createHub(host), (caller) => ({ ...caller, shop })),
    admit: (caller) => admitToHub(host, home, caller),
    health,
  });
}
