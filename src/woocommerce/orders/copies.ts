// A marketplace repeats an order as one child order for each vendor. The order counts, and the copies do not.
import { ifAny } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';
import { PLUGINS } from '../plugins.js';
import { ORDER, storedOrder, type StoredOrder } from './stored.js';

const MARKETPLACES = PLUGINS.flatMap(({ copies }) => copies ?? []);

export const isCopy = (o: StoredOrder): Sql =>
  sql`IF(${o.parentId} > 0, ${anyOf(MARKETPLACES.map((marketplace) => marketplace.isCopy(o)))}, FALSE)`;

/** A SELECT of the `id` of every copy. To leave them out by it, a count of many orders needs no more than an index. */
export function idsOfCopies(scope: Scope): Sql {
  const child = storedOrder(scope, 'child');
  const hasAny = anyOf(MARKETPLACES.map((marketplace) => sql`EXISTS (${marketplace.any(scope)})`));
  return sql`SELECT ${child.id} AS id FROM ${child.from} WHERE ${hasAny} AND ${child.type} = ${ORDER} AND ${isCopy(child)}`;
}

/** NULL on a shop that has no copies, where `value` is never worked out. */
export const ifAnyCopies = (scope: Scope, value: Sql): Sql =>
  sql`COALESCE(${MARKETPLACES.map((marketplace) => ifAny(marketplace.any(scope), value))})`;

/** The id of the order that stands for this one in the ledger. */
export const bookedAs = (o: StoredOrder): Sql => sql`IF(${isCopy(o)}, ${o.parentId}, ${o.id})`;
