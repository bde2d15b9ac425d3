import type { Columns } from '../../model/column.js';
import { idOrNull, nullIfEmpty, orZero } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import { joiningReader, type Reader } from '../../model/reader.js';
import type { Caution } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { redactVisitorText } from '../../model/privacy/visitor-text.js';
import { toMany, toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { identifier, sql, subquery, type Sql } from '../../wordpress/sql.js';
import { customerKey, userIdIn } from '../customers/identity.js';
import { timeOf } from '../orders/dates.js';
import { LINE_AMOUNTS, shownAmounts } from '../orders/line-amounts.js';
import { createdNear, ofNumbers, ofStatuses, ofUsers } from '../orders/lookups.js';
import { numberOf } from '../orders/numbers.js';
import { isListed } from '../orders/statuses.js';
import { methodOf, ofFirstLine, sumOfLines, type LineType } from '../orders/stored-line.js';
import { isRefundOf, ORDER_STORES, storedOrder, type StoredOrder } from '../orders/stored.js';
import { RENEWAL_KEY } from '../plugins/subscriptions.js';
import { isCounted } from '../revenue/revenue.js';
import { byStore, orderStorageOf, storageOf } from '../settings.js';
import { PERSONAL_COLUMNS, shipsElsewhere } from './order-people.js';

export const ATTRIBUTION = '_wc_order_attribution_';

/** NULLIF would hide the index on the customer. A join of the row to itself gives the same NULL, and keeps it. */
function hposCustomer(o: StoredOrder): Sql {
  if (!o.reader.joinsFreely) return sql`NULLIF(${o.own('customer_id')}, 0)`;
  const alias = identifier(`${o.alias}_of_user`);
  const on = sql`${alias}.id = ${o.id} AND ${alias}.customer_id > 0`;
  return o.reader.joined({ alias, table: 'wc_orders', on }, 'customer_id');
}

function refundedOf({ scope, id }: StoredOrder): Sql {
  const r = orderView(scope, 'refunded');
  return orZero(subquery`SELECT -SUM(${r.total}) FROM ${r.from} WHERE ${isRefundOf(r, id)}`);
}

function keyOf(o: StoredOrder): Sql {
  const { customer_id: userId, email }: OrderView = viewOf(o, COLUMNS);
  return sql`COALESCE(${customerKey(o.scope, userId, email)}, CONCAT('order:', ${o.id}))`;
}

/** The sum of one amount over its lines of one type, as each is shown. */
function sumOf(o: StoredOrder, type: LineType, amount: keyof typeof LINE_AMOUNTS): Sql {
  const { currency }: OrderView = viewOf(o, COLUMNS);
  return sumOfLines(o.scope, o.id, type, (line) => LINE_AMOUNTS[amount](shownAmounts(line, currency)));
}

const LATER_COLUMNS = {
  subtotal: {
    type: 'money',
    notNull: true,
    isLater: true,
    meaning: 'Its products before discounts, without tax.',
    sql: (o): Sql => sumOf(o, 'line_item', 'subtotal'),
  },
  fees: {
    type: 'money',
    notNull: true,
    isLater: true,
    meaning: 'Its fees, without tax. A negative one is a discount.',
    sql: (o): Sql => sumOf(o, 'fee', 'total'),
  },
  shipping_title: {
    type: 'name',
    isLater: true,
    meaning: 'The name of its first shipping line, as the customer saw it.',
    sql: (o) => ofFirstLine(o.scope, o.id, 'shipping', (line) => shortText(nullIfEmpty(line.name))),
  },
  created_via: {
    type: 'text',
    isLater: true,
    meaning: 'How it was made, such as checkout, store-api, admin or rest-api.',
    sql: byStore<StoredOrder>({
      hpos: (o) => nullIfEmpty(o.operational('created_via')),
      posts: (o) => shortText(o.meta('_created_via')),
    }),
  },
  is_renewal: {
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning: 'Whether it renews a subscription.',
    sql: (o) => sql`(${o.meta(RENEWAL_KEY)} IS NOT NULL)`,
  },
  has_customer_note: {
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning: 'Whether the customer wrote a note at checkout.',
    sql: (o) => sql`(${PERSONAL_COLUMNS.customer_note.sql(o)} IS NOT NULL)`,
  },
  ships_elsewhere: {
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning: 'Whether it has a shipping address other than its billing address. Names are not compared.',
    sql: shipsElsewhere,
  },
} satisfies Columns<StoredOrder>;

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The order's id.", sql: (o) => o.id },
  order_number: {
    type: 'text',
    notNull: true,
    meaning: 'The number that the customer sees. It is the id, unless a plugin numbers the orders.',
    sql: numberOf,
    indexPredicate: ofNumbers,
  },
  status: {
    type: 'text',
    notNull: true,
    meaning: 'Such as processing or completed, with no wc- in front.',
    sql: (o) => sql`IF(${o.storedStatus} LIKE 'wc-%', SUBSTRING(${o.storedStatus}, 4), ${o.storedStatus})`,
    indexPredicate: ofStatuses,
  },
  is_counted: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether revenue counts the order. By default, pending, failed and cancelled ones are left out.',
    sql: isCounted,
  },
  currency: {
    type: 'text',
    notNull: true,
    meaning: "The currency of the order's amounts.",
    sql: byStore<StoredOrder>({
      hpos: (o) => sql`COALESCE(${nullIfEmpty(o.own('currency'))}, ${o.scope.currency})`,
      posts: (o) => sql`COALESCE(${shortText(o.meta('_order_currency'), 10)}, ${o.scope.currency})`,
    }),
  },
  created_at: {
    type: 'time',
    meaning: 'When the order was made.',
    sql: (o) => o.createdAt,
    indexPredicate: (o, lookup) => createdNear(o, lookup, 'listed'),
  },
  paid_at: {
    type: 'time',
    meaning: 'When it was paid.',
    sql: (o) => timeOf(o, 'paid'),
  },
  completed_at: {
    type: 'time',
    meaning: 'When it was completed.',
    sql: (o) => timeOf(o, 'completed'),
  },
  total: {
    type: 'money',
    notNull: true,
    meaning: 'What was charged, with tax and shipping. A refund does not lower it.',
    sql: byStore<StoredOrder>({
      hpos: (o) => orZero(o.own('total_amount')),
      // The oldest refunds have their amount alone. Few rows get that far, so the key is kept out of a pivot.
      posts: (o) =>
        sql`COALESCE(${o.amount('_order_total')}, -${storedOrder(o.scope, o.alias).amount('_refund_amount')}, 0)`,
    }),
  },
  tax: {
    type: 'money',
    notNull: true,
    meaning: 'Its tax, that on shipping included.',
    sql: byStore<StoredOrder>({
      hpos: (o) => sql`(${orZero(o.own('tax_amount'))} + ${orZero(o.operational('shipping_tax_amount'))})`,
      posts: (o) => sql`(${orZero(o.amount('_order_tax'))} + ${orZero(o.amount('_order_shipping_tax'))})`,
    }),
  },
  shipping: {
    type: 'money',
    notNull: true,
    meaning: 'Its shipping, without tax.',
    sql: byStore<StoredOrder>({
      hpos: (o) => orZero(o.operational('shipping_total_amount')),
      posts: (o) => orZero(o.amount('_order_shipping')),
    }),
  },
  discount: {
    type: 'money',
    notNull: true,
    meaning: 'Its discount, without tax.',
    sql: byStore<StoredOrder>({
      hpos: (o) => orZero(o.operational('discount_total_amount')),
      posts: (o) => orZero(o.amount('_cart_discount')),
    }),
  },
  refunded: { type: 'money', notNull: true, meaning: 'The sum of its refunds, as a positive amount.', sql: refundedOf },
  customer_id: {
    type: 'integer',
    meaning: 'The WordPress user. NULL for a guest.',
    sql: byStore<StoredOrder>({ hpos: hposCustomer, posts: (o) => idOrNull(o.meta('_customer_user')) }),
    indexPredicate: (o, lookup) =>
      lookup.is === 'one of' && storageOf(o.scope) === 'posts' ? ofUsers(o, lookup.values) : undefined,
  },
  customer_key: {
    type: 'text',
    notNull: true,
    meaning: "The same for all of one customer's orders, a guest's too. It tells nothing personal.",
    sql: keyOf,
    indexPredicate: (o, lookup) => (lookup.is === 'one of' ? ofUsers(o, lookup.values.map(userIdIn)) : undefined),
  },
  payment_method: {
    type: 'text',
    meaning: "The gateway's id, such as bacs or stripe.",
    sql: byStore<StoredOrder>({
      hpos: (o) => nullIfEmpty(o.own('payment_method')),
      posts: (o) => shortText(o.meta('_payment_method')),
    }),
  },
  shipping_method: {
    type: 'text',
    meaning: "The id of its first shipping line's method, such as flat_rate.",
    sql: (o) => ofFirstLine(o.scope, o.id, 'shipping', methodOf),
  },
  transaction_id: {
    type: 'text',
    meaning: "The gateway's id for the payment.",
    sql: byStore<StoredOrder>({
      hpos: (o) => nullIfEmpty(o.own('transaction_id')),
      posts: (o) => shortText(o.meta('_transaction_id')),
    }),
  },
  source: {
    type: 'text',
    meaning:
      "Where the customer came from, by WooCommerce's order attribution: the source, or else the kind of source.",
    sql: (o) =>
      shortText(redactVisitorText(o.scope, o.meta([`${ATTRIBUTION}utm_source`, `${ATTRIBUTION}source_type`]), 'email')),
  },
  campaign: {
    type: 'text',
    meaning: 'The UTM campaign.',
    sql: (o) => shortText(redactVisitorText(o.scope, o.meta(`${ATTRIBUTION}utm_campaign`), 'email')),
  },
  medium: {
    type: 'text',
    meaning: 'The UTM medium, such as email.',
    sql: (o) => shortText(redactVisitorText(o.scope, o.meta(`${ATTRIBUTION}utm_medium`), 'email')),
  },
  device: {
    type: 'text',
    meaning: 'The kind of device, such as Mobile.',
    sql: (o) => shortText(o.meta(`${ATTRIBUTION}device_type`)),
  },
  items_count: {
    type: 'number',
    notNull: true,
    meaning: 'How many units were ordered.',
    sql: (o) => sumOfLines(o.scope, o.id, 'line_item', (line) => line.amount('_qty')),
  },
  country: {
    type: 'text',
    meaning: 'The billing country, as a two-letter code.',
    sql: (o) => shortText(o.address('billing', 'country')),
  },
  shipping_country: {
    type: 'text',
    meaning: 'The shipping country, as a two-letter code.',
    sql: (o) => shortText(o.address('shipping', 'country')),
  },
  ...PERSONAL_COLUMNS,
  ...LATER_COLUMNS,
} satisfies Columns<StoredOrder>;

