import type { Columns, Stored } from '../../model/column.js';
import { isYes, metaOf } from '../../model/meta.js';
import { unindexedText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { utcOrLocal } from '../../wordpress/local-time.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { isListed } from '../orders/statuses.js';
import { storedOrder } from '../orders/stored.js';
import { redactPaymentCodes } from '../revenue/gift-cards.js';

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The note's id.", sql: () => sql`note.comment_ID` },
  order_id: { type: 'integer', notNull: true, meaning: 'Its order.', sql: () => sql`note.comment_post_ID` },
  created_at: {
    type: 'time',
    meaning: 'When it was written.',
    sql: ({ scope }) => utcOrLocal(sql`note.comment_date_gmt`, sql`note.comment_date`, scope.site.timezone),
  },
  is_for_customer: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether it was sent to the customer.',
    sql: ({ scope }) => isYes(metaOf(scope, 'commentmeta', sql`note.comment_ID`, 'is_customer_note')),
  },
  is_automatic: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether WooCommerce or a plugin wrote it, and not a member of staff.',
    sql: () => sql`(note.comment_author = 'WooCommerce')`,
  },
  text: {
    type: 'text',
    class: 'personal',
    meaning: 'Its words.',
    sql: ({ scope }) => redactPaymentCodes(scope, sql`note.comment_post_ID`, sql`note.comment_content`),
  },
} satisfies Columns<Stored>;

/** The comments table has the alias `note`. */
export const noteView = (scope: Scope): View<Stored, typeof COLUMNS> => viewOf({ scope }, COLUMNS);

/** Trashing an order in the posts store marks its notes `post-trashed`. */
export const isNoteOf = (orderId: Sql | number): Sql => sql`note.comment_post_ID = ${orderId}
  AND ${unindexedText(sql`note.comment_type`)} = 'order_note' AND ${unindexedText(sql`note.comment_approved`)} IN ('1', 'post-trashed')`;

export const orderNotes: StoredRelation<Stored, typeof COLUMNS> = {
  oneRowFor: "each note by staff or the shop on an order. The customer's own is on the order",
  columns: COLUMNS,
  meta: { table: () => 'commentmeta', id: COLUMNS.id.sql },
  links: { order: toOne('shop.orders', 'order_id') },
  source(scope) {
    const o = storedOrder(scope, 'o');
    return {
      row: { scope },
      from: () => sql`${scope.table('comments')} note JOIN ${o.from} ON ${isNoteOf(o.id)}`,
      where: isListed(o),
    };
  },
};
