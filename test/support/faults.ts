import { sqlAbility } from './abilities.js';
import { project, serve, stopLater, type Files, type Server } from './cli.js';
import { outcomeOf } from './client.js';
import { startProxy } from './proxy.js';
import { ADMIN, generateShop, type Shop } from './shop.js';

export const counting = (name: string, table: string, more: object = {}) =>
  sqlAbility(name, `SELECT COUNT(*) AS n FROM {{${table}}}`, { n: { type: 'integer' } }, more);
export const codeOf = ({ url }: Server, name = 't-one', account = ADMIN) => outcomeOf(url, account, name);
export const readiness = async ({ origin }: Server) => (await fetch(`${origin}/readyz`)).status;
export const outagesOf = (server: Server) =>
  server.log('transport').filter(({ event }) => event.startsWith('database_'));
export const slowOnes = async (shop: Shop) =>
  (await shop.processes()).filter(({ info }) => info?.includes('wp_postmeta e'));

/** A shop, and a project that reaches it through a proxy. */
export async function behindProxy(config: any = {}, files: Files = {}, given?: Shop) {
  const shop = given ?? (await generateShop({ orders: 5 }));
  const proxy = await startProxy(shop.port);
  const url = (config.database?.url ?? shop.url).replace(`:${shop.port}/`, `:${proxy.port}/`);
  const folder = project({
    'config.yaml': shop.config({ abilities: { builtin: false }, ...config, database: { ...config.database, url } }),
    ...counting('one', 'terms'),
    ...files,
  });
  return { shop, proxy, folder, start: async () => stopLater(await serve(folder)) };
}
