// `site.comments`. It is in TypeScript because no declaration may call a comment's words plain: most are private notes.
import { utcOrLocal } from '../../wordpress/local-time.js';
import { sql } from '../../wordpress/sql.js';
import type { Columns, Stored } from '../column.js';
import { nullIfEmpty } from '../meta.js';
import { redactVisitorText } from '../privacy/visitor-text.js';
import { toOne, type StoredRelation } from '../stored-relation.js';

export const IS_APPROVED = sql`c.comment_approved = '1'`;

/** The comments table has the alias `c`. */
export const COMMENT_COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The comment's id.", sql: () => sql`c.comment_ID` },
  post_id: { type: 'integer', notNull: true, meaning: 'The post that it is on.', sql: () => sql`c.comment_post_ID` },
  parent_id: { type: 'integer', meaning: 'The comment that it answers.', sql: () => sql`NULLIF(c.comment_parent, 0)` },
  type: {
    type: 'text',
    notNull: true,
    meaning: 'comment, review, pingback or trackback.',
    sql: () => sql`IF(c.comment_type = '', 'comment', c.comment_type)`,
  },
  status: {
    type: 'text',
    notNull: true,
    meaning: 'approved, pending or spam.',
    sql: () => sql`CASE c.comment_approved WHEN '1' THEN 'approved' WHEN '0' THEN 'pending' ELSE 'spam' END`,
  },
  created_at: {
    type: 'time',
    meaning: 'When it was written.',
    sql: ({ scope }) => utcOrLocal(sql`c.comment_date_gmt`, sql`c.comment_date`, scope.site.timezone),
  },
  user_id: { type: 'integer', meaning: 'Its author, if they were signed in.', sql: () => sql`NULLIF(c.user_id, 0)` },
  text: {
    type: 'prose',
    meaning: 'The words of one that is approved, which are public. NULL for any other.',
    sql: ({ scope }) =>
      sql`IF(${IS_APPROVED}, ${redactVisitorText(scope, sql`c.comment_content`, 'email', 'phone')}, NULL)`,
  },
  author: { type: 'name', class: 'personal', meaning: "Its author's name.", sql: () => sql`c.comment_author` },
  email: {
    type: 'text',
    class: 'personal',
    meaning: 'Their e-mail.',
    sql: () => nullIfEmpty(sql`c.comment_author_email`),
  },
  ip: {
    type: 'text',
    class: 'personal',
    meaning: 'Their IP address.',
    sql: () => nullIfEmpty(sql`c.comment_author_IP`),
  },
  pending_text: {
    type: 'prose',
    class: 'personal',
    meaning: 'The words of one that is not approved.',
    sql: () => sql`IF(${IS_APPROVED}, NULL, c.comment_content)`,
  },
} satisfies Columns<Stored>;

export const comments: StoredRelation<Stored, typeof COMMENT_COLUMNS> = {
  oneRowFor: 'each comment, review and ping on a published post with no password, but those in the trash',
  columns: COMMENT_COLUMNS,
  meta: { table: () => 'commentmeta', id: COMMENT_COLUMNS.id.sql },
  links: { parent: toOne('site.comments', 'parent_id') },
  source: (scope) => ({
    row: { scope },
    from: () => sql`${scope.table('comments')} c JOIN ${scope.table('posts')} p ON p.ID = c.comment_post_ID`,
    where: sql`c.comment_type IN ('', 'comment', 'review', 'pingback', 'trackback') AND c.comment_approved IN ('0', '1', 'spam')
      AND p.post_status = 'publish' AND LENGTH(p.post_password) = 0`,
  }),
};
