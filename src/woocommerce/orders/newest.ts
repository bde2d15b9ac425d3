import { direction, type Direction } from '../../model/paging.js';
import { THEN_JOIN, unindexedText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { isListedRow } from './statuses.js';
import { ORDER, storedOrder, type StoredOrder } from './stored.js';

/**
 * A condition that keeps at least the first `count` orders by date, and few more, read from the index alone.
 * No one index sorts across statuses, and that of the posts store has local times, hence the margin.
 */
export async function amongFirst(
  scope: Scope,
  o: StoredOrder,
  statuses: readonly string[],
  count: number,
  order: Direction,
): Promise<Sql> {
  if (statuses.length === 0) return sql`TRUE`;
  const first = storedOrder(scope, 'first');
  const ofStatus = (status: string): Sql => sql`(
    SELECT ${first.indexedAt} AS at FROM ${first.from} WHERE ${first.type} = ${ORDER} AND ${first.storedStatus} = ${status}
    ORDER BY ${first.indexedAt} ${direction(order)} LIMIT ${count})`;
  const [edge] = await scope.rows<{ at: string | null }>(sql`
    SELECT at + INTERVAL ${order === 'asc' ? 2 : -2} DAY AS at FROM (${joinSql(statuses.map(ofStatus), ' UNION ALL ')}) firsts
    ORDER BY firsts.at ${direction(order)} LIMIT 1 OFFSET ${count - 1}`);
  if (!edge?.at) return sql`TRUE`;
  return order === 'asc'
    ? sql`${o.indexedAt} <= ${edge.at} OR ${o.indexedAt} IS NULL`
    : sql`${o.indexedAt} >= ${edge.at}`;
}

/**
 * A time since which at least `count` orders were made, and as a rule few more. Undefined in a shop with fewer. It goes by
 * the highest ids, so it need not know the statuses, and it reads twice as many, since an import gives old orders new ids.
 */
export async function readRecentTime(scope: Scope, count: number): Promise<string | undefined> {
  const o = storedOrder(scope, 'o');
  const [found] = await scope.rows<{ at: string | null }>(sql`
    SELECT at FROM (SELECT ${o.indexedAt} AS at FROM ${o.from} WHERE ${unindexedText(o.type)} = ${ORDER} ORDER BY ${o.id} DESC LIMIT ${count * 2}) latest
    WHERE at > '1971-01-01' ORDER BY at DESC LIMIT 1 OFFSET ${count - 1}`);
  return found?.at ?? undefined;
}

/** When the latest order was made. The index gives the latest of each status, and those few are compared. */
export async function readLatestTime(scope: Scope): Promise<string | null> {
  const o = storedOrder(scope, 'o');
  const [found] = await scope.rows<{ at: string | null }>(sql`
    SELECT MAX(${o.createdAt}) AS at
    FROM (SELECT ${o.type} AS type, ${o.storedStatus} AS status, MAX(${o.indexedAt}) AS at FROM ${o.from} GROUP BY 1, 2) latest
    ${THEN_JOIN} ${o.from} ON ${o.type} = latest.type AND ${o.storedStatus} = latest.status AND ${o.indexedAt} = latest.at
    WHERE ${isListedRow({ ...o, type: sql`latest.type`, storedStatus: sql`latest.status` })}`);
  return found?.at ?? null;
}
