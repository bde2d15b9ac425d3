// Periods by name, in the site's own time zone and week.
import { today, type Day } from './calendar.js';
import { textOf } from './php-serialized.js';
import type { Site } from './site.js';
import { sql, type Sql } from './sql.js';

export type Step = { readonly days: number } | { readonly months: number };

export const UNITS = {
  day: { days: 1 },
  week: { days: 7 },
  month: { months: 1 },
  quarter: { months: 3 },
  year: { months: 12 },
} satisfies Record<string, Step>;

export type Unit = keyof typeof UNITS;

/** For each unit: its first day in SQL, and the key that is shown for that day. */
export const UNIT_KEYS: Record<Unit, { startOf(day: Sql, weekStart: number): Sql; shown(start: Day): string }> = {
  day: { startOf: (day) => day, shown: String },
  week: {
    startOf: (day, weekStart) => sql`${day} - INTERVAL (WEEKDAY(${day}) + 8 - ${weekStart}) % 7 DAY`,
    shown: String,
  },
  month: { startOf: (day) => sql`DATE_FORMAT(${day}, '%Y-%m-01')`, shown: (start) => String(start).slice(0, 7) },
  quarter: {
    startOf: (day) => sql`MAKEDATE(YEAR(${day}), 1) + INTERVAL QUARTER(${day}) - 1 QUARTER`,
    shown: (start) => `${start.year}-Q${Math.ceil(start.month / 3)}`,
  },
  year: { startOf: (day) => sql`MAKEDATE(YEAR(${day}), 1)`, shown: (start) => String(start.year) },
};

/** 0 is Sunday. */
export const firstWeekday = (site: Site): number => Number(textOf(site.options.get('start_of_week')) || 1) % 7 || 0;

export function startOfUnit(site: Site, day: Day, unit: Unit): Day {
  const step: Step = UNITS[unit];
  if ('months' in step) return day.with({ day: 1, month: day.month - ((day.month - 1) % step.months) });
  return unit === 'week' ? day.subtract({ days: (day.dayOfWeek - firstWeekday(site) + 7) % 7 }) : day;
}

/** Whole days, both included. `step` is how far back the period before it lies, if not by as many days. */
interface Named {
  readonly first: Day;
  readonly last: Day;
  readonly step?: Step;
}

type Naming = (site: Site, now: Day) => Named | undefined;

const current =
  (unit: Unit): Naming =>
  (site, now) => ({ first: startOfUnit(site, now, unit), last: now, step: UNITS[unit] });

const whole =
  (unit: Unit, step: Step = UNITS[unit]): Naming =>
  (site, now) => {
    const start = startOfUnit(site, now, unit);
    return { first: start.subtract(step), last: start.subtract({ days: 1 }), step };
  };

const lastDays =
  (days: number): Naming =>
  (_site, now) => ({ first: now.subtract({ days: days - 1 }), last: now });

const PERIODS = {
  today: current('day'),
  yesterday: whole('day'),
  this_week: current('week'),
  last_week: whole('week'),
  this_month: current('month'),
  last_month: whole('month'),
  this_quarter: current('quarter'),
  last_quarter: whole('quarter'),
  this_year: current('year'),
  last_year: whole('year'),
  last_7_days: lastDays(7),
  last_30_days: lastDays(30),
  last_90_days: lastDays(90),
  last_12_months: whole('month', UNITS.year),
  all_time: () => undefined,
} satisfies Record<string, Naming>;

export type PeriodName = keyof typeof PERIODS;

export const PERIOD_NAMES = Object.keys(PERIODS);

/** Undefined for `all_time`, which has no bounds. */
export const namedPeriod = (site: Site, name: PeriodName): Named | undefined => PERIODS[name](site, today(site));

export function daysOfPeriod(site: Site, name: PeriodName): { date_from?: string; date_to?: string } {
  const named = namedPeriod(site, name);
  return named ? { date_from: named.first.toString(), date_to: named.last.toString() } : {};
}

const next =
  (unit: Unit): Naming =>
  (site, now) => {
    const first = startOfUnit(site, now, unit).add(UNITS[unit]);
    return { first, last: first.add(UNITS[unit]).subtract({ days: 1 }) };
  };

const nextDays =
  (days: number): Naming =>
  (_site, now) => ({ first: now, last: now.add({ days: days - 1 }) });

/** To the end of the unit, since an event or a sale's end can lie ahead. */
const allOfCurrent =
  (unit: Unit): Naming =>
  (site, now) =>
    next(unit)(site, startOfUnit(site, now, unit).subtract({ days: 1 }));

const CALENDAR_PERIODS: Readonly<Record<string, Naming>> = {
  ...PERIODS,
  tomorrow: next('day'),
  ...Object.fromEntries(
    (['week', 'month', 'quarter', 'year'] as const).flatMap((unit) => [
      [`this_${unit}`, allOfCurrent(unit)],
      [`next_${unit}`, next(unit)],
    ]),
  ),
  next_7_days: nextDays(7),
  next_30_days: nextDays(30),
};

export const CALENDAR_PERIOD_NAMES = Object.keys(CALENDAR_PERIODS);

/** A named period for dates that can lie in the future. */
export const calendarPeriod = (site: Site, name: string): Named | undefined =>
  CALENDAR_PERIODS[name]?.(site, today(site));
