import type { Stored } from '../../model/column.js';
import { asDecimal, metaOf, nullIfEmpty, withPoint, type Read } from '../../model/meta.js';
import { unindexedText } from '../../model/planner.js';
import { inlineReader, type Reader } from '../../model/reader.js';
import type { Scope } from '../../model/scope.js';
import { fromSqlTime, toSqlTime, within, type OpenRange } from '../../wordpress/calendar.js';
import { utcOrLocal } from '../../wordpress/local-time.js';
import { allOf, identifier, sql, type Sql } from '../../wordpress/sql.js';
import { ORDER_META } from '../meta-tables.js';
import { storageOf } from '../settings.js';

export const ORDER = 'shop_order';
export const REFUND = 'shop_order_refund';

/** Where each order store keeps an order's own row, and the names that it gives to the same things. */
export const ORDER_STORES = {
  hpos: {
    table: 'wc_orders',
    meta: ORDER_META,
    id: 'id',
    type: 'type',
    status: 'status',
    parentId: 'parent_order_id',
    createdAt: 'date_created_gmt',
    indexedAt: 'date_created_gmt',
  },
  posts: {
    table: 'posts',
    meta: 'postmeta',
    id: 'ID',
    type: 'post_type',
    status: 'post_status',
    parentId: 'post_parent',
    createdAt: 'post_date_gmt',
    indexedAt: 'post_date',
  },
} as const;

export type AddressType = 'billing' | 'shipping';

/** One row of the order store as it is stored: an order or a refund. */
export interface StoredOrder extends Stored {
  readonly alias: string;
  readonly reader: Reader;
  /** The table with its alias, for FROM or JOIN. */
  readonly from: Sql;
  readonly id: Sql;
  readonly type: Sql;
  /** With its `wc-`. */
  readonly storedStatus: Sql;
  readonly parentId: Sql;
  readonly createdAt: Sql;
  /** The creation time as the store's index has it: within a day of `createdAt`. */
  readonly indexedAt: Sql;
  own(column: string): Sql;
  meta(keys: string | readonly string[], read?: Read): Sql;
  /** A meta value as money, or NULL. */
  amount(key: string): Sql;
  /** HPOS alone has this row, and it can be missing. */
  operational(column: string): Sql;
  address(type: AddressType, field: string): Sql;
}

export function storedOrder(scope: Scope, alias: string, reader: Reader = inlineReader(scope)): StoredOrder {
  const store = ORDER_STORES[storageOf(scope)];
  const own = (column: string): Sql => sql`${identifier(alias)}.${identifier(column)}`;
  const id = own(store.id);
  const meta: StoredOrder['meta'] = (keys, read) => reader.meta(store.meta, id, keys, read);
  return {
    scope,
    alias,
    reader,
    from: sql`${scope.table(store.table)} ${identifier(alias)}`,
    id,
    type: own(store.type),
    storedStatus: own(store.status),
    parentId: own(store.parentId),
    createdAt:
      storageOf(scope) === 'hpos'
        ? own(store.createdAt)
        : utcOrLocal(own(store.createdAt), own(store.indexedAt), scope.site.timezone),
    indexedAt: own(store.indexedAt),
    own,
    meta,
    amount: (key) => asDecimal(meta(key, withPoint(scope))),
    operational(column) {
      const row = identifier(`${alias}_operational`);
      return reader.joined(
        { alias: row, table: 'wc_order_operational_data', on: sql`${row}.order_id = ${id}` },
        column,
      );
    },
    address(type, field) {
      if (storageOf(scope) === 'posts') return meta(`_${type}_${field}`);
      const row = identifier(`${alias}_${type}`);
      const on = sql`${row}.order_id = ${id} AND ${row}.address_type = ${type}`;
      return nullIfEmpty(reader.joined({ alias: row, table: 'wc_order_addresses', on }, field));
    },
  };
}

/** A meta value of the order or refund with this id, by a subquery of its own. */
export const orderMetaOf = (scope: Scope, id: Sql, key: string, read?: Read): Sql =>
  metaOf(scope, ORDER_STORES[storageOf(scope)].meta, id, key, read);

const DAY_MS = 86_400_000;

/** Written so that an index serves it, given the type and statuses. */
export function createdIn(o: StoredOrder, range: OpenRange): Sql {
  if (storageOf(o.scope) === 'hpos') return within(o.createdAt, range);
  // The index of posts is on the local time, written in whatever time zone the site had then.
  const moved = (time: string | null, ms: number): string | null => time && toSqlTime(fromSqlTime(time) + ms);
  const widened = { start: moved(range.start, -DAY_MS), end: moved(range.end, DAY_MS) };
  return allOf(within(o.indexedAt, widened), within(o.createdAt, range));
}

export const isRefundOf = (r: StoredOrder, orderId: Sql | number): Sql =>
  sql`${r.parentId} = ${orderId} AND ${unindexedText(r.type)} = ${REFUND}`;
