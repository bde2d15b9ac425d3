// A revenue scope and ranges of time go in. Out comes the ledger's SELECT of the refunds.
import { aliased } from '../../model/derived.js';
import { bothWays, materialized, THEN_JOIN, unindexedId } from '../../model/planner.js';
import { batchReader, joiningReader, type JoiningReader } from '../../model/reader.js';
import type { OpenRange } from '../../wordpress/calendar.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { bookedAs } from '../orders/copies.js';
import { isListed } from '../orders/statuses.js';
import { isRefundOf, REFUND } from '../orders/stored.js';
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
import { lineSumsOfOne } from './line-sums.js';
import { isFullRefund, isRepeated } from './refund-rules.js';
import type { RevenueScope } from './revenue-scope.js';

interface RefundRows {
  readonly r: OrderView;
  /** The refund's order, or a marketplace's copy of that. */
  readonly owner: OrderView;
  readonly from: Sql;
  readonly where: Sql;
}

function refundsIn({ scope, statuses }: RevenueScope, ranges: readonly OpenRange[]): RefundRows {
  const [r, owner] = [orderView(scope, 'r'), orderView(scope, 'owner')];
  return {
    r,
    owner,
    from: sql`${r.from} ${THEN_JOIN} ${owner.from} ON ${owner.id} = ${r.parentId}`,
    where: sql`${r.type} = ${REFUND} AND ${r.storedStatus} IN (${['wc-completed', ...statuses.ofRefunds]}) AND ${createdInAny(r, ranges)}`,
  };
}

/** A SELECT of the refunds whose orders count. */
function countedRefunds(revenue: RevenueScope, ranges: readonly OpenRange[]): Sql {
  const { r, owner, from, where } = refundsIn(revenue, ranges);
  const order = orderView(revenue.scope, 'o');
  return sql`
    SELECT ${r.id} AS id, ${owner.id} AS owner_id, ${order.id} AS order_id, ${r.createdAt} AS at, ${isFullRefund(r, owner, revenue.hasGiftCards)} AS is_full
    FROM ${from} ${THEN_JOIN} ${order.from} ON ${order.id} = ${bookedAs(owner)}
    WHERE ${where} AND ${isListed(order, statusesOf(revenue))} AND ${statusCounts(revenue, order)}
      AND ${meetsConditions(revenue, order)} AND NOT ${isRepeated(r, owner)}`;
}

/** How a refund's rows read its order, under the alias `o`. On posts each order's meta is walked once, however many rows it has. */
function readerOfRefunded(revenue: RevenueScope, ranges: readonly OpenRange[]): JoiningReader {
  const { scope } = revenue;
  if (storageOf(scope) === 'hpos') return joiningReader(scope);
  const { owner, from, where } = refundsIn(revenue, ranges);
  const { id } = orderView(scope, 'o');
  const batch = batchReader(
    scope,
    'postmeta',
    id,
    sql`SELECT DISTINCT ${bookedAs(owner)} AS id FROM ${from} WHERE ${where}`,
  );
  return { ...batch, joins: () => sql`LEFT JOIN (${batch.select()}) found ON found.id = ${id}` };
}

export function selectRefunds(revenue: RevenueScope, { ranges }: Coverage, list: SelectList): Sql {
  const { scope } = revenue;
  const [ofOrder, ofSource] = [readerOfRefunded(revenue, ranges), joiningReader(scope)];
  const [order, source] = [orderView(scope, 'o', ofOrder), orderView(scope, 'source', ofSource)];
  const earlier = orderView(scope, 'earlier');
  const columns = list({
    id: sql`refund.id`,
    at: sql`refund.at`,
    isRefund: true,
    standing: sql`${STANDINGS.counted}`,
    order,
    source,
    sign: sql`IF(refund.is_full, IF(${source.id} = refund.id, 0, -1), 1)`,
    sourceTotal: source.total,
    sourceLines: lineSumsOfOne(scope, source.id),
  });
  // Staff can refund an order that was never paid. No period has the sale, so none may have the refund.
  const hasDate = sql`${dateOf(revenue, order)} IS NOT NULL`;
  return sql`
    SELECT ${columns.map(aliased)} FROM ${materialized(countedRefunds(revenue, ranges))} refund
    ${THEN_JOIN} ${bothWays(sql`is_order`)} side ON refund.is_full OR NOT side.is_order
    LEFT JOIN ${earlier.from} ON refund.is_full AND NOT side.is_order
      AND ${isRefundOf(earlier, sql`refund.owner_id`)} AND ${unindexedId(earlier.id)} <= refund.id
    ${THEN_JOIN} ${source.from} ON ${source.id} = IF(side.is_order, refund.owner_id, COALESCE(${earlier.id}, refund.id))
    ${THEN_JOIN} ${order.from} ON ${order.id} = refund.order_id ${ofOrder.joins()} ${ofSource.joins()} WHERE ${hasDate}`;
}
