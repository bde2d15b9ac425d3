// The plugins that number orders. They change nothing else, so each is one entry here.
import type { NumberFormat, Plugin } from './plugin.js';

const effect = 'Its order numbers are shown, and found.';

const formatIn = (key: string, options: string): Omit<NumberFormat, 'enabled'> => ({
  key,
  prefix: `${options}_prefix`,
  datePrefix: `${options}_date_prefix`,
  width: `${options}_min_width`,
  suffix: `${options}_suffix`,
  dateSuffix: `${options}_date_suffix`,
});

export const NUMBERING_PLUGINS: readonly Plugin[] = [
  {
    name: 'YITH Sequential Order Number',
    folders: ['yith-woocommerce-sequential-order-number', 'yith-woocommerce-sequential-order-number-premium'],
    effect,
    numberKeys: ['_ywson_custom_number_order_complete'],
  },
  {
    name: 'Sequential Order Numbers (SkyVerge)',
    folders: ['woocommerce-sequential-order-numbers', 'woocommerce-sequential-order-numbers-pro'],
    effect,
    numberKeys: ['_order_number_formatted', '_order_number'],
  },
  {
    name: 'Sequential Order Numbers (WebToffee)',
    folders: ['wt-woocommerce-sequential-order-numbers', 'wt-woocommerce-sequential-order-numbers-pro'],
    effect,
    numberKeys: ['_order_number'],
  },
  {
    name: 'Custom Order Numbers (Tyche)',
    folders: ['custom-order-numbers-for-woocommerce', 'custom-order-numbers-for-woocommerce-pro'],
    effect,
    numberKeys: ['_alg_wc_full_custom_order_number'],
    numberFormat: {
      ...formatIn('_alg_wc_custom_order_number', 'alg_wc_custom_order_numbers'),
      enabled: ['alg_wc_custom_order_numbers_enabled', 'yes', true],
      formatsIds: ['alg_wc_custom_order_numbers_settings_to_apply', 'all_orders', false],
    },
  },
  {
    name: 'Booster',
    folders: ['woocommerce-jetpack', 'booster-plus-for-woocommerce', 'booster-elite-for-woocommerce'],
    effect,
    numberFormat: {
      ...formatIn('_wcj_order_number', 'wcj_order_number'),
      enabled: ['wcj_order_numbers_enabled', 'yes', false],
      ignoresKey: ['wcj_order_number_sequential_enabled', 'no', false],
    },
  },
];
