// A ledger and some meta keys go in. Out comes a SELECT with a row for each product line of its entries, and a column for each key.
import { metaOf, type Read } from '../../model/meta.js';
import { asBytes, MANY_GROUPS, materialized, THEN_JOIN, unindexedId } from '../../model/planner.js';
import { pivotReader } from '../../model/reader.js';
import { allOf, identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { storedLine } from '../orders/stored-line.js';
import type { Ledger } from './ledger.js';

/** Which line a refund's line gives back. */
export const GIVEN_BACK_KEY = '_refunded_item_id';

/** WooCommerce writes these together for each new line, and later changes them in place. So their ids nearly always follow each other. */
const AS_WRITTEN = [
  '_product_id',
  '_variation_id',
  '_qty',
  '_tax_class',
  '_line_subtotal',
  '_line_subtotal_tax',
  '_line_total',
  '_line_tax',
];

export interface MetaColumn {
  readonly name: Sql;
  readonly key: string;
  /** Works on the stored text, unless that is empty. */
  readonly clean?: Read;
  /** Gives the column its type. */
  readonly cast: Read;
}

const LINE_ID = sql`ledger.line_id`;

/** The derived table `ledger` with a row for each line, its `line_id`, and what `more` makes of that id. */
function ledgerWithLines(ledger: Ledger, keepsBare: boolean, more: (lineId: Sql) => Sql[] = () => []): Sql {
  const line = storedLine(ledger.revenue.scope);
  const isOwn = sql`${ledger.entry.sign} <> 0 AND ${line.of(ledger.entry.source_id, 'line_item')}`;
  const select = sql`SELECT ${[sql`ledger.*`, sql`${line.id} AS line_id`, ...more(line.id)]}
    FROM ${ledger.from()} ${keepsBare ? sql`LEFT JOIN` : THEN_JOIN} ${line.from} ON ${isOwn}`;
  return sql`${materialized(select)} ledger`;
}

/** Walks all of each line's meta, once for all keys. */
function byWalking(ledger: Ledger, columns: readonly MetaColumn[], keepsBare: boolean): Sql {
  const pivot = pivotReader(ledger.revenue.scope, LINE_META, LINE_ID);
  const values = columns.map(
    ({ name, key, clean, cast }) => sql`${cast(pivot.meta(LINE_META, LINE_ID, key, clean))} AS ${name}`,
  );
  const groups = [ledger.entry.entry_id, ledger.entry.source_id, LINE_ID];
  return sql`SELECT ${MANY_GROUPS} ${[sql`ledger.*`, ...values]}
    FROM ${ledgerWithLines(ledger, keepsBare)} ${pivot.joins()} GROUP BY ${groups}`;
}

const rowOf = (key: string): Sql => identifier(`at${key}`);

/** Joins the meta row that is at the key's usual place, if it is the line's and has that key. */
function joinAtPosition(table: Sql, key: string): Sql {
  const row = rowOf(key);
  return sql`LEFT JOIN ${table} ${row} ON ${row}.meta_id = ledger.first_meta_id + ${AS_WRITTEN.indexOf(key)}
    AND ${unindexedId(sql`${row}.order_item_id`)} = ${LINE_ID} AND ${asBytes(sql`${row}.meta_key`)} = ${key}`;
}

/** Reads each value where WooCommerce put it, which is nearly twice as fast. A line that has any of them elsewhere is searched. */
function byPosition(ledger: Ledger, columns: readonly MetaColumn[], keepsBare: boolean): Sql {
  const { scope } = ledger.revenue;
  const table = scope.table(LINE_META.name);
  const written = columns.map(({ key }) => key).filter((key) => key !== GIVEN_BACK_KEY);
  const isAsWritten = allOf(...written.map((key) => sql`${rowOf(key)}.meta_id IS NOT NULL`));
  function valueOf({ key, clean = (text) => text, cast }: MetaColumn): Sql {
    const searched = cast(metaOf(scope, LINE_META, LINE_ID, key, clean));
    if (key === GIVEN_BACK_KEY) return sql`IF(${ledger.entry.is_refund}, ${searched}, NULL)`;
    const text = sql`${rowOf(key)}.meta_value`;
    return sql`IF(${isAsWritten}, IF(LENGTH(${text}) > 0, ${cast(clean(text))}, NULL), ${searched})`;
  }
  const values = columns.map((column) => sql`${valueOf(column)} AS ${column.name}`);
  const lines = ledgerWithLines(ledger, keepsBare, (lineId) => [
    sql`(SELECT meta_id FROM ${table} one WHERE one.order_item_id = ${lineId} LIMIT 1) AS first_meta_id`,
  ]);
  const joins = written.map((key) => joinAtPosition(table, key));
  return sql`SELECT ${[sql`ledger.*`, ...values]} FROM ${lines} ${joinSql(joins, ' ')}`;
}

/** It has the ledger's columns too, and `line_id`. With `keepsBare`, an entry without lines has one row, whose `line_id` is NULL. */
export function selectLines(ledger: Ledger, columns: readonly MetaColumn[], keepsBare: boolean): Sql {
  const hasPositions = columns.every(({ key }) => key === GIVEN_BACK_KEY || AS_WRITTEN.includes(key));
  return (hasPositions ? byPosition : byWalking)(ledger, columns, keepsBare);
}
