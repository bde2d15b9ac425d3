// An order's id goes in. Out come the sums of its lines that revenue needs, read in the way that suits how many orders there are.
import { asDecimal, orZero, withPoint } from '../../model/meta.js';
import { asBytes, MANY_GROUPS, THEN_JOIN, unindexedId } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { QUANTITY_KEY } from '../orders/line-amounts.js';
import { storedLine, sumOfLines, type LineType, type StoredLine } from '../orders/stored-line.js';
import { couponDiscountOf } from './discounts.js';

const SUMS = {
  items: ['line_item', (line) => line.amount(QUANTITY_KEY)],
  discount: ['coupon', couponDiscountOf],
  fees: ['fee', (line) => line.amount('_line_total')],
} satisfies Record<string, [LineType, (line: StoredLine) => Sql]>;

export interface LineSums {
  sum(name: keyof typeof SUMS): Sql;
  /** The statement, with what the sums that were used need. Called last. */
  select(columns: readonly Sql[], from: Sql, where: Sql): Sql;
}

/** A subquery for each sum, which walks from the order to its lines and on to their meta. It fits into any statement. */
export const lineSumsOfOne = (scope: Scope, orderId: Sql): LineSums => ({
  sum: (name) => sumOfLines(scope, orderId, SUMS[name][0], SUMS[name][1]),
  select: (columns, from, where) => sql`SELECT ${columns} FROM ${from} WHERE ${where}`,
});

/** Walks each order's lines once for all sums: right for a small share of the orders. `firstId` is the order's id in the statement's first table. */
export function lineSumsOfMany(scope: Scope, orderId: Sql, firstId: Sql): LineSums {
  const line = storedLine(scope, 'summed');
  const types = new Set<LineType>();
  return {
    sum(name) {
      const [type, amountOf] = SUMS[name];
      types.add(type);
      return orZero(sql`SUM(IF(${asBytes(line.type)} = ${type}, ${amountOf(line)}, NULL))`);
    },
    select: (columns, from, where) =>
      types.size === 0
        ? lineSumsOfOne(scope, orderId).select(columns, from, where)
        : sql`SELECT ${MANY_GROUPS} ${columns} FROM ${from}
            LEFT JOIN ${line.from} ON ${line.orderId} = ${orderId} AND ${asBytes(line.type)} IN (${[...types]})
            WHERE ${where} GROUP BY ${firstId}`,
  };
}

/** Starts from the index on the key, since nearly half of all lines are products. A key that is stored twice leaves `amount` NULL. */
function itemsOfEveryOrder(scope: Scope): Sql {
  const line = storedLine(scope);
  const quantity = orZero(asDecimal(withPoint(scope)(sql`quantity.meta_value`)));
  return sql`
    SELECT ${MANY_GROUPS} ${unindexedId(line.orderId)} AS id, IF(COUNT(*) = COUNT(DISTINCT ${line.id}), SUM(${quantity}), NULL) AS amount
    FROM ${scope.table(LINE_META.name)} quantity ${THEN_JOIN} ${line.from} ON ${line.id} = quantity.order_item_id
    WHERE quantity.meta_key = ${QUANTITY_KEY} AND ${asBytes(line.type)} = 'line_item' GROUP BY 1`;
}

function sumOfEveryOrder(scope: Scope, name: keyof typeof SUMS): Sql {
  const [line, [type, amountOf]] = [storedLine(scope), SUMS[name]];
  return sql`SELECT ${unindexedId(line.orderId)} AS id, SUM(${amountOf(line)}) AS amount FROM ${line.from}
    WHERE ${asBytes(line.type)} = ${type} GROUP BY 1`;
}

/** Sums the lines of the whole shop in one pass, and joins them to the order: right for most of the orders, and four times as fast. */
export function lineSumsOfAll(scope: Scope, orderId: Sql): LineSums {
  const joins = new Map<string, Sql>();
  return {
    sum(name) {
      const alias = identifier(`all_${name}`);
      const sums = name === 'items' ? itemsOfEveryOrder(scope) : sumOfEveryOrder(scope, name);
      joins.set(name, sql`LEFT JOIN (${sums}) ${alias} ON ${alias}.id = ${orderId}`);
      const amount =
        name === 'items'
          ? sql`COALESCE(${alias}.amount, ${lineSumsOfOne(scope, orderId).sum(name)})`
          : sql`${alias}.amount`;
      return sql`IF(${alias}.id IS NULL, 0, ${amount})`;
    },
    select: (columns, from, where) =>
      sql`SELECT ${columns} FROM ${from} ${joinSql([...joins.values()], ' ')} WHERE ${where}`,
  };
}
