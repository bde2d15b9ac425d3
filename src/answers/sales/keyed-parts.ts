// A report's query and groupings go in. Out comes the derived table `parts`: each part that the filters keep, with the keys
// of its groups, once for each period and group that it counts in.
import { aliased, onDemand, selectedColumns, type Named } from '../../model/derived.js';
import { asDecimal } from '../../model/meta.js';
import { asBytes, bothWays, materialized, shortText } from '../../model/planner.js';
import { identityOf } from '../../woocommerce/customers/identity.js';
import { originalOf } from '../../woocommerce/plugins.js';
import { STANDINGS } from '../../woocommerce/revenue/entries.js';
import { openLedger } from '../../woocommerce/revenue/ledger.js';
import { within } from '../../wordpress/calendar.js';
import { allOf, identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import type { AddColumn, Grouping, Split } from './grouping.js';
import {
  isAlwaysZero,
  linesAlone,
  linesAndRest,
  wholeEntries,
  type Amount,
  type PartAmount,
  type Parts,
} from './parts.js';
import type { ReportQuery } from './report-query.js';

const SECTION_BYTES = 11;
const KEY_LENGTH = 100;
const NAME_LENGTH = 150;

export interface KeyedParts {
  readonly part: Readonly<Record<keyof typeof OF_ENTRY, Sql>>;
  readonly amounts: Readonly<Record<PartAmount, Sql>>;
  /** The standing, which is one digit, and then the currency. They are one value, since a rollup works every sum out once more for each. */
  readonly section: Sql;
  /** False for a part of the previous period. */
  readonly isNow: Sql;
  /** For each grouping. A key is '' for what is in none of its groups. */
  readonly groups: readonly { readonly key: Sql; readonly name?: Sql }[];
  /** Whether each part is also there with fewer keys, and with none, because groups that overlap do not add up. */
  readonly hasSubtotals: boolean;
  readonly isOneRowAnOrder: boolean;
  /** Called last, since what was used decides what it reads. */
  from(): Sql;
}

/** Arithmetic widens a decimal to 65 digits, which would more than double a temporary table. */
const amount =
  (name: Amount) =>
  ({ amounts: { [name]: value } }: Parts): Sql =>
    isAlwaysZero(value) ? value : asDecimal(value);

const OF_ENTRY = {
  order_id: ({ ledger }) => ledger.entry.order_id,
  is_refund: ({ ledger }) => ledger.entry.is_refund,
  customer: ({ ledger }) => ledger.ofOrder('customer', identityOf),
} satisfies Record<string, (parts: Parts) => Sql>;

export const PART_AMOUNTS: Record<PartAmount, (parts: Parts) => Sql> = {
  items: amount('items'),
  total: amount('total'),
  tax: amount('tax'),
  shipping: amount('shipping'),
  fees: amount('fees'),
  discount: amount('discount'),
  gift_cards_used: amount('gift_cards_used'),
  gift_cards_sold: amount('gift_cards_sold'),
  cost: amount('cost'),
  costed: amount('costed'),
  taxable: () => sql`0`,
  shipping_tax: () => sql`0`,
};

function partsOf(
  { revenue, period, previous, filters, needsLines }: ReportQuery,
  groupings: readonly Grouping[],
): Parts {
  const ledger = openLedger(revenue, { ranges: previous ? [period, previous] : [period], withLeftOut: period });
  if (filters.some(({ ofLine }) => ofLine)) return linesAlone(ledger);
  return needsLines || groupings.some((grouping) => grouping.needsLines) ? linesAndRest(ledger) : wholeEntries(ledger);
}

/** Where the two periods overlap, a part can count in both, and the join gives it a row for each. */
function periodsOf({ period, previous }: ReportQuery, { ledger }: Parts): { isNow: Sql; join?: Sql } {
  if (!previous) return { isNow: sql`TRUE` };
  const [inPeriod, inPrevious] = [within(ledger.entry.at, period), within(ledger.entry.at, previous)];
  if (previous.end <= period.start) return { isNow: sql`(${inPeriod})` };
  return {
    isNow: sql`period.is_now`,
    join: sql`JOIN ${bothWays(sql`is_now`)} period ON IF(period.is_now, ${inPeriod}, ${inPrevious})`,
  };
}

/** Takes each part once for each number of keys, from none to all. A grouping that a row has no key of joins nothing to it. */
function withSubtotals(
  groupings: readonly Grouping[],
  splits: readonly Split[],
): { keys: Sql[]; joins: (Sql | undefined)[] } {
  const depths = Array.from({ length: groupings.length + 1 }, (_, depth) => sql`SELECT ${depth} AS depth`);
  const hasKey = (index: number): Sql => sql`subtotal.depth > ${index}`;
  return {
    keys: splits.map(({ key }, index) => sql`IF(${hasKey(index)}, ${keyOf(key)}, NULL)`),
    joins: [
      sql`JOIN (${joinSql(depths, ' UNION ALL ')}) subtotal`,
      ...splits.map(({ join }, index) =>
        join && groupings[index]?.overlaps ? sql`${join} AND ${hasKey(index)}` : join,
      ),
    ],
  };
}

const sectionOf = (standing: Sql, currency: Sql): Sql =>
  shortText(asBytes(sql`CONCAT(${standing}, UPPER(RTRIM(${currency})))`), SECTION_BYTES);

const keyOf = (value: Sql): Sql => sql`COALESCE(${shortText(value, KEY_LENGTH)}, '')`;

function filterOf({ filters, entryTest }: ReportQuery, parts: Parts): { where: Sql; join?: Sql } {
  const ofEntry = entryTest?.(parts.ledger);
  const ofLines = filters.map(({ ofLine }) => ofLine && parts.ofLine?.(ofLine));
  return { where: allOf(...ofLines, ofEntry?.where), join: ofEntry?.join };
}

/** A filter and a grouping can need the same join. */
const withoutRepeats = (joins: readonly (Sql | undefined)[]): Sql =>
  joinSql([...new Map(joins.flatMap((join) => (join ? [[join.text, join] as const] : []))).values()], ' ');

/** With `withUnsold`, every published product has a part, sold or not. */
export function keyedParts(query: ReportQuery, groupings: readonly Grouping[], withUnsold = false): KeyedParts {
  const parts = partsOf(query, groupings);
  const [periods, filter] = [periodsOf(query, parts), filterOf(query, parts)];
  const splits = groupings.map((grouping) => grouping.split(parts, query, periods.isNow));
  const hasSubtotals = groupings.some(({ overlaps }) => overlaps);
  const { keys, joins } = hasSubtotals
    ? withSubtotals(groupings, splits)
    : { keys: splits.map(({ key }) => keyOf(key)), joins: splits.map(({ join }) => join) };

  const columns = selectedColumns<undefined>(sql`parts`);
  const column: AddColumn = (name, value) => (isAlwaysZero(value) ? value : columns.column(name, () => value));
  return {
    part: onDemand(OF_ENTRY, (name, valueOf) => column(name, valueOf(parts))),
    amounts: onDemand(PART_AMOUNTS, (name, valueOf) => {
      const ofGroup = splits.find(({ amounts }) => amounts?.[name])?.amounts?.[name];
      return ofGroup?.(column) ?? column(name, valueOf(parts));
    }),
    section: column('section', sectionOf(parts.ledger.entry.standing, parts.ledger.entry.currency)),
    isNow: query.previous ? column('is_now', periods.isNow) : periods.isNow,
    groups: splits.map(({ name }, index) => ({
      key: column(`key_${index}`, keys[index] as Sql),
      name: name && column(`name_${index}`, shortText(name, NAME_LENGTH)),
    })),
    hasSubtotals,
    isOneRowAnOrder: !parts.ofLine && !hasSubtotals,
    from() {
      const list = columns.list(undefined);
      const sold = sql`SELECT ${list.map(aliased)} FROM ${parts.from()} ${withoutRepeats([periods.join, ...joins, filter.join])} WHERE ${filter.where}`;
      return sql`${withUnsold ? sql`(${sold} UNION ALL ${selectUnsold(query, list)})` : materialized(sold)} parts`;
    },
  };
}

/** An empty part for every published product that the filters keep, in the shop's currency. */
function selectUnsold({ revenue: { scope }, filters }: ReportQuery, columns: readonly Named[]): Sql {
  const own = new Map([
    [identifier('key_0').text, sql`CONCAT(p.ID)`],
    [identifier('section').text, sectionOf(sql`${STANDINGS.counted}`, sql`${scope.currency}`)],
  ]);
  return sql`SELECT ${columns.map(({ name }) => own.get(name.text) ?? null)} FROM ${scope.table('posts')} p
    WHERE p.post_type = 'product' AND p.post_status = 'publish' AND ${originalOf(scope, sql`p.ID`)} = p.ID
      AND ${allOf(...filters.map(({ ofProduct }) => ofProduct?.(sql`p.ID`)))}`;
}
