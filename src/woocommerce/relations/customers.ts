import type { Columns, Stored } from '../../model/column.js';
import { joinedName } from '../../model/meta.js';
import { materialized, THEN_JOIN } from '../../model/planner.js';
import { CURRENCY_COLUMN } from '../../model/relation.js';
import { toMany, toOne, type StoredRelation } from '../../model/stored-relation.js';
import { allOf, sql, type Sql } from '../../wordpress/sql.js';
import { accountOf, type Account } from '../customers/account.js';
import { latestOrderId } from '../customers/identity.js';
import { isListed } from '../orders/statuses.js';
import { spentOn } from '../revenue/refund-rules.js';
import { orders, orderView, type OrderView } from './orders.js';

export interface Buyer extends Stored {
  /** A registered customer's value is their account's, and a guest's is that of their latest order. */
  either(ofAccount: (account: Account) => Sql, ofOrder: (o: OrderView) => Sql): Sql;
}

const COLUMNS = {
  customer_key: {
    type: 'text',
    notNull: true,
    meaning: 'The same as on their orders. It tells nothing personal.',
    sql: () => sql`buyer.customer_key`,
  },
  customer_id: { type: 'integer', meaning: 'The WordPress user. NULL for a guest.', sql: () => sql`buyer.customer_id` },
  country: {
    type: 'text',
    meaning: "The billing country: the account's, or that of a guest's latest order.",
    sql: (buyer) =>
      buyer.either(
        (account) => account.country,
        (o) => o.country,
      ),
  },
  first_order_at: {
    type: 'time',
    meaning: 'When their first counted order was made.',
    sql: () => sql`buyer.first_order_at`,
  },
  last_order_at: { type: 'time', meaning: 'When their latest was made.', sql: () => sql`buyer.last_order_at` },
  orders_count: {
    type: 'integer',
    notNull: true,
    meaning: 'How many counted orders they have.',
    sql: () => sql`buyer.orders_count`,
  },
  full_name: {
    type: 'name',
    class: 'personal',
    meaning: "The name on the account, or on a guest's latest order.",
    sql: (buyer) =>
      buyer.either(
        (account) => joinedName(account.first_name, account.last_name),
        (o) => o.full_name,
      ),
  },
  email: {
    type: 'text',
    class: 'personal',
    meaning: 'Their e-mail, from the same place.',
    sql: (buyer) =>
      buyer.either(
        (account) => account.email,
        (o) => o.email,
      ),
  },
  phone: {
    type: 'name',
    class: 'personal',
    meaning: 'Their billing phone number, from the same place.',
    sql: (buyer) =>
      buyer.either(
        (account) => account.phone,
        (o) => o.phone,
      ),
  },
  spent: {
    type: 'money',
    isLater: true,
    meaning: 'The totals of their counted orders, less refunds. NULL if those are in several currencies.',
    sql: () => sql`buyer.spent`,
  },
  currency: {
    type: 'text',
    isLater: true,
    meaning: 'The currency of their orders. NULL if there are several.',
    sql: () => sql`buyer.currency`,
  },
} satisfies Columns<Buyer>;

export const customers: StoredRelation<Buyer, typeof COLUMNS> = {
  oneRowFor: 'each buyer with a counted order',
  columns: COLUMNS,
  key: 'customer_key',
  currency: COLUMNS.currency.sql,
  meta: { table: () => 'usermeta', isOfUsers: true, id: COLUMNS.customer_id.sql },
  links: {
    orders: toMany('shop.orders', 'customer_key', 'customer_key'),
    subscriptions: toMany('shop.subscriptions', 'customer_key', 'customer_key'),
    user: toOne('site.users', 'customer_id'),
  },
  cautions: [
    { text: 'Customers who paid in several currencies have no spent, and are left out of this.', columns: ['spent'] },
  ],
  async source(scope, { columns, lookups }) {
    const [o, latest] = [orderView(scope, 'o'), orderView(scope, 'latest')];
    // All of a customer's orders have the same id and key, so a look-up of either can be made among the orders.
    const predicates = lookups.map(async ([name, lookup]) =>
      name === 'customer_key' || name === 'customer_id'
        ? orders.columns.customer_key.indexPredicate(
            o,
            name === 'customer_id' && lookup.is === 'one of'
              ? { ...lookup, values: lookup.values.map((id) => `user:${id}`) }
              : lookup,
          )
        : undefined,
    );
    const readsMoney = ['spent', 'currency', CURRENCY_COLUMN].some((name) => columns.includes(name));
    const isInOne = sql`MIN(currency) = MAX(currency)`;
    const placed = sql`
      SELECT ${o.id} AS id, ${o.customer_key} AS customer_key, ${o.customer_id} AS customer_id, ${o.createdAt} AS at,
        ${readsMoney ? o.currency : null} AS currency, ${columns.includes('spent') ? spentOn(o) : null} AS spent
      FROM ${o.from} WHERE ${allOf(isListed(o), ...(await Promise.all(predicates)), o.is_counted)}`;
    const buyers = sql`
      SELECT customer_key, MAX(customer_id) AS customer_id, MIN(at) AS first_order_at, MAX(at) AS last_order_at, COUNT(*) AS orders_count,
        ${latestOrderId(sql`at`, sql`id`)} AS latest_id,
        IF(${isInOne}, SUM(spent), NULL) AS spent, IF(${isInOne}, MIN(currency), NULL) AS currency
      FROM ${materialized(placed)} placed GROUP BY customer_key`;
    const either: Buyer['either'] = (ofAccount, ofOrder) =>
      sql`IF(u.ID IS NULL, ${ofOrder(latest)}, ${ofAccount(accountOf(scope))})`;
    return {
      row: { scope, either },
      from: () => sql`(${buyers}) buyer ${THEN_JOIN} ${latest.from} ON ${latest.id} = buyer.latest_id
        LEFT JOIN ${scope.table('users')} u ON u.ID = buyer.customer_id`,
    };
  },
};
