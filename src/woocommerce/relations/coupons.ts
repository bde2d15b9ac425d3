import type { Column, Columns } from '../../model/column.js';
import { asList, asListOfIds } from '../../model/lists.js';
import { asId, idOrNull, isYes, metaOf, orZero } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { POST_META } from '../../model/sources/post-type.js';
import { storedPost, type StoredPost } from '../../model/stored-post.js';
import { toMany, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { toSqlTime } from '../../wordpress/calendar.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { isStoreCreditCoupon, redactCodeIf } from '../store-credit.js';

const usageOf = (c: StoredPost): Sql => orZero(asId(c.meta('usage_count')));
const limitOf = (c: StoredPost): Sql => idOrNull(c.meta('usage_limit'));

/** Before version 3 it was kept as a local day. WooCommerce reads that only where the newer key has no row at all. */
function expiryOf(c: StoredPost): Sql {
  const { table } = c.scope;
  return sql`IF(EXISTS (SELECT 1 FROM ${table('postmeta')} WHERE post_id = ${c.id} AND meta_key = 'date_expires'),
    ${c.date('date_expires')}, ${c.date('expiry_date')})`;
}

const switchIn = (key: string, meaning: string) =>
  ({
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning,
    sql: (c) => isYes(c.meta(key)),
  }) satisfies Column<StoredPost>;

/** WooCommerce keeps products with commas between them, and categories serialized. */
const idsIn = (key: string, meaning: string) =>
  ({
    type: 'list',
    isLater: true,
    meaning,
    sql: ({ scope, id }) =>
      metaOf(scope, 'postmeta', id, key, (text) => sql`COALESCE(${asListOfIds(text)}, ${asList(scope.site, text)})`),
  }) satisfies Column<StoredPost>;

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The coupon's id.", sql: (c) => c.id },
  code: {
    type: 'name',
    notNull: true,
    meaning: "Its code, in lower case. A store credit's is redacted for every caller.",
    sql: (c) => redactCodeIf(c.scope, isStoreCreditCoupon(c.scope, c.id), sql`LOWER(${c.own('post_title')})`),
  },
  state: {
    type: 'text',
    notNull: true,
    meaning: 'active, expired or used_up.',
    sql: (c) => sql`CASE WHEN ${expiryOf(c)} < ${toSqlTime(Date.now())} THEN 'expired'
      WHEN ${usageOf(c)} >= ${limitOf(c)} THEN 'used_up' ELSE 'active' END`,
  },
  discount_type: {
    type: 'text',
    notNull: true,
    meaning: 'percent, fixed_cart, fixed_product, or a type that an extension adds.',
    sql: (c) =>
      sql`COALESCE(REPLACE(${shortText(c.meta('discount_type'))}, 'percent_product', 'percent'), 'fixed_cart')`,
  },
  amount: {
    type: 'decimal',
    notNull: true,
    meaning: 'What it takes off: a percentage or an amount, as its type says.',
    sql: (c) => orZero(c.amount('coupon_amount')),
  },
  free_shipping: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether it gives free shipping.',
    sql: (c) => isYes(c.meta('free_shipping')),
  },
  minimum_amount: {
    type: 'money',
    meaning: 'The least that must be spent. NULL for none.',
    sql: (c) => sql`NULLIF(${c.amount('minimum_amount')}, 0)`,
  },
  usage_count: { type: 'integer', notNull: true, meaning: 'How often it has been used.', sql: usageOf },
  usage_limit: { type: 'integer', meaning: 'How often it can be used in all. NULL for no limit.', sql: limitOf },
  expires_at: { type: 'time', meaning: 'The moment at which it stops working. NULL for never.', sql: expiryOf },
  maximum_amount: {
    type: 'money',
    isLater: true,
    meaning: 'The most that may be spent. NULL for no limit.',
    sql: (c) => sql`NULLIF(${c.amount('maximum_amount')}, 0)`,
  },
  usage_limit_per_user: {
    type: 'integer',
    isLater: true,
    meaning: 'How often one customer can use it. NULL for no limit.',
    sql: (c) => idOrNull(c.meta('usage_limit_per_user')),
  },
  individual_use: switchIn('individual_use', 'Whether it cannot be used with another coupon.'),
  excludes_sale_items: switchIn('exclude_sale_items', 'Whether it does not apply to what is on sale.'),
  is_for_some_emails: {
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning: 'Whether only some e-mail addresses may use it.',
    sql: (c) => sql`COALESCE(${c.meta('customer_email')} LIKE '%@%', FALSE)`,
  },
  product_ids: idsIn('product_ids', 'The only products that it applies to. NULL for any.'),
  excluded_product_ids: idsIn('exclude_product_ids', 'The products that it does not apply to.'),
  category_ids: idsIn('product_categories', 'The only categories that it applies to. NULL for any.'),
  excluded_category_ids: idsIn('exclude_product_categories', 'The categories that it does not apply to.'),
} satisfies Columns<StoredPost>;

export const couponView = (scope: Scope): View<StoredPost, typeof COLUMNS> => viewOf(storedPost(scope, 'c'), COLUMNS);

/** Nobody can use one that is not published. */
export const isCoupon = (c: StoredPost): Sql =>
  sql`${c.own('post_type')} = 'shop_coupon' AND ${c.own('post_status')} = 'publish'`;

export const coupons: StoredRelation<StoredPost, typeof COLUMNS> = {
  oneRowFor: 'each published coupon',
  columns: COLUMNS,
  meta: POST_META,
  links: {
    products: toMany('shop.products', 'id', 'product_ids'),
    uses: toMany('shop.order_coupons', 'code', 'code'),
  },
  source(scope) {
    const c = storedPost(scope, 'c');
    return { row: c, from: () => c.from, where: isCoupon(c) };
  },
};
