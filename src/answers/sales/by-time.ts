// The groups by time. An entry's date goes in, and its day, week, month, weekday or hour in the site's time zone comes out.
import { isBefore, parseDay, type Day } from '../../wordpress/calendar.js';
import { localFromUtc } from '../../wordpress/local-time.js';
import { firstWeekday, startOfUnit, UNIT_KEYS, UNITS, type Step, type Unit } from '../../wordpress/periods.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Grouping } from './grouping.js';
import type { Parts } from './parts.js';
import type { Days } from './period.js';
import type { ReportQuery } from './report-query.js';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

const localTime = ({ ledger, scope }: Parts): Sql =>
  localFromUtc(ledger.entry.at, scope.site.timezone, ledger.coverage.ranges);

const interval = (step: Step): Sql =>
  'days' in step ? sql`INTERVAL ${step.days} DAY` : sql`INTERVAL ${step.months} MONTH`;

export const keyOfDay = ({ revenue }: ReportQuery, day: Day, unit: Unit): string =>
  UNIT_KEYS[unit].shown(startOfUnit(revenue.scope.site, day, unit));

export function byUnit(unit: Unit): Grouping {
  function daysOf(key: string, { period }: ReportQuery): Days {
    const start = parseDay(key, 'key');
    const end = start.add(UNITS[unit]).subtract({ days: 1 });
    return {
      first: isBefore(start, period.first) ? period.first : start,
      last: isBefore(period.last, end) ? period.last : end,
    };
  }
  return {
    unit,
    hasOwnOrder: true,
    daysOf,
    split(parts, { previous }, isNow) {
      const day = sql`DATE(${localTime(parts)})`;
      // Moved forward, a day of the previous period lands in the row that it is compared with.
      const paired = previous ? sql`IF(${isNow}, ${day}, ${day} + ${interval(previous.step)})` : day;
      return { key: UNIT_KEYS[unit].startOf(paired, firstWeekday(parts.scope.site)) };
    },
    label({ key }, query) {
      const { first, last } = daysOf(key ?? '', query);
      const shown = keyOfDay(query, first, unit);
      return { key: shown, label: unit === 'day' ? shown : `${first.toString()} to ${last.toString()}` };
    },
  };
}

/** The first days of `count` of the period's units, from its start or up to its end, and how many it has in all. */
export function unitsIn(
  { revenue, period }: ReportQuery,
  unit: Unit,
  count: number,
  fromEnd: boolean,
): { starts: string[]; all: number } {
  const origin = startOfUnit(revenue.scope.site, period.first, unit);
  const step: Step = UNITS[unit];
  const [name, size] = 'days' in step ? (['days', step.days] as const) : (['months', step.months] as const);
  const all = Math.floor(origin.until(period.last, { largestUnit: name })[name] / size) + 1;
  const skipped = fromEnd ? Math.max(all - count, 0) : 0;
  const starts = Array.from({ length: Math.min(count, all) }, (_, index) =>
    origin.add({ [name]: (skipped + index) * size }).toString(),
  );
  return { starts, all };
}

export const byWeekday: Grouping = {
  hasOwnOrder: true,
  split: (parts) => ({ key: sql`WEEKDAY(${localTime(parts)}) + 1` }),
  label: ({ key }) => ({ key, label: WEEKDAYS[Number(key) - 1] ?? 'No date' }),
};

export const byHour: Grouping = {
  hasOwnOrder: true,
  split: (parts) => ({ key: sql`HOUR(${localTime(parts)})` }),
  label: ({ key }) => ({ key, label: `${key?.padStart(2, '0')}:00` }),
};
