import { money, type Decimal } from '../../model/money.js';
import { pageLimit, toPage, type Dated, type PageInfo, type Paging } from '../../model/paging.js';
import { THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { readRows } from '../../model/view.js';
import { isListedRow, readStatuses } from '../../woocommerce/orders/statuses.js';
import { hasProduct } from '../../woocommerce/orders/stored-line.js';
import { createdIn, isRefundOf, REFUND } from '../../woocommerce/orders/stored.js';
import { inEveryLanguage } from '../../woocommerce/plugins.js';
import { lineView } from '../../woocommerce/relations/order-lines.js';
import { refundView, type RefundView } from '../../woocommerce/relations/refunds.js';
import { isRepeated } from '../../woocommerce/revenue/refund-rules.js';
import { dayRange } from '../../wordpress/calendar.js';
import { allOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { bytesOf, pageOf, roomBeside, type Fitting } from '../long-lists.js';
import { PERSONAL_KEYS } from '../records.js';
import type { Row } from '../relation-types.js';
import { isItem, readLines, toItem, type Item } from './items.js';

export interface RefundFilter extends Paging, Dated, Fitting {
  readonly product_id?: number;
}

const HEAD = ['id', 'created_at', 'amount', 'reason'] as const;

export type RefundHead = Pick<Row<'refunds'>, (typeof HEAD)[number]>;

export interface Refund extends Row<'refunds'> {
  items: Item[];
}

export interface RefundList extends PageInfo {
  refunds: Refund[];
  /** With `product_id`, also what that product's lines gave back, with their tax. */
  totals: { currency: string; amount: string; product_amount?: string; product_items?: number }[];
}

const newestFirst = ({ r }: RefundView): Sql => sql`ORDER BY ${r.createdAt} DESC, ${r.id} DESC`;

export function refundsOfOrder(scope: Scope, orderId: number): Promise<RefundHead[]> {
  const refund = refundView(scope);
  return readRows(refund, HEAD, sql`${refund.from} WHERE ${isRefundOf(refund.r, orderId)} ${newestFirst(refund)}`);
}

export async function listRefunds(scope: Scope, filter: RefundFilter): Promise<RefundList> {
  const refund = refundView(scope, THEN_JOIN);
  const { r, o } = refund;
  const range = dayRange(scope.site.timezone, filter.date_from, filter.date_to);
  const [statuses, products] = await Promise.all([
    readStatuses(scope),
    filter.product_id === undefined ? undefined : inEveryLanguage(scope, filter.product_id),
  ]);
  const line = lineView(scope, o);
  /** NULL for a refund that has no line of the product. */
  const ofProduct = (amount: Sql): Sql | undefined =>
    when(
      products,
      (ids) =>
        sql`(SELECT -SUM(${amount}) FROM ${line.from} WHERE ${line.of(r.id, 'line_item')} AND ${hasProduct(line, ids)})`,
    );
  const matches = sql`FROM ${refund.from} WHERE ${allOf(
    sql`${r.type} = ${REFUND} AND ${r.storedStatus} IN (${statuses.ofRefunds})`,
    createdIn(r, range),
    isListedRow(o),
    sql`NOT ${isRepeated(r, o)}`,
    when(ofProduct(sql`1`), (lines) => sql`${lines} IS NOT NULL`),
  )}`;

  const [found, sums] = await Promise.all([
    readRows(
      refund,
      [...HEAD, 'order_id', 'currency'],
      sql`(SELECT ${r.id} AS id ${matches} ${newestFirst(refund)} ${pageLimit(filter)}) page
        ${THEN_JOIN} (${refund.from}) ON ${r.id} = page.id ${newestFirst(refund)}`,
    ),
    scope.rows<
      Record<'amount' | 'product_amount' | 'product_items', Decimal> & { currency: string; count: number }
    >(sql`
      SELECT ${refund.currency} AS currency, SUM(${refund.amount}) AS amount, COUNT(*) AS count,
        SUM(${ofProduct(sql`${line.total} + ${line.tax}`) ?? 0}) AS product_amount, SUM(${ofProduct(line.quantity) ?? 0}) AS product_items
      ${matches} GROUP BY 1 ORDER BY 1`),
  ]);
  const total = sums.reduce((sum, { count }) => sum + count, 0);
  const [page, info] = toPage(found, total, filter);
  const ids = page.map(({ id }) => id);
  const lines = Map.groupBy((await readLines(scope, ids)).filter(isItem), ({ order_id: id }) => id);
  const list = {
    refunds: page.map((row) => ({ ...row, items: (lines.get(row.id) ?? []).map(toItem) })),
    totals: sums.map(({ currency, amount, product_amount: own, product_items: items }) => ({
      currency,
      amount: money(scope, amount, currency),
      ...(products && { product_amount: money(scope, own, currency), product_items: Number(items) }),
    })),
    ...info,
  };
  return filter.fit ? fitted(scope, list) : list;
}

/** Each refund's items get an equal share of the room, if together they would pass it. */
async function fitted(scope: Scope, list: RefundList): Promise<RefundList> {
  if (roomBeside(scope, list, PERSONAL_KEYS.refunds) >= 0) return list;
  const bare = { ...list, refunds: list.refunds.map((refund) => ({ ...refund, items: [] })) };
  const share = roomBeside(scope, bare, PERSONAL_KEYS.refunds) / list.refunds.length;
  const pages = await Promise.all(
    list.refunds.map(({ items }) => pageOf(items, (item) => bytesOf(scope, item), share, 1)),
  );
  const cut = list.refunds.filter((_, index) => pages[index]?.hasMore).map(({ id }) => id);
  const which = cut.length > 10 ? `${cut.length} refunds` : `refund ${cut.join(', ')}`;
  const notice = `The items of ${which} were cut to fit the size limit; the amounts are whole. A smaller per_page leaves more room, and product_id totals one product.`;
  const refunds = list.refunds.map((refund, index) => ({ ...refund, items: pages[index]?.entries ?? [] }));
  return { ...list, refunds, ...(cut.length > 0 && { notice }) };
}
