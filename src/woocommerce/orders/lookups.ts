// Where a statement looks orders up by a column that has no index, these give a condition that has one, or nothing.
import type { Lookup } from '../../model/column.js';
import { toSqlTime } from '../../wordpress/calendar.js';
import { allOf, sql, type Sql } from '../../wordpress/sql.js';
import { storageOf } from '../settings.js';
import { distinctIds, idsByCustomer, isAmong } from './ids.js';
import { idsByNumber } from './numbers.js';
import { readStatuses } from './statuses.js';
import { createdIn, type StoredOrder } from './stored.js';

/** Compared with a number, a text matches in ways that no index finds. */
export const ofNumbers = (o: StoredOrder, lookup: Lookup): Promise<Sql> | undefined =>
  lookup.is === 'one of' && lookup.values.every((value) => typeof value === 'string')
    ? isAmong(o, distinctIds(lookup.values.flatMap((number) => idsByNumber(o.scope, number))))
    : undefined;

export const ofStatuses = (o: StoredOrder, lookup: Lookup): Sql | undefined =>
  lookup.is === 'one of'
    ? sql`${o.storedStatus} IN (${lookup.values.flatMap((status) => [status, `wc-${status}`])})`
    : undefined;

export async function ofUsers(o: StoredOrder, ids: readonly (string | number | undefined)[]): Promise<Sql | undefined> {
  if (ids.includes(undefined)) return undefined;
  const isTheirs = (customer: Sql): Sql => sql`${customer} IN (${ids.flatMap((id) => id ?? [])})`;
  return storageOf(o.scope) === 'hpos' ? isTheirs(o.own('customer_id')) : isAmong(o, idsByCustomer(o.scope, isTheirs));
}

/**
 * The index on the date comes after the status, so it needs those that are in use. HPOS also has one on the date alone,
 * which serves an upper bound as well.
 */
export async function createdNear(
  o: StoredOrder,
  lookup: Lookup,
  type: 'listed' | 'ofRefunds',
): Promise<Sql | undefined> {
  if (lookup.is === 'one of' || (lookup.is === 'to' && storageOf(o.scope) === 'hpos')) return undefined;
  const day = Date.parse(/^[12]\d{3}-\d\d-\d\d/.exec(String(lookup.value))?.[0] ?? '');
  if (Number.isNaN(day)) return undefined;
  // A day to spare, for a bound that is written with an offset.
  const moved = (days: number): string => toSqlTime(day + days * 86_400_000);
  const range = lookup.is === 'from' ? { start: moved(-1), end: null } : { start: null, end: moved(2) };
  return allOf(sql`${o.storedStatus} IN (${(await readStatuses(o.scope))[type]})`, createdIn(o, range));
}
