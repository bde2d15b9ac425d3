# yaml-language-server: $schema=__SCHEMA__
slug: __SLUG__
label: __LABEL__
description: The newest orders that count as sales. Rewrite this to tell an agent when to use the tool.
capability: manage_options
input_schema:
  type: object
  properties:
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: How many. }
# After changing the columns, delete the next two keys: "flavor-mcp validate --fix" writes them again.
pii_fields: [email]
output_schema:
  type: object
  required: [rows, has_more]
  properties:
    rows:
      type: array
      items:
        type: object
        required: [id, created_at, currency, total, email]
        properties:
          id: { type: integer }
          created_at: { type: [string, 'null'], format: date-time }
          currency: { type: string }
          total: { type: string, format: money }
          email: { type: [string, 'null'] }
    has_more: { type: boolean }
# {{shop.orders}} is a relation, which "flavor-mcp relations orders" describes, and :limit is an input.
sql: |
  SELECT id, created_at, currency, total, email
  FROM {{shop.orders}}
  WHERE is_counted
  ORDER BY id DESC
  LIMIT :limit
tests:
  - name: finds an order
    input: { limit: 1 }
    expect: { rows: [{}] } # a subset of the result
