// A meta table, a row's id and a key go in. Out comes an expression for the value, or for it as a number, a flag or a time.
import { convertible } from '../wordpress/collations.js';
import { utcFromLocal } from '../wordpress/local-time.js';
import { identifier, sql, subquery, type Sql } from '../wordpress/sql.js';
import { asBytes } from './planner.js';
import type { Scope } from './scope.js';

/** A meta table's name, its own id, and the column that names the row that a value belongs to. */
export interface MetaSchema {
  readonly name: string;
  readonly id: string;
  readonly owner: string;
}

export const WORDPRESS_META = {
  postmeta: { name: 'postmeta', id: 'meta_id', owner: 'post_id' },
  usermeta: { name: 'usermeta', id: 'umeta_id', owner: 'user_id' },
  termmeta: { name: 'termmeta', id: 'meta_id', owner: 'term_id' },
  commentmeta: { name: 'commentmeta', id: 'meta_id', owner: 'comment_id' },
} as const satisfies Record<string, MetaSchema>;

/** One of WordPress's by its name, or a plugin's. */
export type MetaTable = keyof typeof WORDPRESS_META | MetaSchema;

export const schemaOf = (table: MetaTable): MetaSchema => (typeof table === 'string' ? WORDPRESS_META[table] : table);

/** One key, or several of which the first that has a value counts. */
export type MetaKeys = string | Sql | readonly string[];

/** Works on a stored value inside its subquery, where naming it twice costs nothing. */
export type Read = (value: Sql) => Sql;

/** A meta value, NULL when it is empty. A subquery, since a key can be stored twice and a join would double the row. */
export function metaOf({ table }: Scope, meta: MetaTable, id: Sql, keys: MetaKeys, read?: Read): Sql {
  const { name, owner } = schemaOf(meta);
  const rows = sql`${table(name)} one WHERE one.${identifier(owner)} = ${id} AND one.meta_key IN (${keys})`;
  const value = Array.isArray(keys)
    ? subquery`SELECT ${storedValue(read)} FROM ${rows} AND one.meta_value <> '' ORDER BY FIELD(one.meta_key, ${keys}) LIMIT 1`
    : subquery`SELECT ${storedValue(read)} FROM ${rows} LIMIT 1`;
  return read ? value : convertible(value);
}

/** The same, where the meta row's own id is known. */
export function metaAt({ table }: Scope, meta: MetaTable, metaId: Sql, read?: Read): Sql {
  const { name, id } = schemaOf(meta);
  return subquery`SELECT ${storedValue(read)} FROM ${table(name)} one WHERE one.${identifier(id)} = ${metaId}`;
}

const storedValue = (read?: Read): Sql =>
  read ? sql`IF(one.meta_value = '', NULL, ${read(sql`one.meta_value`)})` : nullIfEmpty(sql`one.meta_value`);

/** A SELECT of `id` and `value`, for every row that has one of these keys. */
export function metaRows({ table }: Scope, meta: MetaTable, keys: readonly string[]): Sql {
  const { name, owner } = schemaOf(meta);
  return sql`SELECT ${identifier(owner)} AS id, meta_value AS value FROM ${table(name)} WHERE meta_key IN (${keys})`;
}

/** A SELECT of `id`, which may repeat, for the rows in which one of these keys has a value that passes. */
export function idsByMeta({ table }: Scope, meta: MetaTable, keys: readonly string[], test: (value: Sql) => Sql): Sql {
  const { name, owner } = schemaOf(meta);
  return sql`SELECT ${identifier(owner)} AS id FROM ${table(name)} WHERE meta_key IN (${keys}) AND ${test(sql`meta_value`)}`;
}

export const nullIfEmpty = (text: Sql): Sql => sql`NULLIF(${text}, '')`;

export const firstFilled = (values: readonly Sql[]): Sql => sql`COALESCE(${values.map(nullIfEmpty)})`;

export const joinedName = (first: Sql, last: Sql): Sql =>
  nullIfEmpty(sql`TRIM(CONCAT_WS(' ', TRIM(${first}), TRIM(${last})))`);

export const asDecimal = (text: Sql): Sql => sql`CAST(${text} AS DECIMAL(26,8))`;

/**
 * Imports store amounts such as 240,59, 1.240,59 and $1 240.59. The last separator is the decimal point, unless it is a
 * comma before three digits in a shop whose decimal separator is another.
 */
export function withPoint({ decimalSeparator }: Scope): Read {
  const thousands = decimalSeparator === ',' ? '' : '|(?<!^0),(?=[0-9]{3}$)';
  return (text) => {
    const bare = sql`REGEXP_REPLACE(${text}, '[^0-9.,-]', '')`;
    return sql`IF(LOCATE(',', ${asBytes(text)}) OR LOCATE(' ', ${asBytes(text)}) OR ASCII(${text}) NOT BETWEEN 45 AND 57,
      REPLACE(REGEXP_REPLACE(${bare}, ${`[.,](?=.*[.,])${thousands}`}, ''), ',', '.'), ${text})`;
  };
}

export const orZero = (amount: Sql): Sql => sql`COALESCE(${amount}, 0)`;

export const asAmount = (text: Sql): Sql => orZero(asDecimal(text));

export const asId = (text: Sql): Sql => sql`CAST(${text} AS UNSIGNED)`;

/** WordPress writes 0 for no id. */
export const idOrNull = (text: Sql): Sql => sql`NULLIF(${asId(text)}, 0)`;

export const isYes = (text: Sql): Sql => sql`COALESCE(${text} IN ('yes', '1', 'true'), FALSE)`;

/** Not FROM_UNIXTIME, which answers in the server's time zone. */
export const fromUnix = (text: Sql): Sql =>
  sql`(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF(CAST(${text} AS SIGNED), 0) SECOND)`;

export const isDateText = (text: Sql): Sql => sql`LOCATE('-', ${text}) = 5`;

/** Without any offset, which MySQL would apply and MariaDB ignore. */
export const onTheClock = (text: Sql): Sql => sql`CAST(LEFT(${text}, 19) AS DATETIME)`;

/** In UTC, for a time whose text ends in an offset. NULL for any other. */
export function byOwnOffset(text: Sql): Sql {
  const written = sql`NULLIF(REPLACE(REGEXP_SUBSTR(SUBSTRING(${text}, 20), 'Z|[+-][0-9]{2}:?[0-9]{2}'), 'Z', '+00:00'), '')`;
  const offset = sql`CONCAT(LEFT(${written}, 3), ':', RIGHT(${written}, 2))`;
  return sql`IF(LENGTH(${text}) > 19, CONVERT_TZ(${onTheClock(text)}, ${offset}, '+00:00'), NULL)`;
}

/** A date that is stored as Unix seconds, or else as text that is local time unless it names an offset. */
export function asUtc({ site }: Scope): Read {
  return (text) => {
    const ofText = sql`COALESCE(${byOwnOffset(text)}, ${utcFromLocal(onTheClock(text), site.timezone)})`;
    return sql`IF(${isDateText(text)}, ${ofText}, ${fromUnix(text)})`;
  };
}
