import { currencyOrder, money, type Decimal } from '../../model/money.js';
import { materialized } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { joinSql, sql, type Sql } from '../../wordpress/sql.js';

export interface InvoiceTotal {
  currency: string;
  /** Invoices and receipts, less credit notes. */
  amount: string;
  credited: string;
  /** The part of `amount` that is on test documents. */
  in_test_mode: string;
}

/** `amounts` are those of `InvoiceSource`. */
export async function sumInvoices(scope: Scope, amounts: readonly Sql[]): Promise<InvoiceTotal[]> {
  if (amounts.length === 0) return [];
  const o = orderView(scope, 'o');
  const documents = materialized(sql`
    SELECT ${o.currency} AS currency, IF(is_credit, -1, 1) * COALESCE(document.amount, ${o.total}) AS amount, is_credit, is_test
    FROM (${joinSql(amounts, ' UNION ALL ')}) document LEFT JOIN ${o.from} ON ${o.id} = document.order_id`);
  const found = await scope.rows<{ currency: string } & Record<'amount' | 'credited' | 'test', Decimal>>(sql`
    SELECT currency, SUM(amount) AS amount, -SUM(is_credit * amount) AS credited, SUM(is_test * amount) AS test
    FROM ${documents} documents GROUP BY currency`);
  return found
    .toSorted((a, b) => currencyOrder(scope.currency)(a.currency, b.currency))
    .map(({ currency, amount, credited, test }) => ({
      currency,
      amount: money(scope, amount, currency),
      credited: money(scope, credited, currency),
      in_test_mode: money(scope, test, currency),
    }));
}
