import type { Scope } from '../model/scope.js';
import { readMethods, type Method } from '../woocommerce/orders/methods.js';
import { readLatestTime } from '../woocommerce/orders/newest.js';
import { readStatuses, statusNames } from '../woocommerce/orders/statuses.js';
import { readAttributes } from '../woocommerce/products/attributes.js';
import { storageOf } from '../woocommerce/settings.js';
import { toLocalTime } from '../wordpress/calendar.js';

export interface ShopInfo {
  currency: string;
  order_storage: 'hpos' | 'posts';
  order_statuses: string[];
  last_order_at: string | null;
  /** These two are those of the latest 500 orders or so. */
  gateways: Method[];
  shipping_methods: Method[];
  attributes: string[];
  /** The names of the shop's own fields, by relation, where it declares any. */
  fields?: Record<string, string[]>;
}

export async function readInfo(scope: Scope): Promise<ShopInfo | null> {
  const { site } = scope;
  if (!site.hasPlugin('woocommerce')) return null;
  const [gateways, shippingMethods, statuses, lastOrderAt, attributes] = await Promise.all([
    readMethods(scope, 'payment_method'),
    readMethods(scope, 'shipping_method'),
    readStatuses(scope),
    readLatestTime(scope),
    readAttributes(scope),
  ]);
  const fields = Object.entries(scope.fields).flatMap(([relation, own]) =>
    Object.keys(own).length > 0 ? [[relation, Object.keys(own)] as const] : [],
  );
  return {
    currency: scope.currency,
    order_storage: storageOf(scope),
    order_statuses: statusNames(statuses),
    last_order_at: toLocalTime(lastOrderAt, site.timezone),
    gateways,
    shipping_methods: shippingMethods,
    attributes: attributes.map(({ name }) => name).toSorted(),
    ...(fields.length > 0 && { fields: Object.fromEntries(fields) }),
  };
}
