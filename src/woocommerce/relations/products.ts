import type { Columns } from '../../model/column.js';
import { asDecimal, idsByMeta, isYes, metaOf, orZero, withPoint } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import type { Link } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { POST_META } from '../../model/sources/post-type.js';
import { toMany, toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { sql, subquery, type Sql } from '../../wordpress/sql.js';
import { originalOf } from '../plugins.js';
import { isOnSale } from '../products/on-sale.js';
import { behaviourOf, isLive, managesStock, storedProduct, typeOf, type StoredProduct } from '../products/stored.js';
import type { TermKind } from '../products/terms.js';
import { setting } from '../settings.js';

/** A variable or grouped product stores a price for each of its members, and shows the lowest. */
const storedPrice = (p: StoredProduct): Sql => subquery`
  SELECT ${withPoint(p.scope)(sql`price.meta_value`)} FROM ${p.scope.table('postmeta')} price
  WHERE price.post_id = ${p.id} AND price.meta_key = '_price' AND price.meta_value <> ''
  ORDER BY ${asDecimal(withPoint(p.scope)(sql`price.meta_value`))} LIMIT 1`;

const ofSimple = (p: StoredProduct, value: Sql): Sql => sql`IF(${behaviourOf(p)} = 'simple', ${value}, NULL)`;

const storedRegularPrice = (p: StoredProduct): Sql =>
  ofSimple(p, metaOf(p.scope, 'postmeta', p.id, '_regular_price', withPoint(p.scope)));

export const isStockManaged = ({ site }: Scope): boolean => setting(site, 'woocommerce_manage_stock', 'yes') === 'yes';

const sharesParentStock = (p: StoredProduct): Sql =>
  sql`(${isStockManaged(p.scope)} AND ${isYes(p.parentMeta('_manage_stock'))} AND NOT ${managesStock(p)})`;

const parentAmount = (p: StoredProduct, key: string): Sql => asDecimal(p.parentMeta(key, withPoint(p.scope)));

/** A variation's cost is its own, its parent's where it has none, or the two added. */
function costOf(p: StoredProduct): Sql {
  const [own, parent] = [p.amount('_cogs_total_value'), parentAmount(p, '_cogs_total_value')];
  return sql`COALESCE(${own} + IF(${isYes(p.meta('_cogs_value_is_additive'))}, ${orZero(parent)}, 0), ${parent})`;
}

const priceOf = (p: StoredProduct): Sql => asDecimal(storedPrice(p));

const quantityOf = (p: StoredProduct): Sql =>
  sql`IF(${sharesParentStock(p)}, ${parentAmount(p, '_stock')}, ${p.amount('_stock')})`;

const thresholdOf = (p: StoredProduct): Sql =>
  sql`CAST(COALESCE(${p.meta('_low_stock_amount')}, ${p.parentMeta('_low_stock_amount')}, ${setting(p.scope.site, 'woocommerce_notify_low_stock_amount', '2')}) AS SIGNED)`;

/** A variation that shares its parent's pool does not, and a translation repeats its original's. */
const keepsOwnStock = (p: StoredProduct): Sql =>
  sql`(${isStockManaged(p.scope)} AND ${managesStock(p)} AND ${originalOf(p.scope, p.id)} = ${p.id})`;

/** It is on sale to the public and keeps its own stock. */
export const isWatched = (p: StoredProduct): Sql => sql`${p.own('post_status')} = 'publish' AND ${keepsOwnStock(p)}
  AND IF(${p.isVariation}, (SELECT post_status FROM ${p.scope.table('posts')} WHERE ID = ${p.own('post_parent')}) = 'publish', TRUE)`;

/** Stock below zero is owed, and is worth nothing. */
const worthOf = (p: StoredProduct, unit: Sql): Sql =>
  sql`IF(${keepsOwnStock(p)}, GREATEST(${p.amount('_stock')}, 0) * ${unit}, NULL)`;

const LATER_COLUMNS = {
  product_id: {
    type: 'integer',
    notNull: true,
    isLater: true,
    meaning: "Its own id, or for a variation its parent's.",
    sql: (p) => p.productId,
  },
  sale_price: {
    type: 'money',
    isLater: true,
    meaning: 'Its price in a sale, which need not be running. NULL for a variable or grouped product.',
    sql: (p) => ofSimple(p, p.amount('_sale_price')),
  },
  sale_starts_at: {
    type: 'time',
    isLater: true,
    meaning: 'When that sale begins. NULL if it has no start.',
    sql: (p) => p.date('_sale_price_dates_from'),
  },
  sale_ends_at: {
    type: 'time',
    isLater: true,
    meaning: 'When it ends. NULL if it has no end.',
    sql: (p) => p.date('_sale_price_dates_to'),
  },
  is_low_stock: {
    type: 'boolean',
    notNull: true,
    isLater: true,
    meaning: 'Whether it is published, keeps its own stock, and is at or under its threshold.',
    sql: (p) => sql`COALESCE(${isWatched(p)} AND ${quantityOf(p)} <= ${thresholdOf(p)}, FALSE)`,
  },
  stock_value: {
    type: 'money',
    isLater: true,
    meaning:
      "Its own stock at its price. A pool that variations share is its parent's alone, and stock below zero counts as none.",
    sql: (p) => worthOf(p, priceOf(p)),
  },
  stock_cost: {
    type: 'money',
    class: 'cost',
    isLater: true,
    meaning: 'The same stock at its cost. NULL where none is recorded.',
    sql: (p) => worthOf(p, costOf(p)),
  },
} satisfies Columns<StoredProduct>;

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The product's or variation's id.", sql: (p) => p.id },
  parent_id: {
    type: 'integer',
    meaning: "A variation's product. NULL for a product.",
    sql: (p) => sql`IF(${p.isVariation}, ${p.own('post_parent')}, NULL)`,
    indexPredicate: (p, lookup) =>
      lookup.is === 'one of' ? sql`${p.own('post_parent')} IN (${lookup.values})` : undefined,
  },
  title: { type: 'name', notNull: true, meaning: 'Its title.', sql: (p) => p.own('post_title') },
  sku: {
    type: 'text',
    meaning: "Its SKU. A variation without one has its parent's.",
    sql: (p) => shortText(sql`COALESCE(${p.meta('_sku')}, ${p.parentMeta('_sku')})`),
    indexPredicate(p, lookup) {
      if (lookup.is !== 'one of') return undefined;
      const holders = idsByMeta(p.scope, 'postmeta', ['_sku'], (sku) => sql`${sku} IN (${lookup.values})`);
      return sql`${p.id} IN (${holders}) OR ${p.own('post_parent')} IN (${holders})`;
    },
  },
  type: {
    type: 'text',
    notNull: true,
    meaning: 'simple, variable, grouped, external, variation, or a type that an extension adds.',
    sql: typeOf,
  },
  status: {
    type: 'text',
    notNull: true,
    meaning: 'publish, draft, pending, private or future.',
    sql: (p) => p.own('post_status'),
  },
  price: {
    type: 'money',
    meaning: 'What it sells for now. For a variable or grouped product, the lowest price.',
    sql: priceOf,
  },
  regular_price: {
    type: 'money',
    meaning: 'Its price outside a sale. NULL for a variable or grouped product.',
    sql: (p) => asDecimal(storedRegularPrice(p)),
  },
  on_sale: { type: 'boolean', notNull: true, meaning: 'Whether a sale is running now.', sql: isOnSale },
  stock_quantity: {
    type: 'number',
    meaning: 'How much is in stock. NULL where stock is not managed.',
    sql: quantityOf,
  },
  shares_parent_stock: {
    type: 'boolean',
    notNull: true,
    meaning: "Whether it is a variation that reports its parent's stock. Leave those out of a sum.",
    sql: sharesParentStock,
  },
  stock_status: {
    type: 'text',
    notNull: true,
    meaning: 'instock, outofstock or onbackorder.',
    sql: (p) => sql`COALESCE(${shortText(p.meta('_stock_status'))}, 'instock')`,
  },
  created_at: {
    type: 'time',
    meaning: 'When it was made or published.',
    sql: (p) => p.time('post_date'),
  },
  cost: {
    type: 'money',
    class: 'cost',
    meaning: 'The cost of goods for one unit. NULL where none is recorded.',
    sql: costOf,
  },
  ...LATER_COLUMNS,
} satisfies Columns<StoredProduct>;

