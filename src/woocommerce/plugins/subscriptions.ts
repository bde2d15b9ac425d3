import type { Plugin } from './plugin.js';

/** The meta key of an order that renews a subscription. */
export const RENEWAL_KEY = '_subscription_renewal';

export const subscriptions: Plugin = {
  name: 'WooCommerce Subscriptions',
  folders: ['woocommerce-subscriptions', 'woocommerce-subscriptions-core'],
  trace: 'wc_subscriptions_siteurl',
  effect: 'A subscription is never an order, and its renewals are. Its product types can be named, and can be on sale.',
  productTypes: ['subscription', 'variable-subscription'],
};
