// A revenue scope and ranges of time go in. Out comes the ledger: a derived table of the orders and refunds that are booked,
// from which every revenue figure is summed. It has only the columns that its reader uses.
import { onDemand, selectedColumns } from '../../model/derived.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { OrderView } from '../relations/orders.js';
import { couponShareOf } from './discounts.js';
import type { Coverage, Entry } from './entries.js';
import { exchangeRateOf } from './exchange-rates.js';
import { movedByCards, paidByCards, soldInCards } from './gift-cards.js';
import { selectOrders } from './order-entries.js';
import { selectRefunds } from './refund-entries.js';
import type { RevenueScope } from './revenue-scope.js';

/** A full refund's own row has the sign 0, so nothing is read for it. */
const signed = ({ sign, isRefund }: Entry, amount: Sql): Sql =>
  isRefund ? sql`IF(${sign} = 0, 0, ${sign} * ${amount})` : amount;

/** The derived table's columns. Amounts are in the order's currency. */
const STORED = {
  entry_id: ({ id }) => id,
  order_id: ({ order }) => order.id,
  source_id: ({ source }) => source.id,
  sign: ({ sign }) => sign,
  is_refund: ({ isRefund }) => sql`${Number(isRefund)}`,
  standing: ({ standing }) => standing,
  at: ({ at }) => at,
  order_currency: ({ order }) => order.currency,
  exchange_rate: ({ order }) => exchangeRateOf(order),
  own_total: ({ id, isRefund, source, sourceTotal }) =>
    isRefund ? sql`IF(${source.id} = ${id}, ${sourceTotal}, 0)` : sourceTotal,
  source_total: (entry) => signed(entry, entry.sourceTotal),
  tax: (entry) => signed(entry, entry.source.tax),
  shipping: (entry) => signed(entry, entry.source.shipping),
  items: (entry) => signed(entry, entry.sourceLines.sum('items')),
  fees: (entry) => signed(entry, entry.sourceLines.sum('fees')),
  discount: ({ isRefund, sourceLines }) => (isRefund ? sql`0` : sourceLines.sum('discount')),
  order_discount: ({ isRefund, order }) => (isRefund ? sql`0` : order.discount),
  gift_cards_used: (entry) =>
    entry.isRefund ? signed(entry, movedByCards(entry.source)) : paidByCards(entry.order.scope, entry.id),
  gift_cards_sold: (entry) => signed(entry, soldInCards(entry.order.scope, entry.source.id, entry.order.id)),
} satisfies Record<string, (entry: Entry) => Sql>;

type Stored = Readonly<Record<keyof typeof STORED, Sql>>;

interface LedgerRow {
  readonly revenue: RevenueScope;
  readonly stored: Stored;
  readonly converted: (amount: Sql) => Sql;
}

const ofCards =
  (name: 'gift_cards_used' | 'gift_cards_sold') =>
  ({ revenue, stored, converted }: LedgerRow): Sql =>
    revenue.hasGiftCards ? converted(stored[name]) : sql`0`;

/** As in WooPayments, net sales, tax and shipping are each converted and rounded, and the total is their sum. */
function totalOf(row: LedgerRow): Sql {
  const { revenue, stored, converted } = row;
  const inShopCurrency = (): Sql =>
    sql`${converted(sql`${stored.source_total} - ${stored.tax} - ${stored.shipping}`)} + ${converted(stored.tax)} + ${converted(stored.shipping)}`;
  const total = revenue.converts
    ? sql`IF(${stored.exchange_rate} IS NULL, ${stored.own_total}, ${inShopCurrency()})`
    : stored.own_total;
  return revenue.hasGiftCards ? sql`(${total} + ${ofCards('gift_cards_used')(row)})` : total;
}

const asStored =
  (name: keyof Stored) =>
  ({ stored }: LedgerRow): Sql =>
    stored[name];

const asMoney =
  (name: keyof Stored) =>
  ({ stored, converted }: LedgerRow): Sql =>
    converted(stored[name]);

/** What the ledger's readers see of an entry. Amounts are in `currency`. */
const BOOKED = {
  entry_id: asStored('entry_id'),
  order_id: asStored('order_id'),
  source_id: asStored('source_id'),
  sign: asStored('sign'),
  is_refund: asStored('is_refund'),
  standing: asStored('standing'),
  at: asStored('at'),
  items: asStored('items'),
  order_currency: asStored('order_currency'),
  currency: ({ revenue, stored }) =>
    revenue.converts
      ? sql`IF(${stored.exchange_rate} IS NULL, ${stored.order_currency}, ${revenue.scope.currency})`
      : stored.order_currency,
  total: totalOf,
  tax: asMoney('tax'),
  shipping: asMoney('shipping'),
  fees: asMoney('fees'),
  discount: asMoney('discount'),
  coupon_share: ({ revenue, stored }) => couponShareOf(revenue.scope, stored.discount, stored.order_discount),
  gift_cards_used: ofCards('gift_cards_used'),
  gift_cards_sold: ofCards('gift_cards_sold'),
} satisfies Record<string, (row: LedgerRow) => Sql>;

export interface Ledger {
  readonly revenue: RevenueScope;
  readonly coverage: Coverage;
  readonly entry: Readonly<Record<keyof typeof BOOKED, Sql>>;
  /** An amount in the order's currency, as one in the entry's. */
  converted(this: void, amount: Sql): Sql;
  /** One more column: something of the order, for a refund too. */
  ofOrder(name: string, expression: (o: OrderView) => Sql): Sql;
  /** The derived table, with the alias `ledger` and the columns that have been used so far. */
  from(): Sql;
}

export function openLedger(revenue: RevenueScope, coverage: Coverage): Ledger {
  const columns = selectedColumns<Entry>(sql`ledger`);
  columns.column('entry_id', STORED.entry_id);
  const stored = onDemand(STORED, (name, expression) => columns.column(name, expression));
  const converted = (amount: Sql): Sql =>
    revenue.converts
      ? sql`IF(${stored.exchange_rate} IS NULL, ${amount}, ROUND((${amount}) * ${stored.exchange_rate}, ${revenue.scope.decimals}))`
      : amount;
  return {
    revenue,
    coverage,
    entry: onDemand(BOOKED, (_name, expression) => expression({ revenue, stored, converted })),
    converted,
    ofOrder: (name, expression) => columns.column(`of_${name}`, ({ order }) => expression(order)),
    from: () =>
      sql`((${selectOrders(revenue, coverage, columns.list)}) UNION ALL (${selectRefunds(revenue, coverage, columns.list)})) ledger`,
  };
}
