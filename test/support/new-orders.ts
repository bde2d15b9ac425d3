// Orders and refunds that are written row by row, in whichever store a shop has, as WooCommerce and its plugins write them.
import { setOrderMeta } from './edits.js';
import type { Shop } from './shop.js';

export type Line = [type: string, name: string, meta: Record<string, string | number>];

export interface NewOrder {
  id: number;
  day: string;
  total: number;
  /** Makes it a refund of that order. */
  of?: number;
  status?: string;
  isPaid?: boolean;
  currency?: string;
  tax?: number;
  shipping?: number;
  discount?: number;
  method?: string;
  meta?: object;
  lines?: Line[];
}

export const goods = (total: number, tax = 0, more: object = {}): Line => [
  'line_item',
  'Olive oil',
  { _product_id: 100, _qty: Math.sign(total), _line_subtotal: total, _line_total: total, _line_tax: tax, ...more },
];

/** It gives the ids of the lines. */
export async function addOrder(shop: Shop, order: NewOrder): Promise<number[]> {
  const { id, of: parent = 0, total, tax = 0, shipping = 0, discount = 0, currency = 'EUR', method = 'stripe' } = order;
  const [type, status] = [parent ? 'shop_order_refund' : 'shop_order', `wc-${order.status ?? 'completed'}`];
  const at = `${order.day} 10:00:00`;
  const paidAt = (order.isPaid ?? !parent) ? at : null;
  const completedAt = status === 'wc-completed' ? paidAt : null;
  const insert = (table: string, row: object) => shop.sql('INSERT INTO ?? SET ?', [`wp_${table}`, row]);
  if (shop.plan.storage === 'hpos') {
    const own = { id, type, status, currency, parent_order_id: parent, date_created_gmt: at, payment_method: method };
    await insert('wc_orders', { ...own, total_amount: total, tax_amount: tax });
    await insert('wc_order_operational_data', {
      order_id: id,
      woocommerce_version: '9.9.0',
      date_paid_gmt: paidAt,
      date_completed_gmt: completedAt,
      shipping_total_amount: shipping,
      discount_total_amount: discount,
    });
  } else {
    const seconds = (time: string | null) => time && Date.parse(`${time}Z`) / 1000;
    await insert('posts', {
      ID: id,
      post_type: type,
      post_status: status,
      post_parent: parent,
      post_date: at,
      post_date_gmt: at,
    });
    await setOrderMeta(shop, id, {
      _order_version: '9.9.0',
      _order_currency: currency,
      _order_total: total,
      _order_tax: tax,
      _order_shipping: shipping,
      _cart_discount: discount,
      _payment_method: method,
      _date_paid: seconds(paidAt),
      _date_completed: seconds(completedAt),
    });
  }
  await setOrderMeta(shop, id, order.meta ?? {});
  const ids = [];
  for (const [kind, name, meta] of order.lines ?? []) {
    const { insertId } = await insert('woocommerce_order_items', {
      order_id: id,
      order_item_type: kind,
      order_item_name: name,
    });
    const rows = Object.entries(meta).map(([key, value]) => [insertId, key, String(value)]);
    await shop.sql('INSERT INTO wp_woocommerce_order_itemmeta (order_item_id, meta_key, meta_value) VALUES ?', [rows]);
    ids.push(insertId);
  }
  return ids;
}
