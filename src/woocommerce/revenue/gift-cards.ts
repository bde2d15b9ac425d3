// An order or a refund goes in. Out comes what gift cards paid of it, or what it sold in cards.
// A card is a payment, which its plugin takes off the order's total. Selling an untaxed one sells no goods yet.
import { asDecimal, asId, idsByMeta, metaOf, orZero, withPoint } from '../../model/meta.js';
import { materialized, startingFrom } from '../../model/planner.js';
import { REDACTED } from '../../model/privacy/redacted.js';
import type { Scope } from '../../model/scope.js';
import { convertible } from '../../wordpress/collations.js';
import { sql, subquery, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { idsByOrderMeta } from '../orders/ids.js';
import { storedLine, sumOfLines } from '../orders/stored-line.js';
import { isStoreCreditLine } from '../store-credit.js';
import { orderMetaOf, REFUND } from '../orders/stored.js';
import { RENEWAL_KEY } from '../plugins/subscriptions.js';
import type { OrderView } from '../relations/orders.js';

/** WooCommerce Gift Cards and PW record a payment as a line of their own, whose name is the card's code. */
const PAYMENT_LINES = ['gift_card', 'pw_gift_card'] as const;
const PAYMENT_KEY = 'amount';
/** YITH records it on the order. */
export const YITH_PAYMENT_KEY = '_ywgc_applied_gift_cards_totals';

/** What each of the three writes on a product line that sells a card. */
export const CARD_SALE_KEYS = ['wc_gc_giftcard_amount', 'pw_gift_card_amount', '_ywgc_amount'];

const linesWithKeys = (scope: Scope, keys: readonly string[]): Sql =>
  idsByMeta(scope, LINE_META, keys, () => sql`TRUE`);

export const anyGiftCard = (scope: Scope): Sql => sql`(
  EXISTS (${linesWithKeys(scope, [PAYMENT_KEY, ...CARD_SALE_KEYS])}) OR EXISTS (${idsByOrderMeta(scope, [YITH_PAYMENT_KEY], () => sql`TRUE`)}))`;

/** `text` without the codes of the gift cards and store credits that paid for an order. Plugins write them into its notes. */
export function redactPaymentCodes(scope: Scope, orderId: Sql, text: Sql): Sql {
  const line = storedLine(scope, 'card');
  const pattern = subquery`
    SELECT CONCAT('(?i)\\\\Q', GROUP_CONCAT(${line.name} SEPARATOR '\\\\E|\\\\Q'), '\\\\E') FROM ${line.from}
    WHERE ${line.of(orderId, [...PAYMENT_LINES, 'coupon'])} AND ${line.name} <> ''
      AND (${line.type} <> 'coupon' OR ${isStoreCreditLine(scope, line.id, line.name)})`;
  return sql`COALESCE(REGEXP_REPLACE(${convertible(text)}, ${convertible(pattern)}, ${REDACTED}), ${convertible(text)})`;
}

export function paidByCards(scope: Scope, orderId: Sql): Sql {
  const onOrder = orderMetaOf(scope, orderId, YITH_PAYMENT_KEY, (text) => asDecimal(withPoint(scope)(text)));
  // A renewal is made with a copy of its first order's meta.
  const ofYith = sql`IF(${onOrder} > 0 AND ${orderMetaOf(scope, orderId, RENEWAL_KEY)} IS NULL, ${onOrder}, 0)`;
  return sql`(${sumOfLines(scope, orderId, PAYMENT_LINES, (line) => line.amount(PAYMENT_KEY))} + ${ofYith})`;
}

/** A refund to a card has the total 0. Its amount is in the plugin's log, and without that it is what the refund lists. */
function returnedToCards(r: OrderView): Sql {
  const { scope } = r;
  const isListed = sql`${orderMetaOf(scope, r.id, '_wc_gc_refund_activities')}
    REGEXP CONCAT('^a:[0-9]+:[{](i:[0-9]+;[^;]*;)*i:[0-9]+;(i:|s:[0-9]+:")', activity.id, '"?;')`;
  const logged = scope.site.hasTable('woocommerce_gc_activity')
    ? subquery`SELECT SUM(${asDecimal(sql`activity.amount`)}) FROM ${scope.table('woocommerce_gc_activity')} activity
        WHERE activity.object_id = ${r.parentId} AND activity.type = 'manually_refunded' AND ${isListed}`
    : null;
  const goods = sumOfLines(scope, r.id, ['line_item', 'fee'], (line) => line.amount('_line_total'));
  return sql`IF(${r.total} = 0 AND ${paidByCards(scope, r.parentId)} > 0, COALESCE(${logged}, -(${goods} + ${r.tax} + ${r.shipping})), 0)`;
}

/** What cards paid of an order. For a refund it is negative: what went back onto them. */
export const movedByCards = (row: OrderView): Sql =>
  sql`IF(${row.type} = ${REFUND}, -${returnedToCards(row)}, ${paidByCards(row.scope, row.id)})`;

/** The untaxed cards among the lines of `rowId`, which is the order `orderId` or one of its refunds. */
export function soldInCards(scope: Scope, rowId: Sql, orderId: Sql): Sql {
  const card = storedLine(scope, 'card');
  const sellers = materialized(
    sql`SELECT ${card.orderId} AS id FROM ${startingFrom(linesWithKeys(scope, CARD_SALE_KEYS), card)}`,
  );
  const sum = sumOfLines(scope, rowId, 'line_item', (line) => {
    const soldId = sql`COALESCE(${asId(line.meta('_refunded_item_id'))}, ${line.id})`;
    const isUntaxed = sql`${orZero(metaOf(scope, LINE_META, soldId, '_line_tax', asDecimal))} = 0`;
    return sql`IF(${metaOf(scope, LINE_META, soldId, CARD_SALE_KEYS)} IS NOT NULL AND ${isUntaxed}, ${line.amount('_line_total')}, 0)`;
  });
  return sql`IF(${orderId} IN (SELECT id FROM ${sellers} sellers), ${sum}, 0)`;
}
