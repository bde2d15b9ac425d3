// A statement's totals go in. Out come the period's orders that revenue leaves out, though the bank or the customer would count them.
import Big from 'big.js';
import { currencyOrder, money } from '../../model/money.js';
import { STANDINGS } from '../../woocommerce/revenue/entries.js';
import type { RevenueScope } from '../../woocommerce/revenue/revenue-scope.js';
import type { MeasureName } from './figures.js';
import type { SumRow } from './sums.js';

/** Every statement sums these, for this module and for the notices. */
export const BASIC_MEASURES: readonly MeasureName[] = ['orders', 'total_sales', 'gift_cards_used', 'gift_cards_sold'];

export interface LeftOutSum {
  currency: string;
  orders: number;
  /** Less refunds, and less what gift cards paid. */
  amount: string;
}

export interface LeftOut {
  /** The counted orders that were made in the period, and that the paid date leaves out because they have none. */
  unpaid: LeftOutSum[];
  /** The period's orders that were paid and not refunded, and whose status revenue leaves out. */
  paid_not_counted: LeftOutSum[];
}

/** The shop's own currency comes first. */
export const totalsWith = <Row extends SumRow>(
  { scope }: RevenueScope,
  standing: keyof typeof STANDINGS,
  totals: readonly Row[],
): Row[] =>
  totals
    .filter((row) => Number(row.standing) === STANDINGS[standing])
    .toSorted((a, b) => currencyOrder(scope.currency)(a.currency, b.currency));

export function leftOutOf(revenue: RevenueScope, totals: readonly SumRow[]): LeftOut {
  const sumsOf = (standing: keyof typeof STANDINGS): LeftOutSum[] =>
    totalsWith(revenue, standing, totals).map((row) => ({
      currency: row.currency,
      orders: Number(row.now_orders),
      amount: money(revenue.scope, new Big(row.now_total_sales ?? 0).minus(row.now_gift_cards_used ?? 0), row.currency),
    }));
  return { unpaid: revenue.basis === 'paid' ? sumsOf('unpaid') : [], paid_not_counted: sumsOf('paidNotCounted') };
}
