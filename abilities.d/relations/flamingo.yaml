# Contact Form 7 stores nothing itself. Flamingo keeps each message as a post, whose title and text repeat what was sent.
relation: flamingo.entries
description: One row for each message sent through Contact Form 7, spam too. The trash is left out.
post_type: flamingo_inbound
requires: { plugins: [flamingo] }
columns:
  form:
    # A form names its channel in its meta. The channel outlives the form. The two tables can differ in collation.
    sql: |
      (SELECT COALESCE(
         (SELECT CONVERT(form.post_title USING utf8mb4)
          FROM {{postmeta}} named JOIN {{posts}} form ON form.ID = named.post_id
          WHERE named.meta_key = '_flamingo' AND named.meta_value LIKE CONCAT('%"channel";i:', channel.term_id, ';%')
          ORDER BY form.ID LIMIT 1),
         CONVERT(channel.name USING utf8mb4))
       FROM {{term_relationships}} link
       JOIN {{term_taxonomy}} kind ON kind.term_taxonomy_id = link.term_taxonomy_id
       JOIN {{terms}} channel ON channel.term_id = kind.term_id
       WHERE link.object_id = this.id AND kind.taxonomy = 'flamingo_inbound_channel'
       ORDER BY kind.parent DESC LIMIT 1)
    type: name
    personal: false
    description: The title of its form.
  status: { description: publish or flamingo-spam. }
  is_spam: { sql: status = 'flamingo-spam', type: boolean, description: Whether it is marked as spam. }
  created_at: { description: When it was sent. }
---
relation: flamingo.answers
description: One row for each filled field of such a message. Passwords are left out.
# A password field comes from an add-on, so it is known by its name, or by its tag in any form.
sql: |
  SELECT answer.meta_id AS id, entry.id AS entry_id, SUBSTRING(answer.meta_key, 8) AS field, answer.meta_value AS sent
  FROM {{flamingo.entries}} entry JOIN {{postmeta}} answer ON answer.post_id = entry.id
  WHERE LEFT(answer.meta_key, 7) = '_field_'
    AND answer.meta_value NOT IN ('', 'a:0:{}', 'a:1:{i:0;s:0:"";}')
    AND answer.meta_key NOT REGEXP 'pass(w|phrase|code|[^a-z]|$)|pwd'
    AND NOT EXISTS (
      SELECT 1 FROM {{postmeta}} form
      WHERE form.meta_key = '_form' AND form.meta_value LIKE '%[password%'
        AND REGEXP_REPLACE(form.meta_value, '[*]? +|]', ' ') LIKE CONCAT('%[password ', SUBSTRING(answer.meta_key, 8), ' %'))
columns:
  id: { type: integer, description: The answer's id. }
  entry_id: { description: Its message. }
  field: { personal: false, description: "The field's name in the form, such as your-email." }
  value:
    # A menu or a set of boxes is stored as a PHP array.
    sql: |
      IF(sent LIKE 'a:%";}',
         REGEXP_REPLACE(REGEXP_REPLACE(sent, '^a:[0-9]+:[{]i:[0-9]+;s:[0-9]+:"|";[}]$', ''), '";i:[0-9]+;s:[0-9]+:"', ', '),
         sent)
    description: What was sent. Several choices have commas between them.
links:
  entry: { to: flamingo.entries, by: entry_id, back: answers }
