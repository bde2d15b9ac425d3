// An order, or a ledger's entry, goes in. Out comes whether it is its customer's first counted one, and when that was made.
import { asBytes, materialized, shortText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { convertible } from '../../wordpress/collations.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { ERASED_EMAIL, identityOf } from '../customers/identity.js';
import { ordersAmong } from '../orders/every.js';
import { distinctIds, idsByOrderMeta } from '../orders/ids.js';
import { isListedRow } from '../orders/statuses.js';
import type { OrderView } from '../relations/orders.js';
import { storageOf } from '../settings.js';
import { openLedger, type Ledger } from './ledger.js';

const TIME_LENGTH = 19;
const ID_DIGITS = 20;

/** Sorts as an order's time and then its id do. */
const placeOf = (o: OrderView): Sql =>
  asBytes(
    shortText(sql`CONCAT(COALESCE(${o.createdAt}, 0), LPAD(${o.id}, ${ID_DIGITS}, '0'))`, TIME_LENGTH + ID_DIGITS),
  );

/** A SELECT of each `customer` and the `place` of their first order, among a SELECT of `id` or else all orders. */
function selectFirsts(scope: Scope, ids?: Sql): Sql {
  const { o, from } = ordersAmong(scope, ids);
  const [customer, where] = [identityOf(o), sql`${isListedRow(o)} AND ${o.is_counted}`];
  return sql`SELECT ${customer} AS customer, MIN(${placeOf(o)}) AS place FROM ${from()} WHERE ${where} GROUP BY 1`;
}

/** A SELECT of `id`: every order of the ledger's customers. */
function historyOfBuyers({ revenue, coverage }: Ledger): Sql {
  const { scope } = revenue;
  const ledger = openLedger(revenue, coverage);
  const userId = ledger.ofOrder('user_id', (o) => o.customer_id);
  const email = ledger.ofOrder(
    'guest_email',
    (o) => sql`IF(${o.customer_id} IS NULL, NULLIF(${shortText(o.email)}, ${ERASED_EMAIL}), NULL)`,
  );
  if (storageOf(scope) === 'posts') {
    const buyers = materialized(
      sql`SELECT DISTINCT ${shortText(sql`COALESCE(${email}, ${userId})`)} AS buyer FROM ${ledger.from()}`,
    );
    const isTheirs = (value: Sql): Sql => sql`${convertible(shortText(value))} IN (SELECT buyer FROM ${buyers} buyers)`;
    return idsByOrderMeta(scope, ['_customer_user', '_billing_email'], isTheirs);
  }
  // With IN, the planner would walk all of HPOS's orders and leave their indexes unused.
  const orders = scope.table('wc_orders');
  return sql`SELECT COALESCE(of_user.id, of_guest.id) AS id
    FROM ${materialized(sql`SELECT DISTINCT ${userId} AS user_id, ${email} AS email FROM ${ledger.from()}`)} buyers
    LEFT JOIN ${orders} of_user ON of_user.customer_id = buyers.user_id
    LEFT JOIN ${orders} of_guest ON of_guest.billing_email = buyers.email`;
}

const typeBy = (first: Sql, own: Sql): Sql => sql`IF(${first} < ${own}, 'returning', 'new')`;

/** `new` or `returning`. It reads the whole shop's orders once. */
export const customerTypeOf = (o: OrderView): Sql =>
  typeBy(
    sql`(SELECT firsts.place FROM ${materialized(selectFirsts(o.scope))} firsts WHERE firsts.customer = ${identityOf(o)})`,
    placeOf(o),
  );

export interface FirstOrders {
  readonly join: Sql;
  /** `new` or `returning`. */
  readonly customerType: Sql;
  /** When the customer's first counted order was made. */
  readonly since: Sql;
}

/** For a short period, only the history of its own customers is read. */
export function firstOrders(ledger: Ledger): FirstOrders {
  const { scope, isMostOfShop } = ledger.revenue;
  const firsts = selectFirsts(scope, isMostOfShop ? undefined : distinctIds([historyOfBuyers(ledger)]));
  const own = ledger.ofOrder('place', placeOf);
  return {
    join: sql`LEFT JOIN (${firsts}) firsts ON firsts.customer = ${ledger.ofOrder('customer', identityOf)}`,
    customerType: typeBy(sql`firsts.place`, own),
    since: sql`CAST(LEFT(COALESCE(firsts.place, ${own}), ${TIME_LENGTH}) AS DATETIME)`,
  };
}
