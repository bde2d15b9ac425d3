import { fromUnix, metaRows } from '../../model/meta.js';
import { countUpToCap } from '../../model/paging.js';
import { startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { textOrNull } from '../../model/values.js';
import { fromSqlTime } from '../../wordpress/calendar.js';
import { entriesOf, maybeUnserialize, textOf } from '../../wordpress/php-serialized.js';
import { allOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { ORDER, ORDER_STORES, storedOrder } from '../orders/stored.js';
import { storageOf } from '../settings.js';
import type { InvoiceKey, InvoiceQuery, InvoiceSource } from './source.js';

const NUMBER = '_wcpdf_invoice_number';
/** Old versions kept the bare number under NUMBER, and the printed one here. */
const OLD_PRINTED_NUMBER = '_wcpdf_formatted_invoice_number';
const DATE = '_wcpdf_invoice_date';
/** Spare rows for dates that turn out to have no invoice. */
const SPARE_DATES = 200;

const orderMeta = (scope: Scope, keys: readonly string[]): Sql =>
  metaRows(scope, ORDER_STORES[storageOf(scope)].meta, keys);

/** An order has an invoice only if it has a number: a date alone is not one. `ids` is a SELECT of order ids. */
function invoicesAmong(scope: Scope, ids: Sql, query: InvoiceQuery): Sql {
  const o = storedOrder(scope, 'o');
  return sql`
    SELECT ${o.id} AS id, ${o.id} AS order_id, ${fromUnix(o.meta(DATE))} AS issued_at
    FROM ${startingFrom(ids, o)}
    WHERE ${o.type} = ${ORDER} AND ${o.meta(NUMBER)} IS NOT NULL AND ${allOf(when(query.order_id, (id) => sql`${o.id} = ${id}`))}`;
}

function datesIn(scope: Scope, { range: { start, end } }: InvoiceQuery): Sql {
  const seconds = sql`CAST(value AS SIGNED)`;
  return sql`SELECT id FROM (${orderMeta(scope, [DATE])}) dates WHERE ${allOf(
    sql`${seconds} > 0`,
    when(start ?? undefined, (time) => sql`${seconds} >= ${fromSqlTime(time) / 1000}`),
    when(end ?? undefined, (time) => sql`${seconds} < ${fromSqlTime(time) / 1000}`),
  )}`;
}

function candidates(scope: Scope, query: InvoiceQuery): Sql {
  const isDated = query.range.start !== null || query.range.end !== null;
  const numbered = sql`SELECT id FROM (${orderMeta(scope, query.number === undefined ? [NUMBER] : [NUMBER, OLD_PRINTED_NUMBER])}) numbers WHERE ${allOf(
    when(query.order_id, (id) => sql`id = ${id}`),
    when(query.number, (number) => sql`value = ${number}`),
  )}`;
  if (!isDated) return numbered;
  return query.order_id === undefined && query.number === undefined
    ? datesIn(scope, query)
    : sql`${numbered} AND id IN (${datesIn(scope, query)})`;
}

/** PDF Invoices & Packing Slips keeps one invoice in each order's meta. */
export const pdfInvoices: InvoiceSource = {
  hasMyData: false,
  isActive: (site) =>
    site.hasPlugin('woocommerce-pdf-invoices-packing-slips') || site.hasPlugin('woocommerce-pdf-invoices-packingslips'),

  async find(scope, query, count) {
    const newest = (ids: Sql): Promise<InvoiceKey[]> =>
      scope.rows<InvoiceKey>(
        sql`SELECT DISTINCT * FROM (${invoicesAmong(scope, ids, query)}) invoice ORDER BY issued_at DESC, id DESC LIMIT ${count}`,
      );
    const all = candidates(scope, query);
    const isOfOneDocument = query.order_id !== undefined || query.number !== undefined;
    // Sorting the dates alone is far cheaper than checking every order, and nearly always finds a full page.
    const latest = sql`${datesIn(scope, query)} ORDER BY CAST(value AS SIGNED) DESC, id DESC LIMIT ${count + SPARE_DATES}`;
    const [keys, total] = await Promise.all([
      newest(isOfOneDocument ? all : latest),
      countUpToCap(scope.rows, sql`SELECT DISTINCT id FROM (${invoicesAmong(scope, all, query)}) invoice`),
    ]);
    return { keys: keys.length < Math.min(count, total) ? await newest(all) : keys, total };
  },

  amounts: (scope, query) => sql`
    SELECT DISTINCT order_id, NULL AS amount, FALSE AS is_credit, FALSE AS is_test
    FROM (${invoicesAmong(scope, candidates(scope, query), query)}) invoice`,

  async read(scope, keys) {
    const o = storedOrder(scope, 'o');
    const found = await scope.rows<{ id: number; number: string; data: string | null; notes: string | null }>(sql`
      SELECT ${o.id} AS id, ${o.meta([OLD_PRINTED_NUMBER, NUMBER])} AS number,
        ${o.meta('_wcpdf_invoice_number_data')} AS data, ${o.meta('_wcpdf_invoice_notes')} AS notes
      FROM ${o.from} WHERE ${o.id} IN (${keys.map(({ id }) => id)})`);
    return new Map(
      found.map(({ id, number, data, notes }) => {
        const printed = textOf(entriesOf(maybeUnserialize(data ?? '')).get('formatted_number')) || number;
        return [
          id,
          {
            number: printed,
            type: 'invoice',
            total: null,
            counterpart_name: null,
            notes: textOrNull(notes),
            mydata: null,
          },
        ];
      }),
    );
  },
};
