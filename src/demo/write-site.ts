import type { Credentials } from '../auth/passwords.js';
import { fastHash } from '../wordpress/password-hash.js';
import { AI_ACCESS_OPTION } from '../wordpress/site.js';
import { COST_CAPABILITY, PII_CAPABILITY } from '../wordpress/users.js';
import { CURRENCY, PLUGINS, TIMEZONE, WOOCOMMERCE_VERSION } from './catalogue.js';
import { serialize } from '../wordpress/php-serialized.js';
import { utc, type Writer } from './writer.js';

export interface Staff {
  readonly masked: Credentials;
  readonly unmasked: Credentials;
}

export function writeOptions(writer: Writer, storage: 'hpos' | 'posts'): void {
  const role = (name: string, ...held: string[]): object => ({
    name,
    capabilities: Object.fromEntries(held.map((capability) => [capability, true])),
  });
  const shopKeeping = [
    'read',
    'list_users',
    'manage_woocommerce',
    'view_woocommerce_reports',
    'edit_shop_orders',
    'moderate_comments',
  ];
  const options = {
    blogname: 'Olive &amp; Thyme',
    siteurl: 'https://shop.example',
    home: 'https://shop.example',
    timezone_string: TIMEZONE,
    start_of_week: 1,
    default_role: 'customer',
    db_version: 60_717,
    template: 'storefront',
    stylesheet: 'storefront',
    using_application_passwords: 1,
    [AI_ACCESS_OPTION]: 1,
    active_plugins: serialize(PLUGINS.map(({ file }) => file)),
    wp_user_roles: serialize({
      administrator: role('Administrator', 'manage_options', ...shopKeeping),
      shop_manager: role('Shop manager', ...shopKeeping),
      customer: role('Customer', 'read'),
    }),
    woocommerce_version: WOOCOMMERCE_VERSION,
    woocommerce_db_version: WOOCOMMERCE_VERSION,
    woocommerce_currency: CURRENCY,
    woocommerce_price_num_decimals: 2,
    woocommerce_manage_stock: 'yes',
    woocommerce_notify_low_stock_amount: 2,
    woocommerce_custom_orders_table_enabled: storage === 'hpos' ? 'yes' : 'no',
  };
  for (const [name, value] of Object.entries(options))
    writer.add('options', { option_name: name, option_value: value });
}

export function addUser(writer: Writer, id: number, login: string, email: string, name: string, at: number): void {
  writer.add('users', {
    ID: id,
    user_login: login,
    user_nicename: login,
    user_email: email,
    display_name: name,
    user_pass: '*',
    user_registered: utc(at),
  });
}

export async function writeStaff(writer: Writer, { masked, unmasked }: Staff, at: number, now: number): Promise<void> {
  for (const [index, { login, password }] of [masked, unmasked].entries()) {
    const entry = {
      uuid: `00000000-0000-4000-8000-00000000000${index}`,
      app_id: '',
      name: 'Demo',
      password: await fastHash(password),
      created: at,
      last_used: null,
      last_ip: null,
    };
    addUser(writer, index + 1, login, `${login}@shop.example`, login, at);
    writer.meta('usermeta', 'user_id', index + 1, {
      wp_capabilities: serialize({
        administrator: true,
        ...(login === unmasked.login && { [PII_CAPABILITY]: true, [COST_CAPABILITY]: true }),
      }),
      _application_passwords: serialize([entry]),
      session_tokens: serialize({ [`demo${index}`]: { expiration: now + 86_400, login: now - (index + 1) * 3600 } }),
    });
  }
}
