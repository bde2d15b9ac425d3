// What every section of the site's health works from.
import type { Scope } from '../../model/scope.js';
import { isHarmlessName } from '../../model/privacy/content.js';
import { maybeUnserialize, type PhpData } from '../../wordpress/php-serialized.js';
import { readOptions } from '../../wordpress/site.js';
import { sql } from '../../wordpress/sql.js';

export interface Checkup {
  readonly scope: Scope;
  options(this: void): Promise<Options>;
  /** In Unix seconds. For a backup, the start of the day that it takes for today. */
  readonly now: number;
  /** Adds a sentence to the notice. It gives null, which stands for what cannot be told. */
  explain(this: void, reason: string): null;
}

type Options = ReadonlyMap<string, PhpData>;

export const UPDATE_CHECKS = ['core', 'plugins', 'themes'].map((kind) => `_site_transient_update_${kind}`);
export const ORDER_SYNC = 'woocommerce_custom_orders_table_data_sync_enabled';

/** A network keeps these for all its sites. */
const OF_NETWORK = [...UPDATE_CHECKS, 'registration'];
const OF_SITE = ['cron', 'blog_public', 'users_can_register', 'default_role', ORDER_SYNC, 'woocommerce_coming_soon'];

/** Those of every section at once. */
export async function readCheckedOptions({ rows, site, table }: Scope): Promise<Options> {
  const { network } = site;
  const [own, shared = []] = await Promise.all([
    readOptions(rows, site.table('options'), network ? OF_SITE : [...OF_SITE, ...UPDATE_CHECKS]),
    network &&
      rows<{ name: string; value: string | null }>(sql`
        SELECT meta_key AS name, meta_value AS value FROM ${table('sitemeta')}
        WHERE site_id = ${network.id} AND meta_key IN (${OF_NETWORK})`),
  ]);
  return new Map([...own, ...shared.map(({ name, value }) => [name, maybeUnserialize(value ?? '')] as const)]);
}

const TRANSIENT = /^_(site_)?transient_(timeout_)?/;
const LONGEST_NAME = 100;

/** The name of an option or a hook. One that is made for a person or a request is cut to its first words, and ends in `*`. */
export function groupOfName(name: string): string {
  const [start = ''] = TRANSIENT.exec(name) ?? [];
  if (start === '' && name.length <= LONGEST_NAME && !/@|%40|\d{6}/.test(name) && isHarmlessName(name)) return name;
  // The part of an address before its @ can itself be two words.
  const before = name.slice(start.length).replace(/([^_]*_)?[^_]*(@|%40).*/s, '');
  return `${start}${/^_?([a-z]{1,15}[_-]){0,2}/i.exec(before)?.[0] ?? ''}*`;
}

/** The sum for each group of names, the largest first. */
export function sumsByName(amounts: readonly (readonly [name: string, amount: number])[]): [string, number][] {
  const sums = new Map<string, number>();
  for (const [name, amount] of amounts) sums.set(groupOfName(name), (sums.get(groupOfName(name)) ?? 0) + amount);
  return [...sums].toSorted(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b));
}
