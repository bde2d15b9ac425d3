import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { afterAll, beforeAll, inject } from 'vitest';
import { cli, project, serve, type Files, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { grant, SHIPPED } from '../support/relations.js';
import { newDatabaseName, openShop } from '../support/shop.js';

const folder = resolve(process.env.FLAVOR_SHOPS ?? '');
const namesIn = (parent: string) =>
  process.env.FLAVOR_SHOPS && existsSync(parent)
    ? readdirSync(parent).filter((name) => existsSync(join(parent, name, 'dump.sql.zst')))
    : [];
const names = namesIn(folder);
if (names.length === 0)
  throw new Error('FLAVOR_SHOPS must name a folder of shops, each with a dump.sql.zst. None was found.');

/** Sites with no shop are in a folder `sites` beside it. */
const sites = join(folder, '../sites');
const pathOf = (name: string, file: string) => join(names.includes(name) ? folder : sites, name, file);

/** The shops that have this file, so that each is tested on the answers that it holds. */
export const shopsWith = (file: string) => names.filter((name) => existsSync(pathOf(name, file)));

export const sitesWith = (file: string) => namesIn(sites).filter((name) => existsSync(pathOf(name, file)));

export const dumpOf = (name: string) => pathOf(name, 'dump.sql.zst');

export const read = (name: string, file: string): any => JSON.parse(readFileSync(pathOf(name, file), 'utf8'));

/** Loads a shop, and serves it with `files` to a masked client, and to one who sees personal data and cost. */
export function useShop(name: string, files: Files = {}) {
  const about = read(name, existsSync(pathOf(name, 'shop.json')) ? 'shop.json' : 'about.json');
  const listed = read(name, 'accounts.json');
  const accounts = (listed.accounts ?? listed).map((account: any) => ({
    login: account.login,
    password: account.application_password ?? account.password,
  }));
  const accountOf = (...logins: string[]) => accounts.find(({ login }: any) => logins.includes(login));
  const context = { about, accountOf } as {
    about: any;
    accountOf: typeof accountOf;
    shop: Awaited<ReturnType<typeof openShop>>;
    server: Server;
    masked: Agent;
    unmasked: Agent;
  };

  beforeAll(async () => {
    const database = newDatabaseName();
    const client = ['--no-defaults', '-uroot', '-S', inject('database').socket];
    execFileSync('mariadb', [...client, '-e', `CREATE DATABASE ${database}`]);
    execFileSync('mariadb', [...client, database], {
      input: zstdDecompressSync(readFileSync(dumpOf(name))),
    });
    context.shop = await openShop(database);
    const site = { table_prefix: about.base_prefix ?? about.prefix, blog_id: about.blog_id ?? 1 };
    await grant(context.shop, ['pii_admin', 'dpo'], 'flavor_view_cost', site.table_prefix, about.prefix);
    const limits = { failed_logins_per_minute: 10_000, max_result_bytes: 2_000_000 };
    const served = project({ 'config.yaml': context.shop.config({ database: site, limits }), ...files });
    if (Object.keys(files).length > 0) await cli(served, ['validate', '--fix']);
    context.server = await serve(served);
    const as = (...logins: string[]) => connect(context.server.url, accountOf(...logins));
    [context.masked, context.unmasked] = await Promise.all([as('admin'), as('pii_admin', 'dpo')]);
  });
  afterAll(async () => {
    await Promise.all([context.masked?.close(), context.unmasked?.close()]);
    await context.server?.stop();
  });
  return context;
}

/** No answer may depend on these. */
export async function emptyDerivedTables({ sql }: { sql: (statement: string) => Promise<any> }) {
  const tables = (await sql('SHOW TABLES'))
    .flatMap(Object.values)
    .filter((table: string) => /wc_order_stats$|wc_\w+_lookup$/.test(table));
  for (const table of tables) await sql(`DELETE FROM ${table}`);
  return tables.length;
}

/** WooCommerce's amount with our decimals: it gives every currency the shop's, and we at least the currency's own. */
export function amountIn(about: any, currency: string, amount: string | number) {
  const { woocommerce_currency: own, woocommerce_price_num_decimals: decimals } = about.get_option;
  return Number(amount).toFixed(currency === own ? Number(decimals) : Math.max(Number(decimals), 2));
}

const inUtc = (time: string | null) => time && new Date(time).toISOString().replace('.000', '');

export const byId = (rows: any[]) => rows.toSorted((a, b) => a.id - b.id);

export const columnsOf = (relation: string) =>
  SHIPPED.find(({ full_name: name }) => name === relation)!.columns.map(({ name }) => name);

export const withTimesInUtc = (row: any) =>
  Object.fromEntries(Object.entries<any>(row).map(([key, value]) => [key, key.endsWith('_at') ? inUtc(value) : value]));
