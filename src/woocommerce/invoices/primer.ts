import { asDecimal, asId, metaOf, nullIfEmpty, orZero } from '../../model/meta.js';
import { countUpToCap } from '../../model/paging.js';
import { materialized, THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { nameOrNull, textOrNull } from '../../model/values.js';
import { within } from '../../wordpress/calendar.js';
import { utcFromLocal } from '../../wordpress/local-time.js';
import { allOf, sql, when, type Sql } from '../../wordpress/sql.js';
import type { InvoiceKey, InvoiceQuery, InvoiceSource, MyDataStatus } from './source.js';

const RECEIPT = 'order_id_from_receipt';
const CREDIT = 'order_id_from_credit_receipt';

/** Primer keeps all its meta in postmeta, that of HPOS orders too. */
const meta = (scope: Scope, id: Sql, key: string): Sql => metaOf(scope, 'postmeta', id, key);

/**
 * A SELECT of `id`, `order_id` and `is_document`. An order points at its current receipt and credit, since a retry
 * makes a second post. An order with no document is listed by its latest log, if that holds an error.
 */
function entries(scope: Scope, orderIds: readonly number[] | undefined): Sql {
  const { table } = scope;
  const ofOrders = (id: Sql): Sql => allOf(when(orderIds, (ids) => sql`${id} IN (${ids})`));
  return sql`
    SELECT DISTINCT document.ID AS id, pointer.post_id AS order_id, TRUE AS is_document
    FROM ${table('postmeta')} pointer ${THEN_JOIN} ${table('posts')} document ON document.ID = ${asId(sql`pointer.meta_value`)}
    WHERE pointer.meta_key IN (${RECEIPT}, ${CREDIT}) AND document.post_type = 'primer_receipt' AND ${ofOrders(sql`pointer.post_id`)}
    UNION ALL
    SELECT id, order_id, FALSE FROM (
      SELECT MAX(post_id) AS id, ${asId(sql`meta_value`)} AS order_id FROM ${table('postmeta')}
      WHERE meta_key = 'receipt_log_order_id' AND ${ofOrders(asId(sql`meta_value`))} GROUP BY 2
    ) log
    WHERE ${orZero(asId(meta(scope, sql`log.order_id`, RECEIPT)))} = 0 AND ${meta(scope, sql`log.id`, 'receipt_log_error')} <> 'a:0:{}'`;
}

/** Primer has no status field. The first of these that holds is ours. */
function columnsOf(scope: Scope): Record<'number' | 'status' | 'issuedAt' | 'isCredit', Sql> {
  const own = (key: string): Sql => meta(scope, sql`entry.id`, key);
  const ofOrder = (key: string): Sql => meta(scope, sql`entry.order_id`, key);
  const isCredit = sql`(entry.id <=> ${asId(ofOrder(CREDIT))})`;
  const stamp = (part: string): Sql =>
    metaOf(scope, 'postmeta', sql`entry.id`, [`credit_success_mydata_${part}`, `success_mydata_${part}`]);
  const athensTime = sql`STR_TO_DATE(CONCAT(${stamp('date')}, ' ', COALESCE(${stamp('time')}, '00:00')), '%d/%m/%Y %H:%i')`;
  return {
    isCredit,
    number: sql`NULLIF(CONCAT_WS(' ', NULLIF(${own('_primer_receipt_series')}, 'EMPTY'), ${own('_primer_receipt_number')}), '')`,
    issuedAt: athensTime,
    status: sql`CASE
      WHEN NOT entry.is_document THEN 'error'
      WHEN ${ofOrder('cancelled')} = 'yes' AND NOT ${isCredit} THEN 'cancelled'
      WHEN ${own('response_invoice_mark')} <> '' THEN 'transmitted'
      WHEN ${ofOrder('failed_48')} = 'yes' THEN 'error'
      ELSE 'pending' END`,
  };
}

/** A SELECT of `InvoiceKey` and `is_document`. */
function matching(scope: Scope, query: InvoiceQuery): Sql {
  const { number, status, issuedAt } = columnsOf(scope);
  const stamped = sql`
    SELECT entry.id, entry.order_id, entry.is_document, ${issuedAt} AS local_time
    FROM (${entries(scope, query.order_id === undefined ? undefined : [query.order_id])}) entry
    WHERE ${allOf(
      when(query.number, (wanted) => sql`${number} = ${wanted}`),
      when(query.mydata_status, (wanted) => sql`${status} = ${wanted}`),
    )}`;
  return sql`
    SELECT * FROM (
      SELECT id, order_id, is_document, ${utcFromLocal(sql`local_time`, 'Europe/Athens')} AS issued_at FROM ${materialized(stamped)} stamped
    ) invoice WHERE ${within(sql`issued_at`, query.range)}`;
}

/** It is stored with a space and the currency's symbol after it. Cast straight from a regular expression, it loses its cents on MySQL. */
const priceOf = (scope: Scope): Sql =>
  asDecimal(
    nullIfEmpty(
      sql`CONCAT(REGEXP_SUBSTR(${meta(scope, sql`entry.id`, 'receipt_price')}, '^-?[0-9]+([.][0-9]+)?(?= |$)'))`,
    ),
  );

type DocumentRow = Record<
  'number' | 'type' | 'original_type' | 'price' | 'client' | 'mark' | 'uid' | 'api',
  string | null
> & {
  id: number;
  is_credit: number;
  status: MyDataStatus;
};

/** Primer MyData. This mapping was read from the plugin's source, and never run against the plugin. */
export const primer: InvoiceSource = {
  hasMyData: true,
  isActive: (site) => site.hasPlugin('primer-mydata'),

  async find(scope, query, count) {
    const matches = matching(scope, query);
    const [keys, total] = await Promise.all([
      scope.rows<InvoiceKey>(sql`${matches} ORDER BY issued_at DESC, id DESC LIMIT ${count}`),
      countUpToCap(scope.rows, matches),
    ]);
    return { keys, total };
  },

  amounts: (scope, query) => sql`
    SELECT entry.order_id, ${priceOf(scope)} AS amount, ${columnsOf(scope).isCredit} AS is_credit,
      ${meta(scope, sql`entry.id`, 'send_to_api_type')} <=> 'test' AS is_test
    FROM (${matching(scope, query)}) entry WHERE entry.is_document`,

  async read(scope, keys) {
    const { number, status, isCredit } = columnsOf(scope);
    const own = (key: string): Sql => meta(scope, sql`entry.id`, key);
    const found = await scope.rows<DocumentRow>(sql`
      SELECT entry.id, ${number} AS number, ${status} AS status, ${isCredit} AS is_credit, ${own('receipt_type')} AS type,
        ${meta(scope, asId(meta(scope, sql`entry.order_id`, RECEIPT)), 'receipt_type')} AS original_type,
        ${priceOf(scope)} AS price, ${own('receipt_client')} AS client, ${own('response_invoice_mark')} AS mark,
        ${own('response_invoice_uid')} AS uid, ${own('send_to_api_type')} AS api
      FROM (${entries(
        scope,
        keys.map((key) => key.order_id),
      )}) entry`);
    return new Map(
      found.map((row) => [
        row.id,
        {
          number: row.number,
          type: textOrNull(row.type) ?? typeOfRetriedCredit(row),
          total: row.price,
          counterpart_name: nameOrNull(row.client),
          notes: null,
          mydata: {
            status: row.status,
            mark: textOrNull(row.mark),
            uid: textOrNull(row.uid),
            test: row.api ? row.api === 'test' : null,
          },
        },
      ]),
    );
  },
};

/** A credit that was retried is stored without a type. */
function typeOfRetriedCredit({ is_credit: isCredit, original_type: original }: DocumentRow): string | null {
  if (!isCredit) return null;
  return original?.endsWith('invoice') ? 'credit-invoice' : 'credit-receipt';
}
