import type { Column, Columns, Lookup } from '../../model/column.js';
import { asDecimal, asId, idOrNull, metaOf, orZero } from '../../model/meta.js';
import { rounded } from '../../model/money.js';
import { shortText, THEN_JOIN } from '../../model/planner.js';
import type { Relation } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { sql, subquery, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import {
  COST_KEY,
  LINE_AMOUNTS,
  percentOf,
  QUANTITY_KEY,
  shownAmounts,
  type AmountReader,
} from '../orders/line-amounts.js';
import { isListed } from '../orders/statuses.js';
import { linesWithProduct, storedLine, type LineType, type StoredLine } from '../orders/stored-line.js';
import { isRefundOf, orderMetaOf, storedOrder } from '../orders/stored.js';
import { couponDiscountOf } from '../revenue/discounts.js';
import { redactLineName } from '../store-credit.js';
import { YITH_PAYMENT_KEY } from '../revenue/gift-cards.js';
import { anyStatusCaution, orderView, type OrderView } from './orders.js';

export interface Line extends StoredLine {
  readonly currency: Sql;
}

const lineAmount = (amountOf: (amountIn: AmountReader) => Sql, meaning: string) =>
  ({
    type: 'money',
    notNull: true,
    meaning,
    sql: (line) => amountOf(shownAmounts(line, line.currency)),
  }) satisfies Column<Line>;

const amountUnder = (key: string, meaning: string) => lineAmount((amountIn) => amountIn(key), meaning);

function refundedQuantityOf({ scope, id, orderId }: Line): Sql {
  const [r, back] = [storedOrder(scope, 'line_refund'), storedLine(scope, 'given_back')];
  return orZero(subquery`
    SELECT -SUM(${back.amount(QUANTITY_KEY)}) FROM ${r.from} ${THEN_JOIN} ${back.from} ON ${back.of(r.id, 'line_item')}
    WHERE ${isRefundOf(r, orderId)} AND ${asId(back.meta('_refunded_item_id'))} = ${id}`);
}

/** Something of the product or variation that a line names, if it still exists. */
function ofSold({ scope, id }: Line, type: 'product' | 'product_variation', value = sql`sold.ID`): Sql {
  return subquery`
    SELECT ${value} FROM ${scope.table(LINE_META.name)} named
    ${THEN_JOIN} ${scope.table('posts')} sold ON sold.ID = ${asId(sql`named.meta_value`)} AND sold.post_type = ${type}
    WHERE named.order_item_id = ${id} AND named.meta_key = ${type === 'product' ? '_product_id' : '_variation_id'} LIMIT 1`;
}

function withProduct(line: Line, lookup: Lookup): Sql | undefined {
  if (lookup.is !== 'one of') return undefined;
  return sql`${line.id} IN (${linesWithProduct(line.scope, lookup.values.map(Number))})`;
}

export const PRODUCT_LINKS = {
  product: toOne('shop.products', 'product_id'),
  variation: toOne('shop.products', 'variation_id'),
};

const ORDER_ID = {
  type: 'integer',
  notNull: true,
  meaning: 'Its order.',
  sql: (line) => line.orderId,
} satisfies Column<Line>;

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The line's id.", sql: (line) => line.id },
  order_id: ORDER_ID,
  product_id: {
    type: 'integer',
    meaning: 'The product; for a variation, its parent. NULL once it is deleted.',
    sql: (line) => ofSold(line, 'product'),
    indexPredicate: withProduct,
  },
  variation_id: {
    type: 'integer',
    meaning: 'The variation. NULL for none, and once it is deleted.',
    sql: (line) => ofSold(line, 'product_variation'),
    indexPredicate: withProduct,
  },
  sku: {
    type: 'text',
    meaning: 'The SKU that the variation or product has now.',
    sql(line) {
      const sku = shortText(metaOf(line.scope, 'postmeta', sql`sold.ID`, '_sku'));
      return sql`COALESCE(${ofSold(line, 'product_variation', sku)}, ${ofSold(line, 'product', sku)})`;
    },
  },
  name: { type: 'name', notNull: true, meaning: 'Its name on the day of sale.', sql: (line) => line.name },
  quantity: {
    type: 'number',
    notNull: true,
    meaning: 'How many were ordered.',
    sql: (line) => line.amount(QUANTITY_KEY),
  },
  subtotal: lineAmount(LINE_AMOUNTS.subtotal, "Before discounts and tax, in the order's currency."),
  total: lineAmount(LINE_AMOUNTS.total, "After discounts and before tax, in the order's currency."),
  tax: lineAmount(LINE_AMOUNTS.tax, 'The tax on that total.'),
  cost: {
    type: 'money',
    class: 'cost',
    meaning: 'The cost of goods for the whole quantity. NULL where none is recorded.',
    sql: (line) => asDecimal(line.meta(COST_KEY)),
  },
  refunded_quantity: {
    type: 'number',
    notNull: true,
    isLater: true,
    meaning: 'How many of them refunds list. A refund of an amount alone lists none.',
    sql: refundedQuantityOf,
  },
} satisfies Columns<Line>;

