slug: flavor/products-query
label: Products
description: >-
  Find products, with price and stock. Newest first. A variable product shows its lowest price, and is in stock while
  any variation is: for variations that are out of stock or low, send variations true.
capability: manage_options
pii_fields: []
waive:
  - { rule: open-output, key: fields, reason: 'Its keys are the shop''s own fields, which the engine masks as they are declared.' }
input_schema:
  type: object
  properties:
    search: { type: string, minLength: 1, maxLength: 200, description: Words of the title or SKU. }
    sku: { type: string, minLength: 1, description: A whole SKU. }
    status: { type: string, enum: [publish, draft, pending, private, future], description: 'Default: all.' }
    category: { type: string, minLength: 1, maxLength: 200, description: Slug or id. }
    tag: { type: string, minLength: 1, description: Slug or id. }
    brand: { type: string, minLength: 1, description: Slug or id. }
    type: { type: string, minLength: 1, maxLength: 200, description: 'Such as simple, variable, or variation for those alone.' }
    stock_status: { type: string, enum: [instock, outofstock, onbackorder], description: Its own. }
    low_stock: { type: boolean, description: At or under its threshold. }
    on_sale: { type: boolean, description: Now. }
    min_price: { type: number, description: At least. }
    max_price: { type: number, description: At most. }
    variations: { type: boolean, description: List variations as rows too. }
    missing: { type: string, minLength: 1, description: 'Lacks any of, comma-separated: sku, price, image, description, category.' }
    field: { type: string, format: commas, minLength: 1, description: 'The shop''s own, as name:value.' }
    sales_days: { type: integer, minimum: 1, maximum: 3660, description: 'Adds sold in the last N days, and days_of_cover: when stock runs out.' }
    orderby: { type: string, enum: [date, title, price, stock, sold, days_of_cover], default: date, description: Sort key. }
    order: { type: string, enum: [asc, desc], description: 'Default: asc for title and days_of_cover.' }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    products:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          parent_id: { type: [integer, 'null'] }
          title: { type: string }
          sku: { type: [string, 'null'] }
          type: { type: string }
          status: { type: string }
          price: { type: [string, 'null'] }
          regular_price: { type: [string, 'null'] }
          on_sale: { type: boolean }
          stock_quantity: { type: [number, 'null'] }
          stock_status: { type: string }
          missing: { type: array, items: { type: string } }
          sold: { type: number }
          days_of_cover: { type: [number, 'null'] }
          fields: { type: object, additionalProperties: { type: [string, number, 'null'] } }
    count: { type: integer }
    currency: { type: string }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
view:
  rows: products
  first: [id, title, sku, price, stock_quantity]
  hide: [count]
  cases:
    - { when: { orderby: sold }, chart: bar, x: title, y: [sold] }
handler: ./products-query.ts
