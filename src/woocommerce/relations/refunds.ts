import type { Columns, Stored } from '../../model/column.js';
import { nullIfEmpty } from '../../model/meta.js';
import type { Scope } from '../../model/scope.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { createdNear } from '../orders/lookups.js';
import { isListed } from '../orders/statuses.js';
import { ORDER_STORES, REFUND } from '../orders/stored.js';
import { isRepeated } from '../revenue/refund-rules.js';
import { byStore, orderStorageOf } from '../settings.js';
import { orderView, type OrderView } from './orders.js';

export interface Refund extends Stored {
  /** The refund's own row, and its order's. */
  readonly r: OrderView;
  readonly o: OrderView;
  readonly from: Sql;
}

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The refund's id.", sql: ({ r }) => r.id },
  order_id: { type: 'integer', notNull: true, meaning: 'Its order.', sql: ({ r }) => r.parentId },
  created_at: {
    type: 'time',
    meaning: 'When it was made.',
    sql: ({ r }) => r.createdAt,
    indexPredicate: ({ r }, lookup) => createdNear(r, lookup, 'ofRefunds'),
  },
  currency: { type: 'text', notNull: true, meaning: "Its order's currency.", sql: ({ o }) => o.currency },
  amount: {
    type: 'money',
    notNull: true,
    meaning: 'What was given back, with tax, as a positive amount.',
    sql: ({ r }) => sql`-${r.total}`,
  },
  reason: {
    type: 'text',
    class: 'personal',
    meaning: 'The reason that staff gave.',
    // The oldest refunds keep it as the post's excerpt.
    sql: byStore<Refund>({
      hpos: ({ r }) => r.meta('_refund_reason'),
      posts: ({ r }) => sql`COALESCE(${r.meta('_refund_reason')}, ${nullIfEmpty(r.own('post_excerpt'))})`,
    }),
  },
} satisfies Columns<Refund>;

export type RefundView = View<Refund, typeof COLUMNS>;

export function refundView(scope: Scope, join = sql`JOIN`): RefundView {
  const [r, o] = [orderView(scope, 'r'), orderView(scope, 'o')];
  const from = sql`${r.from} ${join} ${o.from} ON ${o.id} = ${r.parentId}`;
  return viewOf({ scope, r, o, from }, COLUMNS);
}

export const refunds: StoredRelation<Refund, typeof COLUMNS> = {
  oneRowFor: 'each refund of an order',
  columns: COLUMNS,
  currency: ({ o }) => o.currency,
  meta: { table: (site) => ORDER_STORES[orderStorageOf(site)].meta, id: ({ r }) => r.id },
  links: { order: toOne('shop.orders', 'order_id') },
  source(scope) {
    const row = refundView(scope);
    // A refund is judged by its order: trashing the order trashes the refund in one store and not in the other.
    return {
      row,
      from: () => row.from,
      where: sql`${row.r.type} = ${REFUND} AND ${isListed(row.o)} AND NOT ${isRepeated(row.r, row.o)}`,
    };
  },
};
