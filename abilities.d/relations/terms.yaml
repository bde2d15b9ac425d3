# Only these two taxonomies, since a plugin's own can hold people.
relation: site.terms
description: One row for each category and tag of posts.
table: term_taxonomy
where: taxonomy IN ('category', 'post_tag')
columns:
  id: { sql: term_id, type: integer, description: The term's id. }
  taxonomy: { personal: false, description: category or post_tag. }
  name:
    sql: (SELECT name FROM {{terms}} WHERE term_id = this.term_id)
    type: name
    personal: false
    description: Its name.
  slug:
    sql: (SELECT slug FROM {{terms}} WHERE term_id = this.term_id)
    personal: false
    description: Its slug. WordPress stores one in another script percent-encoded.
  parent_id: { sql: 'NULLIF(parent, 0)', type: integer, description: The category that it is under. }
links:
  parent: { to: site.terms, by: parent_id, back: children }
