prompt: flavor/weekly-review
label: Weekly review
description: How last week went against the week before, what sold, and what needs doing now.
arguments:
  week: { description: 'A day of the week to review. Default: last week.' }
needs: [flavor/erp-dashboard-stats, flavor/sales-report, flavor/orders-query, flavor/products-query]
text: |
  Review one week of my shop. The week that I mean: "{week}". If that is empty, send period last_week. Otherwise send its seven
  days as date_from and date_to.

  1. flavor-erp-dashboard-stats, with compare previous_week, for the headline figures.
  2. flavor-sales-report by day, and then by product with compare previous_week and limit 10.
  3. flavor-orders-query with status on-hold,failed, for that week's orders that may need a person.
  4. flavor-products-query with low_stock true and sales_days 30, for what will run out first.

  Begin with net sales, orders and the average order, each with its change. Then give the three things that moved most, and at
  most five things to do, the most urgent first. Keep each currency apart, and quote figures as the tools gave them. Say so if a
  result was cut, or if the week is not over yet.
