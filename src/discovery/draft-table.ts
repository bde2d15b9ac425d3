// A plugin's table goes in, and the draft of its relation comes out. The schema gives the types.
import { typeOfSql } from '../model/conversion.js';
import { matchPiiColumn } from '../model/privacy/classifier.js';
import { lacksWooCommerce } from '../woocommerce/plugins.js';
import { identifier, sql, type Sql } from '../wordpress/sql.js';
import { namesFor, type Draft, type DraftColumn } from './draft.js';
import type { Field } from './field.js';
import { isSecretField, judge } from './judge.js';
import { clockOf, isUnixTime, MAX_CHARACTERS, SAMPLE_ROWS, sampleOf, type Sample } from './sample.js';
import type { Survey } from './survey.js';

interface StoredColumn {
  readonly name: string;
  readonly type: string;
  /** Such as enum('a','b'). */
  readonly definition: string;
  readonly isPrimary: number;
}

const LINKS = new Map(Object.entries({ user_id: 'site.users', wp_user_id: 'site.users', post_id: 'site.posts' }));
/** Another plugin's order_id names its own orders. */
const SHOP_LINKS = new Map(Object.entries({ order_id: 'shop.orders', product_id: 'shop.products' }));
const OF_SHOP = /^(wc|woocommerce)_/;

/** Every text in such a table may be one. */
const OF_SECRETS = /(^|_)(tokens?|keys|secrets?|passwords?|credentials?|oauth\d?|2fa|otp)(_|$)/i;

function fieldOf({ name: key, type: sqlType, definition }: StoredColumn, sample: Sample, linksTo?: string): Field {
  const type = sqlType === 'time' ? 'text' : typeOfSql(sqlType);
  if (sqlType === 'enum') {
    const choices = Array.from(definition.matchAll(/'((?:[^']|'')*)'/g), ([, one = '']) => one.replaceAll("''", "'"));
    return { key, type, choices: new Map(choices.map((one) => [one, ''])) };
  }
  if (type === 'time') return { key, type, stored: clockOf(key) };
  if (type !== 'integer') return { key, type: type === 'text' ? undefined : type };
  if (linksTo) return { key, type, target: { relation: linksTo } };
  if (isUnixTime(key, sample)) return { key };
  const isFlag = definition.startsWith('tinyint(1)') && sample.values.every((value) => value === '0' || value === '1');
  return { key, type: isFlag && /^(is|has)_|^(enabled|active)$/i.test(key) ? 'boolean' : type };
}

/** Undefined if no column of it can be offered. */
export async function draftTable({ scope }: Survey, table: string, relation: string): Promise<Draft | undefined> {
  const { site } = scope;
  const stored = await scope.rows<StoredColumn>(sql`
    SELECT column_name AS name, LOWER(CAST(data_type AS CHAR)) AS type, CAST(column_type AS CHAR) AS definition,
      column_key = 'PRI' AS isPrimary
    FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ${site.table(table)} ORDER BY ordinal_position`);
  const isReadable = ({ type }: StoredColumn): boolean =>
    (type === 'time' || typeOfSql(type) !== undefined) && !(OF_SECRETS.test(table) && typeOfSql(type) === 'text');
  const kept = stored.filter((column) => isReadable(column) && !isSecretField({ key: column.name }));
  if (kept.length === 0) return undefined;

  const primary = stored.filter(({ isPrimary }) => isPrimary);
  const newestFirst = primary.map(({ name }) => sql`${identifier(name)} DESC`);
  const start = ({ name }: StoredColumn, index: number): Sql =>
    sql`LEFT(CAST(${identifier(name)} AS CHAR), ${MAX_CHARACTERS}) AS ${identifier(`sampled ${index}`)}`;
  const rows = await scope.rows<Record<string, string | null>>(sql`
    SELECT ${kept.map(start)} FROM ${scope.table(table)}
    ${primary.length > 0 ? sql`ORDER BY ${newestFirst}` : sql``} LIMIT ${SAMPLE_ROWS}`);

  const names = namesFor(kept.map(({ name }) => name));
  const links: Record<string, { to: string; by: string }> = {};
  const isOfShop = OF_SHOP.test(table) && !lacksWooCommerce(site);
  const columns = kept.map((column, index): DraftColumn => {
    const [own, name] = [column.name.toLowerCase(), names.get(column.name) as string];
    const to = LINKS.get(own) ?? (isOfShop ? SHOP_LINKS.get(own) : undefined);
    const sample = sampleOf(rows.map((row) => row[`sampled ${index}`]));
    const isKnownPersonal = matchPiiColumn(table.toLowerCase(), own) !== undefined;
    const verdict = judge(fieldOf(column, sample, to), sample, { isKnownPersonal });
    if (to && verdict.canLink) links[name.replace(/_id$/, '')] = { to, by: name };
    return {
      ...verdict,
      name,
      keys: { sql: name === own ? undefined : identifier(column.name).text, ...verdict.keys },
    };
  });
  if (columns.every(({ question }) => question)) return undefined;

  const keyName = primary.length === 1 ? names.get(primary[0]?.name ?? '') : undefined;
  const key = columns.find(({ name, keys, question }) => name === keyName && !keys.personal && !keys.cost && !question);
  const leftOut = stored.length - kept.length;
  return {
    head: { relation, description: `The table ${table}.`, table, key: key?.name === 'id' ? undefined : key?.name },
    columns,
    links,
    notes: leftOut > 0 ? [`Columns that may hold a secret or raw bytes are left out: ${leftOut}.`] : [],
  };
}
