// Between UTC and a site's wall clock in SQL. Most hosts lack the time zone tables that CONVERT_TZ needs.
import { LRUCache } from 'lru-cache';
import { fromSqlTime, type OpenRange } from './calendar.js';
import { sql, type Sql } from './sql.js';

/** No shop has orders from before this year. */
const FIRST_YEAR = 2003;
const YEARS_AHEAD = 5;

interface Offsets {
  /** When the offset changes, in Unix seconds. */
  readonly changes: number[];
  /** In seconds: before the first change, and after each. */
  readonly offsets: number[];
}

/** Finding a zone's changes takes tens of milliseconds, and they are the same every time. */
const offsetsIn = new LRUCache<string, Offsets>({
  max: 64,
  memoMethod(timezone) {
    const lastYear = Temporal.Now.plainDateISO(timezone).year + YEARS_AHEAD;
    const moments: Temporal.ZonedDateTime[] = [];
    let moment: Temporal.ZonedDateTime | null = new Temporal.PlainDate(FIRST_YEAR, 1, 1).toZonedDateTime(timezone);
    for (; moment && moment.year <= lastYear; moment = moment.getTimeZoneTransition('next')) moments.push(moment);
    return {
      changes: moments.slice(1).map(({ epochMilliseconds }) => epochMilliseconds / 1000),
      offsets: moments.map(({ offsetNanoseconds }) => offsetNanoseconds / 1e9),
    };
  },
});

/** How many of the ascending `bounds`, in Unix seconds, a time has reached. */
const boundsReached = (time: Sql, bounds: readonly number[]): Sql =>
  bounds.length === 0 ? sql`0` : sql`INTERVAL(TIMESTAMPDIFF(SECOND, '1970-01-01', ${time}), ${bounds})`;

const offsetAt = (time: Sql, { changes, offsets }: Offsets): Sql =>
  sql`INTERVAL CAST(ELT(${boundsReached(time, changes)} + 1, ${offsets}) AS SIGNED) SECOND`;

/** Where the time is known to lie in `ranges`, only their changes of the clock are tested for. */
export function localFromUtc(
  utc: Sql,
  timezone: string,
  ranges: readonly OpenRange[] = [{ start: null, end: null }],
): Sql {
  const { changes, offsets } = offsetsIn.memo(timezone);
  const reached = (time: string): number => changes.filter((change) => change <= fromSqlTime(time) / 1000).length;
  const first = Math.min(...ranges.map(({ start }) => (start ? reached(start) : 0)));
  const last = Math.max(first, ...ranges.map(({ end }) => (end ? reached(end) : changes.length)));
  return sql`(${utc} + ${offsetAt(utc, { changes: changes.slice(first, last), offsets: offsets.slice(first, last + 1) })})`;
}

/** As PHP reads it: of an hour that the clocks repeat, the second east of Greenwich, and the first west of it. */
export function utcFromLocal(local: Sql, timezone: string): Sql {
  const { changes, offsets } = offsetsIn.memo(timezone);
  const onTheClock = changes.map((change, index) => {
    const [before = 0, after = 0] = offsets.slice(index);
    return change + (after < 0 ? Math.max(before, after) : after);
  });
  return sql`(${local} - ${offsetAt(local, { changes: onTheClock, offsets })})`;
}

/** Of a row that has both times, in UTC. A draft, and a row that an import wrote, can have only the local one. */
export const utcOrLocal = (utc: Sql, local: Sql, timezone: string): Sql =>
  sql`IF(${utc} > '1000-01-01', ${utc}, ${utcFromLocal(local, timezone)})`;