/** The same columns read a refund's row, whose amounts are negative. */
export type OrderView = View<StoredOrder, typeof COLUMNS>;

export const orderView = (scope: Scope, alias: string, reader?: Reader): OrderView =>
  viewOf(storedOrder(scope, alias, reader), COLUMNS);

/** For a relation whose rows belong to orders of any status. `path` leads from it to the order. */
export const anyStatusCaution = (path: string): Caution => ({
  text: `Failed, cancelled and pending orders are in this, and refunds are not taken off. Add a condition on ${path}is_counted or ${path}status, or use the sales report for revenue.`,
  unless: [`${path}status`, `${path}is_counted`],
});

export const orders: StoredRelation<StoredOrder, typeof COLUMNS> = {
  oneRowFor: 'each order, but those in the trash and drafts',
  columns: COLUMNS,
  currency: (o) => viewOf(o, COLUMNS).currency,
  meta: { table: (site) => ORDER_STORES[orderStorageOf(site)].meta, id: (o) => o.id },
  links: {
    lines: toMany('shop.order_lines', 'order_id'),
    refunds: toMany('shop.refunds', 'order_id'),
    coupons: toMany('shop.order_coupons', 'order_id'),
    notes: toMany('shop.order_notes', 'order_id'),
    fees: toMany('shop.order_fees', 'order_id'),
    taxes: toMany('shop.order_taxes', 'order_id'),
    customer: toOne('shop.customers', 'customer_key'),
  },
  cautions: [anyStatusCaution('')],
  source(scope) {
    const reader = joiningReader(scope, true);
    const o = storedOrder(scope, 'o', reader);
    return { row: o, from: () => sql`${o.from} ${reader.joins()}`, where: isListed(o) };
  },
};
