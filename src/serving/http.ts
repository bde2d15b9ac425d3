import express from 'express';
import { guardHosts } from '../mcp/host-guard.js';
import { answerErrors } from '../mcp/http-errors.js';
import { listen } from '../mcp/listen.js';
import { baseOf, ENDPOINT_PATH } from '../mcp/server-info.js';
import { untilIdle, type Host, type Serving } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import { doorOfHub, doorOfShop, healthRoutes, nothingHere, type OpenDoor } from './doors.js';

/** OAuth's metadata has the shop's path after its own. */
const SHOP_PATH = /^(?:\/\.well-known\/[^/]+)?\/shops\/([^/]+)/;

const ROOT_METADATA = /^\/\.well-known\/oauth-(?:protected-resource|authorization-server)(?=\/?$)/;

export async function serveHttp(host: Host): Promise<Serving & { readonly origin: string }> {
  const { server, hasShops } = host.config();
  const health = healthRoutes('', () => isAnyReady(host.shops()));
  const [ofShops, ofHub] = [keptOpen(doorOfShop), keptOpen((home) => doorOfHub(host, home, health))];
  const named = (name: string | undefined): OpenShop | undefined =>
    host.shops().find(({ config }) => config.name === name);

  /** Looked up for each request, since shops come and go. */
  function doorFor(path: string): Promise<OpenDoor> | undefined {
    const name = hasShops ? SHOP_PATH.exec(path)?.[1] : undefined;
    const isHub = hasShops && name === undefined;
    const shop = named(isHub ? host.config().hub?.shop : name);
    return shop && (isHub ? ofHub : ofShops).doorOf(shop);
  }

  /** Some clients look for OAuth's metadata only at the root. That can stand for an endpoint while there is just one. */
  function withOnlyEndpoint(path: string): string | undefined {
    const [root] = ROOT_METADATA.exec(path) ?? [];
    if (!root || host.config().hub) return undefined;
    const [only, another] = host.shops();
    return only && !another ? root + baseOf(only.config.name) + ENDPOINT_PATH : undefined;
  }

  const web = express().disable('x-powered-by').disable('etag').set('trust proxy', server.trust_proxy);
  web.use(async (request, response, next) => {
    request.url = withOnlyEndpoint(request.path) ?? request.url;
    const door = await doorFor(request.path);
    return door ? door.routes(request, response, next) : next();
  });
  web.use(health, guardHosts(server), nothingHere(`A shop's MCP endpoint is ${baseOf('NAME')}${ENDPOINT_PATH}.`));
  web.use(answerErrors(host.log, host.refusals, undefined));

  await doorFor(ENDPOINT_PATH);
  const listening = await listen(
    web,
    server.host,
    server.port,
    'choose another port with --port, or correct "server" in the config',
  );
  return {
    origin: listening.origin,
    close: () =>
      listening.close(async () => {
        await Promise.all([ofShops.closeStreams(), ofHub.closeStreams()]);
        await untilIdle(host);
      }),
  };
}

/** A door is made when it is first needed, and goes with its shop. */
function keptOpen(open: (shop: OpenShop) => Promise<OpenDoor>): {
  doorOf(shop: OpenShop): Promise<OpenDoor>;
  closeStreams(): Promise<unknown>;
} {
  const doors = new Map<OpenShop, Promise<OpenDoor>>();
  const closeStreamsOf = (door: Promise<OpenDoor>): Promise<void> => door.then(({ closeStreams }) => closeStreams());
  return {
    doorOf(shop) {
      const known = doors.get(shop);
      if (known) return known;
      const door = open(shop);
      doors.set(shop, door);
      shop.closing.addEventListener('abort', () => {
        doors.delete(shop);
        void closeStreamsOf(door);
      });
      return door;
    },
    closeStreams: () => Promise.all([...doors.values()].map(closeStreamsOf)),
  };
}

/** One shop that is down must not take the process, and so the others, out of a load balancer. */
const isAnyReady = (shops: readonly OpenShop[]): Promise<boolean> =>
  new Promise((resolve) => {
    const probes = shops.map(async ({ isReady }) => (await isReady()) && resolve(true));
    void Promise.all(probes).then(() => resolve(false));
  });
