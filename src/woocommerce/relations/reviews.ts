import type { Columns, Stored } from '../../model/column.js';
import { idOrNull, isYes, metaOf } from '../../model/meta.js';
import { THEN_JOIN, unindexedId, unindexedText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { COMMENT_COLUMNS, IS_APPROVED } from '../../model/sources/comments.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { entriesOf, isTruthy } from '../../wordpress/php-serialized.js';
import { anyOf, sql, subquery, type Sql } from '../../wordpress/sql.js';
import { hasBought } from '../orders/bought.js';

export interface Review extends Stored {
  /** The comment is `c`, and its product `p`. */
  readonly from: Sql;
  readonly where: Sql;
}

const meta = (scope: Scope, key: string): Sql => metaOf(scope, 'commentmeta', sql`c.comment_ID`, key);

/** A reply from the dashboard has the type `comment`. One from the product's page has the type `review`, whoever wrote it. */
function isAnswered({ scope }: Review): Sql {
  const { roles, prefix } = scope.site;
  const mayModerate = (role: string): boolean =>
    isTruthy(entriesOf(entriesOf(roles.get(role)).get('capabilities')).get('moderate_comments'));
  const grants = metaOf(scope, 'usermeta', sql`reply.user_id`, `${prefix}capabilities`);
  const isStaff = anyOf([...roles.keys()].filter(mayModerate).map((role) => sql`LOCATE(${`"${role}"`}, ${grants})`));
  const replies = subquery`
    SELECT 1 FROM ${scope.table('comments')} reply
    WHERE reply.comment_parent = c.comment_ID AND ${unindexedText(sql`reply.comment_approved`)} = '1'
      AND reply.user_id > 0 AND (reply.comment_type <> 'review' OR ${isStaff})`;
  return sql`EXISTS ${replies}`;
}

/** WooCommerce records this when a review is written. For one that was imported, it looks at the purchases. */
function isVerified({ scope }: Review): Sql {
  const recorded = meta(scope, 'verified');
  const bought = hasBought(scope, sql`c.user_id`, sql`c.comment_author_email`, sql`c.comment_post_ID`);
  return sql`IF(${recorded} IS NULL, ${bought}, ${isYes(recorded)})`;
}

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The review's id.", sql: () => sql`c.comment_ID` },
  product_id: { type: 'integer', notNull: true, meaning: 'Its product.', sql: () => sql`p.ID` },
  product_title: { type: 'name', notNull: true, meaning: "That product's title.", sql: () => sql`p.post_title` },
  status: {
    type: 'text',
    notNull: true,
    meaning: 'approved or pending.',
    sql: () => sql`IF(${IS_APPROVED}, 'approved', 'pending')`,
  },
  rating: {
    type: 'integer',
    meaning: 'From 1 to 5. NULL for none.',
    sql: ({ scope }) => idOrNull(meta(scope, 'rating')),
  },
  verified: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether its author bought the product.',
    sql: isVerified,
  },
  answered: { type: 'boolean', notNull: true, meaning: "Whether the shop's staff have replied.", sql: isAnswered },
  created_at: COMMENT_COLUMNS.created_at,
  author: COMMENT_COLUMNS.author,
  text: { ...COMMENT_COLUMNS.text, meaning: "An approved review's words, which are public. NULL for a pending one." },
  pending_text: { ...COMMENT_COLUMNS.pending_text, meaning: 'The words of a review that is not yet approved.' },
} satisfies Columns<Review>;

/** Before WooCommerce 3.5 a review had no type of its own. Its rating tells it from a comment. */
const storedReview = (scope: Scope): Review => ({
  scope,
  from: sql`${scope.table('posts')} p ${THEN_JOIN} ${scope.table('comments')} c ON c.comment_post_ID = p.ID`,
  where: sql`p.post_type = 'product' AND p.post_status <> 'trash' AND ${unindexedId(sql`c.comment_parent`)} = 0
    AND ${unindexedText(sql`c.comment_approved`)} IN ('0', '1')
    AND (${unindexedText(sql`c.comment_type`)} = 'review' OR c.comment_type IN ('', 'comment') AND ${meta(scope, 'rating')} IS NOT NULL)`,
});

export const reviewView = (scope: Scope): View<Review, typeof COLUMNS> => viewOf(storedReview(scope), COLUMNS);

export const reviews: StoredRelation<Review, typeof COLUMNS> = {
  oneRowFor: 'each approved or pending review of a product. Replies are not reviews',
  columns: COLUMNS,
  meta: { table: () => 'commentmeta', id: COLUMNS.id.sql },
  links: { product: toOne('shop.products', 'product_id') },
  source(scope) {
    const row = storedReview(scope);
    return { row, from: () => row.from, where: row.where };
  },
};
