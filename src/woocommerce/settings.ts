// WooCommerce's settings, read from the options that arrive with the site.
import type { Expression, Stored } from '../model/column.js';
import type { ModelScope } from '../model/model.js';
import type { Pricing } from '../model/money.js';
import type { Scope } from '../model/scope.js';
import { textOf } from '../wordpress/php-serialized.js';
import type { Site } from '../wordpress/site.js';
import { identifier } from '../wordpress/sql.js';

/** The options that the shop's code reads. They arrive with the site, so no call queries them. */
export const SHOP_OPTIONS = [
  'default_product_cat',
  'woocommerce_analytics_uses_old_full_refund_data',
  'woocommerce_currency',
  'woocommerce_custom_orders_table_enabled',
  'woocommerce_date_type',
  'woocommerce_db_version',
  'woocommerce_excluded_report_order_statuses',
  'woocommerce_manage_stock',
  'woocommerce_notify_low_stock_amount',
  'woocommerce_price_decimal_sep',
  'woocommerce_price_num_decimals',
  'woocommerce_version',
] as const;

export type OrderStorage = 'hpos' | 'posts';

/** An option that was never saved is absent, and has its default in PHP. */
export const setting = (site: Site, name: (typeof SHOP_OPTIONS)[number], fallback = ''): string =>
  textOf(site.options.get(name)) || fallback;

export const currencyOf = (site: Site): string => setting(site, 'woocommerce_currency', 'USD');

const decimalsOf = (site: Site): number =>
  Math.min(Math.abs(Number.parseInt(setting(site, 'woocommerce_price_num_decimals', '2')) || 0), 8);

/** Only the option tells: the inactive store's tables are there too, empty or stale. */
export const orderStorageOf = (site: Site): OrderStorage =>
  setting(site, 'woocommerce_custom_orders_table_enabled') === 'yes' ? 'hpos' : 'posts';

export const storageOf = ({ site }: Scope): OrderStorage => orderStorageOf(site);

/** An expression that differs between the two order stores. */
export const byStore =
  <Row extends Stored>(expressions: Readonly<Record<OrderStorage, Expression<Row>>>): Expression<Row> =>
  (row) =>
    expressions[storageOf(row.scope)](row);

export const pricingOf = (site: Site): Pricing => ({ currency: currencyOf(site), decimals: decimalsOf(site) });

export function createScope(
  call: Pick<ModelScope, 'rows' | 'site' | 'access' | 'model' | 'secret' | 'maxBytes'>,
): ModelScope {
  const { site } = call;
  return {
    ...call,
    fields: call.model.fields,
    ...pricingOf(site),
    shopCurrency: site.hasPlugin('woocommerce') ? currencyOf(site) : null,
    decimalSeparator: setting(site, 'woocommerce_price_decimal_sep', '.'),
    table: (name) => identifier(site.table(name)),
  };
}
