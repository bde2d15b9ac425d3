// The ways to group a report, by the names that `group_by` and `then_by` take.
import { byCohort, byCustomer, byCustomerType } from './by-customer.js';
import { byColumn, byCountry, byCoupon, byOrderType, byShippingMethod, byState } from './by-order.js';
import { byAttribute, byProduct, byTerm, byVariation } from './by-product.js';
import { byTaxRate } from './by-tax-rate.js';
import { byHour, byUnit, byWeekday } from './by-time.js';
import type { Grouping } from './grouping.js';

export const GROUPINGS = {
  day: byUnit('day'),
  week: byUnit('week'),
  month: byUnit('month'),
  quarter: byUnit('quarter'),
  year: byUnit('year'),
  weekday: byWeekday,
  hour: byHour,
  product: byProduct,
  variation: byVariation,
  attribute: byAttribute,
  category: byTerm('category'),
  tag: byTerm('tag'),
  brand: byTerm('brand'),
  country: byCountry,
  state: byState,
  payment_method: byColumn('payment_method', 'No payment method'),
  shipping_method: byShippingMethod,
  coupon: byCoupon,
  tax_rate: byTaxRate,
  source: byColumn('source', 'Unknown source'),
  campaign: byColumn('campaign', 'No campaign'),
  medium: byColumn('medium', 'Unknown medium'),
  device: byColumn('device', 'Unknown device'),
  status: byColumn('status', 'No status'),
  created_via: byColumn('created_via', 'Unknown origin'),
  order_type: byOrderType,
  customer: byCustomer,
  customer_type: byCustomerType,
  cohort: byCohort,
} satisfies Record<string, Grouping>;

/** The grouping for `field` is made from the field that `by_field` names. */
export const GROUP_NAMES = [...Object.keys(GROUPINGS), 'field'];

export type GroupName = keyof typeof GROUPINGS | 'field';
