slug: flavor/content-query
label: Posts and pages
description: >-
  Find posts and pages, or read one. Newest first. The dates are those of creation or publication, not of the last
  change. One with a password gives no text.
capability: manage_options
pii_fields: []
input_schema:
  type: object
  properties:
    type: { type: string, enum: [post, page], description: 'Default: both.' }
    status: { type: string, enum: [publish, draft, pending, private, future], default: publish, description: Which ones. }
    search: { type: string, minLength: 1, maxLength: 200, description: In title or text. }
    category: { type: string, minLength: 1, description: Slug or id. }
    id: { type: integer, minimum: 1, description: 'One, with its text.' }
    with_text: { type: boolean, description: Give each text. }
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    posts:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          type: { type: string }
          status: { type: string }
          title: { type: string }
          slug: { type: [string, 'null'] }
          created_at: { type: [string, 'null'] }
          modified_at: { type: [string, 'null'] }
          excerpt: { type: [string, 'null'] }
          text: { type: [string, 'null'] }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
handler: ./content-query.ts
