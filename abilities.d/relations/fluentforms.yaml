relation: fluentforms.entries
description: One row for each entry of Fluent Forms, spam too. The trash is left out.
table: fluentform_submissions
where: status <> 'trashed'
requires: { plugins: [fluentform] }
columns:
  id: { type: integer, description: The entry's id. }
  form:
    sql: (SELECT title FROM {{fluentform_forms}} WHERE id = this.form_id)
    type: name
    personal: false
    description: The title of its form.
  is_spam: { sql: status = 'spam', type: boolean, description: Whether it is marked as spam. }
  is_read: { sql: status = 'read', type: boolean, description: Whether it is marked as read. Spam never is. }
  # A TIMESTAMP, which the server gives in its own zone, to us as to WordPress. The plugin writes the site's time into it.
  created_at: { type: time, stored: local, description: When it was sent. }
  user_id: { sql: 'NULLIF(user_id, 0)', type: integer, description: 'The user who sent it, if they were signed in.' }
links:
  user: { to: site.users, by: user_id, back: fluentforms_entries }
---
relation: fluentforms.answers
description: One row for each filled field or ticked box of such an entry. Passwords are left out.
# A password is known by its field's type, or by its name once the field has been removed from the form.
sql: |
  SELECT answer.id, entry.id AS entry_id, answer.field_name, answer.sub_field_name, answer.field_value
  FROM {{fluentforms.entries}} entry
  JOIN {{fluentform_entry_details}} answer ON answer.submission_id = entry.id
  JOIN {{fluentform_forms}} form ON form.id = answer.form_id
  WHERE answer.field_name NOT REGEXP 'pass(w|phrase|code|[^a-z]|$)|pwd'
    AND IF(form.form_fields LIKE '%"password"%',
           NOT JSON_CONTAINS(JSON_EXTRACT(IF(JSON_VALID(form.form_fields), form.form_fields, NULL), '$**.attributes'),
                             JSON_OBJECT('type', 'password', 'name', answer.field_name)),
           TRUE)
columns:
  id: { type: integer, description: The answer's id. }
  entry_id: { description: Its entry. }
  field:
    sql: IF(sub_field_name REGEXP '[^0-9]', CONCAT(field_name, '.', sub_field_name), field_name)
    personal: false
    description: The field's name in the form, such as email. A part of one is written names.first_name.
  value: { sql: field_value, description: What was sent. }
links:
  entry: { to: fluentforms.entries, by: entry_id, back: answers }
