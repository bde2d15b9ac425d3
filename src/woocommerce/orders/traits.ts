// What orders are grouped and filtered by, where it is more than one of their columns.
import { forbid, reveals } from '../../model/access.js';
import { shortText } from '../../model/planner.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { PII_CAPABILITY } from '../../wordpress/users.js';
import type { OrderView } from '../relations/orders.js';

export const ORDER_TYPES = ['purchase', 'renewal'];

export const orderTypeOf = (o: OrderView): Sql => sql`IF(${o.is_renewal}, 'renewal', 'purchase')`;

/** Such as US-IL. For some countries WooCommerce stores it so already. */
export function stateOf(o: OrderView): Sql {
  const { access } = o.scope;
  if (!reveals(access, 'state'))
    forbid(
      access,
      `A customer's state is personal data, which needs the WordPress capability ${PII_CAPABILITY}. For sales tax, group by tax_rate.`,
    );
  const prefix = sql`CONCAT(${o.country}, '-')`;
  return shortText(sql`CONCAT(COALESCE(${prefix}, ''), TRIM(LEADING COALESCE(${prefix}, '') FROM ${o.state}))`, 100);
}
