// A report's input goes in. Out comes what it covers, whatever it is grouped by: the periods, and the orders and lines that count.
import type { ModelScope } from '../../model/model.js';
import type { Decimal } from '../../model/money.js';
import type { Scope } from '../../model/scope.js';
import { ORDER, storedOrder } from '../../woocommerce/orders/stored.js';
import type { Attribute } from '../../woocommerce/products/attributes.js';
import type { OrderView } from '../../woocommerce/relations/orders.js';
import type { Ledger } from '../../woocommerce/revenue/ledger.js';
import { readRevenueScope, type RevenueScope } from '../../woocommerce/revenue/revenue-scope.js';
import { within } from '../../wordpress/calendar.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';
import { chooseFilters, type ChosenFilter, type FilterInput } from '../filters/choose.js';
import type { EntryTest, Match } from '../filters/filter.js';
import { matching } from '../filters/known-values.js';
import type { ReportFilterName } from '../filters/table.js';
import { choosePeriod, previousPeriod, type Period, type PeriodInput } from './period.js';

const DAYS_WORTH_COUNTING = 100;
/** With about this share of the orders, reading them one by one takes as long as reading all. */
const SHARE_FOR_A_SCAN = 0.4;

export interface TotalsInput extends PeriodInput {
  /** Whether to give each order in the shop's currency, at the rate that is stored on it. */
  readonly convert?: boolean;
}

export interface ReportQuery {
  readonly revenue: RevenueScope;
  readonly period: Period;
  readonly previous?: Period;
  readonly filters: readonly ChosenFilter[];
  /** The part of the filters of whole orders that `revenue` could not take. */
  readonly entryTest?: (ledger: Ledger) => EntryTest;
  /** Whether every figure needs the product lines, as cost does. */
  readonly needsLines?: boolean;
  /** For the groups that go by one. */
  readonly attribute?: Attribute;
  readonly rollsUp?: boolean;
}

/** For a short period and plain filters it takes one round trip. */
export async function readQuery(
  scope: ModelScope,
  input: TotalsInput & FilterInput<ReportFilterName>,
): Promise<ReportQuery> {
  const reading = readRevenueScope(scope, input);
  const [unfiltered, { isMostOfShop, ...periods }, filters] = await Promise.all([
    reading,
    readPeriods(scope, reading, input),
    chooseFilters(scope, input),
  ]);
  const { conditions, entryTest } = testsOfOrders(filters, input.match ?? 'all');
  const alsoCounted = filters.flatMap(({ statuses }) => statuses ?? []);
  const revenue = { ...unfiltered, conditions, alsoCounted, isMostOfShop, converts: input.convert };
  return { revenue, ...periods, filters, entryTest };
}

async function readPeriods(
  scope: Scope,
  revenue: Promise<RevenueScope>,
  input: PeriodInput,
): Promise<Pick<ReportQuery, 'period' | 'previous'> & { isMostOfShop: boolean }> {
  const period = await choosePeriod(scope, revenue, input);
  const previous = input.compare && previousPeriod(scope, period, input.compare);
  return { period, previous, isMostOfShop: await coversMostOfShop(scope, previous ? [period, previous] : [period]) };
}

async function coversMostOfShop(scope: Scope, ranges: readonly Period[]): Promise<boolean> {
  const days = ranges.reduce((sum, { first, last }) => sum + first.until(last).days, 0);
  if (days < DAYS_WORTH_COUNTING) return false;
  const o = storedOrder(scope, 'o');
  const [found] = await scope.rows<{ share: Decimal | null }>(
    sql`SELECT AVG(${anyOf(ranges.map((range) => within(o.indexedAt, range)))}) AS share FROM ${o.from} WHERE ${o.type} = ${ORDER}`,
  );
  return Number(found?.share) > SHARE_FOR_A_SCAN;
}

/** A test of an order spares the ledger its other columns. But where any filter may hold, and one tests entries, all must wait for it. */
function testsOfOrders(
  filters: readonly ChosenFilter[],
  match: Match,
): Pick<RevenueScope, 'conditions'> & Pick<ReportQuery, 'entryTest'> {
  const ofEntry = filters.find((filter) => filter.ofEntry)?.ofEntry;
  const tests = filters.flatMap((filter) => (filter.ofEntry ? [] : (filter.ofOrder ?? [])));
  if (tests.length === 0) return { conditions: [], entryTest: ofEntry };
  const passes = (o: OrderView): Sql =>
    matching(
      match,
      tests.map((test) => test(o)),
    );
  if (match === 'all' || !ofEntry) return { conditions: [passes], entryTest: ofEntry };
  return {
    conditions: [],
    entryTest(ledger) {
      const { join, where } = ofEntry(ledger);
      return { join, where: anyOf([ledger.ofOrder('passes', passes), where]) };
    },
  };
}
