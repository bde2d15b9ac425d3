// A report's query, groups and totals go in. Out comes what its figures leave unsaid, as sentences for the agent.
import { money } from '../../model/money.js';
import { isActive } from '../../woocommerce/plugins.js';
import { subscriptions } from '../../woocommerce/plugins/subscriptions.js';
import { totalsWith } from './left-out.js';
import type { ReportQuery } from './report-query.js';
import type { SumRow } from './sums.js';

interface Facts extends ReportQuery {
  readonly totals: readonly SumRow[];
  readonly groupsBy: (...names: string[]) => boolean;
  readonly filtersBy: (...names: string[]) => boolean;
}

const ATTRIBUTION = ['source', 'campaign', 'medium', 'device'];

function ofMissingDates({ revenue, totals, groupsBy, filtersBy }: Facts): string | false {
  const undated = [...totalsWith(revenue, 'unpaid', totals), ...totalsWith(revenue, 'void', totals)];
  const count = undated.reduce((sum, row) => sum + Number(row.now_orders), 0);
  return (
    count > 0 &&
    (groupsBy('status') || filtersBy('status', 'payment_method')) &&
    `Orders that were made in the period and have no ${revenue.basis} date are left out: ${count}. To count them, send date_basis: "created".`
  );
}

function ofRenewals({ revenue: { scope, hasRenewals }, groupsBy, filtersBy }: Facts): string | false {
  return (
    (hasRenewals || isActive(scope.site, subscriptions)) &&
    (groupsBy(...ATTRIBUTION, 'weekday', 'hour') || filtersBy(...ATTRIBUTION)) &&
    !(groupsBy('order_type') || filtersBy('order_type')) &&
    'Automatic renewals are counted. They carry the source and campaign of their first order, and are made on a schedule. To leave them out, send order_type: "purchase".'
  );
}

function ofMissingRates({ revenue: { scope, converts }, totals }: Facts): string | false {
  const others = new Set(totals.map(({ currency }) => currency).filter((currency) => currency !== scope.currency));
  return (
    converts === true &&
    others.size > 0 &&
    `Some orders in ${[...others].toSorted().join(', ')} have no exchange rate to ${scope.currency} stored on them, and stay in their own currency.`
  );
}

const ofGiftCards =
  (measure: 'now_gift_cards_used' | 'now_gift_cards_sold', sentence: (amounts: string) => string) =>
  ({ revenue, totals }: Facts): string | false => {
    const amounts = totalsWith(revenue, 'counted', totals)
      .filter((row) => Number(row[measure]) !== 0)
      .map((row) => `${money(revenue.scope, row[measure], row.currency)} ${row.currency}`);
    return amounts.length > 0 && sentence(amounts.join(', '));
  };

const NOTICES: readonly ((facts: Facts) => string | false)[] = [
  ofMissingDates,
  ofRenewals,
  ofMissingRates,
  ofGiftCards(
    'now_gift_cards_used',
    (amounts) => `Of total_sales, gift cards paid ${amounts}, which did not reach the bank in this period.`,
  ),
  ofGiftCards(
    'now_gift_cards_sold',
    (amounts) => `Gift cards were sold for ${amounts}, which is in total_sales and not in net_sales.`,
  ),
];

export function noticeOf(
  query: ReportQuery,
  totals: readonly SumRow[],
  groups: readonly string[] = [],
): { notice?: string } {
  const facts: Facts = {
    ...query,
    totals,
    groupsBy: (...names) => groups.some((name) => names.includes(name)),
    filtersBy: (...names) => query.filters.some(({ name }) => names.includes(name)),
  };
  const sentences = NOTICES.flatMap((sentenceOf) => sentenceOf(facts) || []);
  return sentences.length > 0 ? { notice: sentences.join(' ') } : {};
}
