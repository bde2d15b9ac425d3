# The table yoast_indexable is a copy that can be stale, so the posts' own meta is read.
relation: yoast.pages
description: One row for each post and page, with what Yoast SEO has set on it. NULL means that the site's default applies.
from: site.posts
requires: { plugins: [wordpress-seo] }
columns:
  seo_title:
    meta: _yoast_wpseo_title
    type: name
    personal: false
    description: Its title for search engines. Variables such as %%sitename%% are not filled in.
  meta_description: { meta: _yoast_wpseo_metadesc, type: name, personal: false, description: Its description for search engines. }
  focus_keyword: { meta: _yoast_wpseo_focuskw, type: name, personal: false, description: The phrase that it should be found by. }
  is_noindex:
    # 2 forces the page into the index.
    sql: |
      EXISTS (SELECT 1 FROM {{postmeta}}
              WHERE post_id = this.id AND meta_key = '_yoast_wpseo_meta-robots-noindex' AND meta_value = '1')
    type: boolean
    description: Whether this page itself is hidden from search engines. A setting for its whole type is not seen.
links:
  post: { to: site.posts, by: id }
---
extend: site.posts
links:
  yoast: { to: yoast.pages, by: id }
