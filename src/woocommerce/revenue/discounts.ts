// A coupon's line goes in, and what it took off comes out. A price that staff lowered by hand is no discount.
import { asDecimal, metaOf, withPoint } from '../../model/meta.js';
import { THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { sql, subquery, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { storedLine, sumOfLines, type StoredLine } from '../orders/stored-line.js';
import { orderView } from '../relations/orders.js';

/** An order's own discount and its coupon lines are rounded apart, and can differ by up to this much. */
const roundingOf = ({ decimals }: Scope): number => 5 / 10 ** decimals;

/** NULL where the line says 0. */
const recordedOn = ({ scope, id }: StoredLine): Sql =>
  metaOf(scope, LINE_META, id, 'discount_amount', (text) => sql`NULLIF(${asDecimal(withPoint(scope)(text))}, 0)`);

/** What the coupon was worth by its terms, which a line keeps as JSON: [id, code, type, amount]. Without them, coupons are alike. */
function faceValueOf({ scope, id }: StoredLine, orderId: Sql): Sql {
  const subtotal = sumOfLines(scope, orderId, 'line_item', (line) => line.amount('_line_subtotal'));
  const fromTerms = metaOf(scope, LINE_META, id, 'coupon_info', (terms) => {
    const term = (path: string): Sql => sql`JSON_UNQUOTE(JSON_EXTRACT(${terms}, ${path}))`;
    return sql`IF(JSON_VALID(${terms}), ${asDecimal(term('$[3]'))} * IF(${term('$[2]')} = 'percent', ${subtotal} / 100, 1), NULL)`;
  });
  return sql`COALESCE(${fromTerms}, 1)`;
}

/** WooCommerce 9.9 left 0 on the lines of codes with capitals. Those share what the order's own discount has beyond its other lines. */
export function couponDiscountOf(line: StoredLine): Sql {
  const { scope } = line;
  const [o, coupon] = [orderView(scope, 'discounted'), storedLine(scope, 'any_coupon')];
  const lost = sql`(MAX(${o.discount}) - COALESCE(SUM(${recordedOn(coupon)}), 0))`;
  const share = subquery`
    SELECT IF(${lost} > ${roundingOf(scope)}, ${lost} * ${faceValueOf(line, o.id)} / SUM(IF(${recordedOn(coupon)} IS NULL, ${faceValueOf(coupon, o.id)}, 0)), 0)
    FROM ${o.from} ${THEN_JOIN} ${coupon.from} ON ${coupon.of(o.id, 'coupon')} WHERE ${o.id} = ${line.orderId}`;
  return sql`COALESCE(${recordedOn(line)}, ${asDecimal(share)}, 0)`;
}

/** How much of what an order's product lines were lowered by is its coupons' doing, from 0 to 1. */
export const couponShareOf = (scope: Scope, ofCoupons: Sql, ofOrder: Sql): Sql =>
  sql`CASE WHEN ${ofCoupons} = 0 THEN 0 WHEN ${ofOrder} - ${ofCoupons} > ${roundingOf(scope)} THEN ${ofCoupons} / ${ofOrder} ELSE 1 END`;
