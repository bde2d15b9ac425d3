slug: flavor/stock-query
label: Stock by warehouse
description: >-
  One product's stock and its variations', by warehouse. Send product_id or sku. total sums the warehouses, and can
  differ from stock_quantity. Null is unmanaged stock.
capability: manage_options
pii_fields: []
input_schema:
  type: object
  properties:
    product_id: { type: integer, minimum: 1, description: A product or variation. }
    sku: { type: string, minLength: 1, maxLength: 200, description: A whole SKU. }
    page: { type: integer, minimum: 1, description: Page. }
output_schema:
  type: object
  properties:
    id: { type: integer }
    title: { type: string }
    sku: { type: [string, 'null'] }
    stock_status: { type: string }
    stock_quantity: { type: [number, 'null'] }
    shares_parent_stock: { type: boolean }
    warehouses:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          name: { type: string }
          quantity: { type: number }
    total: { type: [number, 'null'] }
    variations:
      type: array
      items:
        type: object
        properties:
          id: { type: integer }
          title: { type: string }
          sku: { type: [string, 'null'] }
          stock_status: { type: string }
          stock_quantity: { type: [number, 'null'] }
          shares_parent_stock: { type: boolean }
          warehouses:
            type: array
            items:
              type: object
              properties:
                id: { type: integer }
                name: { type: string }
                quantity: { type: number }
          total: { type: [number, 'null'] }
    has_more: { type: boolean }
    notice: { type: string }
view: { heading: title, rows: variations, figures: [total] }
handler: ./stock-query.ts
