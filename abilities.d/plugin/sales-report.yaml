slug: flavor/sales-report
label: Sales report
description: >-
  Revenue in a period (default: the last 30 days), filtered and grouped, with totals by currency. Time groups run in
  date order whatever orderby says: for the best day send rank true. Figures: orders, customers, items, refunded_items,
  total_sales, net_sales, tax, shipping, discount, refunds, average_order_value; if named, fees, gift_cards_used,
  gift_cards_sold; by tax_rate also taxable, shipping_tax, refunded_tax. Rows by category, tag, brand, coupon and
  tax_rate overlap: use totals. A null key is in no group. Each filter takes "a,b" for either, and "!a,b" for neither.
  To match the bank, add paid_not_counted.
capability: manage_options
pii_fields: [full_name]
input_schema:
  type: object
  properties:
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    date_basis: { type: string, enum: [paid, created, completed], description: 'Default: the site''s setting.' }
    compare: { type: string, enum: [previous_period, previous_week, previous_month, previous_year], description: Adds previous and change. }
    convert: { type: boolean, description: In the shop's currency at each order's stored rate. }
    group_by: { type: string, enum: &groups [day, week, month, quarter, year, weekday, hour, product, variation, attribute, category, tag, brand, country, state, payment_method, shipping_method, coupon, tax_rate, source, campaign, medium, device, status, created_via, order_type, field, customer, customer_type, cohort], default: day, description: 'source is the marketing channel. cohort is the month of a customer''s first order.' }
    then_by: { type: string, enum: *groups, description: A second group. cohort then month is retention. }
    by_attribute: { type: string, minLength: 1, description: 'For the group attribute, such as size.' }
    by_field: { type: string, minLength: 1, description: For the group field. }
    roll_up: { type: boolean, description: Category and brand groups include subterms. }
    columns: { type: string, minLength: 1, description: 'Figures wanted, comma-separated.' }
    orderby: { type: string, minLength: 1, maxLength: 200, description: 'Any figure, or change. Default: net_sales.' }
    order: { type: string, enum: [asc, desc], description: 'Default: asc in date order, else desc.' }
    rank: { type: boolean, description: Rank time groups too. }
    limit: { type: integer, minimum: 1, maximum: 1000, description: 'First groups. Default: 50, or 400 by date.' }
    include_unsold: { type: boolean, description: 'By product: also those that sold nothing.' }
    country: { type: string, format: commas, minLength: 1, description: Two letters. }
    state: { type: string, format: commas, minLength: 1, description: Such as US-IL. }
    payment_method: { type: string, format: commas, minLength: 1, description: Ids. }
    shipping_method: { type: string, format: commas, minLength: 1, description: Ids. }
    coupon: { type: string, format: commas, minLength: 1, description: Codes. }
    tax_rate: { type: string, format: commas, minLength: 1, description: Rate ids. }
    source: { type: string, format: commas, minLength: 1, description: Channels. }
    campaign: { type: string, format: commas, minLength: 1, description: UTM. }
    medium: { type: string, format: commas, minLength: 1, description: UTM. }
    device: { type: string, format: commas, minLength: 1, description: Such as Mobile. }
    created_via: { type: string, format: commas, minLength: 1, description: Such as checkout. }
    order_type: { type: string, format: commas, minLength: 1, description: purchase or renewal. }
    status: { type: string, format: commas, minLength: 1, description: Comma-separated; also those that are not revenue. }
    currency: { type: string, format: commas, minLength: 1, description: Codes. }
    customer_id: { type: string, format: commas, minLength: 1, description: User ids. }
    customer_key: { type: string, format: commas, minLength: 1, description: Customers. }
    customer_type: { type: string, format: commas, minLength: 1, description: new (a first order) or returning. }
    with_product: { type: string, format: commas, pattern: '[1-9]', description: 'Whole orders that hold it. By product: bought together.' }
    with_attribute: { type: string, format: commas, minLength: 1, description: 'The same, such as size:large.' }
    product_id: { type: string, format: commas, pattern: '[1-9]', description: 'Only its lines, as for the next four.' }
    category: { type: string, format: commas, minLength: 1, description: Slug or id. }
    tag: { type: string, format: commas, minLength: 1, description: Slug or id. }
    brand: { type: string, format: commas, minLength: 1, description: Slug or id. }
    attribute: { type: string, format: commas, minLength: 1, description: 'Such as size:large.' }
    field: { type: string, format: commas, minLength: 1, description: 'The shop''s own, as name:value.' }
    match: { type: string, enum: [all, any], description: 'any: one filter of whole orders is enough.' }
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
            orders: { type: integer }
            customers: { type: integer }
            items: { type: number }
            refunded_items: { type: number }
            total_sales: { type: string }
            net_sales: { type: string }
            tax: { type: string }
            shipping: { type: string }
            discount: { type: string }
            refunds: { type: string }
            average_order_value: { type: string }
            fees: { type: string }
            gift_cards_used: { type: string }
            gift_cards_sold: { type: string }
            taxable: { type: string }
            shipping_tax: { type: string }
            refunded_tax: { type: string }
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
  first: [label, then_label, full_name, currency, net_sales, change, orders]
  chart: bar
  x: label
  y: [net_sales]
  y_from: orderby
  headings_from: { label: group_by, then_label: then_by }
  series: then_label
  previous: previous
  cards: totals
  previous_cards: previous_totals
  figures: [net_sales, total_sales, orders, average_order_value]
  cases:
    - when: { group_by: cohort, then_by: &time [day, week, month, quarter, year] }
      chart: heatmap
      x: then_key
      y: [customers]
      series: label
      hide: [rows.key]
    # The days are the columns either way, since 24 would not fit.
    - { when: { group_by: weekday, then_by: hour }, chart: heatmap, hide: [rows.key, rows.then_key] }
    - { when: { group_by: hour, then_by: weekday }, chart: heatmap, x: then_label, series: label, hide: [rows.key, rows.then_key] }
    # An order with two rates is in the net sales of both, so by tax_rate it is the tax that is drawn.
    - { when: { group_by: tax_rate, rank: true }, y: [tax], first: &tax [label, then_label, currency, tax, taxable, rate] }
    - { when: { then_by: tax_rate, rank: true }, y: [tax], first: *tax }
    - { when: { group_by: *time, then_by: tax_rate }, chart: line, x: key, y: [tax], first: *tax, hide: [rows.key, rows.previous.key] }
    - { when: { group_by: tax_rate, then_by: *time }, chart: line, x: then_key, series: label, y: [tax], first: *tax }
    - { when: { group_by: tax_rate }, y: [tax], first: *tax }
    - { when: { then_by: tax_rate }, y: [tax], first: *tax }
    - { when: { rank: true }, chart: bar }
    - { when: { group_by: *time }, chart: line, x: key, hide: [rows.key, rows.previous.key] }
    - { when: { then_by: *time }, chart: line, x: then_key, series: label }
handler: ./sales-report.ts
