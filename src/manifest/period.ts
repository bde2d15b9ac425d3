// The input `period: { type: string, format: period }`. The tool advertises the names, and the ability sees days.
import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import { daysOfPeriod, PERIOD_NAMES, type PeriodName } from '../wordpress/periods.js';
import type { Site } from '../wordpress/site.js';
import type { Shape } from './shape.js';

const DAYS = ['date_from', 'date_to'];

const hasPeriod = (schema: JsonObject): boolean => valueAt(schema, ['properties', 'period', 'format']) === 'period';

const withProperties = (schema: JsonObject, change: (own: JsonObject) => JsonObject): JsonObject =>
  hasPeriod(schema) && isObject(schema.properties) ? { ...schema, properties: change(schema.properties) } : schema;

export const takesPeriod = ({ schemas }: Shape): boolean => schemas.some(({ schema }) => hasPeriod(schema));

export const namingPeriods = (schema: JsonObject): JsonObject =>
  withProperties(schema, (own) => ({ ...own, period: { enum: PERIOD_NAMES, ...(own.period as JsonObject) } }));

export const asHandlerSees = (schema: JsonObject): JsonObject =>
  withProperties(schema, (own) => ({ date_from: { type: 'string' }, date_to: { type: 'string' }, ...own }));

/** What was sent wins over a default, whichever of the two it is. */
export function withDays(input: JsonObject, sent: JsonObject, site: Site): JsonObject {
  const isSent = (key: string): boolean =>
    input[key] !== undefined && typeof sent[key] === 'string' && sent[key].trim() !== '';
  const { period, ...dated } = input;
  if (DAYS.some(isSent) && isSent('period'))
    throw new AbilityError('invalid_input', 'Send either period, or date_from and date_to, and not both.');
  if (DAYS.some(isSent) || !PERIOD_NAMES.includes(String(period))) return DAYS.some(isSent) ? dated : input;
  const { date_from: _from, date_to: _to, ...rest } = input;
  return { ...rest, ...daysOfPeriod(site, period as PeriodName) };
}
