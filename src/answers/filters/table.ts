// The filters that the reports and the list of orders share. To add one, write its entry here and its input in their manifests.
import { countryCode } from '../../woocommerce/countries.js';
import { ORDER_TYPES, orderTypeOf, stateOf } from '../../woocommerce/orders/traits.js';
import { ATTRIBUTION } from '../../woocommerce/relations/orders.js';
import { customerTypeOf, firstOrders } from '../../woocommerce/revenue/first-orders.js';
import { oneOf } from '../../wordpress/sql.js';
import type { Filter } from './filter.js';
import { byAttribute, byProduct, bySku, byTerm, holding } from './of-lines.js';
import { byChoice, byCoupon, byCustomerId, byCustomerKey, byStatus, byTaxRate, byText } from './of-orders.js';
import { byField, FIELD_OWNERS } from './own-fields.js';

function byAttribution(name: 'source' | 'campaign' | 'medium' | 'device', ...endings: string[]): Filter {
  const keys = endings.map((ending) => ATTRIBUTION + ending);
  return byText(name, (o) => o[name], { keys: { hpos: keys, posts: keys } });
}

const byCurrency = byText('currency', (o) => o.currency, { keys: { posts: ['_order_currency'] } });

export const FILTERS = {
  customer_id: byCustomerId,
  customer_key: byCustomerKey,
  status: byStatus,
  country: {
    ...byText('country', (o) => o.country, { keys: { posts: ['_billing_country'] }, read: countryCode }),
    takes: undefined,
    allowsUnused: true,
  },
  state: byText('state', stateOf),
  currency: {
    ...byCurrency,
    takes: undefined,
    has: async (scope, code) => code.toUpperCase() === scope.currency || (await byCurrency.has?.(scope, code)) === true,
  },
  payment_method: byText('payment_method', (o) => o.payment_method, { keys: { posts: ['_payment_method'] } }),
  shipping_method: { ...byText('shipping_method', (o) => o.shipping_method), takes: undefined },
  coupon: byCoupon,
  tax_rate: byTaxRate,
  source: byAttribution('source', 'utm_source', 'source_type'),
  campaign: byAttribution('campaign', 'utm_campaign'),
  medium: byAttribution('medium', 'utm_medium'),
  device: byAttribution('device', 'device_type'),
  created_via: byText('created_via', (o) => o.created_via, { keys: { posts: ['_created_via'] } }),
  order_type: byChoice('order_type', ORDER_TYPES, (types) => ({ ofOrder: (o) => oneOf(orderTypeOf(o), types) })),
  customer_type: byChoice('customer_type', ['new', 'returning'], (types) => ({
    ofOrder: (o) => oneOf(customerTypeOf(o), types),
    ofEntry(ledger) {
      const { join, customerType } = firstOrders(ledger);
      return { join, where: oneOf(customerType, types) };
    },
  })),
  with_product: holding(byProduct('with_product')),
  with_attribute: holding(byAttribute('with_attribute', { withSimpleProducts: true })),
  sku: { ...holding(bySku), isForListsOnly: true },
  product_id: byProduct('product_id'),
  category: byTerm('category'),
  tag: byTerm('tag'),
  brand: byTerm('brand'),
  attribute: byAttribute('attribute'),
  field: byField(FIELD_OWNERS),
} as const satisfies Record<string, Filter>;

export type FilterName = keyof typeof FILTERS;

export type ReportFilterName = {
  [Name in FilterName]: (typeof FILTERS)[Name] extends { isForListsOnly: true } ? never : Name;
}[FilterName];

export const filterNamesOf = (tool: 'report' | 'list'): string[] =>
  Object.entries<Filter>(FILTERS).flatMap(([name, filter]) => (tool === 'report' && filter.isForListsOnly ? [] : name));
