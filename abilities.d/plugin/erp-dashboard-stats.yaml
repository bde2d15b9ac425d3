slug: flavor/erp-dashboard-stats
label: Dashboard
description: >-
  How the shop did in a period (default: the last 30 days) against an earlier one, and what is low on stock. Figures
  follow WooCommerce Analytics. total_sales is after refunds, which count on their own day; net_sales is that less tax
  and shipping. Pending, failed and cancelled orders are left out. unpaid is the period's orders that await payment;
  paid_not_counted were paid and then cancelled.
capability: manage_options
pii_fields: []
waive:
  - { rule: open-output, key: orders_by_status, reason: Its keys are order statuses and its values are counts. }
input_schema:
  type: object
  properties:
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    date_basis: { type: string, enum: [paid, created, completed], description: 'Default: the site''s setting.' }
    compare: { type: string, enum: [previous_period, previous_week, previous_month, previous_year], default: previous_period, description: How far to step back. }
    convert: { type: boolean, description: In the shop's currency at each order's stored rate. }
output_schema:
  type: object
  properties:
    period:
      type: object
      properties:
        date_from: { type: string }
        date_to: { type: string }
    previous_period:
      type: object
      properties:
        date_from: { type: [string, 'null'] }
        date_to: { type: [string, 'null'] }
    date_basis: { type: string }
    totals:
      type: array
      items: &totals
        type: object
        properties:
          currency: { type: string }
          orders: { type: integer }
          total_sales: { type: string }
          net_sales: { type: string }
          tax: { type: string }
          shipping: { type: string }
          discount: { type: string }
          refunds: { type: string }
          average_order_value: { type: string }
    previous_totals:
      type: array
      items: *totals
    unpaid: &left_out
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          orders: { type: integer }
          amount: { type: string }
    paid_not_counted: *left_out
    notice: { type: string }
    orders_by_status: { type: object, additionalProperties: { type: integer } }
    low_stock:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          title: { type: string }
          sku: { type: [string, 'null'] }
          stock_quantity: { type: number }
          threshold: { type: integer }
    low_stock_total: { type: integer }
view: { rows: totals, cards: totals, previous_cards: previous_totals }
handler: ./erp-dashboard-stats.ts
