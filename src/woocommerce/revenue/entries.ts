// What a row of the ledger is, and what its orders and its refunds must both meet.
import type { Named } from '../../model/derived.js';
import { asBytes } from '../../model/planner.js';
import type { OpenRange } from '../../wordpress/calendar.js';
import { allOf, anyOf, oneOf, sql, type Sql } from '../../wordpress/sql.js';
import { timeOf } from '../orders/dates.js';
import { CORE_STATUSES, type Statuses } from '../orders/statuses.js';
import { createdIn } from '../orders/stored.js';
import type { OrderView } from '../relations/orders.js';
import type { LineSums } from './line-sums.js';
import type { RevenueScope } from './revenue-scope.js';
import { hasCountedStatus, isRealSale } from './revenue.js';

/** Whether an entry is revenue, and if not, why. */
export const STANDINGS = {
  counted: 0,
  /** It lacks the date that counts, and money is still owed on it. */
  unpaid: 1,
  /** It lacks that date too, and was refunded. */
  void: 2,
  /** It was paid, and has a status that revenue leaves out. */
  paidNotCounted: 3,
} as const;

/**
 * One row of the ledger. It counts the tax, shipping and lines of `source`, an order or a refund, `sign` times.
 * An order or a partial refund is one row. A full refund is its own total, and then the order and the earlier
 * refunds with the sign turned, so that it takes back exactly what was left.
 */
export interface Entry {
  /** The order or refund that is being booked. */
  readonly id: Sql;
  readonly at: Sql;
  readonly isRefund: boolean;
  readonly standing: Sql;
  readonly order: OrderView;
  readonly source: OrderView;
  readonly sign: Sql;
  /** The source's own total. For an order that is left out of revenue, its refunds are taken off. */
  readonly sourceTotal: Sql;
  readonly sourceLines: LineSums;
}

export interface Coverage {
  readonly ranges: readonly OpenRange[];
  /** The orders of this range that revenue leaves out are entries too. It is one of `ranges`. */
  readonly withLeftOut?: OpenRange;
}

export type SelectList = (entry: Entry) => Named[];

/** The statuses were read a moment earlier, so WooCommerce's own are all there, in case an order has moved to one since. */
export const statusesOf = ({ statuses, alsoCounted = [] }: RevenueScope): Statuses => ({
  ...statuses,
  listed: [...new Set([...statuses.listed, ...CORE_STATUSES.map((status) => `wc-${status}`), ...alsoCounted])],
});

export const statusCounts = ({ alsoCounted = [] }: RevenueScope, o: OrderView): Sql =>
  sql`(${hasCountedStatus({ ...o, storedStatus: asBytes(o.storedStatus) })} OR ${oneOf(o.storedStatus, alsoCounted)})`;

export const meetsConditions = ({ conditions }: RevenueScope, o: OrderView): Sql =>
  allOf(isRealSale(o), ...conditions.map((holds) => holds(o)));

export const dateOf = ({ basis }: RevenueScope, o: OrderView): Sql =>
  basis === 'created' ? o.createdAt : timeOf(o, basis);

export const createdInAny = (row: OrderView, ranges: readonly OpenRange[]): Sql =>
  anyOf(ranges.map((range) => createdIn(row, range)));
