// When an order was paid or completed, with what WooCommerce falls back on for old and imported orders.
import { asId, asUtc, fromUnix, isDateText, isYes, metaOf, onTheClock } from '../../model/meta.js';
import { materialized, unindexedId } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { fromSqlTime, within, type OpenRange } from '../../wordpress/calendar.js';
import { anyOf, identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { storageOf } from '../settings.js';
import { storedLine } from './stored-line.js';
import { createdIn, ORDER, orderMetaOf, storedOrder, type StoredOrder } from './stored.js';

export type Event = 'paid' | 'completed';

const PAID_STATUSES = ['wc-processing', 'wc-completed'];

/** Before version 3 the time was kept as local text, under the second key. Importers write either form under either key. */
function storedTime(o: StoredOrder, event: Event): Sql {
  if (storageOf(o.scope) === 'hpos') return o.operational(`date_${event}_gmt`);
  const times = [`_date_${event}`, `_${event}_date`].map((key) => o.meta(key, asUtc(o.scope)));
  return sql`CAST(COALESCE(${times}) AS DATETIME)`;
}

/** Only the first number is cast, since a warning for each row would double the time of a scan. */
const isBeforeVersion3 = (version: Sql): Sql =>
  sql`COALESCE(CAST(SUBSTRING_INDEX(${version}, '.', 1) AS SIGNED), 0) < 3`;

/** An order that is all downloads is completed by its payment. Any other goes to processing. */
function statusOncePaid({ scope, id }: StoredOrder): Sql {
  const line = storedLine(scope, 'ordered');
  const product = sql`COALESCE(NULLIF(${asId(line.meta('_variation_id'))}, 0), ${asId(line.meta('_product_id'))})`;
  const is = (key: string): Sql => isYes(metaOf(scope, 'postmeta', sql`goods.ID`, key));
  return sql`IF(EXISTS (
    SELECT 1 FROM ${line.from} JOIN ${scope.table('posts')} goods ON goods.ID = ${product}
    WHERE ${line.of(id, 'line_item')} AND NOT (${is('_virtual')} AND ${is('_downloadable')})), 'wc-processing', 'wc-completed')`;
}

export function timeOf(o: StoredOrder, event: Event): Sql {
  if (event === 'completed') return storedTime(o, event);
  // An order from before version 3, or with no version, that has the status of a paid one was paid when it was made.
  // Few orders get this far, so the key is kept out of a pivot.
  const version =
    storageOf(o.scope) === 'hpos' ? o.operational('woocommerce_version') : orderMetaOf(o.scope, o.id, '_order_version');
  const isPaid = sql`${o.storedStatus} IN (${PAID_STATUSES}) AND ${isBeforeVersion3(version)} AND ${o.storedStatus} = ${statusOncePaid(o)}`;
  return sql`COALESCE(${storedTime(o, event)}, IF(${isPaid}, ${o.createdAt}, NULL))`;
}

const inAny = (ranges: readonly OpenRange[], test: (range: OpenRange) => Sql): Sql => anyOf(ranges.map(test));

/** For the posts store, SELECTs of `id` and `seconds`, which is NULL for text and for the older key. Each reads one key of every order. */
function byDateKeys({ table }: Scope, event: Event, ranges: readonly OpenRange[]): Sql[] {
  const secondsIn = ({ start, end }: OpenRange): Sql => sql`CAST(meta_value AS SIGNED)
    BETWEEN ${start ? Math.max(fromSqlTime(start) / 1000, 1) : 1} AND ${end ? fromSqlTime(end) / 1000 - 1 : Number.MAX_SAFE_INTEGER}`;
  const nearDays = ({ start, end }: OpenRange): Sql =>
    sql`${onTheClock(sql`meta_value`)} BETWEEN ${start ?? '1970-01-03'} - INTERVAL 1 DAY AND ${end ?? '9999-01-01'} + INTERVAL 1 DAY`;
  const isText = isDateText(sql`meta_value`);
  const isNear = sql`IF(${isText}, ${inAny(ranges, nearDays)}, ${inAny(ranges, secondsIn)})`;
  return [
    sql`SELECT post_id AS id, IF(${isText}, NULL, CAST(meta_value AS SIGNED)) AS seconds FROM ${table('postmeta')}
      WHERE meta_key = ${`_date_${event}`} AND ${isNear}`,
    sql`SELECT post_id AS id, NULL AS seconds FROM ${table('postmeta')} WHERE meta_key = ${`_${event}_date`} AND ${isNear}`,
  ];
}

/** On HPOS, a SELECT of the `id` and `at` of the orders whose date is stored, and is in one of these ranges. */
function byDateColumn({ table }: Scope, event: Event, ranges: readonly OpenRange[]): Sql {
  const at = identifier(`date_${event}_gmt`);
  return sql`SELECT order_id AS id, ${at} AS at FROM ${table('wc_order_operational_data')}
    WHERE ${at} IS NOT NULL AND ${inAny(ranges, (range) => within(at, range))}`;
}

/** SELECTs of `id` that between them have at least the orders whose stored date is in one of these ranges. */
export const idsNearDates = (scope: Scope, event: Event, ranges: readonly OpenRange[]): Sql[] =>
  (storageOf(scope) === 'hpos' ? [byDateColumn(scope, event, ranges)] : byDateKeys(scope, event, ranges)).map(
    (select) => sql`SELECT id FROM (${select}) dates`,
  );

/** A SELECT of `id` and `at`. Where `at` is NULL, only a fallback can put the order in these ranges. */
function candidates(scope: Scope, event: Event, ranges: readonly OpenRange[]): Sql {
  if (storageOf(scope) === 'hpos') {
    const isOld = sql`date_paid_gmt IS NULL AND ${event === 'paid'} AND ${isBeforeVersion3(sql`woocommerce_version`)}`;
    return sql`${byDateColumn(scope, event, ranges)} OR ${isOld}`;
  }
  const o = storedOrder(scope, 'o');
  const old = sql`SELECT ${o.id}, NULL FROM ${o.from}
    WHERE ${event === 'paid'} AND ${o.type} = ${ORDER} AND ${o.storedStatus} IN (${PAID_STATUSES}) AND ${inAny(ranges, (range) => createdIn(o, range))}`;
  const all = joinSql([...byDateKeys(scope, event, ranges), old], ' UNION ALL ');
  return sql`SELECT id, ${fromUnix(sql`MIN(seconds)`)} AS at FROM (${all}) dates GROUP BY ${unindexedId(sql`id`)}`;
}

/** A SELECT of `id`, without repeats, and `at`: the orders that were paid or completed in one of these ranges. */
export function datedIn(scope: Scope, event: Event, ranges: readonly OpenRange[]): Sql {
  const o = storedOrder(scope, 'dated');
  const at = sql`COALESCE(found.at, (SELECT ${timeOf(o, event)} FROM ${o.from} WHERE ${o.id} = found.id))`;
  return sql`SELECT id, at FROM ${materialized(sql`SELECT found.id, ${at} AS at FROM (${candidates(scope, event, ranges)}) found`)} dated
    WHERE at IS NOT NULL AND ${inAny(ranges, (range) => within(sql`at`, range))}`;
}
