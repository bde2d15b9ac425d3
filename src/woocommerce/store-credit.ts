// The code of a store credit is spendable money, as a gift card's is, so no caller sees it.
import { STORE_CREDIT_TYPES } from '../model/privacy/names.js';
import { buildTokenSql } from '../model/privacy/tokens.js';
import type { Scope } from '../model/scope.js';
import { convertible } from '../wordpress/collations.js';
import { anyOf, sql, subquery, type Sql } from '../wordpress/sql.js';

export const isStoreCreditCoupon = ({ table }: Scope, postId: Sql): Sql =>
  sql`EXISTS ${subquery`SELECT 1 FROM ${table('postmeta')} credit_type
    WHERE credit_type.post_id = ${postId} AND credit_type.meta_key = 'discount_type' AND credit_type.meta_value IN (${STORE_CREDIT_TYPES})`}`;

/** A coupon line records its coupon's type, which outlives the coupon. An imported line has only the code. */
export function isStoreCreditLine(scope: Scope, lineId: Sql, code: Sql): Sql {
  const { table } = scope;
  const recordsCreditType = anyOf(
    STORE_CREDIT_TYPES.map((type) => sql`LOCATE(${`"${type}"`}, credit_terms.meta_value)`),
  );
  const terms = subquery`SELECT 1 FROM ${table('woocommerce_order_itemmeta')} credit_terms
    WHERE credit_terms.order_item_id = ${lineId} AND credit_terms.meta_key IN ('coupon_info', 'coupon_data') AND ${recordsCreditType}`;
  const codes = subquery`SELECT ${convertible(sql`LEFT(credit.post_title, 100)`)} FROM ${table('posts')} credit
    WHERE credit.post_type = 'shop_coupon' AND ${isStoreCreditCoupon(scope, sql`credit.ID`)}`;
  return sql`(${convertible(sql`LEFT(${code}, 100)`)} IN ${codes} OR EXISTS ${terms})`;
}

/** A token in place of a store credit's code, so that each credit is still its own group and links to its own uses. */
export const redactCodeIf = (scope: Scope, isStoreCredit: Sql, code: Sql): Sql =>
  sql`IF(${isStoreCredit}, ${buildTokenSql(scope, sql`LOWER(${code})`)}, ${code})`;

/** The name of an order line of any type. */
export const redactLineName = (scope: Scope, line: Readonly<Record<'id' | 'type' | 'name', Sql>>): Sql =>
  redactCodeIf(scope, sql`${line.type} = 'coupon' AND ${isStoreCreditLine(scope, line.id, line.name)}`, line.name);
