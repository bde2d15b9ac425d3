slug: flavor/site-info
label: Site
description: >-
  The site's name, time zone and date. On a shop also its currency, and the statuses, gateways, shipping methods and
  attributes to filter by.
capability: manage_options
pii_fields: []
input_schema:
  type: object
  properties: {}
output_schema:
  type: object
  properties:
    name: { type: string }
    url: { type: string }
    timezone: { type: string }
    today: { type: string }
    as_of: { type: string }
    currency: { type: string }
    order_storage: { type: string, enum: [hpos, posts] }
    order_statuses:
      type: array
      items: { type: string }
    last_order_at: { type: [string, 'null'] }
    gateways:
      type: array
      items: &method
        type: object
        properties:
          id: { type: string }
          title: { type: [string, 'null'] }
    shipping_methods:
      type: array
      items: *method
    attributes:
      type: array
      items: { type: string }
    fields:
      type: object
      properties:
        orders: { type: array, items: { type: string } }
        products: { type: array, items: { type: string } }
view: { heading: name, rows: gateways }
handler: ./site-info.ts
