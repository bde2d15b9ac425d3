slug: flavor/orders-query
label: Orders
description: >-
  Find orders. Newest first. Dates are those of creation unless date_basis says otherwise. Each filter takes "a,b" for
  either, and "!a,b" for neither. grand_total is before refunds. For one in full use flavor-order-get. For revenue use
  flavor-sales-report: do not add these up.
capability: manage_options
pii_fields: [full_name, email]
input_schema:
  type: object
  properties:
    status: { type: string, format: commas, minLength: 1, maxLength: 200, description: 'Comma-separated, such as on-hold,failed.' }
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    date_basis: { type: string, enum: [paid, created, completed], description: 'Default: created.' }
    country: { type: string, format: commas, minLength: 1, description: 'Billing, two letters.' }
    state: { type: string, format: commas, minLength: 1, description: Such as US-IL. }
    payment_method: { type: string, format: commas, minLength: 1, description: 'Ids, such as bacs.' }
    shipping_method: { type: string, format: commas, minLength: 1, description: 'Ids, such as flat_rate.' }
    coupon: { type: string, format: commas, minLength: 1, description: Codes. }
    tax_rate: { type: string, format: commas, minLength: 1, description: Rate ids. }
    source: { type: string, format: commas, minLength: 1, description: Channels. }
    campaign: { type: string, format: commas, minLength: 1, description: UTM. }
    medium: { type: string, format: commas, minLength: 1, description: UTM. }
    device: { type: string, format: commas, minLength: 1, description: Such as Mobile. }
    created_via: { type: string, format: commas, minLength: 1, description: Such as checkout. }
    order_type: { type: string, format: commas, minLength: 1, description: purchase or renewal. }
    currency: { type: string, format: commas, minLength: 1, description: Codes. }
    customer_id: { type: string, format: commas, minLength: 1, description: User ids; 0 for guests. }
    customer_key: { type: string, format: commas, minLength: 1, description: Customers. }
    customer_type: { type: string, format: commas, minLength: 1, description: new (a first order) or returning. }
    with_product: { type: string, format: commas, pattern: '[1-9]', description: As product_id. }
    with_attribute: { type: string, format: commas, minLength: 1, description: As attribute. }
    product_id: { type: string, format: commas, pattern: '[1-9]', description: 'Holds this product or variation, as for the next five.' }
    sku: { type: string, format: commas, minLength: 1, description: Whole SKUs. }
    category: { type: string, format: commas, minLength: 1, description: Slug or id. }
    tag: { type: string, format: commas, minLength: 1, description: Slug or id. }
    brand: { type: string, format: commas, minLength: 1, description: Slug or id. }
    attribute: { type: string, format: commas, minLength: 1, description: 'Such as size:large.' }
    field: { type: string, format: commas, minLength: 1, description: 'The shop''s own, as name:value.' }
    match: { type: string, enum: [all, any], description: 'any: one filter is enough.' }
    min_total: { type: number, description: At least. }
    max_total: { type: number, description: At most. }
    search: { type: string, minLength: 1, maxLength: 200, description: 'An order number, transaction id, name, e-mail or phone; if masked, a whole one.' }
    orderby: { type: string, enum: [date, total], description: Sort key. }
    order: { type: string, enum: [asc, desc], default: desc, description: Direction. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    orders:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          order_number: { type: string }
          status: { type: string }
          currency: { type: string }
          grand_total: { type: string }
          created_at: { type: [string, 'null'] }
          paid_at: { type: [string, 'null'] }
          completed_at: { type: [string, 'null'] }
          payment_method: { type: [string, 'null'] }
          country: { type: [string, 'null'] }
          items_count: { type: number }
          customer:
            type: object
            properties:
              id: { type: integer }
              key: { type: string }
              full_name: { type: [string, 'null'] }
              email: { type: [string, 'null'] }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
handler: ./orders-query.ts