/** What the built-ins read besides. They give prices as they are stored, like WooCommerce's REST API. */
const WITH_STORED = {
  ...COLUMNS,
  stored_price: { type: 'text', meaning: 'The price, as stored.', sql: storedPrice },
  stored_regular_price: { type: 'text', meaning: 'The regular price, as stored.', sql: storedRegularPrice },
  threshold: {
    type: 'integer',
    notNull: true,
    meaning: "What counts as low: its own amount, else its parent's, else the shop's.",
    sql: thresholdOf,
  },
  manages_stock: { type: 'boolean', notNull: true, meaning: 'Whether it keeps its own stock.', sql: managesStock },
} satisfies Columns<StoredProduct>;

export type ProductView = View<StoredProduct, typeof WITH_STORED>;

export const productView = (scope: Scope, alias: string): ProductView =>
  viewOf(storedProduct(scope, alias), WITH_STORED);

const termsOfKind = (kind: TermKind): Link => ({
  ...toMany('shop.product_terms', 'product_id', 'product_id'),
  only: { kind },
});

export const products: StoredRelation<StoredProduct, typeof COLUMNS> = {
  oneRowFor: 'each product and variation, but those in the trash and auto-drafts',
  columns: COLUMNS,
  meta: { ...POST_META, parentId: COLUMNS.parent_id.sql },
  links: {
    parent: toOne('shop.products', 'parent_id'),
    variations: toMany('shop.products', 'parent_id'),
    lines: { ...toMany('shop.order_lines', 'product_id'), on: ['product_id', 'variation_id'] },
    reviews: toMany('shop.reviews', 'product_id'),
    categories: termsOfKind('category'),
    tags: termsOfKind('tag'),
    brands: termsOfKind('brand'),
  },
  cautions: [
    {
      text: "A variation that shares its parent's stock repeats it. Add the condition shares_parent_stock = false.",
      columns: ['stock_quantity'],
      unless: ['shares_parent_stock'],
    },
    {
      text: 'Products whose stock is not managed, or that have no price or cost recorded, are left out of this.',
      columns: ['stock_value', 'stock_cost'],
    },
  ],
  source(scope) {
    const [p, parent] = [storedProduct(scope, 'p'), storedProduct(scope, 'parent')];
    const hasParent = sql`(SELECT ${isLive(parent)} FROM ${parent.from} WHERE ${parent.id} = p.post_parent)`;
    return {
      row: p,
      from: () => p.from,
      where: sql`p.post_type IN ('product', 'product_variation') AND ${isLive(p)} AND IF(${p.isVariation}, ${hasParent}, TRUE)`,
    };
  },
};
