slug: flavor/profit-report
label: Profit report
description: >-
  Profit after cost of goods. Inputs are as in flavor-sales-report. Figures: net_sales, uncosted_sales (no cost is
  recorded), cost, profit, margin (%). The last two leave uncosted sales out.
capability: flavor_view_cost
pii_fields: [full_name]
input_schema:
  type: object
  properties:
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    date_basis: { type: string, enum: [paid, created, completed], description: Date. }
    compare: { type: string, enum: [previous_period, previous_week, previous_month, previous_year], description: With. }
    convert: { type: boolean, description: To one currency. }
    group_by: { type: string, enum: &groups [day, week, month, quarter, year, weekday, hour, product, variation, attribute, category, tag, brand, country, state, payment_method, shipping_method, coupon, tax_rate, source, campaign, medium, device, status, created_via, order_type, field, customer, customer_type, cohort], default: day, description: Group. }
    then_by: { type: string, enum: *groups, description: Second. }
    by_attribute: { type: string, minLength: 1, description: Such as size. }
    by_field: { type: string, minLength: 1, description: Its name. }
    roll_up: { type: boolean, description: Subterms. }
    columns: { type: string, minLength: 1, description: 'Comma-separated.' }
    orderby: { type: string, minLength: 1, description: A figure. }
    order: { type: string, enum: [asc, desc], description: Direction. }
    rank: { type: boolean, description: Time too. }
    limit: { type: integer, minimum: 1, maximum: 1000, description: Groups. }
    include_unsold: { type: boolean, description: By product. }
    country: { type: string, format: commas, minLength: 1, description: Filter. }
    state: { type: string, format: commas, minLength: 1, description: Filter. }
    payment_method: { type: string, format: commas, minLength: 1, description: Filter. }
    shipping_method: { type: string, format: commas, minLength: 1, description: Filter. }
    coupon: { type: string, format: commas, minLength: 1, description: Filter. }
    tax_rate: { type: string, format: commas, minLength: 1, description: Filter. }
    source: { type: string, format: commas, minLength: 1, description: Filter. }
    campaign: { type: string, format: commas, minLength: 1, description: Filter. }
    medium: { type: string, format: commas, minLength: 1, description: Filter. }
    device: { type: string, format: commas, minLength: 1, description: Filter. }
    created_via: { type: string, format: commas, minLength: 1, description: Filter. }
    order_type: { type: string, format: commas, minLength: 1, description: Filter. }
    status: { type: string, format: commas, minLength: 1, description: Comma-separated. }
    currency: { type: string, format: commas, minLength: 1, description: Filter. }
    customer_id: { type: string, format: commas, minLength: 1, description: Filter. }
    customer_key: { type: string, format: commas, minLength: 1, description: Filter. }
    customer_type: { type: string, format: commas, minLength: 1, description: Filter. }
    with_product: { type: string, format: commas, pattern: '[1-9]', description: Filter. }
    with_attribute: { type: string, format: commas, minLength: 1, description: Filter. }
    product_id: { type: string, format: commas, pattern: '[1-9]', description: Filter. }
    category: { type: string, format: commas, minLength: 1, description: Filter. }
    tag: { type: string, format: commas, minLength: 1, description: Filter. }
    brand: { type: string, format: commas, minLength: 1, description: Filter. }
    attribute: { type: string, format: commas, minLength: 1, description: Filter. }
    field: { type: string, format: commas, minLength: 1, description: Filter. }
    match: { type: string, enum: [all, any], description: Of filters. }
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
    rows:
      type: array
      items:
        type: object
        properties:
          key: { type: [string, 'null'] }
          label: { type: string }
          then_key: { type: [string, 'null'] }
          then_label: { type: string }
          currency: { type: string }
          customer_id: { type: [integer, 'null'] }
          customer_key: { type: [string, 'null'] }
          full_name: { type: [string, 'null'] }
          rate: { type: [number, 'null'] }
          <<: &figures
            net_sales: { type: string }
            uncosted_sales: { type: string }
            cost: { type: string }
            profit: { type: string }
            margin: { type: [number, 'null'] }
            orders: { type: integer }
            customers: { type: integer }
            items: { type: number }
            refunded_items: { type: number }
            total_sales: { type: string }
            tax: { type: string }
            shipping: { type: string }
            discount: { type: string }
            refunds: { type: string }
            average_order_value: { type: string }
            fees: { type: string }
            gift_cards_used: { type: string }
            gift_cards_sold: { type: string }
          previous:
            type: object
            properties:
              key: { type: [string, 'null'] }
              date_from: { type: [string, 'null'] }
              date_to: { type: [string, 'null'] }
              <<: *figures
          change: { type: string }
    totals: &totals
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          <<: *figures
    previous_totals: *totals
    unpaid: &left_out
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          orders: { type: integer }
          amount: { type: string }
    paid_not_counted: *left_out
    has_more: { type: boolean }
    notice: { type: string }
    advice: { type: string }
view:
  rows: rows
  first: [label, then_label, full_name, currency, profit, change, margin]
  chart: bar
  x: label
  y: [profit]
  y_from: orderby
  headings_from: { label: group_by, then_label: then_by }
  series: then_label
  previous: previous
  cards: totals
  previous_cards: previous_totals
  figures: [profit, margin, net_sales, cost, uncosted_sales]
  cases:
    - when: { group_by: cohort, then_by: &time [day, week, month, quarter, year] }
      chart: heatmap
      x: then_key
      y: [profit]
      series: label
      hide: [rows.key]
    # The days are the columns either way, since 24 would not fit.
    - { when: { group_by: weekday, then_by: hour }, chart: heatmap, hide: [rows.key, rows.then_key] }
    - { when: { group_by: hour, then_by: weekday }, chart: heatmap, x: then_label, series: label, hide: [rows.key, rows.then_key] }
    - { when: { rank: true }, chart: bar }
    - { when: { group_by: *time }, chart: line, x: key, hide: [rows.key, rows.previous.key] }
    - { when: { then_by: *time }, chart: line, x: then_key, series: label }
handler: ./profit-report.ts
