import { idsByMeta, metaOf } from '../../model/meta.js';
import { unindexedText } from '../../model/planner.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { ORDER, ORDER_STORES, storedOrder, type StoredOrder } from '../orders/stored.js';
import { storageOf } from '../settings.js';
import type { Plugin } from './plugin.js';

const SPLIT = 'has_sub_order';

const hasVendor = (o: StoredOrder): Sql => sql`${o.meta('_dokan_vendor_id')} IS NOT NULL`;

export const dokan: Plugin = {
  name: 'Dokan',
  folders: ['dokan-lite', 'dokan', 'dokan-pro'],
  effect: "An order counts once, and its vendors' copies do not. A refund of a copy counts once, for the order.",
  copies: {
    any: (scope) => idsByMeta(scope, ORDER_STORES[storageOf(scope)].meta, [SPLIT], () => sql`TRUE`),
    isCopy(child) {
      const { scope } = child;
      const sibling = storedOrder(scope, 'sibling');
      // Old versions did not mark their copies. Beside marked ones, an unmarked child is something else, such as an instalment.
      return sql`COALESCE(${metaOf(scope, ORDER_STORES[storageOf(scope)].meta, child.parentId, SPLIT)}, '0') NOT IN ('0', 'no')
        AND (${hasVendor(child)} OR NOT EXISTS (
          SELECT 1 FROM ${sibling.from}
          WHERE ${sibling.parentId} = ${child.parentId} AND ${unindexedText(sibling.type)} = ${ORDER} AND ${hasVendor(sibling)}))`;
    },
  },
};
