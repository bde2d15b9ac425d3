relation: site.posts
description: One row for each post and page, but those in the trash.
from: shop.posts
columns:
  modified_by_id:
    meta: _edit_last
    type: integer
    description: The user who last saved it in the editor. NULL if that was not recorded.
  term_ids:
    sql: |
      (SELECT JSON_ARRAYAGG(kind.term_id)
       FROM {{term_relationships}} link JOIN {{term_taxonomy}} kind ON kind.term_taxonomy_id = link.term_taxonomy_id
       WHERE link.object_id = this.id AND kind.taxonomy IN ('category', 'post_tag'))
    type: list
    personal: false
    description: Its categories and tags.
links:
  author: { to: site.users, by: author_id, back: posts }
  modified_by: { to: site.users, by: modified_by_id }
  parent: { to: site.posts, by: parent_id, back: children }
  terms: { to: site.terms, by: term_ids }
---
extend: site.comments
links:
  post: { to: site.posts, by: post_id, back: comments }
