slug: flavor/coupons-query
label: Coupons
description: >-
  Find coupons and how often each was used. amount is a percentage or money, by discount_type.
capability: manage_options
pii_fields: []
input_schema:
  type: object
  properties:
    search: { type: string, minLength: 1, maxLength: 200, description: Part of the code. }
    state: { type: string, enum: [active, expired, used_up], description: Now. }
    orderby: { type: string, enum: [date, usage_count], description: Sort key. }
    order: { type: string, enum: [asc, desc], default: desc, description: Direction. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    coupons:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          code: { type: string }
          state: { type: string }
          discount_type: { type: string }
          amount: { type: string }
          free_shipping: { type: boolean }
          minimum_amount: { type: [string, 'null'] }
          usage_count: { type: integer }
          usage_limit: { type: [integer, 'null'] }
          expires_at: { type: [string, 'null'] }
    currency: { type: string }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
view:
  rows: coupons
  cases:
    - { when: { orderby: usage_count }, chart: bar, x: code, y: [usage_count] }
handler: ./coupons-query.ts
