relation: rankmath.pages
description: One row for each post and page, with what Rank Math has set on it. NULL means that the site's default applies.
from: site.posts
requires: { plugins: [seo-by-rank-math] }
columns:
  seo_title:
    meta: rank_math_title
    type: name
    personal: false
    description: Its title for search engines. Variables such as %sitename% are not filled in.
  meta_description: { meta: rank_math_description, type: name, personal: false, description: Its description for search engines. }
  focus_keyword:
    meta: rank_math_focus_keyword
    type: name
    personal: false
    description: The phrases that it should be found by, with commas between them. The first is the main one.
  is_noindex:
    sql: |
      EXISTS (SELECT 1 FROM {{postmeta}}
              WHERE post_id = this.id AND meta_key = 'rank_math_robots' AND meta_value LIKE '%"noindex"%')
    type: boolean
    description: Whether this page itself is hidden from search engines. A setting for its whole type is not seen.
links:
  post: { to: site.posts, by: id }
---
extend: site.posts
links:
  rankmath: { to: rankmath.pages, by: id }
