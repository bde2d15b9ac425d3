prompt: flavor/revenue-change
label: Why revenue changed
description: Traces a rise or a fall in net sales to the products, channels and customers behind it.
arguments:
  period: { description: 'Which period, such as last_month or two dates. Default: the last 30 days.' }
  against: { description: 'What to compare it with, such as the year before. Default: the period before it.' }
needs: [flavor/sales-report]
text: |
  Find out why my shop's revenue changed. The period: "{period}". If that is empty, take the last 30 days. To compare with:
  "{against}". If that is empty, send compare previous_period. Use flavor-sales-report, with the same period and compare each time.

  1. Read totals and previous_totals. Did net sales change through the number of orders, the average order, discounts or refunds?
  2. Group by product with orderby change and limit 10, once with order asc and once with order desc.
  3. Do the same by source, customer_type and country.
  4. Group by day, to tell a step or a single large order from a drift.

  Begin with the size of the change. Then rank its causes by the amount that each accounts for, and say how much is left
  unexplained. The groupings overlap, so never add a product's change to a channel's. Keep each currency apart. The figures show
  where it changed: mark any guess at the reason as a guess. Say so if the periods differ in length, or one is not over yet.
