relation: koko.days
description: One row for each day's traffic, from Koko Analytics. A day with no visit has no row.
table: koko_analytics_site_stats
requires: { plugins: [koko-analytics] }
key: day
columns:
  day: { sql: '`date`', type: day, description: The site's day. }
  visitors: { type: integer, description: The visitors on that day. One who returns on another day counts again. }
  pageviews: { type: integer, description: The pages that they viewed. }
---
relation: koko.pages
description: One row for each day and page that was viewed.
table: koko_analytics_post_stats
requires: { plugins: [koko-analytics] }
caution:
  text: A visitor counts once for each page that they saw, so pages do not add up to the site's visitors. Those are in koko.days.
  columns: [visitors]
  unless: [path, post_id]
columns:
  day: { sql: '`date`', type: day, description: The site's day. }
  path:
    sql: (SELECT IF(path REGEXP '[^/](@|%(25)*40)[^/]+[.]', NULL, path) FROM {{koko_analytics_paths}} WHERE id = this.path_id)
    personal: false
    description: The page's path. NULL if it holds an e-mail address.
  post_id: { sql: 'NULLIF(post_id, 0)', type: integer, description: 'Its post, of any type. NULL for the home page and archives.' }
  visitors: { type: integer, description: The page's visitors on that day. }
  pageviews: { type: integer, description: How often it was viewed. }
links:
  post: { to: site.posts, by: post_id, back: views }
---
relation: koko.referrers
description: One row for each day and site that sent visitors. Direct visits have no row.
table: koko_analytics_referrer_stats
requires: { plugins: [koko-analytics] }
columns:
  day: { sql: '`date`', type: day, description: The site's day. }
  host:
    sql: (SELECT REGEXP_REPLACE(value, '^[a-z-]+://|[/?].*', '') FROM {{koko_analytics_referrer_labels}} WHERE id = this.id)
    personal: false
    description: Such as google.com.
  visitors: { sql: unique_hits, type: integer, description: The visitors that it sent on that day. }
  pageviews: { sql: hits, type: integer, description: The views that came from it. }
