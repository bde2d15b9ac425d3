// A source's people go in. Out comes a SELECT of them with the figures of their orders, such as what they spent.
import { orZero } from '../../model/meta.js';
import { bothWays, MANY_GROUPS, materialized, unindexedId, UNSORTED } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { bareDigest, emailDigest } from '../../woocommerce/customers/identity.js';
import type { CustomerSource } from '../../woocommerce/customers/source.js';
import { ordersAmong } from '../../woocommerce/orders/every.js';
import { isListedRow } from '../../woocommerce/orders/statuses.js';
import { REFUND } from '../../woocommerce/orders/stored.js';
import { orderView, type OrderView } from '../../woocommerce/relations/orders.js';
import { spentOn } from '../../woocommerce/revenue/refund-rules.js';
import { identifier, sql, Sql } from '../../wordpress/sql.js';

/** Each figure's aggregate, and what it is taken of. */
const FIGURES = {
  orders: ['SUM', () => sql`1`],
  spent: ['SUM', ({ spent }) => spent],
  first_order_at: ['MIN', ({ o }) => o.createdAt],
  last_order_at: ['MAX', ({ o }) => o.createdAt],
  has_bought: ['MAX', ({ o, withProduct }) => (withProduct ? sql`${o.id} IN (${withProduct})` : sql`FALSE`)],
  any_buyer_id: ['MAX', ({ o }) => o.customer_id],
} satisfies Record<string, [string, (order: { o: OrderView; spent: Sql; withProduct?: Sql }) => Sql]>;

export type PurchaseFigure = keyof typeof FIGURES;

export interface PurchaseQuery {
  readonly figures: readonly PurchaseFigure[];
  /** Without it a person has one row, whose `spent` is that in the shop's currency. */
  readonly byCurrency?: boolean;
  /** A SELECT of `id`: the orders that can be theirs. Without it, all are read. */
  readonly orderIds?: Sql;
  /** A SELECT of the ids of the orders that `has_bought` tells of. */
  readonly withProduct?: Sql;
}

const aggregates = (figures: PurchaseQuery['figures'], valueOf: (name: PurchaseFigure) => Sql): Sql[] =>
  figures.map((name) => sql`${new Sql(FIGURES[name][0])}(${valueOf(name)}) AS ${identifier(name)}`);

/** A row for each user and e-mail. For all orders, a join to all refunds and a plain scan beat look-ups by index. */
function sumsByBuyer(scope: Scope, { figures, byCurrency, orderIds, withProduct }: PurchaseQuery): Sql {
  const { o, from } = ordersAmong(scope, orderIds);
  const r = orderView(scope, 'r');
  const refunds = sql`LEFT JOIN (
    SELECT ${unindexedId(r.parentId)} AS order_id, -SUM(${r.total}) AS amount FROM ${r.from} WHERE ${r.type} = ${REFUND} GROUP BY 1
  ) refunds ON refunds.order_id = ${o.id}`;
  const hasSpent = figures.includes('spent');
  const kept = hasSpent ? spentOn(o, orderIds ? o.refunded : orZero(sql`refunds.amount`)) : sql`0`;
  const spent = byCurrency || !hasSpent ? kept : sql`IF(${o.currency} = ${scope.currency}, ${kept}, 0)`;
  const keys = [
    sql`${o.customer_id} AS buyer_id`,
    sql`${bareDigest(o.email)} AS digest`,
    ...(byCurrency ? [sql`${o.currency} AS currency`] : []),
  ];
  const sums = aggregates(figures, (name) => FIGURES[name][1]({ o, spent, withProduct }));
  const where = sql`${isListedRow(o)} AND ${o.is_counted}`;
  return sql`SELECT ${[...keys, ...sums]} FROM ${from()} ${hasSpent && !orderIds ? refunds : sql``}
    WHERE ${where} GROUP BY ${keys.map((_, index) => index + 1)} ${UNSORTED}`;
}

/**
 * For the people of a WITH clause named `person`, a SELECT of their columns and the query's figures, which are NULL for
 * someone with no orders. By currency, a person may have one such row beside the others.
 */
export function purchases(scope: Scope, source: CustomerSource, query: PurchaseQuery): Sql {
  // Each sum is offered twice, under its user and under its e-mail, so that one equality join finds its people.
  const ways = sql`${bothWays(sql`by_user`)} way`;
  const claim = (userId: Sql, digest: Sql): Sql =>
    sql`CAST(IF(way.by_user, CAST(${userId} AS BINARY), ${digest}) AS BINARY(32))`;
  const offered = materialized(sql`
    SELECT placed.*, ${claim(sql`buyer_id`, sql`digest`)} AS claim FROM (${sumsByBuyer(scope, query)}) placed
    JOIN ${ways} ON IF(way.by_user, buyer_id IS NOT NULL, ${source.claimsUsersOrders} OR buyer_id IS NULL)`);
  const claims = materialized(sql`
    SELECT ref, user_id, email, way.by_user, ${claim(sql`user_id`, emailDigest(sql`email`))} AS claim
    FROM person JOIN ${ways} ON IF(way.by_user, user_id IS NOT NULL, user_id IS NULL OR email IS NOT NULL)`);
  const keys = [sql`ref`, ...(query.byCurrency ? [sql`currency`] : [])];
  return sql`
    SELECT ${MANY_GROUPS} ${keys}, MAX(user_id) AS user_id, MAX(email) AS email, ${aggregates(query.figures, identifier)}
    FROM ${claims} claims LEFT JOIN ${offered} offered ON offered.claim = claims.claim AND (by_user OR (buyer_id = user_id) IS NOT TRUE)
    GROUP BY ${keys}`;
}
