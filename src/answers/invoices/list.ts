import { AbilityError } from '../../errors.js';
import { money } from '../../model/money.js';
import { rowsNeeded, toPage, type Dated, type PageInfo, type Paging } from '../../model/paging.js';
import type { Scope } from '../../model/scope.js';
import { readRows } from '../../model/view.js';
import { pdfInvoices } from '../../woocommerce/invoices/pdf-invoices.js';
import { primer } from '../../woocommerce/invoices/primer.js';
import type { InvoiceDocument, InvoiceKey, InvoiceQuery, InvoiceSource } from '../../woocommerce/invoices/source.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { dayRange, toLocalTime } from '../../wordpress/calendar.js';
import { sql } from '../../wordpress/sql.js';
import { sumInvoices, type InvoiceTotal } from './totals.js';

const INVOICE_SOURCES: readonly InvoiceSource[] = [pdfInvoices, primer];

export interface InvoiceFilter extends Paging, Dated, Omit<InvoiceQuery, 'range'> {}

export interface Invoice extends InvoiceDocument {
  order_id: number;
  issued_at: string | null;
  currency: string;
}

export interface InvoiceList extends PageInfo {
  invoices: Invoice[];
  totals?: InvoiceTotal[];
}

const TOO_MANY = 'There are too many invoices to total them all. Send a period.';

const newestFirst = (a: InvoiceKey, b: InvoiceKey): number =>
  (b.issued_at ?? '').localeCompare(a.issued_at ?? '') || b.id - a.id;

export async function listInvoices(scope: Scope, filter: InvoiceFilter): Promise<InvoiceList> {
  const { site } = scope;
  const query = {
    ...filter,
    number: filter.number?.trim(),
    range: dayRange(site.timezone, filter.date_from, filter.date_to),
  };
  const sources = INVOICE_SOURCES.filter(
    (source) => source.isActive(site) && (source.hasMyData || !filter.mydata_status),
  );
  if (filter.mydata_status && sources.length === 0) {
    throw new AbilityError(
      'invalid_input',
      "This site's invoice plugin has no myDATA status. Leave mydata_status out.",
    );
  }

  const found = await Promise.all(
    sources.map(async (source) => ({ source, ...(await source.find(scope, query, rowsNeeded(filter))) })),
  );
  const merged = found.flatMap(({ source, keys }) => keys.map((key) => ({ ...key, source }))).toSorted(newestFirst);
  const { page: pageNumber = 1, per_page: perPage = 20 } = filter;
  const [page, info] = toPage(
    merged.slice((pageNumber - 1) * perPage),
    found.reduce((sum, { total }) => sum + total, 0),
    filter,
  );
  const o = orderView(scope, 'o');
  const billed = sql`${o.from} WHERE ${o.id} IN (${page.map((key) => key.order_id)})`;
  // With no filter, a large shop's every order would be read.
  const isTotalled =
    !info.total_is_capped || (query.range.start ?? query.range.end ?? query.mydata_status) !== undefined;
  const [totals, orders, ...documents] = await Promise.all([
    isTotalled &&
      sumInvoices(
        scope,
        sources.map((source) => source.amounts(scope, query)),
      ),
    readRows(o, ['id', 'total', 'currency', 'full_name'], billed),
    ...sources.map((source) =>
      source.read(
        scope,
        page.filter((key) => key.source === source),
      ),
    ),
  ]);

  const invoices = page.flatMap(({ source, id, order_id: orderId, issued_at: issuedAt }) => {
    const document = documents[sources.indexOf(source)]?.get(id);
    if (!document) return [];
    const order = orders.find((one) => one.id === orderId);
    const total = document.total ?? order?.total;
    return {
      order_id: orderId,
      ...document,
      issued_at: toLocalTime(issuedAt, site.timezone),
      total: total === undefined ? null : money(scope, total, order?.currency),
      currency: order?.currency ?? scope.currency,
      counterpart_name: document.counterpart_name ?? order?.full_name ?? null,
    };
  });
  return { invoices, ...(totals ? { totals } : { notice: TOO_MANY }), ...info };
}
