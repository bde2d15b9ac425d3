// A group's sums go in, and the row that the report shows comes out, with its labels and what it is compared with.
import Big from 'big.js';
import { money } from '../../model/money.js';
import { keyOfDay } from './by-time.js';
import { toFigures, type FigureName, type Figures } from './figures.js';
import type { Grouping, GroupLabel } from './grouping.js';
import { daysBefore, earlierDatesOf, type Days, type EarlierDates } from './period.js';
import { groupIn, type RankedRow } from './ranking.js';
import type { ReportQuery } from './report-query.js';

interface Row<Shown> extends GroupLabel {
  then_key?: string | null;
  then_label?: string;
  currency: string;
  /** For a time group it says which days it covers, and `key` is the unit in which they begin. */
  previous?: Shown & Partial<EarlierDates> & { key?: string | null };
  change?: string;
}

export type ReportRow<Shown = Figures> = Row<Shown> & Shown;

export interface Layout {
  readonly groupings: readonly Grouping[];
  readonly shown: readonly FigureName[];
  /** The figure that `change` is about. */
  readonly main: 'net_sales' | 'profit';
}

/** For a row with a time group: the days that it is compared with. */
function comparedDays(
  query: ReportQuery,
  groupings: readonly Grouping[],
  rows: readonly RankedRow[],
): Row<object>['previous'] {
  const spans = groupings.flatMap(
    (grouping, index) => grouping.daysOf?.(groupIn(rows[index] as RankedRow, index).key ?? '', query) ?? [],
  );
  const unit = groupings.find((grouping) => grouping.unit)?.unit;
  if (!unit || !query.previous) return {};
  const later = (a: Days['first'], b: Days['first']): Days['first'] => (String(a) > String(b) ? a : b);
  const shared = spans.reduce((a, b) => ({
    first: later(a.first, b.first),
    last: later(a.last, b.last) === a.last ? b.last : a.last,
  }));
  const days = daysBefore(shared, query.previous.step);
  const dates = earlierDatesOf(days);
  return { key: dates.date_from && keyOfDay(query, days.first, unit), ...dates };
}

/** `rows` has the first group's row, and then the second's if there is one. The last has the figures. */
export function toRow(
  query: ReportQuery,
  { groupings, shown, main }: Layout,
  rows: readonly RankedRow[],
): ReportRow<object> {
  const { scope } = query.revenue;
  const [first, second] = groupings.map((grouping, index) =>
    grouping.label(groupIn(rows[index] as RankedRow, index), query),
  );
  const { key: thenKey, label: thenLabel, ...more } = second ?? {};
  const sums = rows.at(-1) as RankedRow;
  const row = {
    ...(first as GroupLabel),
    ...(second && { then_key: second.customer_key ?? thenKey, then_label: thenLabel, ...more }),
    currency: sums.currency,
    ...toFigures(scope, shown, sums, 'now'),
  };
  if (!query.previous) return row;
  const [now, was] = (['now', 'was'] as const).map((side) => toFigures(scope, [main], sums, side)[main]);
  return {
    ...row,
    previous: { ...comparedDays(query, groupings, rows), ...toFigures(scope, shown, sums, 'was') },
    change: money(scope, new Big(now ?? 0).minus(was ?? 0), sums.currency),
  };
}
