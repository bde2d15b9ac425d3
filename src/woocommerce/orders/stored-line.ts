import { escapeText } from 'entities';
import type { Stored } from '../../model/column.js';
import { asAmount, asId, idsByMeta, metaOf, orZero, withPoint } from '../../model/meta.js';
import { shortText, unindexedId } from '../../model/planner.js';
import { inlineReader, type Reader } from '../../model/reader.js';
import type { Scope } from '../../model/scope.js';
import { identifier, sql, subquery, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';

export type LineType = 'line_item' | 'shipping' | 'fee' | 'coupon' | 'tax' | 'gift_card' | 'pw_gift_card';

type LineTypes = LineType | readonly LineType[];

/** One row of the items table, which both order stores share. */
export interface StoredLine extends Stored {
  readonly from: Sql;
  readonly id: Sql;
  readonly orderId: Sql;
  readonly type: Sql;
  readonly name: Sql;
  /** For ORDER BY: the lines as they were added. */
  readonly position: Sql;
  meta(key: string): Sql;
  amount(key: string): Sql;
  /** A join or filter condition. */
  of(orderId: Sql, type: LineTypes): Sql;
}

export function storedLine(scope: Scope, name = 'line', reader: Reader = inlineReader(scope)): StoredLine {
  const alias = identifier(name);
  const id = sql`${alias}.order_item_id`;
  const meta = (key: string): Sql => reader.meta(LINE_META, id, key);
  return {
    scope,
    from: sql`${scope.table('woocommerce_order_items')} ${alias}`,
    id,
    orderId: sql`${alias}.order_id`,
    type: sql`${alias}.order_item_type`,
    name: sql`${alias}.order_item_name`,
    position: unindexedId(id),
    meta,
    amount: (key) => asAmount(reader.meta(LINE_META, id, key, withPoint(scope))),
    of: (orderId, type) => sql`${alias}.order_id = ${orderId} AND ${alias}.order_item_type IN (${type})`,
  };
}

/** The sum of something over an order's lines of one type. */
export function sumOfLines(scope: Scope, orderId: Sql, type: LineTypes, amountOf: (line: StoredLine) => Sql): Sql {
  const line = storedLine(scope, 'summed');
  return orZero(subquery`SELECT SUM(${amountOf(line)}) FROM ${line.from} WHERE ${line.of(orderId, type)}`);
}

/** Something of an order's first line of one type. */
export function ofFirstLine(scope: Scope, orderId: Sql, type: LineType, valueOf: (line: StoredLine) => Sql): Sql {
  const line = storedLine(scope, 'first_line');
  return subquery`SELECT ${valueOf(line)} FROM ${line.from} WHERE ${line.of(orderId, type)} ORDER BY ${line.position} LIMIT 1`;
}

/** Of a shipping line. Old orders have the instance in it too, as in flat_rate:3. */
export const methodOf = (line: StoredLine): Sql => shortText(sql`SUBSTRING_INDEX(${line.meta('method_id')}, ':', 1)`);

/** A SELECT of the ids of the lines that sold one of these products or variations. */
export const linesWithProduct = (scope: Scope, ids: readonly (string | number)[]): Sql =>
  idsByMeta(scope, LINE_META, ['_product_id', '_variation_id'], (value) => sql`${value} IN (${ids.map(String)})`);

/** WordPress stores some codes with entities and some without. */
export const spellingsOfCode = (code: string): string[] => [code, escapeText(code)];

export function hasCoupon({ scope, id }: Stored & { readonly id: Sql }, codes: readonly string[]): Sql {
  const line = storedLine(scope, 'used');
  return sql`(SELECT 1 FROM ${line.from} WHERE ${line.of(id, 'coupon')} AND ${line.name} IN (${codes.flatMap(spellingsOfCode)}) LIMIT 1)`;
}

/** Whether the line names one of these products or variations. A refund's line of a deleted product names the sold line alone. */
export function hasProduct(line: StoredLine, ids: readonly number[]): Sql {
  const soldId = asId(line.meta('_refunded_item_id'));
  const named = (key: string): Sql =>
    asId(sql`COALESCE(NULLIF(${line.meta(key)}, '0'), ${metaOf(line.scope, LINE_META, sql`sold.order_item_id`, key)})`);
  return sql`(SELECT ${named('_product_id')} IN (${ids}) OR ${named('_variation_id')} IN (${ids})
    FROM (SELECT 1) one_row LEFT JOIN ${storedLine(line.scope, 'sold').from} ON sold.order_item_id = ${soldId})`;
}
