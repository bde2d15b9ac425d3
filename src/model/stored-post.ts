// An alias goes in. Out come the expressions for a row of the posts table and for its meta.
import { utcOrLocal } from '../wordpress/local-time.js';
import { identifier, sql, type Sql } from '../wordpress/sql.js';
import type { Stored } from './column.js';
import { asDecimal, asUtc, metaOf, withPoint } from './meta.js';
import type { Scope } from './scope.js';

/** All but the trash and auto-drafts. */
export const POST_STATUSES = ['publish', 'draft', 'pending', 'private', 'future'] as const;

/** A row of the posts table, of any type. */
export interface StoredPost extends Stored {
  readonly from: Sql;
  readonly id: Sql;
  own(column: string): Sql;
  meta(key: string): Sql;
  /** A meta value as a number, or NULL. */
  amount(key: string): Sql;
  /** A meta value as a time in UTC, or NULL. */
  date(key: string): Sql;
  /** In UTC. */
  time(column: 'post_date' | 'post_modified'): Sql;
}

export function storedPost(scope: Scope, name: string): StoredPost {
  const own = (column: string): Sql => sql`${identifier(name)}.${identifier(column)}`;
  return {
    scope,
    from: sql`${scope.table('posts')} ${identifier(name)}`,
    id: own('ID'),
    own,
    meta: (key) => metaOf(scope, 'postmeta', own('ID'), key),
    amount: (key) => asDecimal(metaOf(scope, 'postmeta', own('ID'), key, withPoint(scope))),
    date: (key) => metaOf(scope, 'postmeta', own('ID'), key, asUtc(scope)),
    time: (column) => utcOrLocal(own(`${column}_gmt`), own(column), scope.site.timezone),
  };
}
