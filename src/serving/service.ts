// What an endpoint or stdio serves: one shop, or the hub.
import { admit } from '../auth/auth.js';
import { Refusal } from '../auth/refusal.js';
import type { Host } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import type { Hub } from '../hub/hub.js';
import type { AdapterParts } from '../mcp/http-2025.js';
import { createListWatch } from '../mcp/list-watch.js';
import { createTools, type Offer } from '../mcp/tools.js';
import type { Asker, Caller } from '../pipeline/pipeline.js';

export type Service<Who = Caller> = Pick<AdapterParts<Who>, 'tools' | 'watchList'>;

export function serviceOfShop({ catalog, pipeline }: OpenShop): Service {
  const list = ({ site, user }: Caller): Offer => {
    const abilities = catalog.offeredTo(site, user);
    return { tools: abilities.map(({ tool }) => tool), prompts: catalog.promptsWith(site, abilities) };
  };
  return { tools: createTools(list, (call) => pipeline.call(call)), watchList: createListWatch(list, catalog.events) };
}

export function serviceOfHub<Who>(hub: Hub, askerOf: (caller: Who) => Asker | undefined): Service<Who> {
  return {
    tools: createTools<Who>(
      (caller) => hub.list(askerOf(caller)),
      ({ caller, ...call }) => hub.call({ ...call, asker: askerOf(caller) }),
    ),
    watchList: createListWatch<Who>((caller) => hub.glance(askerOf(caller))),
  };
}

/** The config is asked each time, since `hub` can change while a stream is open. */
export function admitToHub({ config }: Host, home: OpenShop, caller: Caller): Caller {
  const { shop, users = [] } = config().hub ?? {};
  const login = caller.user.login.toLowerCase();
  if (shop !== home.config.name || !users.some((user) => user.toLowerCase() === login))
    throw new Refusal(403, 'forbidden', 'This account may not use the hub: "hub.users" does not name it.');
  return admit(home.config, caller);
}
