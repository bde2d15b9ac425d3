// A revenue scope and ranges of time go in. Out comes the ledger's SELECT of the orders.
import { aliased } from '../../model/derived.js';
import { materialized, startingFrom } from '../../model/planner.js';
import { batchReader, joiningReader } from '../../model/reader.js';
import { within } from '../../wordpress/calendar.js';
import { allOf, anyOf, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { idsNearDates, timeOf } from '../orders/dates.js';
import { ordersAmong, type Orders } from '../orders/every.js';
import { isListed, isListedRow } from '../orders/statuses.js';
import { orderView, type OrderView } from '../relations/orders.js';
import { storageOf } from '../settings.js';
import {
  createdInAny,
  dateOf,
  meetsConditions,
  STANDINGS,
  statusCounts,
  statusesOf,
  type Coverage,
  type SelectList,
} from './entries.js';
import { lineSumsOfAll, lineSumsOfMany, lineSumsOfOne, type LineSums } from './line-sums.js';
import { spentOn } from './refund-rules.js';
import type { RevenueScope } from './revenue-scope.js';

/** Whether an order is an entry by its status and dates. `at` is its date by the basis. */
function isEntry(revenue: RevenueScope, { ranges, withLeftOut }: Coverage, o: OrderView, at: Sql): Sql {
  const isDated = allOf(sql`${at} IS NOT NULL`, anyOf(ranges.map((range) => within(at, range))));
  if (!withLeftOut) return allOf(statusCounts(revenue, o), isDated);
  const isUndated = sql`${at} IS NULL AND ${within(o.createdAt, withLeftOut)}`;
  const isPaidFor = sql`${within(at, withLeftOut)} AND ${timeOf(o, 'paid')} IS NOT NULL AND ${spentOn(o)} > 0`;
  return sql`IF(${statusCounts(revenue, o)}, ${isDated} OR ${isUndated}, ${isPaidFor})`;
}

function standingOf(revenue: RevenueScope, o: OrderView, at: Sql): Sql {
  const isVoid = sql`${o.status} = 'refunded' OR ${o.total} > 0 AND ${o.refunded} >= ${o.total}`;
  return sql`CASE WHEN NOT ${statusCounts(revenue, o)} THEN ${STANDINGS.paidNotCounted} WHEN ${at} IS NOT NULL THEN ${STANDINGS.counted}
    WHEN ${isVoid} THEN ${STANDINGS.void} ELSE ${STANDINGS.unpaid} END`;
}

/** The orders that may be entries, under the alias `o`. */
interface OrderRows extends Orders {
  /** What they must meet beside `isEntry`. */
  readonly where: (o: OrderView) => Sql;
}

function scanOrders(revenue: RevenueScope): OrderRows {
  return {
    ...ordersAmong(revenue.scope),
    where: (o) => allOf(isListedRow(o, statusesOf(revenue)), meetsConditions(revenue, o)),
  };
}

/** Reads only the orders that were made in the ranges, or whose stored date is near them. */
function lookUpOrders(revenue: RevenueScope, { ranges }: Coverage): OrderRows {
  const { scope, basis } = revenue;
  const reader = joiningReader(scope);
  const o = orderView(scope, 'o', reader);
  const made = sql`SELECT ${o.id} AS id FROM ${o.from} WHERE ${isListed(o, statusesOf(revenue))} AND ${createdInAny(o, ranges)}`;
  const ids =
    basis === 'created' ? materialized(made) : joinSql([made, ...idsNearDates(scope, basis, ranges)], ' UNION ');
  const where = (order: OrderView): Sql =>
    allOf(isListedRow(order, statusesOf(revenue)), meetsConditions(revenue, order));
  if (storageOf(scope) === 'hpos') return { o, where, from: () => sql`${startingFrom(ids, o)} ${reader.joins()}` };

  // On posts nearly every value is meta, so the orders are chosen first, and each one's meta is then walked once.
  const batch = batchReader(
    scope,
    'postmeta',
    o.id,
    sql`SELECT ${o.id} AS id FROM ${startingFrom(ids, o)} WHERE ${where(o)}`,
  );
  return { o: orderView(scope, 'o', batch), where: () => sql`TRUE`, from: () => startingFrom(batch.select(), o) };
}

function lineSumsFor({ scope, isMostOfShop, conditions }: RevenueScope, orderId: Sql): LineSums {
  if (!isMostOfShop) return lineSumsOfMany(scope, orderId, sql`found.id`);
  return conditions.length === 0 ? lineSumsOfAll(scope, orderId) : lineSumsOfOne(scope, orderId);
}

export function selectOrders(revenue: RevenueScope, coverage: Coverage, list: SelectList): Sql {
  const { o, where, from } = revenue.isMostOfShop ? scanOrders(revenue) : lookUpOrders(revenue, coverage);
  const [at, sourceLines] = [dateOf(revenue, o), lineSumsFor(revenue, o.id)];
  const order = { id: o.id, isRefund: false, order: o, source: o, sign: sql`1`, sourceLines };
  const columns = list(
    coverage.withLeftOut
      ? {
          ...order,
          at: sql`COALESCE(${at}, ${o.createdAt})`,
          standing: standingOf(revenue, o, at),
          sourceTotal: sql`IF(${at} IS NOT NULL AND ${statusCounts(revenue, o)}, ${o.total}, ${spentOn(o)})`,
        }
      : { ...order, at, standing: sql`${STANDINGS.counted}`, sourceTotal: o.total },
  );
  const isKept = allOf(isEntry(revenue, coverage, o, at), where(o));
  return sourceLines.select(columns.map(aliased), from(), isKept);
}
