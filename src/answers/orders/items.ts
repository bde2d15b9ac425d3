import { THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { readRows } from '../../model/view.js';
import { REFUND } from '../../woocommerce/orders/stored.js';
import { lineView } from '../../woocommerce/relations/order-lines.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { sql } from '../../wordpress/sql.js';
import type { Row } from '../relation-types.js';

const ITEM = ['id', 'order_id', 'name', 'product_id', 'variation_id', 'sku', 'quantity', 'total', 'tax'] as const;

export interface Item extends Pick<Row<'order_lines'>, 'name' | 'sku' | 'quantity' | 'total' | 'tax'> {
  /** 0 once the product is deleted, as WooCommerce has it. */
  product_id: number;
  variation_id: number;
}

export type Line = Pick<Row<'order_lines'>, (typeof ITEM)[number]> &
  Record<'kind' | 'discount' | 'shipping' | 'shipping_tax', string>;

/** The products, fees, coupons and shipping of these orders or refunds. */
export function readLines(scope: Scope, ownerIds: readonly number[]): Promise<Line[]> {
  const [owner, o] = [orderView(scope, 'owner'), orderView(scope, 'o')];
  const line = lineView(scope, o);
  return readRows(
    line,
    [...ITEM, 'kind', 'discount', 'shipping', 'shipping_tax'],
    sql`${owner.from} ${THEN_JOIN} ${o.from} ON ${o.id} = IF(${owner.type} = ${REFUND}, ${owner.parentId}, ${owner.id})
      ${THEN_JOIN} ${line.from} ON ${line.orderId} = ${owner.id}
      WHERE ${owner.id} IN (${ownerIds}) AND ${line.type} IN ('line_item', 'fee', 'coupon', 'shipping')
      ORDER BY ${line.position}`,
  );
}

export const isItem = ({ kind }: Line): boolean => kind === 'line_item';

export function toItem({
  name,
  product_id: productId,
  variation_id: variationId,
  sku,
  quantity,
  total,
  tax,
}: Line): Item {
  return { name, product_id: productId ?? 0, variation_id: variationId ?? 0, sku, quantity, total, tax };
}
