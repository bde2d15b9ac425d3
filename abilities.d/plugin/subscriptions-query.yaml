slug: flavor/subscriptions-query
label: Subscriptions
description: >-
  Find subscriptions. Newest first. mrr is the active ones' monthly recurring revenue, without tax and shipping. status
  and renews_before narrow the list, and not mrr or by_status.
capability: manage_options
pii_fields: [full_name, email]
requires:
  relations: [subscriptions]
waive:
  - { rule: open-output, key: by_status, reason: Its keys are statuses and its values are counts. }
input_schema:
  type: object
  properties:
    status: { type: string, minLength: 1, description: 'Comma-separated, such as active,on-hold.' }
    product_id: { type: integer, minimum: 1, description: Holds this product. }
    customer_key: { type: string, minLength: 1, description: One customer. }
    renews_before: { type: string, format: date, description: 'Active, and next due before this day.' }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    subscriptions:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          status: { type: string }
          currency: { type: string }
          total: { type: string }
          billing_period: { type: [string, 'null'] }
          billing_interval: { type: integer }
          started_at: { type: [string, 'null'] }
          next_payment_at: { type: [string, 'null'] }
          ended_at: { type: [string, 'null'] }
          customer:
            type: object
            properties:
              id: { type: integer }
              key: { type: string }
              full_name: { type: [string, 'null'] }
              email: { type: [string, 'null'] }
    by_status: { type: object, additionalProperties: { type: integer } }
    totals:
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          mrr: { type: string }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
view: { rows: subscriptions, cards: totals }
handler: ./subscriptions-query.ts
