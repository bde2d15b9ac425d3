// Whether a person has bought a product, as WooCommerce asks it of a review's author.
import { asId, metaRows } from '../../model/meta.js';
import { materialized, THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { anyOf, identifier, sql, subquery, type Sql } from '../../wordpress/sql.js';
import { emailDigest } from '../customers/identity.js';
import { storageOf } from '../settings.js';
import { storedLine } from './stored-line.js';
import { ORDER, storedOrder } from './stored.js';

const PAID_STATUSES = ['wc-processing', 'wc-completed'];

/** An order is theirs by their account, or by its e-mail. `userId` is 0 for a guest, who has only `email`. */
export function hasBought(scope: Scope, userId: Sql, email: Sql, productId: Sql): Sql {
  const [o, line] = [storedOrder(scope, 'purchase'), storedLine(scope, 'purchased')];
  const ofAccount = subquery`SELECT user_email FROM ${scope.table('users')} WHERE ID = ${userId}`;

  /** The posts store has no index on these values. The server makes one for the derived table, once, and only if it is needed. */
  function boughtAs(column: string, key: string, identify: (value: Sql) => Sql, own: Sql): Sql {
    const values =
      storageOf(scope) === 'hpos'
        ? sql`SELECT id, ${identifier(column)} AS value FROM ${scope.table('wc_orders')}`
        : metaRows(scope, 'postmeta', [key]);
    return sql`${subquery`
      SELECT 1 FROM ${materialized(sql`SELECT id, ${identify(sql`value`)} AS buyer FROM (${values}) of_order`)} buyers
      ${THEN_JOIN} ${o.from} ON ${o.id} = buyers.id AND ${o.type} = ${ORDER} AND ${o.storedStatus} IN (${PAID_STATUSES})
      ${THEN_JOIN} ${line.from} ON ${line.of(o.id, 'line_item')}
      WHERE buyers.buyer = ${own} AND ${asId(line.meta('_product_id'))} = ${productId} LIMIT 1`} IS NOT NULL`;
  }
  return anyOf([
    sql`${userId} > 0 AND ${boughtAs('customer_id', '_customer_user', asId, userId)}`,
    boughtAs(
      'billing_email',
      '_billing_email',
      emailDigest,
      sql`IF(${userId} > 0, ${emailDigest(ofAccount)}, ${emailDigest(email)})`,
    ),
  ]);
}
