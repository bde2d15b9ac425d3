import { withPoint } from '../../model/meta.js';
import { startingFrom } from '../../model/planner.js';
import { joiningReader, pageReader, wholeTableReader } from '../../model/reader.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { orderView, type OrderView } from '../relations/orders.js';
import { storageOf } from '../settings.js';

export interface Orders {
  readonly o: OrderView;
  /** Called last, since what was used decides what it reads. */
  from(this: void): Sql;
}

/** The orders among a SELECT of `id`, or else all of them. Their alias is `o`. */
export function ordersAmong(scope: Scope, ids?: Sql): Orders {
  const o = orderView(scope, 'o');
  if (ids) return { o, from: () => startingFrom(ids, o) };
  if (storageOf(scope) === 'hpos') {
    const reader = joiningReader(scope);
    return { o: orderView(scope, 'o', reader), from: () => sql`${o.from} ${reader.joins()}` };
  }
  const reader = wholeTableReader(scope, 'postmeta', o.id);
  // An order is found by the keys that are read, and one that was imported may have no other.
  reader.meta('postmeta', o.id, '_order_total', withPoint(scope));
  return { o: orderView(scope, 'o', reader), from: () => startingFrom(reader.select(), o) };
}

/** The same for a few orders, of which many columns are wanted. */
export function ordersOnPage(scope: Scope, ids: Sql): Orders {
  const o = orderView(scope, 'o');
  if (storageOf(scope) === 'hpos') {
    const reader = joiningReader(scope);
    return { o: orderView(scope, 'o', reader), from: () => sql`${startingFrom(ids, o)} ${reader.joins()}` };
  }
  const reader = pageReader(scope, 'postmeta', o.id, ids);
  return { o: orderView(scope, 'o', reader), from: () => startingFrom(reader.select(), o) };
}
