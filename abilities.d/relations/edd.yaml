# Easy Digital Downloads. A refund is a row of edd_orders too, with negative amounts.
relation: edd.orders
description: One row for each order of Easy Digital Downloads, of any status. The trash is left out. For gross earnings, sum total where is_counted. For net earnings, take off edd.refunds.
table: edd_orders
where: type = 'sale' AND status <> 'trash'
requires: { any_plugin: [easy-digital-downloads, easy-digital-downloads-pro] }
currency: currency
caution:
  text: Pending, failed and abandoned orders are in this figure. For the plugin's gross earnings, add the condition is_counted = true.
  unless: [is_counted, status]
columns:
  id: { type: integer, description: The order's id. }
  number: { sql: "COALESCE(NULLIF(order_number, ''), id)", personal: false, description: The number that the buyer sees. }
  status: { personal: false, description: 'Such as complete, pending, failed, refunded or partially_refunded.' }
  is_test: { sql: mode = 'test', type: boolean, description: Whether it was made in test mode. }
  is_counted:
    # edd_subscription is a renewal, from the add-on Recurring Payments.
    sql: status IN ('complete', 'refunded', 'partially_refunded', 'revoked', 'on_hold', 'edd_subscription')
    type: boolean
    description: Whether the plugin's gross earnings count it. They take in test orders, those on hold, and refunded ones in full.
  currency: { personal: false, description: Its currency's code. }
  subtotal: { type: money, description: Before discount and tax. }
  discount: { type: money, description: What was taken off. }
  tax: { type: money, description: Its tax. }
  total: { type: money, description: 'What was charged, with tax and before any refund.' }
  created_at: { sql: date_created, type: time, stored: utc, description: When it was placed. }
  customer_id: { sql: 'NULLIF(customer_id, 0)', type: integer, description: The plugin's own id for the buyer. It is no user's id. }
  user_id: { sql: 'NULLIF(user_id, 0)', type: integer, description: The buyer's account. NULL for a guest. }
  email: { description: The buyer's e-mail. }
links:
  user: { to: site.users, by: user_id, back: edd_orders }
---
relation: edd.order_lines
description: One row for each line of those orders.
sql: |
  SELECT line.id, line.order_id, line.product_id, line.product_name, line.quantity, line.total, sale.currency
  FROM {{edd_order_items}} line JOIN {{edd.orders}} sale ON sale.id = line.order_id
currency: currency
caution:
  text: Lines of pending, failed and abandoned orders are in this figure. To leave them out, add the condition order.is_counted = true.
  unless: [order.is_counted, order.status]
columns:
  id: { type: integer, description: The line's id. }
  order_id: { type: integer, description: Its order. }
  product_id: { type: integer, description: What was bought. }
  name: { sql: product_name, type: name, personal: false, description: 'Its name at the time, with any price option.' }
  quantity: { type: integer, description: 'How many, before any refund.' }
  total: { type: money, description: 'After discount, with tax, and before any refund.' }
links:
  order: { to: edd.orders, by: order_id, back: lines }
  product: { to: edd.products, by: product_id, back: lines }
---
relation: edd.refunds
description: One row for each refund of those orders.
table: edd_orders
where: type = 'refund' AND status = 'complete'
requires: { any_plugin: [easy-digital-downloads, easy-digital-downloads-pro] }
currency: currency
columns:
  id: { type: integer, description: The refund's id. }
  order_id: { sql: parent, type: integer, description: The order that was refunded. }
  currency: { personal: false, description: Its currency's code. }
  amount: { sql: -total, type: money, description: 'What was given back, with tax, as a positive amount.' }
  created_at: { sql: date_created, type: time, stored: utc, description: When it was refunded. }
links:
  order: { to: edd.orders, by: order_id, back: refunds }
---
relation: edd.products
description: One row for each download that is for sale, drafts too.
post_type: download
requires: { any_plugin: [easy-digital-downloads, easy-digital-downloads-pro] }
# The store's currency is in an option that also holds its gateways' keys, which nothing may read.
currency: (SELECT currency FROM {{edd_orders}} ORDER BY id DESC LIMIT 1)
columns:
  title: { personal: false }
  price:
    meta: edd_price
    type: money
    description: Its price, or that of one of its price options. The currency is taken to be that of the newest order.
