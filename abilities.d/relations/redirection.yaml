# A query string can hold an e-mail address or a token, and so is cut off. A name such as logo@2x.png is no address.
relation: redirection.redirects
description: One row for each redirect of the plugin Redirection.
# In a regular expression, a bare ? is a quantifier unless a parameter follows it. A rule with a condition keeps that, which can be
# a list of IP addresses, in the place of its target.
sql: |
  SELECT id, action_code, last_count, last_access, status,
    REGEXP_REPLACE(url, IF(regex, '([\\\\][?]|[?][a-zA-Z0-9_-]+=).*', '[?].*'), '') AS path,
    IF(match_type = 'url', SUBSTRING_INDEX(action_data, '?', 1), NULL) AS target
  FROM {{redirection_items}}
requires: { plugins: [redirection] }
columns:
  id: { type: integer, description: The redirect's id. }
  path:
    sql: IF(path REGEXP '[^/](@|%(25)*40)(?![0-9]x[.])[^/]+[.]', NULL, path)
    personal: false
    description: The path or pattern that it matches, with no query string. NULL if it holds an e-mail address.
  target:
    sql: IF(target REGEXP '[^/](@|%(25)*40)(?![0-9]x[.])[^/]+[.]', NULL, target)
    personal: false
    description: Where it leads, likewise. Also NULL if it gives an error, or depends on a condition.
  code: { sql: action_code, type: integer, description: 'The HTTP status, such as 301.' }
  hits: { sql: last_count, type: integer, description: How often it was used. The plugin does not count a rule that gives an error. }
  is_enabled: { sql: status = 'enabled', type: boolean, description: Whether it is on. }
  last_hit_at:
    sql: IF(last_access >= '1971-01-01', last_access, NULL)
    type: time
    stored: utc
    description: When it was last used. The plugin writes this by the database server's clock, which is taken to be UTC.
---
relation: redirection.not_found
description: One row for each request that got a 404, as far back as Redirection keeps its log.
sql: SELECT id, created, SUBSTRING_INDEX(url, '?', 1) AS path FROM {{redirection_404}}
requires: { plugins: [redirection] }
columns:
  id: { type: integer, description: The request's id. }
  path:
    sql: IF(path REGEXP '[^/](@|%(25)*40)(?![0-9]x[.])[^/]+[.]', NULL, path)
    personal: false
    description: What was asked for, with no query string. NULL if it holds an e-mail address.
  created_at: { sql: created, type: time, stored: local, description: When. }
