import { metaOf } from '../../model/meta.js';
import { decoded } from '../../model/values.js';
import { sql } from '../../wordpress/sql.js';
import type { WarehouseSource } from './warehouses.js';

/** Stock Locations for WooCommerce. A location counts if it is enabled and linked to the product, never to a variation. */
export const stockLocations: WarehouseSource = {
  isActive: (site) => site.hasPlugin('stock-locations-for-woocommerce'),

  async read(scope, productId, holderIds) {
    const { rows, table } = scope;
    const found = await rows<{ holder_id: number; id: number; name: string; quantity: string | null }>(sql`
      SELECT holder.ID AS holder_id, term.term_id AS id, term.name,
        ${metaOf(scope, 'postmeta', sql`holder.ID`, sql`CONCAT('_stock_at_', term.term_id)`)} AS quantity
      FROM ${table('term_relationships')} link
      JOIN ${table('term_taxonomy')} kind ON kind.term_taxonomy_id = link.term_taxonomy_id AND kind.taxonomy = 'location'
      JOIN ${table('terms')} term ON term.term_id = kind.term_id
      JOIN ${table('posts')} holder ON holder.ID IN (${holderIds})
      WHERE link.object_id = ${productId} AND ${metaOf(scope, 'termmeta', sql`term.term_id`, 'slw_location_status')} = '1'
      ORDER BY term.term_id`);
    return new Map(
      [...Map.groupBy(found, (row) => row.holder_id)].map(([holderId, locations]) => [
        holderId,
        locations.map(({ id, name, quantity }) => ({
          id,
          name: decoded(name),
          // The plugin counts whole units, whatever is stored.
          quantity: Number.parseInt(quantity ?? '') || 0,
        })),
      ]),
    );
  },
};