const COUPON_COLUMNS = {
  order_id: ORDER_ID,
  code: {
    type: 'name',
    notNull: true,
    meaning: "The coupon's code. A store credit's is redacted for every caller.",
    sql: (line) => redactLineName(line.scope, line),
  },
  discount: {
    type: 'money',
    notNull: true,
    meaning: "What it took off, without tax, in the order's currency.",
    sql: (line) => sql`IF(${line.type} = 'coupon', ${rounded(line.scope, couponDiscountOf(line), line.currency)}, 0)`,
  },
} satisfies Columns<Line>;

/** YITH can write a payment by gift card as a negative fee, with the code in parentheses after its name. */
const nameWithoutCode = (line: Line): Sql => sql`IF(${line.type} = 'fee' AND ${line.amount('_line_total')} < 0
  AND ${orderMetaOf(line.scope, line.orderId, YITH_PAYMENT_KEY)} IS NOT NULL, SUBSTRING_INDEX(${line.name}, ' (', 1), ${line.name})`;

const FEE_COLUMNS = {
  id: COLUMNS.id,
  order_id: ORDER_ID,
  name: { ...COLUMNS.name, meaning: "The fee's name.", sql: nameWithoutCode },
  total: lineAmount(LINE_AMOUNTS.total, "Without tax, in the order's currency. A negative fee is a discount."),
  tax: COLUMNS.tax,
} satisfies Columns<Line>;

const TAX_COLUMNS = {
  id: COLUMNS.id,
  order_id: ORDER_ID,
  rate_id: {
    type: 'integer',
    meaning: "The shop's tax rate. NULL where a tax service worked the tax out.",
    sql: (line) => idOrNull(line.meta('rate_id')),
  },
  label: {
    type: 'name',
    meaning: "The rate's name on the day of sale, such as VAT.",
    sql: (line) => shortText(sql`COALESCE(${line.meta('label')}, ${line.name})`),
  },
  rate: { type: 'number', meaning: 'Its percentage.', sql: (line) => percentOf(line.scope, line) },
  tax: amountUnder('tax_amount', "Its tax on products and fees, in the order's currency."),
  shipping_tax: amountUnder('shipping_tax_amount', 'Its tax on shipping.'),
} satisfies Columns<Line>;

/** What `order-get` shows of the other lines. */
const CHARGE_COLUMNS = {
  kind: { type: 'text', notNull: true, meaning: "The line's type.", sql: (line) => line.type },
  shipping: amountUnder('cost', 'What a shipping line charged.'),
  shipping_tax: amountUnder('total_tax', 'The tax on that.'),
} satisfies Columns<Line>;

const ANY_LINE = {
  ...COLUMNS,
  ...COUPON_COLUMNS,
  ...CHARGE_COLUMNS,
  name: {
    ...FEE_COLUMNS.name,
    sql: (line: Line) =>
      sql`IF(${line.type} = 'coupon', ${redactLineName(line.scope, line)}, ${nameWithoutCode(line)})`,
  },
};

/** A line of any type, of an order or a refund. */
export const lineView = (scope: Scope, { currency }: OrderView): View<Line, typeof ANY_LINE> =>
  viewOf({ ...storedLine(scope), currency }, ANY_LINE);

function linesOfOrders<C extends Columns<Line>>(
  type: LineType,
  oneRowFor: string,
  columns: C,
  links: Relation['links'] = {},
): StoredRelation<Line, C> {
  return {
    oneRowFor,
    columns,
    currency: (line) => line.currency,
    meta: { table: () => LINE_META, id: (line) => line.id },
    links: { order: toOne('shop.orders', 'order_id'), ...links },
    cautions: [anyStatusCaution('order.')],
    source(scope) {
      const o = orderView(scope, 'o');
      const line = { ...storedLine(scope), currency: o.currency };
      return { row: line, from: () => sql`${line.from} JOIN ${o.from} ON ${line.of(o.id, type)}`, where: isListed(o) };
    },
  };
}

export const orderLines = linesOfOrders('line_item', 'each product line of an order', COLUMNS, PRODUCT_LINKS);

export const orderCoupons = linesOfOrders('coupon', 'each coupon line of an order', COUPON_COLUMNS);

export const orderFees = linesOfOrders('fee', 'each fee of an order', FEE_COLUMNS);

export const orderTaxes = linesOfOrders('tax', 'each tax rate of an order', TAX_COLUMNS);
