relation: pmpro.levels
description: One row for each level of Paid Memberships Pro.
table: pmpro_membership_levels
requires: { plugins: [paid-memberships-pro] }
currency: COALESCE((SELECT option_value FROM {{options}} WHERE option_name = 'pmpro_currency'), 'USD')
columns:
  id: { type: integer, description: The level's id. }
  name: { type: name, personal: false, description: Its name. }
  initial_payment: { type: money, description: What it costs to join. }
  billing_amount: { type: money, description: What each renewal costs. 0 if it does not renew. }
---
relation: pmpro.memberships
description: One row for each spell that a user has had on a membership level, past ones too. The current members are those whose status is active.
table: pmpro_memberships_users
requires: { plugins: [paid-memberships-pro] }
columns:
  id: { type: integer, description: The spell's id. }
  user_id: { type: integer, description: The member. }
  level_id: { sql: membership_id, type: integer, description: The level. }
  status:
    personal: false
    description: Such as active, expired, cancelled, admin_cancelled or changed. One that is past its end stays active, with access, until the plugin's job runs.
  started_at: { sql: startdate, type: time, stored: local, description: When it began. }
  ends_at: { sql: enddate, type: time, stored: local, description: When it ends or was ended. NULL if it has no end. }
links:
  user: { to: site.users, by: user_id, back: memberships }
  level: { to: pmpro.levels, by: level_id, back: memberships }
---
relation: pmpro.payments
description: One row for each payment for a membership, of any status. For the plugin's revenue, sum total where is_counted.
table: pmpro_membership_orders
requires: { plugins: [paid-memberships-pro] }
currency: COALESCE((SELECT option_value FROM {{options}} WHERE option_name = 'pmpro_currency'), 'USD')
caution:
  text: Refunded, failed and test payments are in this figure. For the plugin's own revenue, add the condition is_counted = true.
  unless: [is_counted, status]
columns:
  id: { type: integer, description: The payment's id. }
  user_id: { sql: 'NULLIF(user_id, 0)', type: integer, description: Who paid. }
  level_id: { sql: 'NULLIF(membership_id, 0)', type: integer, description: The level that was paid for. }
  status: { personal: false, description: 'Such as success, pending, refunded or error. A refund changes only this.' }
  is_test: { sql: gateway_environment = 'sandbox', type: boolean, description: Whether it was made in the sandbox. }
  is_counted:
    sql: |
      COALESCE(status, '') NOT IN ('refunded', 'review', 'token', 'error')
      AND CAST(gateway_environment AS BINARY) = COALESCE(
        (SELECT CAST(option_value AS BINARY) FROM {{options}} WHERE option_name = 'pmpro_gateway_environment'), '')
    type: boolean
    description: Whether the plugin's revenue report counts it. That takes in pending payments. While the site is in sandbox mode, it counts the test payments alone.
  total: { type: money, description: 'What was charged, with tax.' }
  tax: { type: money, description: The tax in it. }
  created_at: { sql: '`timestamp`', type: time, stored: utc, description: When it was made. }
links:
  user: { to: site.users, by: user_id, back: membership_payments }
  level: { to: pmpro.levels, by: level_id, back: payments }
