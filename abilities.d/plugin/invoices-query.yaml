slug: flavor/invoices-query
label: Invoices
description: >-
  Find invoices, receipts and credit notes by day of issue. Newest first. A credit's total is positive; totals sums all
  matches, less credits.
capability: manage_options
pii_fields: [counterpart_name, notes]
requires:
  # Each plugin by its folder, and by its main file in case the folder was renamed.
  any_plugin: [woocommerce-pdf-invoices-packing-slips, woocommerce-pdf-invoices-packingslips, primer-mydata]
input_schema:
  type: object
  properties:
    period: { type: string, format: period, description: Or dates. }
    date_from: { type: string, format: date, description: First day. }
    date_to: { type: string, format: date, description: Last day. }
    order_id: { type: integer, minimum: 1, description: One order. }
    number: { type: string, minLength: 1, maxLength: 200, description: 'Whole, as printed.' }
    mydata_status: { type: string, enum: [transmitted, pending, error, cancelled], description: Needs Primer MyData. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    invoices:
      type: array
      items:
        type: object
        properties:
          order_id: { type: integer }
          number: { type: [string, 'null'] }
          type: { type: [string, 'null'] }
          issued_at: { type: [string, 'null'] }
          total: { type: [string, 'null'] }
          currency: { type: string }
          counterpart_name: { type: [string, 'null'] }
          notes: { type: [string, 'null'] }
          mydata:
            type: [object, 'null']
            properties:
              status: { type: string, enum: [transmitted, pending, error, cancelled] }
              mark: { type: [string, 'null'] }
              uid: { type: [string, 'null'] }
              test: { type: [boolean, 'null'] }
    totals:
      type: array
      items:
        type: object
        properties:
          currency: { type: string }
          amount: { type: string }
          credited: { type: string }
          in_test_mode: { type: string }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
view: { rows: invoices, first: [number, total, currency, issued_at], cards: totals }
handler: ./invoices-query.ts
