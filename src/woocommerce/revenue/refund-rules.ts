// A refund and its order go in. Out comes whether it is a full one, or a marketplace's repeat of another.
import { orZero } from '../../model/meta.js';
import { unindexedText } from '../../model/planner.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { ifAnyCopies, isCopy } from '../orders/copies.js';
import { isRefundOf, ORDER } from '../orders/stored.js';
import { orderView, type OrderView } from '../relations/orders.js';
import { movedByCards, paidByCards } from './gift-cards.js';
import { reversesFullRefunds } from './revenue.js';

/** How far apart a marketplace writes one refund on an order and on its copy. */
const SAME_MOMENT_SECONDS = 300;

const isMarkedFull = (r: OrderView): Sql => sql`${r.meta('_refund_type')} <=> 'full'`;

/** It takes back all that is left of its order `o`, whatever its own lines say. Older ones are not marked so. */
export function isFullRefund(r: OrderView, o: OrderView, hasGiftCards: boolean): Sql {
  if (!reversesFullRefunds(r.scope)) return sql`FALSE`;
  const other = orderView(r.scope, 'other_refund');
  const isOnlyOne = sql`NOT EXISTS (SELECT 1 FROM ${other.from} WHERE ${isRefundOf(other, o.id)} AND ${other.id} <> ${r.id})`;
  const isWhole = hasGiftCards
    ? sql`ABS(${r.total} + ${movedByCards(r)}) = ${o.total} + ${paidByCards(o.scope, o.id)}`
    : sql`ABS(${r.total}) = ${o.total}`;
  return sql`(${isMarkedFull(r)} OR ${isWhole} AND ${isOnlyOne})`;
}

/** A refund of the copy `o` that is also written on the order itself, where it counts: alone, or as part of a full one. */
export function isRepeated(r: OrderView, o: OrderView): Sql {
  const [twin, parent] = [orderView(r.scope, 'twin'), orderView(r.scope, 'twins_order')];
  const whole = sql`(SELECT -${parent.total} FROM ${parent.from} WHERE ${parent.id} = ${o.parentId})`;
  return sql`(${isCopy(o)} AND EXISTS (
    SELECT 1 FROM ${twin.from} WHERE ${isRefundOf(twin, o.parentId)}
      AND (${isMarkedFull(twin)} OR ${twin.total} = ${whole} OR ${twin.total} = ${r.total}
        AND ABS(TIMESTAMPDIFF(SECOND, ${twin.createdAt}, ${r.createdAt})) <= ${SAME_MOMENT_SECONDS})))`;
}

/** What the customer paid for an order and kept: its total less its refunds, and less those of its copies. */
export function spentOn(o: OrderView, refunded = o.refunded): Sql {
  const [copy, r] = [orderView(o.scope, 'vendor_copy'), orderView(o.scope, 'copy_refund')];
  const ofCopies = sql`(
    SELECT SUM(${r.total}) FROM ${copy.from} JOIN ${r.from} ON ${isRefundOf(r, copy.id)}
    WHERE ${copy.parentId} = ${o.id} AND ${unindexedText(copy.type)} = ${ORDER} AND ${isCopy(copy)} AND NOT ${isRepeated(r, copy)})`;
  return sql`(${o.total} - ${refunded} + ${orZero(ifAnyCopies(o.scope, ofCopies))})`;
}
