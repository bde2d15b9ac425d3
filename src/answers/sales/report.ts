// The input of the sales or the profit report goes in, and its answer comes out. All of its figures are read by one statement.
import { forbid } from '../../model/access.js';
import type { ModelScope } from '../../model/model.js';
import { chooseAttribute } from '../../woocommerce/products/attributes.js';
import type { DateBasis } from '../../woocommerce/revenue/revenue.js';
import { COST_CAPABILITY } from '../../wordpress/users.js';
import { findUnknownValue } from '../filters/choose.js';
import { figuresOf, toFigures, type Figures, type ProfitFigures, type Side } from './figures.js';
import { firstGroupsOf } from './first-groups.js';
import { fitted, type Placed } from './fit.js';
import { leftOutOf, totalsWith, type LeftOut } from './left-out.js';
import { noticeOf } from './notices.js';
import { datesOf, earlierDatesOf, type EarlierDates, type PeriodDates } from './period.js';
import { selectRanked, type RankedRow } from './ranking.js';
import { planOf, type Plan, type ReportInput, type ReportKind } from './report-plan.js';
import { readQuery, type ReportQuery } from './report-query.js';
import { toRow, type ReportRow } from './report-row.js';
import type { SumRow } from './sums.js';

/** No row is smaller, so a result holds at most its size over this many. */
const SMALLEST_ROW_BYTES = 80;

const CUT_BY_SIZE =
  'The report was cut to fit the size limit. Name fewer columns, or narrow it with a shorter period or a filter.';
const CUT_IN_TIME = 'Only the latest rows are shown. Group by a longer unit, or send a higher limit.';

export interface Report<Shown = Figures> extends LeftOut {
  period: PeriodDates;
  previous_period?: EarlierDates;
  date_basis: DateBasis;
  rows: ReportRow<Shown>[];
  totals: (Shown & { currency: string })[];
  previous_totals?: (Shown & { currency: string })[];
  has_more: boolean;
  /** What the figures leave unsaid. */
  notice?: string;
  advice?: string;
}

type Summary = Omit<Report<object>, 'rows' | 'has_more' | 'advice'>;

export const readSalesReport = (scope: ModelScope, input: ReportInput): Promise<Report> =>
  readReport(scope, 'sales', input) as Promise<Report>;

export async function readProfitReport(scope: ModelScope, input: ReportInput): Promise<Report<ProfitFigures>> {
  if (!scope.access.seesCost) forbid(scope.access, `This needs the WordPress capability ${COST_CAPABILITY}.`);
  return (await readReport(scope, 'profit', input)) as Report<ProfitFigures>;
}

async function readReport(scope: ModelScope, kind: ReportKind, input: ReportInput): Promise<Report<object>> {
  const plan = await planOf(scope, kind, input);
  const [covered, attribute] = await Promise.all([
    readQuery(scope, input),
    plan.groupNames.includes('attribute') ? chooseAttribute(scope, input.by_attribute) : undefined,
  ]);
  const query = { ...covered, attribute, rollsUp: input.roll_up, needsLines: kind === 'profit' };
  const mostSeconds = Math.ceil(scope.maxBytes / SMALLEST_ROW_BYTES);
  const rows = await scope.rows<RankedRow>(selectRanked(query, plan.ranking, mostSeconds + 1));

  const totals = rows.filter(({ depth }) => depth === 0);
  const refusal = await findUnknownValue(query.filters, totals.length > 0 && !plan.ranking.withUnsold);
  if (refusal) throw refusal;
  const summary = summaryOf(query, plan, totals, currencyOfNothing(scope, input));
  const bareBytes = Buffer.byteLength(JSON.stringify({ ...summary, advice: CUT_BY_SIZE, has_more: false, rows: [] }));
  const room = { seconds: mostSeconds, bytes: input.fit ? scope.maxBytes - bareBytes : Infinity };
  return { ...summary, ...tableOf(query, plan, rows, summary, room) };
}

/** What the zeros of a report with no sales are in. */
function currencyOfNothing({ currency }: ModelScope, input: ReportInput): string {
  const named = /^[A-Z]+$/.exec(
    String(input.currency ?? '')
      .trim()
      .toUpperCase(),
  )?.[0];
  return (!input.convert && named) || currency;
}

function summaryOf(query: ReportQuery, plan: Plan, totals: readonly SumRow[], emptyCurrency: string): Summary {
  const { revenue, period, previous } = query;
  const counted = totalsWith(revenue, 'counted', totals);
  const ungrouped = plan.layout.shown.filter((name) => !figuresOf('tax_rate').includes(name));
  const totalsOf = (side: Side): Summary['totals'] =>
    (counted.length > 0 ? counted : [{ currency: emptyCurrency }]).map((sums) => ({
      currency: sums.currency,
      ...toFigures(revenue.scope, ungrouped, sums, side),
    }));
  return {
    period: datesOf(period),
    ...(previous && { previous_period: earlierDatesOf(previous) }),
    date_basis: revenue.basis,
    totals: totalsOf('now'),
    ...(previous && { previous_totals: totalsOf('was') }),
    ...leftOutOf(revenue, totals),
    ...noticeOf(query, totals, plan.groupNames),
  };
}

/** The rows that there is room for. A first group is never left with only some of its second ones. */
function tableOf(
  query: ReportQuery,
  { ranking, layout }: Plan,
  rows: readonly RankedRow[],
  { totals }: Summary,
  room: { readonly seconds: number; readonly bytes: number },
): Omit<Report<object>, keyof Summary> {
  const { byCurrency, hasMore } = firstGroupsOf(
    query,
    ranking,
    rows,
    totals.map(({ currency }) => currency),
  );
  // What is kept longest comes first: the best places, or the latest days.
  const keepsEnd = ranking.keepsLatest && ranking.order === 'asc';
  const byWorth = byCurrency
    .flatMap((own) => own.map((first, index) => ({ first, worth: keepsEnd ? -index : index })))
    .toSorted((a, b) => a.worth - b.worth)
    .map(({ first }) => first);

  const seconds = rows.filter(({ depth }) => depth === 2);
  const cutPlace = seconds[room.seconds]?.place ?? Infinity;
  const firstCut = byWorth.findIndex(({ place }) => place >= cutPlace);
  const idOf = ({ currency, place }: RankedRow): string => `${currency} ${place}`;
  const secondsOf = Map.groupBy(seconds, idOf);
  const groups = (firstCut < 0 ? byWorth : byWorth.slice(0, firstCut)).map((first): Placed<RankedRow> => ({
    first,
    rows: layout.groupings[1]
      ? (secondsOf.get(idOf(first)) ?? []).map((second) => toRow(query, layout, [first, second]))
      : [toRow(query, layout, [first])],
  }));

  const kept = fitted(groups, room.bytes);
  const isCut = kept.size < byWorth.length;
  const advice = isCut ? CUT_BY_SIZE : hasMore && ranking.keepsLatest ? CUT_IN_TIME : undefined;
  return {
    rows: byCurrency.flat().flatMap((first) => kept.get(first) ?? []),
    has_more: isCut || hasMore,
    ...(advice && { advice }),
  };
}
