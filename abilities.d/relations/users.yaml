# What belongs to a user. A guest's orders and comments belong to none.
extend: shop.orders
links:
  user: { to: site.users, by: customer_id, back: orders }
---
extend: shop.subscriptions
links:
  user: { to: site.users, by: customer_id, back: subscriptions }
---
extend: site.comments
links:
  user: { to: site.users, by: user_id, back: comments }
