// A stored value and a declared type go in. Out comes an expression of that type, which is NULL where the value is empty or of another.
import { fromSqlTime, toSqlTime } from '../wordpress/calendar.js';
import { localFromUtc, utcFromLocal } from '../wordpress/local-time.js';
import type { Site } from '../wordpress/site.js';
import { joinSql, sql, type Sql } from '../wordpress/sql.js';
import { baseOf, isNumeric, type BaseType, type ColumnType, type Lookup } from './column.js';
import { asList } from './lists.js';
import { asDecimal, byOwnOffset, fromUnix, nullIfEmpty, onTheClock } from './meta.js';

export interface Conversion {
  readonly type: ColumnType;
  readonly stored?: 'utc' | 'local' | 'unix' | 'cents';
  /** The type that the value is known to have already. Without it, the value is judged as text. */
  readonly given?: BaseType;
}

const SQL_TYPES: readonly (readonly [RegExp, BaseType])[] = [
  [/int$|^year$/, 'integer'],
  [/^(decimal|float|double)$/, 'number'],
  [/^(datetime|timestamp)$/, 'time'],
  [/^date$/, 'day'],
  [/(char|text)$|^(enum|set)$/, 'text'],
];

/** What a column of this SQL type holds. */
export const typeOfSql = (sqlType = ''): BaseType | undefined => SQL_TYPES.find(([names]) => names.test(sqlType))?.[1];

const INTEGER = '^[-+]?[0-9]{1,15}$';
const WHOLE_DECIMAL = '^[-+]?[0-9]{1,15}([.]0*)?$';
const DECIMAL = '^[-+]?([0-9]{1,18}([.][0-9]*)?|[.][0-9]+)$';
const DATE = '^[1-9][0-9]{3}-?(0[1-9]|1[0-2])-?(0[1-9]|[12][0-9]|3[01])';
const TIME = `${DATE}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?(Z|[+-][0-9]{2}:?[0-9]{2})?)?)?$`;

const YES = ['1', 'yes', 'y', 'true', 'on'];
const NO = ['', '0', 'no', 'n', 'false', 'off'];

/** The server would read "12 weeks" as 12, and "n/a" as 0. */
const ifLike = (text: Sql, pattern: string, value: Sql): Sql =>
  sql`IF(TRIM(${text}) REGEXP ${pattern}, ${value}, NULL)`;

const isNumber = (given: BaseType | undefined): boolean =>
  given !== undefined && (given === 'boolean' || isNumeric(given));

const asNumber = (value: Sql, { given }: Conversion): Sql =>
  isNumber(given) ? value : ifLike(value, DECIMAL, asDecimal(value));

function asBoolean(value: Sql, { given }: Conversion): Sql {
  if (isNumber(given)) return sql`COALESCE(${value} <> 0, FALSE)`;
  const spellings = [...YES, ...NO].map((text) => sql`WHEN ${text} THEN ${YES.includes(text)}`);
  return sql`CASE LOWER(TRIM(COALESCE(${value}, ''))) ${joinSql(spellings, ' ')}
    ELSE ${ifLike(value, DECIMAL, sql`${asDecimal(value)} <> 0`)} END`;
}

/** MariaDB's CAST can let 30 February through. Its arithmetic does not. */
const ifReal = (date: Sql): Sql => sql`(${date} + INTERVAL 0 DAY)`;

/** WordPress writes a date of zeros for none. */
const unlessZero = (date: Sql): Sql => sql`IF(${date} >= '1000-01-01', ${date}, NULL)`;

function asTime(value: Sql, { stored, given }: Conversion, site: Site): Sql {
  if (stored === 'unix') return given === 'integer' ? fromUnix(value) : ifLike(value, DECIMAL, fromUnix(value));
  const inUtc = (clock: Sql): Sql => (stored === 'local' ? utcFromLocal(clock, site.timezone) : clock);
  if (given === 'time') return inUtc(unlessZero(value));
  return ifLike(value, TIME, sql`COALESCE(${byOwnOffset(value)}, ${inUtc(ifReal(onTheClock(value)))})`);
}

function asDay(value: Sql, conversion: Conversion, site: Site): Sql {
  const { stored, given } = conversion;
  if (stored === 'utc' || stored === 'unix')
    return sql`DATE(${localFromUtc(asTime(value, conversion, site), site.timezone)})`;
  if (given === 'day' || given === 'time') return sql`DATE(${unlessZero(value)})`;
  return ifLike(value, TIME, ifReal(sql`CAST(LEFT(REPLACE(TRIM(${value}), '-', ''), 8) AS DATE)`));
}

const CONVERSIONS: Record<BaseType, (value: Sql, conversion: Conversion, site: Site) => Sql> = {
  // The server takes the number 0 for an empty text.
  text: (value, { given }) => nullIfEmpty(given === 'text' ? value : sql`CONCAT(${value})`),
  integer: (value, { given }) =>
    given === 'integer' || given === 'boolean'
      ? value
      : ifLike(value, given === 'text' ? INTEGER : WHOLE_DECIMAL, sql`CAST(${value} AS SIGNED)`),
  number: asNumber,
  money: (value, conversion) =>
    conversion.stored === 'cents' ? sql`(${asNumber(value, conversion)} / 100)` : asNumber(value, conversion),
  boolean: asBoolean,
  time: asTime,
  day: asDay,
  list: (value, { given }, site) => (given === 'list' ? value : asList(site, value)),
};

export const converted = (site: Site, conversion: Conversion, value: Sql): Sql =>
  CONVERSIONS[baseOf(conversion.type)](value, conversion, site);

const DAY_MS = 86_400_000;

/** A look-up of the stored value that every row passes which passes `lookup`, where an index can serve one. */
export function lookupOfStored({ type, stored, given }: Conversion, lookup: Lookup): Lookup | undefined {
  if (lookup.is === 'one of') return given === 'text' && baseOf(type) === 'text' ? lookup : undefined;
  const day = /^[12]\d{3}-\d\d-\d\d/.exec(String(lookup.value))?.[0];
  if (day === undefined || (type !== 'time' && type !== 'day')) return undefined;
  // Days to spare, for any time zone, and for a bound that has a time.
  const bound = fromSqlTime(`${day} 00:00:00`) + (lookup.is === 'from' ? -2 : 3) * DAY_MS;
  if (Number.isNaN(bound)) return undefined;
  if (stored === 'unix') return given === 'integer' ? { ...lookup, value: bound / 1000 } : undefined;
  return given === 'time' || given === 'day' ? { ...lookup, value: toSqlTime(bound) } : undefined;
}
