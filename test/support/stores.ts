import { afterAll, beforeAll, expect } from 'vitest';
import { project, serve, type Files, type Server } from './cli.js';
import { connect, type Agent } from './client.js';
import { ADMIN, DPO, generateShop, SHARED_SECRET, type Shop } from './shop.js';

export interface Store {
  shop: Shop;
  server: Server;
  masked: Agent;
  unmasked: Agent;
}

export const STORAGES = ['hpos', 'posts'] as const;

/** Serves one generated shop. `prepare` changes it first, so that nothing has to wait for the server to notice. */
export async function openStore(
  plan: object,
  prepare?: (shop: Shop) => Promise<unknown>,
  config: object = {},
  files: Files = {},
) {
  const shop = await generateShop(plan);
  await prepare?.(shop);
  const settings = shop.config({ limits: { max_result_bytes: 4_000_000 }, ...config });
  const server = await serve(project({ 'config.yaml': settings, ...SHARED_SECRET, ...files }));
  const [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
  return { shop, server, masked, unmasked };
}

export const closeStore = ({ server, masked, unmasked }: Store) =>
  Promise.all([masked.close(), unmasked.close()]).then(() => server.stop());

/** The same shop in each order store. */
export function useStores(plan: object, prepare?: (shop: Shop) => Promise<unknown>, files: Files = {}) {
  const stores = {} as Record<(typeof STORAGES)[number], Store>;
  beforeAll(async () => {
    for (const storage of STORAGES) stores[storage] = await openStore({ ...plan, storage }, prepare, {}, files);
  });
  afterAll(() => Promise.all(Object.values(stores).map(closeStore)));

  /** An unmasked caller's answer, or error, on which the two must agree. */
  async function attemptBoth(name: string, input: object = {}) {
    const [hpos, posts] = await Promise.all(STORAGES.map((storage) => stores[storage].unmasked.attempt(name, input)));
    expect(posts, `${name} ${JSON.stringify(input)}`).toEqual(hpos);
    return hpos;
  }
  async function fromBoth(name: string, input: object = {}) {
    const answer = await attemptBoth(name, input);
    expect(answer.message, `${name} ${JSON.stringify(input)}`).toBeUndefined();
    return answer;
  }
  return { stores, fromBoth, attemptBoth };
}
