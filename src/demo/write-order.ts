import { subscriptionOf, trackingOf, transactionOf, type Subscription } from './after-sale.js';
import { sumOf, type Order, type Refund } from './orders.js';
import { addGoods, discountOf, writeOrderLines, writeRefundLines } from './write-lines.js';
import { addressOf } from './write-people.js';
import type { Stored } from './write-stores.js';
import { serialize } from '../wordpress/php-serialized.js';
import { addComment, decimal, utc, type Writer } from './writer.js';

const AGENT = 'Mozilla/5.0 (X11; Linux x86_64) ExampleBrowser/1.0';

/** A checkout field, which one order in four leaves empty. */
const SLOTS = ['morning', 'afternoon', 'evening'];

const GATEWAYS: Readonly<Record<string, string>> = {
  stripe: 'Card',
  paypal: 'PayPal',
  bacs: 'Bank transfer',
  cod: 'Cash on delivery',
};

export function writeOrder(
  writer: Writer,
  order: Order,
  store: (writer: Writer, stored: Stored) => void,
  now: number,
): void {
  const stored = storedOrder(writer, order);
  store(writer, stored);
  const lineIds = writeOrderLines(writer, order);
  const subscription = subscriptionOf(order, now);
  if (subscription) {
    store(writer, storedSubscription(stored, subscription));
    addGoods(writer, subscription.id, [subscription.line], 0, 1, () => ({}));
  }
  if (order.paidAt)
    addNote(
      writer,
      order.id,
      order.paidAt,
      `Payment received from ${order.person.firstName} ${order.person.lastName}.`,
      false,
    );
  if (order.completedAt && order.note)
    addNote(writer, order.id, order.completedAt, `Left at ${order.person.street}.`, true);
  for (const refund of order.refunds) {
    store(writer, storedRefund(order, refund));
    writeRefundLines(writer, refund, refund.line && lineIds[order.lines.indexOf(refund.line)]);
  }
}

function storedOrder(writer: Writer, order: Order): Stored {
  const { id, person, email, paymentMethod, note, source, total, shipping, shippingTax } = order;
  const address = addressOf(person);
  const parcel = trackingOf(order);
  const index = Object.values(address).join(' ');
  return {
    ...order,
    type: 'shop_order',
    parentId: 0,
    amounts: { total, shipping, shippingTax, tax: sumOf(order.lines, ({ tax }) => tax), discount: discountOf(order) },
    buyer: {
      id: person.userId,
      email,
      paymentMethod,
      paymentTitle: GATEWAYS[paymentMethod] ?? paymentMethod,
      transaction: transactionOf(order),
      note,
      address,
      ip: `192.0.2.${id % 255}`,
      agent: AGENT,
      key: `wc_order_demo${id}`,
    },
    meta: {
      is_vat_exempt: 'no',
      _delivery_slot: SLOTS[id % 4],
      _billing_address_index: `${index} ${email}`,
      _shipping_address_index: index,
      _billing_vat_number: person.company ? `EL${900_000_000 + person.number}` : undefined,
      ...(source && {
        _wc_order_attribution_source_type: source === '(direct)' ? 'typein' : 'utm',
        _wc_order_attribution_utm_source: source,
        _wc_order_attribution_utm_medium: order.medium || undefined,
        _wc_order_attribution_utm_campaign: order.campaign || undefined,
        _wc_order_attribution_session_pages: (id % 9) + 1,
        _wc_order_attribution_device_type: id % 3 === 0 ? 'Desktop' : 'Mobile',
      }),
      _wc_shipment_tracking_items: parcel && serialize([{ tracking_provider: 'ACS Courier', tracking_number: parcel }]),
      ...invoiceMeta(writer, order),
    },
  };
}

/** Each completed order has an invoice. */
function invoiceMeta(writer: Writer, { id, completedAt, person }: Order): Stored['meta'] {
  if (completedAt === undefined) return {};
  const number = writer.nextId('invoices');
  const printed = `INV-${String(number).padStart(6, '0')}`;
  return {
    _wcpdf_invoice_date: completedAt,
    _wcpdf_invoice_number: printed,
    _wcpdf_invoice_number_data: serialize({ number, formatted_number: printed, prefix: 'INV-', order_id: id }),
    _wcpdf_invoice_notes: person.company ? `Attention of ${person.lastName}` : undefined,
  };
}

function storedRefund(
  { id: parentId, currency, status }: Order,
  { id, at, amount, isFull, reason, line }: Refund,
): Stored {
  return {
    id,
    type: 'shop_order_refund',
    status: 'wc-completed',
    parentId,
    isParentTrashed: status === 'trash',
    currency,
    createdAt: at,
    updatedAt: at,
    amounts: { total: -amount, tax: -(line?.tax ?? 0), shipping: 0, shippingTax: 0, discount: 0 },
    meta: {
      _refund_amount: decimal(amount),
      _refunded_by: 1,
      _refund_reason: reason,
      _refund_type: isFull ? 'full' : 'partial',
    },
  };
}

function storedSubscription(
  parent: Stored,
  { id, status, line, period, interval, nextPaymentAt, endedAt }: Subscription,
): Stored {
  const { currency, createdAt, buyer } = parent;
  return {
    id,
    type: 'shop_subscription',
    status: `wc-${status}`,
    parentId: parent.id,
    currency,
    createdAt,
    updatedAt: createdAt,
    amounts: { total: line.total + line.tax, tax: line.tax, shipping: 0, shippingTax: 0, discount: 0 },
    buyer: buyer && { ...buyer, transaction: undefined, note: '' },
    meta: {
      _billing_period: period,
      _billing_interval: interval,
      _schedule_start: utc(createdAt) ?? 0,
      _schedule_next_payment: utc(nextPaymentAt) ?? 0,
      _schedule_end: utc(endedAt) ?? 0,
    },
  };
}

function addNote(writer: Writer, orderId: number, at: number, text: string, isForCustomer: boolean): void {
  const id = addComment(writer, { postId: orderId, type: 'order_note', author: 'WooCommerce', at, text });
  if (isForCustomer) writer.meta('commentmeta', 'comment_id', id, { is_customer_note: 1 });
}
