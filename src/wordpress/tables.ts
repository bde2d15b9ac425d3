// Which tables of the database are this site's. A network's sites, and often a staging copy, share one database.
import type { Site } from './site.js';
import { escapeLike, sql, type Rows } from './sql.js';

export interface SiteTable {
  /** Without the prefix. */
  readonly name: string;
  /** The server's estimate. */
  readonly rows: number;
  readonly bytes: number;
}

const OF_NETWORK = /^(\d+_|(blogs|blogmeta|blog_versions|site|sitemeta|signups|registration_log|users|usermeta)$)/;

export async function readSiteTables(rows: Rows, { prefix, network }: Site): Promise<SiteTable[]> {
  const found = await rows<{ name: string; estimate: number | null; bytes: number | null }>(sql`
    SELECT table_name AS name, table_rows AS estimate, data_length + index_length AS bytes FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type <> 'VIEW' AND table_name LIKE ${`${escapeLike(prefix)}%`}`);
  const tables = found
    .filter(({ name }) => name.startsWith(prefix) || name.startsWith(prefix.toLowerCase()))
    .map(({ name, estimate, bytes }) => ({
      name: name.slice(prefix.length),
      rows: Number(estimate),
      bytes: Number(bytes),
    }));
  const names = new Set(tables.map(({ name }) => name));
  const otherSites = [...names]
    .flatMap((name) => /^(.+)postmeta$/.exec(name)?.[1] ?? [])
    .filter((start) => names.has(`${start}options`));
  return tables
    .filter(({ name }) => !otherSites.some((start) => name.startsWith(start)) && !(network && OF_NETWORK.test(name)))
    .toSorted((a, b) => a.name.localeCompare(b.name));
}
