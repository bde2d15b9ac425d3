// A value from the database and its column's type go in. Out comes the value as every tool shows it.
import { tryParseJson } from '../diagnostics/json.js';
import { toLocalTime } from '../wordpress/calendar.js';
import { firstWords, withoutMarkup } from '../wordpress/markup.js';
import { REDACTED } from './privacy/redacted.js';
import type { ColumnType } from './column.js';
import { money, unrounded, type Decimal } from './money.js';
import { redactStoredSecrets } from './privacy/stored-secrets.js';
import type { Scope } from './scope.js';
import { decoded } from './values.js';

type Show = (value: Decimal, scope: Scope, currency: string | undefined) => unknown;

const SHOW: Record<ColumnType, Show> = {
  integer: Number,
  number: Number,
  text: (value) => redactStoredSecrets(String(value)),
  name: (value) => decoded(String(value)),
  prose: (value) => withoutMarkup(String(value)),
  summary: (value) => firstWords(withoutMarkup(String(value))),
  decimal: (value, scope) => unrounded(scope, value),
  money: (value, scope, currency) => money(scope, value, currency),
  time: (value, { site }) => toLocalTime(String(value), site.timezone),
  day: (value) => String(value).slice(0, 10),
  list: (value) => (Array.isArray(value) ? value : (tryParseJson(String(value)) ?? null)),
  boolean: (value) => Number(value) !== 0,
};

/** A value from the database, as every tool shows it. */
export const show = (scope: Scope, type: ColumnType, value: unknown, currency: unknown): unknown =>
  value === null || value === REDACTED
    ? value
    : SHOW[type](value as Decimal, scope, typeof currency === 'string' ? currency : undefined);
