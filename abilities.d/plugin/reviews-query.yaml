slug: flavor/reviews-query
label: Reviews
description: >-
  Find product reviews by the day that they were written. Newest first. average_rating and ratings cover all matches.
capability: manage_options
pii_fields: [author, pending_text]
input_schema:
  type: object
  properties:
    product_id: { type: integer, minimum: 1, description: One product. }
    min_rating: { type: integer, minimum: 1, maximum: 5, description: At least. }
    max_rating: { type: integer, minimum: 1, maximum: 5, description: At most. }
    status: { type: string, enum: [approved, pending], default: approved, description: Which ones. }
    unanswered: { type: boolean, description: No reply from staff. }
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    reviews:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          product_id: { type: integer }
          product_title: { type: string }
          rating: { type: [integer, 'null'] }
          verified: { type: boolean }
          answered: { type: boolean }
          created_at: { type: [string, 'null'] }
          author: { type: [string, 'null'] }
          text: { type: [string, 'null'] }
          pending_text: { type: [string, 'null'] }
    average_rating: { type: [number, 'null'] }
    ratings:
      type: object
      properties:
        '1': { type: integer }
        '2': { type: integer }
        '3': { type: integer }
        '4': { type: integer }
        '5': { type: integer }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
view: { rows: reviews, figures: [average_rating] }
handler: ./reviews-query.ts
