import { LRUCache } from 'lru-cache';
import { AbilityError } from '../errors.js';
import { allOf, sql, when, type Sql } from './sql.js';

export type Day = Temporal.PlainDate;

/** Bounds for a `*_gmt` column, as `YYYY-MM-DD HH:MM:SS`. `start` is included and `end` is not. */
export interface UtcRange<Bound = string> {
  readonly start: Bound;
  readonly end: Bound;
}

export type OpenRange = UtcRange<string | null>;

export const within = (time: Sql, { start, end }: OpenRange): Sql =>
  allOf(
    when(start ?? undefined, (bound) => sql`${time} >= ${bound}`),
    when(end ?? undefined, (bound) => sql`${time} < ${bound}`),
  );

export const today = ({ timezone, asOf }: { readonly timezone: string; readonly asOf?: string }): Day =>
  asOf === undefined ? Temporal.Now.plainDateISO(timezone) : Temporal.PlainDate.from(asOf);

export const isBefore = (a: Day, b: Day): boolean => Temporal.PlainDate.compare(a, b) < 0;

export function parseDay(text: string, name: string): Day {
  try {
    if (/^\d{4}-\d\d-\d\d$/.test(text)) return Temporal.PlainDate.from(text);
  } catch {
    // A day that the calendar lacks gets the same advice as a malformed one.
  }
  throw new AbilityError('invalid_input', `${name} must be a real calendar day, written YYYY-MM-DD.`);
}

export const toSqlTime = (epochMs: number): string => new Date(epochMs).toISOString().slice(0, 19).replace('T', ' ');

export const fromSqlTime = (utc: string): number => Date.parse(`${utc.replace(' ', 'T')}Z`);

// DATETIME ends with the year 9999, and an agent may well write that day for "no end".
const EARLIEST_MS = Date.UTC(1000, 0, 5);
const LATEST_MS = Date.UTC(9999, 11, 25);

export function startOfDay(day: Day, timezone: string): string {
  return toSqlTime(Math.min(Math.max(day.toZonedDateTime(timezone).epochMilliseconds, EARLIEST_MS), LATEST_MS));
}

export function checkOrder(from: Day, to: Day): void {
  if (isBefore(to, from)) {
    throw new AbilityError('invalid_input', 'date_from is after date_to. Send the earlier day as date_from.');
  }
}

export function dayRange(timezone: string, from?: string | null, to?: string | null): OpenRange {
  const first = typeof from === 'string' ? parseDay(from, 'date_from') : undefined;
  const last = typeof to === 'string' ? parseDay(to, 'date_to') : undefined;
  if (first && last) checkOrder(first, last);
  return {
    start: first ? startOfDay(first, timezone) : null,
    end: last ? startOfDay(last.add({ days: 1 }), timezone) : null,
  };
}

const DAY_MS = 86_400_000;

/** A zone's offset through one UTC day, unless it changes then. Temporal takes as long over a page's times as the database. */
const offsetsOfDays = new LRUCache<string, { ms: number; text: string } | false, { day: number; timezone: string }>({
  max: 1000,
  memoMethod(_key, _stale, { context: { day, timezone } }) {
    const at = (epochMs: number): Temporal.ZonedDateTime =>
      Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(timezone);
    const { offset, offsetNanoseconds } = at(day * DAY_MS);
    const isSteady = offset === at((day + 1) * DAY_MS).offset && offset.length === '+00:00'.length;
    return isSteady && { ms: offsetNanoseconds / 1e6, text: offset };
  },
});

/** A UTC column as ISO 8601 with the site's offset. WordPress's zero date is null. */
export function toLocalTime(utc: string | null, timezone: string): string | null {
  const epochMs = utc === null ? NaN : fromSqlTime(utc);
  if (Number.isNaN(epochMs)) return null;
  const day = Math.floor(epochMs / DAY_MS);
  const offset = offsetsOfDays.memo(`${timezone} ${day}`, { context: { day, timezone } });
  if (offset) return new Date(epochMs + offset.ms).toISOString().replace(/\.\d+Z/, offset.text);
  return Temporal.Instant.fromEpochMilliseconds(epochMs).toString({ timeZone: timezone, smallestUnit: 'second' });
}
