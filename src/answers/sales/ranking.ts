// A report's query and how to rank it go in. Out comes its whole statement, which keeps the sums that will be shown.
import { direction, type Direction } from '../../model/paging.js';
import { materialized } from '../../model/planner.js';
import { STANDINGS } from '../../woocommerce/revenue/entries.js';
import { identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { valueInSql, type FigureName } from './figures.js';
import type { Group, Grouping } from './grouping.js';
import type { ReportQuery } from './report-query.js';
import { selectSums, sidesOf, type Summing, type SumRow } from './sums.js';

export interface Ranking extends Summing {
  readonly groupings: readonly [Grouping] | readonly [Grouping, Grouping];
  /** The figure to rank by, and whether by its change. */
  readonly by: { readonly figure: FigureName; readonly isChange: boolean };
  /** For groups that have an order of their own, such as days. Others always go by the figure. */
  readonly sort: 'natural' | 'byFigure';
  readonly order: Direction;
  /** Of first groups, in each currency. */
  readonly limit: number;
  /** Whether a time group that is cut keeps its end, and not what comes first. */
  readonly keepsLatest: boolean;
}

export type RankedRow = SumRow &
  Readonly<Record<`${'key' | 'name' | 'found'}_${number}`, string | null>> & {
    /** 0 for a currency's totals, 1 for a first group, and 2 for a second. */
    readonly depth: number;
    /** Of its first group among those of its currency, from 1. */
    readonly place: number;
    readonly first_order_id: number | null;
  };

export const groupIn = (row: RankedRow, index: number): Group => ({
  key: row[`key_${index}`] ?? null,
  name: row[`name_${index}`] ?? null,
  found: row[`found_${index}`] ?? null,
  first_order_id: row.first_order_id,
});

const isInOwnOrder = ({ hasOwnOrder }: Grouping, { sort }: Pick<Ranking, 'sort'>): boolean =>
  hasOwnOrder === true && sort === 'natural';

/** A guest's key comes from their e-mail, so ties fall to ids first. */
function orderOf(ranking: Ranking, index: number, order: Direction): Sql {
  const [grouping, key] = [ranking.groupings[index] as Grouping, identifier(`key_${index}`)];
  if (isInOwnOrder(grouping, ranking)) return sql`${key} + 0 ${direction(order)}, ${key} ${direction(order)}`;
  const { figure, isChange } = ranking.by;
  const value = isChange ? sql`${valueInSql(figure, 'now')} - ${valueInSql(figure, 'was')}` : valueInSql(figure, 'now');
  return sql`${grouping.needsLines === true} AND ${key} IS NULL, ${value} IS NULL, ${value} ${direction(order)}, ${key} + 0 DESC, first_order_id DESC, ${key}`;
}

/** Inside a first group, time runs forward unless it is ranked, and the best come first unless the worst were asked for. */
function orderOfSeconds(ranking: Ranking): Sql {
  const [isFirstInOrder, isSecondInOrder] = ranking.groupings.map((grouping) => isInOwnOrder(grouping, ranking));
  return orderOf(ranking, 1, isSecondInOrder ? 'asc' : isFirstInOrder ? 'desc' : ranking.order);
}

/** Adds `depth`, and `position` among the rows of that depth and currency. What revenue leaves out has totals alone. */
function selectPositions(query: ReportQuery, ranking: Ranking): Sql {
  const hasKeys = ranking.groupings.map((_, index) => sql`(${identifier(`group_${index}`)} IS NOT NULL)`);
  const depth = joinSql(hasKeys, ' + ');
  const order = orderOf(ranking, 0, ranking.keepsLatest ? 'desc' : ranking.order);
  return sql`
    SELECT sums.*, ${depth} AS depth, ROW_NUMBER() OVER (PARTITION BY currency, ${depth} ORDER BY ${order}) AS position
    FROM (${selectSums(query, ranking)}) sums
    WHERE section IS NOT NULL AND (standing = ${STANDINGS.counted} OR group_0 IS NULL)`;
}

/** The totals, and the best first groups with one more to tell that there are more. All days that had sales stay, to tell the empty ones. */
function selectFirsts(query: ReportQuery, ranking: Ranking, place: Sql): Sql {
  const keepsAll = ranking.groupings[0].unit !== undefined;
  return sql`SELECT * FROM ${materialized(sql`SELECT positions.*, ${place} AS place FROM (${selectPositions(query, ranking)}) positions`)} placed
    WHERE depth = 0 OR place <= ${ranking.limit} OR depth = 1 AND (${keepsAll} OR place = ${ranking.limit + 1})`;
}

/** The same with the second groups of those, numbered through all of them by `sequence`, of which `most` are kept. */
function selectWithSeconds(query: ReportQuery, ranking: Ranking, most: number): Sql {
  const placeOfFirst = sql`CAST(SUM(IF(depth = 1, position, 0)) OVER (PARTITION BY currency, group_0) AS SIGNED)`;
  return sql`SELECT * FROM (
      SELECT kept.*, ROW_NUMBER() OVER (PARTITION BY depth ORDER BY place, currency, ${orderOfSeconds(ranking)}) AS sequence
      FROM (${selectFirsts(query, ranking, placeOfFirst)}) kept
    ) numbered WHERE depth < 2 OR sequence <= ${most}`;
}

/** What is read only for the rows that are shown. */
function selectLookUps(query: ReportQuery, { groupings }: Ranking): Sql[] {
  const orderId = sql`ranked.last_order_id`;
  return groupings.flatMap((grouping, index) => {
    const [key, name] = [sql`ranked.${identifier(`key_${index}`)}`, identifier(`name_${index}`)];
    const ifOwn = (value?: Sql): Sql => sql`IF(depth = ${index + 1}, ${value ?? null}, NULL)`;
    return [
      name,
      sql`${ifOwn(grouping.shownKey?.(query, orderId) ?? key)} AS ${identifier(`key_${index}`)}`,
      sql`${ifOwn(grouping.lookUp?.(query, key, orderId))} AS ${identifier(`found_${index}`)}`,
    ];
  });
}

/** A SELECT of `RankedRow`, in the order of their places. It has at most `mostSeconds` rows of second groups. */
export function selectRanked(query: ReportQuery, ranking: Ranking, mostSeconds: number): Sql {
  const [rows, order] = ranking.groupings[1]
    ? [selectWithSeconds(query, ranking, mostSeconds), sql`sequence`]
    : [selectFirsts(query, ranking, sql`position`), sql`place`];
  const sums = sidesOf(query).flatMap((side) => ranking.measures.map((name) => identifier(`${side}_${name}`)));
  return sql`SELECT standing, currency, depth, place, first_order_id, ${[...selectLookUps(query, ranking), ...sums]}
    FROM (${rows}) ranked ORDER BY ${order}`;
}
