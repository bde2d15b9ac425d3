// A report's query, groupings and measures go in. Out comes a SELECT of sums: for each currency, for each of its first
// groups, and for each of their second groups. They are one statement's, so they are of one moment and add up.
import { aliased, onDemand, selectedColumns, type SelectedColumns } from '../../model/derived.js';
import { orZero } from '../../model/meta.js';
import { asBytes, materialized } from '../../model/planner.js';
import { identifier, sql, type Sql } from '../../wordpress/sql.js';
import { MEASURES, type MeasureName, type Side, type Sums, type Tally } from './figures.js';
import type { Grouping } from './grouping.js';
import { keyedParts, PART_AMOUNTS, type KeyedParts } from './keyed-parts.js';
import { isAlwaysZero, type PartAmount } from './parts.js';
import type { ReportQuery } from './report-query.js';

export interface Summing {
  readonly groupings: readonly Grouping[];
  /** Without repeats. */
  readonly measures: readonly MeasureName[];
  /** Whether every published product gets a group, sold or not. */
  readonly withUnsold?: boolean;
}

/** For grouping N a row also has `key_N` and `name_N`, and `group_N`, which is NULL where it sums all of those groups. */
export interface SumRow extends Sums {
  /** One of `STANDINGS`. */
  readonly standing: number;
  readonly currency: string;
}

export const sidesOf = ({ previous }: ReportQuery): Side[] => (previous ? ['now', 'was'] : ['now']);

type Aggregates = SelectedColumns<undefined>;

/** A rollup works each aggregate out again for every level. So only plain amounts are summed, and measures are made of those sums. */
function tallyOf({ revenue }: ReportQuery, parts: KeyedParts, side: Side, aggregates: Aggregates): Tally {
  const { part, amounts, isNow, isOneRowAnOrder } = parts;
  const isIn = side === 'now' ? isNow : sql`NOT ${isNow}`;
  const aggregate = (name: string, value: Sql): Sql => aggregates.column(`${side}_${name}`, () => value);
  const ofKind = (isRefund: boolean, value: Sql): Sql =>
    sql`IF(${isIn} AND ${part.is_refund} = ${isRefund}, ${value}, NULL)`;
  const sumOf = (isRefund: boolean, name: PartAmount): Sql =>
    isAlwaysZero(amounts[name])
      ? amounts[name]
      : aggregate(`${isRefund ? 'refunds' : 'orders'}_${name}`, orZero(sql`SUM(${ofKind(isRefund, amounts[name])})`));
  const sumsOf = (isRefund: boolean): Record<PartAmount | 'is_refund', Sql> =>
    Object.assign(
      onDemand(PART_AMOUNTS, (name) => sumOf(isRefund, name)),
      { is_refund: sql`${isRefund}` },
    );
  const distinct = (value: Sql): Sql => sql`COUNT(DISTINCT ${ofKind(false, value)})`;
  return {
    scope: revenue.scope,
    sum: (amountOf) => sql`(${amountOf(sumsOf(false))}) + (${amountOf(sumsOf(true))})`,
    parts: () => aggregate('parts', sql`COUNT(IF(${isIn}, 1, NULL))`),
    orders: () => aggregate('orders', isOneRowAnOrder ? sql`COUNT(${ofKind(false, sql`1`)})` : distinct(part.order_id)),
    customers: () => aggregate('customers', distinct(part.customer)),
  };
}

/** What tells the rows apart. */
function labelsOf({ section, groups, part }: KeyedParts): Record<string, Sql> {
  const ofSection = {
    section,
    standing: sql`CAST(LEFT(MIN(${section}), 1) AS SIGNED)`,
    currency: sql`CAST(SUBSTRING(MIN(${section}), 2) AS CHAR)`,
  };
  if (groups.length === 0) return ofSection;
  const ofGroups = groups.flatMap(({ key, name }, index): [string, Sql][] => [
    [`group_${index}`, key],
    // Keys that differ in letter case are one group, and the server would show whichever it met first.
    [`key_${index}`, sql`NULLIF(CAST(MAX(${asBytes(key)}) AS CHAR), '')`],
    [`name_${index}`, name ? sql`IF(MIN(${name}) = MAX(${name}), MIN(${name}), NULL)` : sql`NULL`],
  ]);
  return {
    ...ofSection,
    ...Object.fromEntries(ofGroups),
    first_order_id: sql`MIN(${part.order_id})`,
    last_order_id: sql`MAX(${part.order_id})`,
  };
}

/** A SELECT of `SumRow`. With groupings, it can also have a row whose `section` is NULL, which means nothing. */
export function selectSums(query: ReportQuery, { groupings, measures, withUnsold }: Summing): Sql {
  const parts = keyedParts(query, groupings, withUnsold);
  const { section, groups, hasSubtotals } = parts;
  const aggregates: Aggregates = selectedColumns(sql`summed`);
  const labels = Object.entries(labelsOf(parts)).map(([name, value]) => aggregates.column(name, () => value));
  const measured = sidesOf(query).flatMap((side) => {
    const tally = tallyOf(query, parts, side, aggregates);
    return measures.map((name) => sql`${MEASURES[name](tally)} AS ${identifier(`${side}_${name}`)}`);
  });
  const rollUp = groups.length > 0 && !hasSubtotals ? sql`WITH ROLLUP` : sql``;
  const summed = sql`SELECT ${aggregates.list(undefined).map(aliased)} FROM ${parts.from()}
    GROUP BY ${[section, ...groups.map(({ key }) => key)]} ${rollUp}`;
  return sql`SELECT ${[...labels, ...measured]} FROM ${materialized(summed)} summed`;
}
