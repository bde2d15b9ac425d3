// A call's scope and its date basis go in. Out comes what a ledger must know of the shop before it can be written.
import type { SalesPeriod } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { idsByOrderMeta } from '../orders/ids.js';
import { readStatuses, type Statuses } from '../orders/statuses.js';
import { RENEWAL_KEY } from '../plugins/subscriptions.js';
import type { OrderView } from '../relations/orders.js';
import { anyGiftCard } from './gift-cards.js';
import { chooseBasis, type DateBasis } from './revenue.js';

/** Which orders a ledger books, by which date, and in which currency. */
export interface RevenueScope {
  readonly scope: Scope;
  readonly statuses: Statuses;
  readonly basis: DateBasis;
  /** Most shops have none, and their statements are spared the search for them. */
  readonly hasGiftCards: boolean;
  readonly hasRenewals: boolean;
  /** What else an order must meet, for itself and for its refunds. */
  readonly conditions: readonly ((o: OrderView) => Sql)[];
  /** Stored statuses that count here, though revenue may leave them out. */
  readonly alsoCounted?: readonly string[];
  /** Whether the ranges hold so many of the orders that it is quicker to read them all. */
  readonly isMostOfShop?: boolean;
  /** Whether an order that has an exchange rate is booked in the shop's currency. */
  readonly converts?: boolean;
}

export async function readRevenueScope(scope: Scope, period: SalesPeriod): Promise<RevenueScope> {
  const anyRenewal = sql`EXISTS (${idsByOrderMeta(scope, [RENEWAL_KEY], () => sql`TRUE`)})`;
  const [statuses, [found]] = await Promise.all([
    readStatuses(scope),
    scope.rows<Record<'cards' | 'renewals', number>>(
      sql`SELECT ${anyGiftCard(scope)} AS cards, ${anyRenewal} AS renewals`,
    ),
  ]);
  return {
    scope,
    statuses,
    basis: chooseBasis(scope.site, period),
    hasGiftCards: Number(found?.cards) === 1,
    hasRenewals: Number(found?.renewals) === 1,
    conditions: [],
  };
}
