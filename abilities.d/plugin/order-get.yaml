slug: flavor/order-get
label: One order
description: >-
  One order in full: addresses, items with options, fees, coupons, refunds, parcels and notes. Send one key. A
  line's total is after discounts, before tax. Refunds do not lower grand_total.
capability: manage_options
pii_fields: [first_name, last_name, full_name, company, address_1, address_2, city, state, postcode, phone, formatted, email, vat_number, customer_note, reason, text, tracking_number, value]
waive:
  - { rule: open-output, key: fields, reason: 'Its keys are the shop''s own fields, which the engine masks as they are declared.' }
input_schema:
  type: object
  properties:
    id: { type: integer, minimum: 1, description: Its id. }
    order_number: { type: string, minLength: 1, maxLength: 200, description: As the customer sees it. }
    transaction_id: { type: string, minLength: 1, description: 'The gateway''s.' }
    page: { type: integer, minimum: 1, description: Page. }
output_schema:
  type: object
  properties:
    order:
      type: object
      properties:
        id: { type: integer }
        order_number: { type: string }
        status: { type: string }
        currency: { type: string }
        grand_total: { type: string }
        created_at: { type: [string, 'null'] }
        payment_method: { type: [string, 'null'] }
        paid_at: { type: [string, 'null'] }
        completed_at: { type: [string, 'null'] }
        transaction_id: { type: [string, 'null'] }
        source: { type: [string, 'null'] }
        customer_id: { type: integer }
        discount_total: { type: string }
        shipping_total: { type: string }
        tax_total: { type: string }
        refunded_total: { type: string }
        gift_card_total: { type: string }
        customer_note: { type: [string, 'null'] }
        billing:
          type: object
          properties:
            first_name: { type: [string, 'null'] }
            last_name: { type: [string, 'null'] }
            full_name: { type: [string, 'null'] }
            company: { type: [string, 'null'] }
            address_1: { type: [string, 'null'] }
            address_2: { type: [string, 'null'] }
            city: { type: [string, 'null'] }
            state: { type: [string, 'null'] }
            postcode: { type: [string, 'null'] }
            country: { type: [string, 'null'] }
            phone: { type: [string, 'null'] }
            formatted: { type: [string, 'null'] }
            email: { type: [string, 'null'] }
            vat_number: { type: [string, 'null'] }
        shipping:
          type: object
          properties:
            first_name: { type: [string, 'null'] }
            last_name: { type: [string, 'null'] }
            full_name: { type: [string, 'null'] }
            company: { type: [string, 'null'] }
            address_1: { type: [string, 'null'] }
            address_2: { type: [string, 'null'] }
            city: { type: [string, 'null'] }
            state: { type: [string, 'null'] }
            postcode: { type: [string, 'null'] }
            country: { type: [string, 'null'] }
            phone: { type: [string, 'null'] }
            formatted: { type: [string, 'null'] }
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
              attributes:
                type: array
                items:
                  type: object
                  properties:
                    name: { type: string }
                    option: { type: string }
              options:
                type: array
                items:
                  type: object
                  properties:
                    name: { type: string }
                    value: { type: string }
        fees:
          type: array
          items: &charge
            type: object
            properties:
              name: { type: string }
              total: { type: string }
              tax: { type: string }
        shipping_lines:
          type: array
          items: *charge
        tracking:
          type: array
          items:
            type: object
            properties:
              carrier: { type: [string, 'null'] }
              tracking_number: { type: [string, 'null'] }
        coupons:
          type: array
          items:
            type: object
            properties:
              code: { type: string }
              discount: { type: string }
        refunds:
          type: array
          items:
            type: object
            properties:
              id: { type: integer }
              created_at: { type: [string, 'null'] }
              amount: { type: string }
              reason: { type: [string, 'null'] }
        notes:
          type: array
          items:
            type: object
            properties:
              created_at: { type: [string, 'null'] }
              kind: { type: string, enum: [customer, private] }
              text: { type: string }
        fields: { type: object, additionalProperties: { type: [string, number, 'null'] } }
    has_more: { type: boolean }
    notice: { type: string }
view:
  record: order
  heading: order_number
  rows: items
  first: [name, quantity, total, tax]
  sums: [fees, shipping_total, tax_total, grand_total, refunded_total]
  # An address is shown once, as formatted.
  hide: [billing.first_name, billing.last_name, billing.full_name, billing.company, billing.address_1, billing.address_2, billing.city, billing.state, billing.postcode,
    shipping.first_name, shipping.last_name, shipping.full_name, shipping.company, shipping.address_1, shipping.address_2, shipping.city, shipping.state, shipping.postcode]
handler: ./order-get.ts
