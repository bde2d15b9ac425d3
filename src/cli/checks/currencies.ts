import type { OpenShop } from '../../hosting/shop.js';
import { schemaOf } from '../../model/meta.js';
import { ORDER_STORES } from '../../woocommerce/orders/stored.js';
import { RATE_SOURCES } from '../../woocommerce/revenue/exchange-rates.js';
import { currencyOf, orderStorageOf } from '../../woocommerce/settings.js';
import type { Site } from '../../wordpress/site.js';
import { identifier, joinSql, sql } from '../../wordpress/sql.js';
import { ok, type Finding } from './finding.js';

/** By what is stored, since a plugin's rates count even once it is off. */
export async function checkExchangeRates({ database }: OpenShop, site: Site): Promise<Finding[]> {
  const { name } = schemaOf(ORDER_STORES[orderStorageOf(site)].meta);
  if (!site.hasPlugin('woocommerce') || !site.hasTable(name)) return [];
  const probes = RATE_SOURCES.map(
    ({ plugin, keys }) =>
      sql`(SELECT ${plugin} AS plugin FROM ${identifier(site.table(name))} WHERE meta_key IN (${keys}) LIMIT 1)`,
  );
  const found = await database.control<{ plugin: string }>(
    sql`SELECT plugin FROM (${joinSql(probes, ' UNION ALL ')}) found`,
  );
  return found.map(({ plugin }) =>
    ok(
      'currencies',
      `${plugin} has stored exchange rates on orders. With convert: true, the reports and the dashboard give those orders in ${currencyOf(site)}.`,
    ),
  );
}
