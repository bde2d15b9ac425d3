import type { Column, Columns, Stored } from '../../model/column.js';
import type { SalesPeriod } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { dayRange } from '../../wordpress/calendar.js';
import { localFromUtc } from '../../wordpress/local-time.js';
import { sql } from '../../wordpress/sql.js';
import { openLines, type LedgerLines } from '../revenue/ledger-lines.js';
import { openLedger, type Ledger } from '../revenue/ledger.js';
import { readRevenueScope } from '../revenue/revenue-scope.js';
import { MONEY_FIGURES } from '../revenue/revenue.js';
import { PRODUCT_LINKS } from './order-lines.js';

export interface Sale extends Stored, Pick<Ledger, 'entry'> {}

export interface SaleLine extends Sale, Pick<LedgerLines, 'line'> {}

async function ledgerOf(scope: Scope, period: SalesPeriod): Promise<Ledger> {
  const range = dayRange(scope.site.timezone, period.date_from, period.date_to);
  return openLedger(await readRevenueScope(scope, period), { ranges: [range] });
}

const BOOKING_LINKS = { order: toOne('shop.orders', 'order_id'), refund: toOne('shop.refunds', 'refund_id') };

const PERIOD_COLUMNS = ['day', 'at'];

const BOOKING = {
  order_id: {
    type: 'integer',
    notNull: true,
    meaning: 'The order that was made, or refunded.',
    sql: ({ entry }) => entry.order_id,
  },
  refund_id: {
    type: 'integer',
    meaning: 'The refund. NULL for an order.',
    sql: ({ entry }) => sql`IF(${entry.is_refund}, ${entry.entry_id}, NULL)`,
  },
  at: {
    type: 'time',
    meaning: "When it counts: the order's date by date_basis, or the refund's own.",
    sql: ({ entry }) => entry.at,
  },
  day: {
    type: 'day',
    meaning: "That time's date in the site's time zone.",
    sql: ({ entry, scope }) => sql`DATE(${localFromUtc(entry.at, scope.site.timezone)})`,
  },
  currency: { type: 'text', notNull: true, meaning: "The order's currency.", sql: ({ entry }) => entry.currency },
} satisfies Columns<Sale>;

const figure = (name: keyof typeof MONEY_FIGURES) =>
  ({
    type: 'money',
    notNull: true,
    meaning: MONEY_FIGURES[name].meaning,
    sql: ({ entry, scope }) => sql`SUM(${MONEY_FIGURES[name].of(entry, scope)})`,
  }) satisfies Column<Sale>;

const COLUMNS = {
  ...BOOKING,
  total_sales: figure('total_sales'),
  net_sales: figure('net_sales'),
  tax: figure('tax'),
  shipping: figure('shipping'),
  discount: figure('discount'),
  refunds: figure('refunds'),
} satisfies Columns<Sale>;

export const sales: StoredRelation<Sale, typeof COLUMNS> = {
  oneRowFor: 'each counted order, and each of their refunds, in the period',
  columns: COLUMNS,
  links: BOOKING_LINKS,
  periodColumns: PERIOD_COLUMNS,
  currency: ({ entry }) => entry.currency,
  async source(scope, { period }) {
    const ledger = await ledgerOf(scope, period());
    const { entry } = ledger;
    return { row: { scope, entry }, from: () => ledger.from(), groupBy: entry.entry_id };
  },
};

const sumOf = (name: 'net_sales' | 'tax' | 'discount', meaning: string) =>
  ({ type: 'money', notNull: true, meaning, sql: ({ line }) => sql`SUM(${line[name]})` }) satisfies Column<SaleLine>;

const LINE_COLUMNS = {
  ...BOOKING,
  product_id: {
    type: 'integer',
    meaning: 'The product; for a variation, its parent. A deleted product keeps its id.',
    sql: ({ line }) => line.product_id,
  },
  variation_id: { type: 'integer', meaning: 'The variation. NULL for none.', sql: ({ line }) => line.variation_id },
  items: {
    type: 'number',
    notNull: true,
    meaning: 'Units sold, or, negative, taken back.',
    sql: ({ line }) => sql`SUM(${line.items})`,
  },
  net_sales: sumOf('net_sales', 'After discounts and before tax.'),
  tax: sumOf('tax', 'The tax on that.'),
  discount: sumOf('discount', 'What coupons took off the line. 0 for a refund.'),
  cost: {
    type: 'money',
    class: 'cost',
    meaning: "The cost of those units, NULL where none is recorded. A refund gives back the sold line's unit cost.",
    sql: ({ line }) => sql`SUM(${line.cost})`,
  },
} satisfies Columns<SaleLine>;

export const saleLines: StoredRelation<SaleLine, typeof LINE_COLUMNS> = {
  oneRowFor: "each product line of the orders and refunds in sales. A refund's are negative",
  columns: LINE_COLUMNS,
  links: { ...BOOKING_LINKS, ...PRODUCT_LINKS },
  periodColumns: PERIOD_COLUMNS,
  currency: ({ entry }) => entry.currency,
  async source(scope, { period }) {
    const ledger = await ledgerOf(scope, period());
    const { entry } = ledger;
    const lines = openLines(ledger);
    const { line } = lines;
    return {
      row: { scope, entry, line },
      from: () => lines.from(),
      // A full refund's rows for one product are added up, and a product that was given back before has none.
      groupBy: sql`${entry.entry_id}, IF(${entry.is_refund}, 0, ${line.line_id}), ${line.product_id}, ${line.variation_id}`,
      having: sql`MIN(${entry.is_refund}) = 0 OR SUM(${line.items}) <> 0 OR SUM(${line.untaxed}) <> 0 OR SUM(${line.tax}) <> 0`,
    };
  },
};
