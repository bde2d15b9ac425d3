import type { RowOf, StarredRowOf } from '../model/column.js';
import type { Relation } from '../model/relation.js';
import { relationOf, type StoredRelation } from '../model/stored-relation.js';
import { lacksWooCommerce } from './plugins.js';
import { coupons } from './relations/coupons.js';
import { customers } from './relations/customers.js';
import { orderCoupons, orderFees, orderLines, orderTaxes } from './relations/order-lines.js';
import { orderNotes } from './relations/order-notes.js';
import { orders } from './relations/orders.js';
import { posts } from './relations/posts.js';
import { productTerms } from './relations/product-terms.js';
import { products } from './relations/products.js';
import { refunds } from './relations/refunds.js';
import { reviews } from './relations/reviews.js';
import { saleLines, sales } from './relations/sales.js';
import { subscriptions } from './relations/subscriptions.js';

/** What `*` gives of these must never change. */
const WITH_FIXED_STAR = {
  orders,
  order_lines: orderLines,
  order_coupons: orderCoupons,
  refunds,
  products,
  product_terms: productTerms,
  customers,
  sales,
  sale_lines: saleLines,
  coupons,
  reviews,
  subscriptions,
  posts,
};

const DECLARED = {
  ...WITH_FIXED_STAR,
  order_notes: orderNotes,
  order_fees: orderFees,
  order_taxes: orderTaxes,
};

export type ShopRelationName = keyof typeof DECLARED;

type ColumnsOf<Name extends ShopRelationName> = (typeof DECLARED)[Name]['columns'];

/** A row of a relation as `*` gives it, with its values as every tool shows them. */
export type ShopRow<Name extends ShopRelationName> = StarredRowOf<ColumnsOf<Name>>;

/** The same with the columns that must be named. */
export type WholeShopRow<Name extends ShopRelationName> = RowOf<ColumnsOf<Name>>;

/** Each relation's expressions get the row that its own source makes, which is why their row types can be forgotten here. */
export const SHOP_RELATIONS: readonly Relation[] = Object.entries(DECLARED).map(([name, stored]) => ({
  ...relationOf(`shop.${name}`, stored as unknown as StoredRelation, lacksWooCommerce),
  hasFixedStar: name in WITH_FIXED_STAR,
}));

/** The post types that hold orders on one store, and nothing or stale copies on the other. */
export const ORDER_POST_TYPES = ['shop_order', 'shop_order_refund', 'shop_order_placehold', 'shop_subscription'];
