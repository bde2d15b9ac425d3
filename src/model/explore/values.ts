// An agent's text and a column's type go in. Out comes a value of that type, or a refusal that says what to send.
import { didYouMean } from '../../diagnostics/diagnostic.js';
import { startOfDay, toSqlTime, type Day, type OpenRange } from '../../wordpress/calendar.js';
import { CALENDAR_PERIOD_NAMES, calendarPeriod } from '../../wordpress/periods.js';
import type { Site } from '../../wordpress/site.js';
import { Sql, type SqlValue } from '../../wordpress/sql.js';
import type { BaseType } from '../column.js';
import { invalid, quoted } from './request.js';

const BOOLEANS = new Map([
  ...['true', '1', 'yes'].map((text) => [text, true] as const),
  ...['false', '0', 'no'].map((text) => [text, false] as const),
]);

const wrongType = (name: string, wanted: string, typed: string): never =>
  invalid(`${name} takes ${wanted}, and ${quoted(typed)} is not that.`);

/** For every type but a time or a day. A number keeps its digits, which a float would round. */
export function scalarOf(name: string, type: BaseType, typed: string): SqlValue {
  const text = typed.trim();
  if (type === 'boolean') return BOOLEANS.get(text.toLowerCase()) ?? wrongType(name, 'true or false', typed);
  if (type === 'integer')
    return /^-?\d{1,20}(\.0+)?$/.test(text) ? new Sql(text) : wrongType(name, 'a whole number', typed);
  if (type === 'number' || type === 'money')
    return /^-?(\d{1,20}(\.\d{1,20})?|\.\d{1,20})$/.test(text)
      ? new Sql(text)
      : wrongType(name, 'a number such as 12.5', typed);
  return typed;
}

const LAST_DAY = new Temporal.PlainDate(9998, 12, 31);

/** Whole days, both included, as bounds for a column of this type. */
function rangeOfDays({ timezone }: Site, type: BaseType, first: Day, last: Day): OpenRange {
  const bound = (day: Day): string => (type === 'day' ? day.toString() : startOfDay(day, timezone));
  const capped = (day: Day): Day => (day.year > LAST_DAY.year ? LAST_DAY : day);
  return { start: bound(capped(first)), end: bound(capped(last).add({ days: 1 })) };
}

const TIME = /^[1-8]\d{3}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** A day stands for that whole day of the site, and a time for its second. A time with no offset is the site's. */
export function rangeOf(site: Site, name: string, type: BaseType, typed: string): OpenRange {
  const text = typed.trim();
  try {
    if (/^[1-9]\d{3}-\d\d-\d\d$/.test(text)) {
      const day = Temporal.PlainDate.from(text);
      return rangeOfDays(site, type, day, day);
    }
    const time = type === 'time' ? TIME.exec(text) : null;
    if (time) {
      const { epochMilliseconds: at } = time[3]
        ? Temporal.Instant.from(text)
        : Temporal.PlainDateTime.from(text).toZonedDateTime(site.timezone);
      return { start: toSqlTime(at), end: toSqlTime(at + 1000) };
    }
  } catch (error) {
    // A day that the calendar lacks gets the same advice as a malformed one.
    if (!(error instanceof RangeError)) throw error;
  }
  const advice = CALENDAR_PERIOD_NAMES.includes(text) ? ' For a named period, send "is": "during".' : '';
  return invalid(
    `${name} takes a day as YYYY-MM-DD${type === 'time' ? ', or a time as YYYY-MM-DDTHH:MM:SS' : ''}, and ${quoted(typed)} is not that.${advice}`,
  );
}

export function rangeOfPeriod(site: Site, type: BaseType, typed: string): OpenRange {
  const name = typed.trim().toLowerCase().replaceAll(' ', '_');
  if (!CALENDAR_PERIOD_NAMES.includes(name))
    invalid(
      `"during" takes one of: ${CALENDAR_PERIOD_NAMES.join(', ')}.${didYouMean(name, CALENDAR_PERIOD_NAMES)} For other days, use >= and <=.`,
    );
  const days = calendarPeriod(site, name);
  return days ? rangeOfDays(site, type, days.first, days.last) : { start: null, end: null };
}
