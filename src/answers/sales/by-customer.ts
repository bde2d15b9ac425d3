// The groups by who bought. An entry goes in, and its customer, or what their first order says of them, comes out.
import type { Scope } from '../../model/scope.js';
import { nameOrNull } from '../../model/values.js';
import { identityOf, userIdIn } from '../../woocommerce/customers/identity.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { firstOrders } from '../../woocommerce/revenue/first-orders.js';
import { localFromUtc } from '../../wordpress/local-time.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Grouping } from './grouping.js';

function ofOrder(scope: Scope, id: Sql, column: 'customer_key' | 'full_name'): Sql {
  const o = orderView(scope, 'o');
  return sql`(SELECT ${o[column]} FROM ${o.from} WHERE ${o.id} = ${id})`;
}

export const byCustomer: Grouping = {
  split: ({ ledger }) => ({ key: ledger.ofOrder('customer', identityOf) }),
  shownKey: ({ revenue }, orderId) => ofOrder(revenue.scope, orderId, 'customer_key'),
  lookUp: ({ revenue }, _key, orderId) => ofOrder(revenue.scope, orderId, 'full_name'),
  label({ key, first_order_id: orderId, found }) {
    const userId = userIdIn(key ?? '') ?? null;
    return {
      key: userId === null ? `guest:${orderId}` : `user:${userId}`,
      label: userId === null ? `Guest of order ${orderId}` : `Customer ${userId}`,
      customer_id: userId,
      customer_key: key,
      full_name: nameOrNull(found),
    };
  },
};

export const byCustomerType: Grouping = {
  split({ ledger }) {
    const { join, customerType } = firstOrders(ledger);
    return { key: customerType, join };
  },
  label: ({ key }) => ({ key, label: key === 'new' ? 'New customers' : 'Returning customers' }),
};

export const byCohort: Grouping = {
  hasOwnOrder: true,
  split({ scope, ledger }) {
    const { join, since } = firstOrders(ledger);
    return { key: sql`DATE_FORMAT(${localFromUtc(since, scope.site.timezone)}, '%Y-%m')`, join };
  },
  label: ({ key }) => ({ key, label: key === null ? 'No date' : `First order in ${key}` }),
};
