// The rows of a report's statement go in. Out come the first groups that are shown, with a row of zeros for each empty day.
import { STANDINGS } from '../../woocommerce/revenue/entries.js';
import type { Unit } from '../../wordpress/periods.js';
import { unitsIn } from './by-time.js';
import { valueOf } from './figures.js';
import type { RankedRow, Ranking } from './ranking.js';
import type { ReportQuery } from './report-query.js';

/** A period of more days than this is ranked without its empty ones. */
const MAX_EMPTY_UNITS = 4000;

export interface FirstGroups {
  /** For each currency, its groups in the order in which they are shown. */
  readonly byCurrency: readonly (readonly RankedRow[])[];
  readonly hasMore: boolean;
}

export function firstGroupsOf(
  query: ReportQuery,
  ranking: Ranking,
  rows: readonly RankedRow[],
  currencies: readonly string[],
): FirstGroups {
  const { limit, groupings } = ranking;
  const { unit } = groupings[0];
  const sold = Map.groupBy(
    rows.filter(({ depth }) => depth === 1),
    ({ currency }) => currency,
  );
  const each = currencies.map((currency) => {
    const own = sold.get(currency) ?? [];
    return unit ? withEmptyUnits(query, ranking, unit, currency, own) : { groups: own, count: own.length };
  });
  return {
    byCurrency: each.map(({ groups }) => groups.slice(0, limit)),
    hasMore: each.some(({ count }) => count > limit),
  };
}

function withEmptyUnits(
  query: ReportQuery,
  ranking: Ranking,
  unit: Unit,
  currency: string,
  sold: readonly RankedRow[],
): { groups: RankedRow[]; count: number } {
  const { sort, order, limit, keepsLatest } = ranking;
  const { starts, all } = unitsIn(
    query,
    unit,
    sort === 'natural' ? limit : MAX_EMPTY_UNITS,
    keepsLatest || order === 'desc',
  );
  const byKey = new Map(sold.map((row) => [row.key_0, row]));
  const rowOf = (key: string): RankedRow =>
    byKey.get(key) ?? { standing: STANDINGS.counted, currency, key_0: key, depth: 1, place: 0, first_order_id: null };
  if (sort === 'natural') return { groups: (order === 'asc' ? starts : starts.toReversed()).map(rowOf), count: all };

  const empty = all > MAX_EMPTY_UNITS ? [] : starts.filter((key) => !byKey.has(key)).map(rowOf);
  const ahead = sold.filter((row) => ranksBeforeEmpty(ranking, row));
  return { groups: [...ahead, ...empty, ...sold.slice(ahead.length)], count: all };
}

/** An empty day has 0 of every figure, but for a ratio. That it lacks, and so comes last. */
function ranksBeforeEmpty({ by: { figure, isChange }, order }: Ranking, row: RankedRow): boolean {
  if (valueOf(figure, {}, 'now') === null) return true;
  const value = valueOf(figure, row, 'now')?.minus((isChange && valueOf(figure, row, 'was')) || 0);
  return value?.cmp(0) !== (order === 'asc' ? 1 : -1);
}
