relation: gravityforms.entries
description: One row for each entry of Gravity Forms, spam too. The plugin's own total omits spam. The trash is left out.
table: gf_entry
where: status <> 'trash'
requires: { plugins: [gravityforms] }
columns:
  id: { type: integer, description: The entry's id. }
  form:
    sql: (SELECT title FROM {{gf_form}} WHERE id = this.form_id)
    type: name
    personal: false
    description: The title of its form.
  is_spam: { sql: status = 'spam', type: boolean, description: Whether it is marked as spam. }
  is_read: { type: boolean, description: Whether it is marked as read. }
  created_at: { sql: date_created, type: time, stored: utc, description: When it was sent. }
  user_id: { sql: 'NULLIF(created_by, 0)', type: integer, description: 'The user who sent it, if they were signed in.' }
links:
  user: { to: site.users, by: user_id, back: gravityforms_entries }
---
relation: gravityforms.answers
description: One row for each filled field or ticked box of such an entry. Passwords, and fields inside a repeater, are left out.
# Add-ons keep their own data in the same table, so only the keys of the form's fields are taken.
sql: |
  SELECT answer.id, entry.id AS entry_id, answer.meta_key AS field, defined.label, answer.meta_value AS value
  FROM {{gravityforms.entries}} entry
  JOIN {{gf_entry_meta}} answer ON answer.entry_id = entry.id
  JOIN (
    SELECT DISTINCT form.form_id, one.id, one.label
    FROM {{gf_form_meta}} form
    JOIN JSON_TABLE(IF(JSON_VALID(form.display_meta), form.display_meta, '{}'), '$.fields[*]' COLUMNS (
      id INT PATH '$.id',
      label VARCHAR(190) CHARACTER SET utf8mb4 PATH '$.label',
      kind VARCHAR(50) PATH '$.type',
      is_hidden VARCHAR(5) PATH '$.enablePasswordInput')) one
    WHERE one.kind <> 'password' AND COALESCE(one.is_hidden, '') NOT IN ('true', '1')
  ) defined ON defined.form_id = answer.form_id AND defined.id = FLOOR(answer.meta_key)
  WHERE answer.meta_key REGEXP '^[0-9]+([.][0-9]+)?$' AND answer.meta_value <> ''
columns:
  id: { type: integer, description: The answer's id. }
  entry_id: { description: Its entry. }
  field: { personal: false, description: "The field's number in its form, such as 2. A part of one is written 1.3." }
  label: { type: name, personal: false, description: The field's label. }
  value: { description: What was sent. }
links:
  entry: { to: gravityforms.entries, by: entry_id, back: answers }
