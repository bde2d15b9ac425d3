import { tryParseJson } from '../../diagnostics/json.js';
import type { Personal } from '../../model/column.js';
import type { Scope } from '../../model/scope.js';
import { nameOrNull, textOrNull } from '../../model/values.js';
import { entriesOf, maybeUnserialize, textOf } from '../../wordpress/php-serialized.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { storedOrder } from './stored.js';

export interface Parcel {
  carrier: string | null;
  tracking_number: Personal | null;
}

type Source = (scope: Scope, orderId: number) => Promise<Parcel[]>;

/** Shipment Tracking, and the plugins that keep its format. */
const shipmentTracking: Source = async (scope, orderId) => {
  const o = storedOrder(scope, 'o');
  const [found] = await scope.rows<{ items: string | null }>(
    sql`SELECT ${o.meta('_wc_shipment_tracking_items')} AS items FROM ${o.from} WHERE ${o.id} = ${orderId}`,
  );
  return [...entriesOf(maybeUnserialize(found?.items ?? '')).values()].map((item) => {
    const field = (name: string): string => textOf(entriesOf(item).get(name));
    return {
      carrier: nameOrNull(field('tracking_provider') || field('custom_tracking_provider')),
      tracking_number: textOrNull(field('tracking_number')),
    };
  });
};

function fromJson(stored: string | null): string | null {
  const value = tryParseJson(stored ?? '') ?? stored;
  return typeof value === 'string' || typeof value === 'number' ? textOrNull(String(value)) : null;
}

/** WooCommerce's own. Their tables exist once the feature has been on, and a draft or a deleted one has its row too. */
const fulfilments: Source = async ({ rows, site, table }, orderId) => {
  if (!site.hasTable('wc_order_fulfillments') || !site.hasTable('wc_order_fulfillment_meta')) return [];
  const meta = (key: string): Sql => sql`(
    SELECT meta_value FROM ${table('wc_order_fulfillment_meta')} own
    WHERE own.fulfillment_id = f.fulfillment_id AND own.meta_key = ${key} AND own.date_deleted IS NULL ORDER BY own.meta_id DESC LIMIT 1)`;
  const found = await rows<Record<'carrier' | 'custom' | 'number', string | null>>(sql`
    SELECT ${meta('_shipment_provider')} AS carrier, ${meta('_provider_name')} AS custom, ${meta('_tracking_number')} AS number
    FROM ${table('wc_order_fulfillments')} f
    WHERE f.entity_type = 'WC_Order' AND f.entity_id = ${orderId} AND f.date_deleted IS NULL AND f.is_fulfilled
    ORDER BY f.fulfillment_id`);
  return found.map(({ carrier, custom, number }) => ({
    carrier: (fromJson(carrier) === 'other' && fromJson(custom)) || fromJson(carrier),
    tracking_number: fromJson(number),
  }));
};

export async function readTracking(scope: Scope, orderId: number): Promise<Parcel[]> {
  const parcels = await Promise.all([shipmentTracking, fulfilments].map((read) => read(scope, orderId)));
  return parcels.flat().filter(({ carrier, tracking_number: number }) => carrier ?? number);
}
