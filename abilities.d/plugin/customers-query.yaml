slug: flavor/customers-query
label: Customers
description: >-
  Find CRM contacts or shop customers, with what each has spent, net of refunds. Newest first. Only source woocommerce
  holds every buyer, guests too.
capability: manage_options
pii_fields: [first_name, last_name, full_name, email, phone, company, job_title, notes, customer_name]
input_schema:
  type: object
  properties:
    source: { type: string, enum: [fluentcrm, jetpack-crm, woocommerce], description: 'Default: the first that is active.' }
    search: { type: string, minLength: 1, maxLength: 200, description: 'A name, e-mail or phone; if masked, a whole one.' }
    customer_key: { type: string, minLength: 1, description: One customer. }
    country: { type: string, minLength: 1, maxLength: 200, description: Two letters. }
    status: { type: string, minLength: 1, maxLength: 200, description: A CRM status. }
    min_orders: { type: integer, description: At least. }
    max_orders: { type: integer, description: At most. }
    first_order_after: { type: string, format: date, description: First ordered on or after. }
    last_order_before: { type: string, format: date, description: 'Lapsed: no order from this day on.' }
    bought: { type: integer, minimum: 1, description: A product id. }
    orderby: { type: string, enum: [spent, orders_count, last_order_at], description: Sort key. }
    order: { type: string, enum: [asc, desc], default: desc, description: Direction. }
    page: { type: integer, minimum: 1, maximum: 10000, default: 1, description: Page. }
    per_page: { type: integer, minimum: 1, maximum: 100, default: 20, description: Rows. }
output_schema:
  type: object
  properties:
    source: { type: string }
    customers:
      type: array
      items:
        type: object
        properties:
          id: { type: [integer, 'null'] }
          customer_id: { type: [integer, 'null'] }
          customer_key: { type: [string, 'null'] }
          first_name: { type: [string, 'null'] }
          last_name: { type: [string, 'null'] }
          full_name: { type: [string, 'null'] }
          email: { type: [string, 'null'] }
          phone: { type: [string, 'null'] }
          company: { type: [string, 'null'] }
          job_title: { type: [string, 'null'] }
          notes:
            type: [array, 'null']
            items:
              type: object
              properties:
                title: { type: [string, 'null'] }
                text: { type: [string, 'null'] }
          customer_name: { type: [string, 'null'] }
          status: { type: [string, 'null'] }
          country: { type: [string, 'null'] }
          orders_count: { type: integer }
          first_order_at: { type: [string, 'null'] }
          last_order_at: { type: [string, 'null'] }
          spent:
            type: array
            items:
              type: object
              properties:
                currency: { type: string }
                amount: { type: string }
    total: { type: integer }
    total_is_capped: { type: boolean }
    has_more: { type: boolean }
    notice: { type: string }
view: { rows: customers, first: [full_name, orders_count, spent, last_order_at, email] }
handler: ./customers-query.ts
