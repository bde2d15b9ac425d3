// Revenue's rules, which are those of WooCommerce Analytics: which orders count, on which day, and for how much.
// The two rules that need an order's amounts are in refund-rules.ts, since the orders' columns are written with these.
import { ifAny } from '../../model/planner.js';
import type { SalesPeriod } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { isMap, textsOf } from '../../wordpress/php-serialized.js';
import type { Site } from '../../wordpress/site.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { isCopy } from '../orders/copies.js';
import { idsByOrderMeta } from '../orders/ids.js';
import { hasNoneOf, withoutPrefix } from '../orders/statuses.js';
import type { StoredOrder } from '../orders/stored.js';
import { setting } from '../settings.js';

const EXCLUDED_BY_DEFAULT = ['pending', 'failed', 'cancelled'];

export type DateBasis = NonNullable<SalesPeriod['date_basis']>;

/** Which date of an order counts. A refund always counts on its own. */
export function chooseBasis(site: Site, { date_basis: basis }: SalesPeriod): DateBasis {
  const stored = setting(site, 'woocommerce_date_type');
  return basis ?? (stored === 'date_created' ? 'created' : stored === 'date_completed' ? 'completed' : 'paid');
}

/** Of a listed order. Its refunds count if it does. */
export const isCounted = (o: StoredOrder): Sql => sql`(${hasCountedStatus(o)} AND ${isRealSale(o)})`;

/** Whatever its status. */
export const isRealSale = (o: StoredOrder): Sql => sql`(NOT ${isTestOrder(o)} AND NOT ${isCopy(o)})`;

export function hasCountedStatus(o: StoredOrder): Sql {
  const option = o.scope.site.options.get('woocommerce_excluded_report_order_statuses');
  return hasNoneOf(o, isMap(option) ? textsOf(option).map(withoutPrefix) : EXCLUDED_BY_DEFAULT);
}

/** Paid in WooPayments' test mode. */
function isTestOrder(o: StoredOrder): Sql {
  const anyOrder = idsByOrderMeta(o.scope, ['_wcpay_mode'], () => sql`TRUE`);
  return sql`(${ifAny(anyOrder, o.meta('_wcpay_mode'))} <=> 'test')`;
}

/** Since WooCommerce 10.2 a full refund takes back tax, shipping and items, even if it lists none. */
export function reversesFullRefunds({ site }: Scope): boolean {
  const [major = 0, minor = 0] = setting(site, 'woocommerce_db_version', '10.2').split('.').map(Number);
  const isNewEnough = major > 10 || (major === 10 && minor >= 2);
  return isNewEnough && setting(site, 'woocommerce_analytics_uses_old_full_refund_data') !== 'yes';
}

/** What an order, a refund or a part of one adds to revenue. A refund's amounts are negative. */
export type Amounts = Readonly<
  Record<'is_refund' | 'total' | 'tax' | 'shipping' | 'discount' | 'gift_cards_sold', Sql>
>;

const net = (amounts: Amounts): Sql =>
  sql`(${amounts.total} - ${amounts.tax} - ${amounts.shipping} - ${amounts.gift_cards_sold})`;

/** Each figure is the sum of its `of` over the amounts in question. */
export const MONEY_FIGURES = {
  total_sales: {
    meaning: 'What was charged, to gift cards too, or, negative, given back.',
    of: (amounts) => amounts.total,
  },
  net_sales: { meaning: 'total_sales less tax, shipping and untaxed gift cards that were sold.', of: net },
  tax: { meaning: 'Tax, that on shipping included.', of: (amounts) => amounts.tax },
  shipping: { meaning: 'Shipping, without its tax.', of: (amounts) => amounts.shipping },
  discount: { meaning: 'What coupons took off. 0 for a refund.', of: (amounts) => amounts.discount },
  refunds: {
    meaning: 'What was given back, as a positive amount. 0 for an order.',
    // Under the older rule Analytics reports refunds net of tax and shipping.
    of: (amounts, scope) =>
      sql`IF(${amounts.is_refund}, -${reversesFullRefunds(scope) ? amounts.total : net(amounts)}, 0)`,
  },
} satisfies Record<string, { meaning: string; of(amounts: Amounts, scope: Scope): Sql }>;

/** Net sales before refunds, which the average order value goes by. */
export const soldOf = (amounts: Amounts): Sql => sql`IF(${amounts.is_refund}, 0, ${net(amounts)})`;
