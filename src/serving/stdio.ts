import { admit } from '../auth/auth.js';
import type { Credentials } from '../auth/passwords.js';
import { serveOnStdio } from '../mcp/stdio.js';
import type { Caller } from '../pipeline/pipeline.js';
import { untilIdle, type Host, type Serving } from '../hosting/host.js';
import type { OpenShop } from '../hosting/shop.js';
import { serviceOfHub, serviceOfShop } from './service.js';

export async function serveShopOnStdio(host: Host, shop: OpenShop, credentials: Credentials): Promise<Serving> {
  const { config, passwords, refusals, log } = shop;
  const signIn = async (): Promise<Caller> => admit(config, await passwords.signIn(credentials, 'stdio'));
  return closingWhenIdle(host, await serveOnStdio({ ...serviceOfShop(shop), log }, refusals, signIn));
}

/** Nobody signs in: each shop's `sign_in` user alone decides. */
export async function serveHubOnStdio(host: Host): Promise<Serving> {
  const { createHub } = await import('../hub/hub.js');
  const service = serviceOfHub<Partial<Caller>>(createHub(host), () => undefined);
  return closingWhenIdle(host, await serveOnStdio({ ...service, log: host.log }, host.refusals, async () => ({})));
}

const closingWhenIdle = (host: Host, connection: Serving): Serving => ({
  async close() {
    await untilIdle(host);
    await new Promise(setImmediate);
    await connection.close();
  },
});
