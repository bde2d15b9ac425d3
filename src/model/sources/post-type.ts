// The posts of one type, as the source of a declared relation.
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Column, Columns } from '../column.js';
import { firstFilled, nullIfEmpty } from '../meta.js';
import type { Relation } from '../relation.js';
import { storedPost, type StoredPost } from '../stored-post.js';
import { relationOf, type StoredRelation } from '../stored-relation.js';

/** Enough for the first words, also after a page builder's markup. */
const EXCERPT_SOURCE = 20_000;

export const unlessProtected = (password: Sql, text: Sql): Sql => sql`IF(LENGTH(${password}) = 0, ${text}, NULL)`;

/** WordPress writes 0 for no id. */
const idIn = (column: string, meaning: string) =>
  ({
    type: 'integer',
    meaning,
    sql: (p) => sql`NULLIF(${p.own(column)}, 0)`,
    indexPredicate: (p, lookup) => (lookup.is === 'one of' ? sql`${p.own(column)} IN (${lookup.values})` : undefined),
  }) satisfies Column<StoredPost>;

export const POST_COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The post's id.", sql: (p) => p.id },
  status: {
    type: 'text',
    notNull: true,
    meaning: 'publish, draft, pending, private or future.',
    sql: (p) => p.own('post_status'),
  },
  title: { type: 'name', notNull: true, meaning: 'Its title.', sql: (p) => p.own('post_title') },
  slug: { type: 'text', meaning: 'Its slug. A draft can lack one.', sql: (p) => nullIfEmpty(p.own('post_name')) },
  created_at: { type: 'time', meaning: 'When it was made or published.', sql: (p) => p.time('post_date') },
  modified_at: { type: 'time', meaning: 'When it was last changed.', sql: (p) => p.time('post_modified') },
  author_id: idIn('post_author', 'The user who is its author.'),
  parent_id: idIn('post_parent', 'The post that it is under.'),
  excerpt: {
    type: 'summary',
    meaning: 'The first 55 words of its excerpt, or else of its text. NULL if it has a password.',
    sql: (p) =>
      unlessProtected(
        p.own('post_password'),
        firstFilled([p.own('post_excerpt'), sql`LEFT(${p.own('post_content')}, ${EXCERPT_SOURCE})`]),
      ),
  },
  text: {
    type: 'prose',
    meaning: 'Its text, which is shown without markup. NULL if it has a password.',
    sql: (p) => unlessProtected(p.own('post_password'), p.own('post_content')),
  },
} satisfies Columns<StoredPost>;

/** What people wrote. A declaration has these only if it lists them, and they are then raw text. */
export const WRITTEN_COLUMNS: readonly string[] = ['title', 'slug', 'excerpt', 'text'];

export const POST_META = { table: () => 'postmeta', id: (p) => p.id } satisfies StoredRelation<StoredPost>['meta'];

export type RedactTitle = (post: StoredPost, title: Sql) => Sql;

const withRedactedTitle = (redact: RedactTitle): Columns<StoredPost> => ({
  ...POST_COLUMNS,
  title: { ...POST_COLUMNS.title, sql: (p) => redact(p, POST_COLUMNS.title.sql(p)) },
  slug: { ...POST_COLUMNS.slug, sql: (p) => redact(p, POST_COLUMNS.slug.sql(p)) },
});

/** With `inheritsMeta`, a post that lacks a meta value has its parent's. */
export const postsOfType = (type: string, inheritsMeta: boolean, redactTitle?: RedactTitle): Relation =>
  relationOf<StoredPost>(type, {
    oneRowFor: `each post of the type ${type}`,
    columns: redactTitle ? withRedactedTitle(redactTitle) : POST_COLUMNS,
    meta: { ...POST_META, parentId: inheritsMeta ? POST_COLUMNS.parent_id.sql : undefined },
    source(scope) {
      const p = storedPost(scope, 'p');
      return {
        row: p,
        from: () => p.from,
        where: sql`p.post_type = ${type} AND p.post_status NOT IN ('trash', 'auto-draft')`,
      };
    },
  });
