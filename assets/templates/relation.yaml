# yaml-language-server: $schema=__SCHEMA__
relation: __NAME__
description: One row for each published workshop.
# The demo has this post type. In its place you can write table, sql or from.
post_type: workshop
where: status = 'publish'
columns:
  # Text is personal, and so masked, unless it says otherwise.
  title: { personal: false }
  contact: { meta: tutor_email }
  # Other types are plain. A time must say which clock it is on: utc, local or unix.
  starts_at: { meta: starts_at, type: time, stored: local, description: When it begins. }
  price: { meta: price, type: number }
  is_free: { sql: price = 0, type: boolean }
  leader_id: { meta: leader, type: integer }
links:
  leader: { to: site.users, by: leader_id }
