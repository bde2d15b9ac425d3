slug: flavor/refunds-query
label: Refunds
description: >-
  Find refunds by their own day, with reasons. Newest first. totals sums all matches, whole; with product_id,
  product_amount is that product's part, with tax. A refund of an amount alone has no items.
capability: manage_options
pii_fields: [reason]
input_schema:
  type: object
  properties:
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    product_id: { type: integer, minimum: 1, description: Gave back this product or variation. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    refunds:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          order_id: { type: integer }
          created_at: { type: [string, 'null'] }
          amount: { type: string }
          currency: { type: string }
          items:
            type: array
            items:
              type: object
              properties:
                name: { type: string }
                product_id: { type: integer }
                variation_id: { type: integer }
                sku: { type: [string, 'null'] }
                quantity: { type: number }
                total: { type: string }
                tax: { type: string }
          reason: { type: [string, 'null'] }
    totals:
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          amount: { type: string }
          product_amount: { type: string }
          product_items: { type: number }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
view: { rows: refunds, first: [id, amount, currency, created_at], cards: totals }
handler: ./refunds-query.ts
