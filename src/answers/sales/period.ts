// A call's dates or named period go in. Out come its days, their bounds in UTC, and the period that it is compared with.
import { AbilityError } from '../../errors.js';
import { startingFrom } from '../../model/planner.js';
import type { SalesPeriod } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { datedIn } from '../../woocommerce/orders/dates.js';
import { isListed } from '../../woocommerce/orders/statuses.js';
import { storedOrder } from '../../woocommerce/orders/stored.js';
import type { RevenueScope } from '../../woocommerce/revenue/revenue-scope.js';
import {
  checkOrder,
  isBefore,
  parseDay,
  startOfDay,
  today,
  toLocalTime,
  type Day,
  type UtcRange,
} from '../../wordpress/calendar.js';
import { namedPeriod, UNITS, type Step } from '../../wordpress/periods.js';
import { sql, type Sql } from '../../wordpress/sql.js';

const DEFAULT_DAYS = 30;
/** Anything earlier is a missing date that was stored as 0. */
const FIRST_TIME = '1971-01-01 00:00:00';

/** How far each steps back. `previous_period` goes by the period itself. */
export const COMPARISONS = {
  previous_period: undefined,
  previous_week: UNITS.week,
  previous_month: UNITS.month,
  previous_year: UNITS.year,
};

export interface PeriodInput extends SalesPeriod {
  readonly compare?: keyof typeof COMPARISONS;
}

/** Whole days in the site's time zone, both included. It has none if `last` is before `first`. */
export interface Days {
  readonly first: Day;
  readonly last: Day;
}

export interface Period extends Days, UtcRange {
  /** How far back the period before it lies. */
  readonly step: Step;
}

export interface PeriodDates {
  date_from: string;
  date_to: string;
}

/** Null where there are no such days, as a month before 30 March. */
export type EarlierDates = Record<keyof PeriodDates, string | null>;

function periodOf({ first, last }: Days, timezone: string, step: Step = { days: first.until(last).days + 1 }): Period {
  return { first, last, step, start: startOfDay(first, timezone), end: startOfDay(last.add({ days: 1 }), timezone) };
}

export const datesOf = ({ first, last }: Days): PeriodDates => ({
  date_from: first.toString(),
  date_to: last.toString(),
});

export const earlierDatesOf = (days: Days): EarlierDates =>
  isBefore(days.last, days.first) ? { date_from: null, date_to: null } : datesOf(days);

export async function choosePeriod(scope: Scope, revenue: Promise<RevenueScope>, input: PeriodInput): Promise<Period> {
  const { timezone } = scope.site;
  const { date_from: from, date_to: to, period: name } = input;
  const last = to === undefined ? today(scope.site) : parseDay(to, 'date_to');
  if (name === 'all_time') return periodOf({ first: await firstDay(await revenue, last), last }, timezone);
  const first = from === undefined ? last.subtract({ days: DEFAULT_DAYS - 1 }) : parseDay(from, 'date_from');
  if (to === undefined && isBefore(last, first))
    throw new AbilityError('invalid_input', `date_from is in the future: today is ${last.toString()} in the shop.`);
  checkOrder(first, last);
  return periodOf({ first, last }, timezone, name && namedPeriod(scope.site, name)?.step);
}

/** The day of the shop's first order. An import can leave an order paid long before it was made. */
async function firstDay({ scope, statuses, basis }: RevenueScope, now: Day): Promise<Day> {
  const o = storedOrder(scope, 'o');
  const earliest = async (at: Sql, orders: Sql): Promise<string | null> => {
    const [found] = await scope.rows<{ at: string | null }>(sql`
      SELECT MIN(${at}) AS at FROM ${orders} WHERE ${isListed(o, statuses)} AND ${o.indexedAt} > ${FIRST_TIME} AND ${at} > ${FIRST_TIME}`);
    return found?.at ?? null;
  };
  const made = await earliest(o.createdAt, o.from);
  const sooner =
    basis === 'created' || made === null
      ? null
      : await earliest(sql`found.at`, startingFrom(datedIn(scope, basis, [{ start: FIRST_TIME, end: made }]), o));
  const day = toLocalTime(sooner ?? made, scope.site.timezone)?.slice(0, 10);
  return day && day < now.toString() ? parseDay(day, 'date_from') : now;
}

/** A date that does not exist, such as 30 February, becomes the 1st of the next month. */
function movedBack(day: Day, step: Step): Day {
  const moved = day.subtract(step);
  return 'months' in step && moved.day < day.day ? moved.add({ days: 1 }) : moved;
}

/** From the first day moved back, up to the day after the last moved back. So days that adjoin still adjoin. */
export const daysBefore = ({ first, last }: Days, step: Step): Days => ({
  first: movedBack(first, step),
  last: movedBack(last.add({ days: 1 }), step).subtract({ days: 1 }),
});

/** Its `step` is how far back from `period` it lies. */
export function previousPeriod({ site }: Scope, period: Period, compare: keyof typeof COMPARISONS): Period {
  const step = COMPARISONS[compare] ?? period.step;
  return periodOf(daysBefore(period, step), site.timezone, step);
}
