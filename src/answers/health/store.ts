// How WooCommerce is set up. A gateway's settings hold its keys, so only two switches are taken from them.
import { decoded } from '../../model/values.js';
import { ORDER, REFUND } from '../../woocommerce/orders/stored.js';
import { lacksWooCommerce } from '../../woocommerce/plugins.js';
import { storageOf, type OrderStorage } from '../../woocommerce/settings.js';
import { entriesOf, maybeUnserialize, textOf, type PhpData } from '../../wordpress/php-serialized.js';
import { sql } from '../../wordpress/sql.js';
import { groupOfName, ORDER_SYNC, type Checkup } from './checkup.js';

export interface Store {
  order_storage: OrderStorage;
  /** Whether WooCommerce copies each order to the store that is not in use. */
  order_sync: boolean;
  stores_in_step: boolean | null;
  gateways: { id: string; enabled: boolean; test_mode: boolean | null }[];
  shipping_zones: { name: string; methods: { id: string; enabled: boolean }[] }[] | null;
  webhooks: { topic: string; status: string; failures: number }[] | null;
  api_keys: Record<'read' | 'write' | 'read_write', number> | null;
  coming_soon: boolean;
}

const MAX_LISTED = 200;

/** E-mails and shipping methods keep their settings under the same kind of name, and have one of these keys. */
const NOT_OF_GATEWAYS = ['email_type', 'subject', 'heading', 'tax_status', 'availability', 'requires'];
const TEST_SWITCHES = ['testmode', 'test_mode', 'sandbox', 'sandbox_on', 'sandbox_mode', 'environment', 'mode'];

function lacks({ scope: { site }, explain }: Checkup, table: string): boolean {
  if (!site.hasTable(table)) explain(`The table ${site.table(table)} does not exist.`);
  return !site.hasTable(table);
}

/** WooCommerce's own test: every order is in both stores, with the same time of change. */
async function areStoresInStep(checkup: Checkup): Promise<boolean | null> {
  const { rows, table } = checkup.scope;
  if (lacks(checkup, 'wc_orders')) return null;
  const types = [ORDER, REFUND, 'shop_subscription'];
  const [found] = await rows<{ differs: number }>(sql`
    SELECT EXISTS (
      SELECT 1 FROM ${table('wc_orders')} o LEFT JOIN ${table('posts')} p ON p.ID = o.id
      WHERE o.status <> 'auto-draft' AND (p.ID IS NULL OR p.post_type = 'shop_order_placehold' OR p.post_modified_gmt <> o.date_updated_gmt)
    ) OR EXISTS (
      SELECT 1 FROM ${table('posts')} p LEFT JOIN ${table('wc_orders')} o ON o.id = p.ID
      WHERE p.post_type IN (${types}) AND p.post_status <> 'auto-draft' AND o.id IS NULL
    ) AS differs`);
  return !found?.differs;
}

function isInTestMode(settings: ReadonlyMap<string, PhpData>): boolean | null {
  const values = TEST_SWITCHES.filter((key) => settings.has(key))
    .map((key) => settings.get(key))
    .map((value) => (typeof value === 'boolean' ? String(Number(value)) : textOf(value).toLowerCase()));
  if (values.some((value) => ['yes', '1', 'test', 'sandbox'].includes(value))) return true;
  return values.some((value) => ['no', '0', 'live', 'production'].includes(value)) ? false : null;
}

async function readGateways({ scope: { rows, table } }: Checkup): Promise<Store['gateways']> {
  const found = await rows<{ name: string; value: string }>(sql`
    SELECT option_name AS name, option_value AS value FROM ${table('options')}
    WHERE option_name LIKE ${String.raw`woocommerce\_%\_settings`} AND option_value LIKE '%"enabled"%'
    ORDER BY option_name LIMIT ${MAX_LISTED}`);
  return found.flatMap(({ name, value }) => {
    const id = name.replaceAll(/^woocommerce_|_settings$/g, '');
    const settings = entriesOf(maybeUnserialize(value));
    const isOther = /_\d+$|^pickup_location$/.test(id) || NOT_OF_GATEWAYS.some((key) => settings.has(key));
    return settings.has('enabled') && !isOther
      ? { id: groupOfName(id), enabled: settings.get('enabled') === 'yes', test_mode: isInTestMode(settings) }
      : [];
  });
}

/** The zone 0 has no row, and takes every place that no other does. */
async function readZones(checkup: Checkup): Promise<Store['shipping_zones']> {
  const { rows, table } = checkup.scope;
  if (lacks(checkup, 'woocommerce_shipping_zones') || lacks(checkup, 'woocommerce_shipping_zone_methods')) return null;
  const found = await rows<{ zone: number; name: string | null; id: string | null; enabled: number }>(sql`
    SELECT z.zone_id AS zone, z.zone_name AS name, m.method_id AS id, m.is_enabled AS enabled
    FROM (SELECT zone_id, zone_name, zone_order FROM ${table('woocommerce_shipping_zones')} UNION ALL SELECT 0, NULL, NULL) z
    LEFT JOIN ${table('woocommerce_shipping_zone_methods')} m ON m.zone_id = z.zone_id
    ORDER BY z.zone_id = 0, z.zone_order, z.zone_id, m.method_order`);
  return [...Map.groupBy(found, ({ zone }) => zone).values()].map((methods) => ({
    name: decoded(methods[0]?.name ?? 'Rest of the world'),
    methods: methods.flatMap(({ id, enabled }) => (id === null ? [] : { id, enabled: Boolean(enabled) })),
  }));
}

async function readWebhooks(checkup: Checkup): Promise<Store['webhooks']> {
  const { rows, table } = checkup.scope;
  if (lacks(checkup, 'wc_webhooks')) return null;
  return rows(sql`
    SELECT topic, status, failure_count AS failures FROM ${table('wc_webhooks')}
    ORDER BY failure_count DESC, webhook_id LIMIT ${MAX_LISTED}`);
}

async function readApiKeys(checkup: Checkup): Promise<Store['api_keys']> {
  const { rows, table } = checkup.scope;
  if (lacks(checkup, 'woocommerce_api_keys')) return null;
  const found = await rows<{ permissions: string; n: number }>(
    sql`SELECT permissions, COUNT(*) AS n FROM ${table('woocommerce_api_keys')} GROUP BY permissions`,
  );
  const count = (wanted: string): number => Number(found.find(({ permissions }) => permissions === wanted)?.n ?? 0);
  return { read: count('read'), write: count('write'), read_write: count('read_write') };
}

export async function readStore(checkup: Checkup): Promise<Store | null> {
  const { scope, explain } = checkup;
  if (lacksWooCommerce(scope.site)) return explain('There is no shop section, as WooCommerce is not active.');
  const [options, isInStep, gateways, zones, webhooks, apiKeys] = await Promise.all([
    checkup.options(),
    areStoresInStep(checkup),
    readGateways(checkup),
    readZones(checkup),
    readWebhooks(checkup),
    readApiKeys(checkup),
  ]);
  const isSynced = options.get(ORDER_SYNC) === 'yes';
  if (isInStep === false && !isSynced) explain('With order_sync off, the order stores are not meant to be in step.');
  if (gateways.some(({ enabled, test_mode: isTest }) => enabled && isTest === null))
    explain("Where test_mode is null, the gateway's settings have no such switch that we know.");
  return {
    order_storage: storageOf(scope),
    order_sync: isSynced,
    stores_in_step: isInStep,
    gateways,
    shipping_zones: zones,
    webhooks,
    api_keys: apiKeys,
    coming_soon: options.get('woocommerce_coming_soon') === 'yes',
  };
}
