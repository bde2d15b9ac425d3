import type { Plugin } from './plugin.js';

const CURRENCIES =
  'Orders in each currency are reported apart, and are not converted as its own reports may convert them.';
const MARKETPLACE = "Its vendors' copies of an order can be counted beside the order itself.";
const LANGUAGES = "A product's sales are split between its languages.";

/** Well-known plugins that change figures, and that we do not allow for. */
export const UNSUPPORTED_PLUGINS: readonly Plugin[] = [
  {
    name: 'CURCY',
    folders: ['woo-multi-currency', 'woocommerce-multi-currency'],
    effect:
      'Its free edition may store no rate on an order. `convert` leaves such an order in its own currency, where its own reports use a rate of 1.',
  },
  { name: 'YayCurrency', folders: ['yaycurrency', 'yaycurrency-pro'], effect: CURRENCIES },
  { name: 'Price Based on Country', folders: ['woocommerce-product-price-based-on-countries'], effect: CURRENCIES },
  { name: 'MultiVendorX', folders: ['dc-woocommerce-multi-vendor', 'multivendorx'], effect: MARKETPLACE },
  {
    name: 'YITH Multi Vendor',
    folders: ['yith-woocommerce-product-vendors', 'yith-woocommerce-multi-vendor-premium'],
    effect: MARKETPLACE,
  },
  { name: 'MarketKing', folders: ['marketking-multivendor-marketplace-for-woocommerce'], effect: MARKETPLACE },
  {
    name: 'WCFM Marketplace and WC Vendors',
    folders: ['wc-multivendor-marketplace', 'wc-vendors'],
    effect: "Sales are the whole marketplace's, with no commission taken off.",
  },
  { name: 'Polylang for WooCommerce', folders: ['polylang-wc', 'woo-poly-integration'], effect: LANGUAGES },
  {
    name: 'Product Bundles',
    folders: ['woocommerce-product-bundles'],
    effect: 'A bundle and the products in it are both counted among the items sold.',
  },
  {
    name: 'Smart Coupons',
    folders: ['woocommerce-smart-coupons'],
    effect: 'Store credit counts as a discount, and not as a payment.',
  },
  {
    name: 'Deposits',
    folders: ['woocommerce-deposits', 'deposits-partial-payments-for-woocommerce'],
    effect: 'Each instalment that is an order of its own counts as one, on its own day.',
  },
];
