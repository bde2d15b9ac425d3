import { WOOCOMMERCE_VERSION } from './catalogue.js';
import { addPost, decimal, utc, type Writer } from './writer.js';
import { prefixed } from './write-people.js';

/** An order or a refund, in neither store's terms. Amounts are cents, and `tax` is without shipping tax. */
export interface Stored {
  readonly id: number;
  readonly type: 'shop_order' | 'shop_order_refund' | 'shop_subscription';
  readonly status: string;
  readonly parentId: number;
  readonly isParentTrashed?: boolean;
  readonly currency: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly paidAt?: number;
  readonly completedAt?: number;
  readonly amounts: Record<'total' | 'tax' | 'shipping' | 'shippingTax' | 'discount', number>;
  readonly buyer?: Record<'email' | 'paymentMethod' | 'paymentTitle' | 'note' | 'ip' | 'agent' | 'key', string> & {
    id: number;
    transaction?: string;
    address: Record<string, string>;
  };
  readonly meta: Record<string, string | number | undefined>;
}

export function writeToHpos(writer: Writer, stored: Stored): void {
  const { id, amounts, buyer } = stored;
  addPost(writer, {
    id,
    type: 'shop_order_placehold',
    status: 'draft',
    title: '',
    at: stored.createdAt,
    parent: stored.parentId,
  });
  writer.add('wc_orders', {
    id,
    type: stored.type,
    status: stored.status,
    currency: stored.currency,
    parent_order_id: stored.parentId,
    tax_amount: decimal(amounts.tax),
    total_amount: decimal(amounts.total),
    date_created_gmt: utc(stored.createdAt),
    date_updated_gmt: utc(stored.updatedAt),
    customer_id: buyer?.id,
    billing_email: buyer?.email,
    payment_method: buyer?.paymentMethod,
    payment_method_title: buyer?.paymentTitle,
    transaction_id: buyer?.transaction,
    ip_address: buyer?.ip,
    user_agent: buyer?.agent,
    customer_note: buyer?.note,
  });
  writer.add('wc_order_operational_data', {
    order_id: id,
    order_key: buyer?.key,
    woocommerce_version: WOOCOMMERCE_VERSION,
    created_via: buyer && 'checkout',
    date_paid_gmt: utc(stored.paidAt),
    date_completed_gmt: utc(stored.completedAt),
    shipping_tax_amount: decimal(amounts.shippingTax),
    shipping_total_amount: decimal(amounts.shipping),
    discount_total_amount: decimal(amounts.discount),
  });
  writer.meta('wc_orders_meta', 'order_id', id, stored.meta);
  if (!buyer) return;
  writer.add('wc_order_addresses', { order_id: id, address_type: 'billing', ...buyer.address, email: buyer.email });
  writer.add('wc_order_addresses', { order_id: id, address_type: 'shipping', ...buyer.address, email: null });
}

export function writeToPosts(writer: Writer, stored: Stored): void {
  const { id, amounts, buyer, paidAt, completedAt } = stored;
  const status = stored.isParentTrashed ? 'trash' : stored.status;
  addPost(writer, {
    id,
    type: stored.type,
    status,
    title: 'Order',
    at: stored.createdAt,
    updatedAt: stored.updatedAt,
    parent: stored.parentId,
    excerpt: buyer?.note,
    password: buyer?.key,
  });
  writer.meta('postmeta', 'post_id', id, {
    _order_key: buyer?.key,
    _customer_user: buyer?.id,
    _payment_method: buyer?.paymentMethod,
    _payment_method_title: buyer?.paymentTitle,
    _transaction_id: buyer?.transaction,
    _order_version: WOOCOMMERCE_VERSION,
    _customer_ip_address: buyer?.ip,
    _customer_user_agent: buyer?.agent,
    _created_via: buyer && 'checkout',
    ...(buyer && {
      ...prefixed('_billing_', { ...buyer.address, email: buyer.email }),
      ...prefixed('_shipping_', buyer.address),
    }),
    _order_currency: stored.currency,
    _cart_discount: decimal(amounts.discount),
    _order_shipping: decimal(amounts.shipping),
    _order_shipping_tax: decimal(amounts.shippingTax),
    _order_tax: decimal(amounts.tax),
    _order_total: decimal(amounts.total),
    _date_paid: paidAt,
    _paid_date: paidAt && writer.local(paidAt),
    _date_completed: completedAt,
    ...stored.meta,
  });
}
