import { engravingOf } from './after-sale.js';
import { sizeMeta, TAX_RATES } from './catalogue.js';
import { sumOf, type Line, type Order, type Refund } from './orders.js';
import { serialize } from '../wordpress/php-serialized.js';
import { decimal, type Writer } from './writer.js';

type Meta = Record<string, string | number | undefined>;

const SHIPPING_NAMES: Record<string, string> = {
  flat_rate: 'Courier',
  free_shipping: 'Free shipping',
  local_pickup: 'Local pickup',
};

function addItem(writer: Writer, orderId: number, type: string, name: string, meta: Meta): number {
  const id = writer.nextId('woocommerce_order_items');
  writer.add('woocommerce_order_items', {
    order_item_id: id,
    order_id: orderId,
    order_item_type: type,
    order_item_name: name,
  });
  writer.meta('woocommerce_order_itemmeta', 'order_item_id', id, meta);
  return id;
}

/** A refund's lines are an order's with the sign turned. It gives the lines' ids. */
export function addGoods(
  writer: Writer,
  orderId: number,
  lines: readonly Line[],
  shippingTax: number,
  sign: 1 | -1,
  moreOf: (line: Line) => Meta,
): number[] {
  const ids = lines.map((line) => {
    const { product, variationId, quantity, subtotal, total, tax } = line;
    const taxText = decimal(sign * tax);
    return addItem(writer, orderId, 'line_item', product.title, {
      _product_id: product.id,
      _variation_id: variationId,
      _qty: sign * quantity,
      _tax_class: product.rate === TAX_RATES.reduced ? 'reduced-rate' : '',
      _line_subtotal: decimal(sign > 0 ? subtotal : -total),
      _line_subtotal_tax: taxText,
      _line_total: decimal(sign * total),
      _line_tax: taxText,
      _cogs_value: product.cost === null ? undefined : decimal(sign * quantity * product.cost),
      _line_tax_data: serialize({ total: { [product.rate.id]: taxText } }),
      ...moreOf(line),
    });
  });
  for (const rate of Object.values(TAX_RATES)) {
    const onGoods = sumOf(lines, ({ product, tax }) => (product.rate === rate ? tax : 0));
    const onShipping = rate === TAX_RATES.standard ? shippingTax : 0;
    const meta = {
      rate_id: rate.id,
      label: 'VAT',
      tax_amount: decimal(sign * onGoods),
      shipping_tax_amount: decimal(onShipping),
      rate_percent: rate.percent,
    };
    if (onGoods + onShipping > 0) addItem(writer, orderId, 'tax', rate.code, meta);
  }
  return ids;
}

export const discountOf = ({ lines }: Order): number => sumOf(lines, ({ subtotal, total }) => subtotal - total);

function chosenFor(order: Order, line: Line): Meta {
  const size = line.product.variations.find(({ id }) => id === line.variationId)?.size;
  return { ...(size && Object.fromEntries([sizeMeta(size)])), Engraving: engravingOf(order, line) };
}

/** It gives the ids of the product lines. */
export function writeOrderLines(writer: Writer, order: Order): number[] {
  const { id, shippingMethod, shipping, shippingTax, fee, coupon } = order;
  const ids = addGoods(writer, id, order.lines, shippingTax, 1, (line) => chosenFor(order, line));
  addItem(writer, id, 'shipping', SHIPPING_NAMES[shippingMethod] ?? shippingMethod, {
    method_id: shippingMethod,
    cost: decimal(shipping),
    total_tax: decimal(shippingTax),
    taxes: serialize({ total: shippingTax > 0 ? { [TAX_RATES.standard.id]: decimal(shippingTax) } : {} }),
  });
  if (fee > 0) addItem(writer, id, 'fee', 'Cash on delivery', { _line_total: decimal(fee), _line_tax: 0 });
  if (coupon)
    addItem(writer, id, 'coupon', coupon, { discount_amount: decimal(discountOf(order)), discount_amount_tax: 0 });
  return ids;
}

export function writeRefundLines(writer: Writer, { id, line }: Refund, soldId: number | undefined): void {
  if (line) addGoods(writer, id, [line], 0, -1, () => ({ _refunded_item_id: soldId }));
}
