// A period goes in. Out come its totals beside those of an earlier one, and how many orders it has in each status.
import type { ModelScope } from '../../model/model.js';
import { materialized } from '../../model/planner.js';
import { idsOfCopies } from '../../woocommerce/orders/copies.js';
import { isListed, withoutPrefix } from '../../woocommerce/orders/statuses.js';
import { createdIn, storedOrder } from '../../woocommerce/orders/stored.js';
import type { DateBasis } from '../../woocommerce/revenue/revenue.js';
import { sql } from '../../wordpress/sql.js';
import { measuresOf, toFigures, type AllFigures, type Side } from './figures.js';
import { BASIC_MEASURES, leftOutOf, totalsWith, type LeftOut } from './left-out.js';
import { noticeOf } from './notices.js';
import { datesOf, earlierDatesOf, type EarlierDates, type PeriodDates } from './period.js';
import { readQuery, type ReportQuery, type TotalsInput } from './report-query.js';
import { selectSums, type SumRow } from './sums.js';

const SHOWN = [
  'orders',
  'total_sales',
  'net_sales',
  'tax',
  'shipping',
  'discount',
  'refunds',
  'average_order_value',
] as const;

type Totals = Pick<AllFigures, (typeof SHOWN)[number]> & { currency: string };

export interface SalesTotals extends LeftOut {
  period: PeriodDates;
  previous_period: EarlierDates;
  date_basis: DateBasis;
  totals: Totals[];
  previous_totals: Totals[];
  orders_by_status: Record<string, number>;
  /** What the figures leave unsaid. */
  notice?: string;
}

export async function readTotals(scope: ModelScope, input: TotalsInput): Promise<SalesTotals> {
  const query = await readQuery(scope, { compare: 'previous_period', ...input });
  const { revenue, period, previous = period } = query;
  const measures = [...new Set(['parts' as const, ...BASIC_MEASURES, ...SHOWN.flatMap(measuresOf)])];
  const [sums, byStatus] = await Promise.all([
    scope.rows<SumRow>(selectSums(query, { groupings: [], measures })),
    countByStatus(query),
  ]);
  const totalsOf = (side: Side): Totals[] =>
    totalsWith(revenue, 'counted', sums)
      .filter((row) => Number(row[`${side}_parts`]) > 0)
      .map((row) => ({ currency: row.currency, ...toFigures(scope, SHOWN, row, side) }));
  return {
    period: datesOf(period),
    previous_period: earlierDatesOf(previous),
    date_basis: revenue.basis,
    totals: totalsOf('now'),
    previous_totals: totalsOf('was'),
    ...leftOutOf(revenue, sums),
    orders_by_status: byStatus,
    ...noticeOf(query, sums),
  };
}

async function countByStatus({ revenue: { scope, statuses }, period }: ReportQuery): Promise<Record<string, number>> {
  const o = storedOrder(scope, 'o');
  const found = await scope.rows<{ status: string; orders: number }>(sql`
    SELECT ${o.storedStatus} AS status, COUNT(*) AS orders FROM ${o.from}
    WHERE ${isListed(o, statuses)} AND ${createdIn(o, period)} AND ${o.id} NOT IN (SELECT id FROM ${materialized(idsOfCopies(scope))} copies)
    GROUP BY 1 ORDER BY 1`);
  return Object.fromEntries(found.map(({ status, orders }) => [withoutPrefix(status), orders]));
}
