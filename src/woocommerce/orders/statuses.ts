import { asBytes } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { invalidChoice, listIn } from '../../model/values.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { ORDER, REFUND, storedOrder, type StoredOrder } from './stored.js';

export const CORE_STATUSES = ['pending', 'processing', 'on-hold', 'completed', 'cancelled', 'refunded', 'failed'];
export const HIDDEN_STATUSES = ['trash', 'auto-draft', 'checkout-draft', 'draft'];

/** Each list holds statuses as stored, and only those in use: with it, the (type, status, date) index serves a range. */
export interface Statuses {
  readonly stored: readonly string[];
  /** All but trash and drafts. */
  readonly listed: readonly string[];
  readonly ofRefunds: readonly string[];
}

export const withoutPrefix = (status: string): string => status.replace(/^wc-/, '');

/** Custom statuses are registered in PHP, so the orders are the only place to learn of them. */
export async function readStatuses(scope: Scope): Promise<Statuses> {
  const o = storedOrder(scope, 'o');
  const found = await scope.rows<{ type: string; status: string | null }>(
    sql`SELECT ${o.type} AS type, ${o.storedStatus} AS status FROM ${o.from} GROUP BY ${o.type}, ${o.storedStatus}`,
  );
  const ofType = (wanted: string): string[] =>
    found.flatMap(({ type, status }) => (type === wanted && status ? status : []));
  const listed = ofType(ORDER).filter((status) => !HIDDEN_STATUSES.includes(withoutPrefix(status)));
  return { stored: ofType(ORDER), listed, ofRefunds: ofType(REFUND) };
}

export const hasNoneOf = (o: StoredOrder, statuses: readonly string[]): Sql =>
  sql`${o.storedStatus} NOT IN (${['', ...statuses.flatMap((status) => [status, `wc-${status}`])]})`;

/** An order that is neither in the trash nor a draft. With `statuses`, the index on type, status and date serves it. */
export const isListed = (o: StoredOrder, statuses?: Statuses): Sql =>
  sql`${o.type} = ${ORDER} AND ${statuses ? sql`${o.storedStatus} IN (${statuses.listed})` : hasNoneOf(o, HIDDEN_STATUSES)}`;

/** The same for a row that was found another way. It hides the index, and spares each of many rows a collation. */
export const isListedRow = (o: StoredOrder, statuses?: Statuses): Sql =>
  isListed({ ...o, type: asBytes(o.type), storedStatus: asBytes(o.storedStatus) }, statuses);

export const statusNames = ({ listed }: Statuses): string[] => [
  ...new Set([...CORE_STATUSES, ...listed.map(withoutPrefix)]),
];

/** From a comma-separated list, with or without `wc-`. Undefined for all. */
export function statusesNamed(typed: string | undefined, known: readonly string[]): string[] | undefined {
  const names = listIn(typed).map(withoutPrefix);
  const unknown = names.find((name) => !known.includes(name));
  if (names.length === 0 || names.join() === 'any') return undefined;
  if (unknown !== undefined) throw invalidChoice('Each status', known, unknown);
  return names;
}

/** The same, as they are stored. */
export function chooseStatuses(statuses: Statuses, typed: string | undefined): readonly string[] {
  const names = statusesNamed(typed, [...statusNames(statuses), ...HIDDEN_STATUSES]);
  return names ? statuses.stored.filter((status) => names.includes(withoutPrefix(status))) : statuses.listed;
}
