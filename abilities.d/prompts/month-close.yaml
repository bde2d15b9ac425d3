prompt: flavor/month-close
label: The month's close
description: Sales, tax by rate, payments and refunds for one month, laid out for a bookkeeper.
arguments:
  month: { description: 'Which month, such as 2026-03. Default: last month.' }
needs: [flavor/sales-report, flavor/refunds-query, flavor/orders-query]
text: |
  Close one month of my shop's books. The month: "{month}". If that is empty, send period last_month. Otherwise send its first and
  last day as date_from and date_to.

  1. flavor-sales-report by month, for total sales, net sales, tax, shipping, discounts and refunds.
  2. The same by tax_rate. Report rate, taxable, tax and refunded_tax. An order can be in several of those rows, so do not add up
     their net sales.
  3. The same by payment_method, to set against the payouts. Gateway fees are not in these figures. The payouts also hold
     paid_not_counted, and lack what gift cards paid, so report both, and any notice.
  4. flavor-refunds-query for that month. A refund counts on its own day, even if its order is older.
  5. flavor-orders-query with status pending,on-hold, for that month's orders that are still open.
  6. If you have flavor-invoices-query, its totals for that month, and whether they differ from the sales.

  Give one table for each step and currency, with the amounts exactly as the tools gave them, and name the date_basis. Check that
  the tax by rate and the sales by payment method each add up to the month's total, and report any difference without adjusting it.
  End with what a bookkeeper should look into. Say so if a result was cut, or if the month is not over yet.
