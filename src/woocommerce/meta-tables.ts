import type { MetaSchema } from '../model/meta.js';

/** Where HPOS keeps an order's meta. */
export const ORDER_META: MetaSchema = { name: 'wc_orders_meta', id: 'id', owner: 'order_id' };

export const LINE_META: MetaSchema = { name: 'woocommerce_order_itemmeta', id: 'meta_id', owner: 'order_item_id' };
