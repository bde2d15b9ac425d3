import type { Columns } from '../../model/column.js';
import type { Scope } from '../../model/scope.js';
import { POST_COLUMNS, POST_META } from '../../model/sources/post-type.js';
import { POST_STATUSES, storedPost, type StoredPost } from '../../model/stored-post.js';
import type { StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { sql } from '../../wordpress/sql.js';

/** Other types hold orders, form entries and settings. */
export const POST_TYPES = ['post', 'page'] as const;

const { id, status, author_id: author, parent_id: parent, ...rest } = POST_COLUMNS;

const COLUMNS = {
  id,
  type: { type: 'text', notNull: true, meaning: 'post or page.', sql: (p) => p.own('post_type') },
  status,
  ...rest,
  author_id: { ...author, isLater: true },
  parent_id: { ...parent, isLater: true },
} satisfies Columns<StoredPost>;

export const postView = (scope: Scope): View<StoredPost, typeof COLUMNS> => viewOf(storedPost(scope, 'p'), COLUMNS);

export const posts: StoredRelation<StoredPost, typeof COLUMNS> = {
  oneRowFor: 'each post and page, but those in the trash and auto-drafts',
  columns: COLUMNS,
  whyOff: () => undefined,
  meta: POST_META,
  source(scope) {
    const p = storedPost(scope, 'p');
    return {
      row: p,
      from: () => p.from,
      where: sql`p.post_type IN (${POST_TYPES}) AND p.post_status IN (${POST_STATUSES})`,
    };
  },
};
