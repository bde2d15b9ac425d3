import { isYes, metaOf, type Read } from '../../model/meta.js';
import { THEN_JOIN, unindexedText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { storedPost, type StoredPost } from '../../model/stored-post.js';
import { sql, subquery, type Sql } from '../../wordpress/sql.js';

/** A product or variation as it is stored. One can have no meta at all, and WooCommerce's defaults then hold. */
export interface StoredProduct extends StoredPost {
  readonly isVariation: Sql;
  /** Its own id, or for a variation its parent's. */
  readonly productId: Sql;
  /** NULL for anything but a variation. */
  parentMeta(key: string, read?: Read): Sql;
}

export function storedProduct(scope: Scope, name: string): StoredProduct {
  const post = storedPost(scope, name);
  const [isVariation, parentId] = [sql`(${post.own('post_type')} = 'product_variation')`, post.own('post_parent')];
  return {
    ...post,
    isVariation,
    productId: sql`IF(${isVariation}, ${parentId}, ${post.id})`,
    parentMeta: (key, read) => sql`IF(${isVariation}, ${metaOf(scope, 'postmeta', parentId, key, read)}, NULL)`,
  };
}

export const isLive = (p: StoredProduct): Sql => sql`${p.own('post_status')} NOT IN ('trash', 'auto-draft')`;

export const managesStock = (p: StoredProduct): Sql => isYes(p.meta('_manage_stock'));

/** WooCommerce goes by the term's name. Its slug can have a number added, or another language's spelling. */
export const TYPE_OF_TERM = sql`LOWER(REPLACE(term.name, ' ', '-'))`;

/** A product with no type is a simple one. */
export function typeOf({ scope: { table }, id, isVariation }: StoredProduct): Sql {
  const named = subquery`
    SELECT ${TYPE_OF_TERM} FROM ${table('term_relationships')} link
    ${THEN_JOIN} ${table('term_taxonomy')} kind ON kind.term_taxonomy_id = link.term_taxonomy_id AND kind.taxonomy = 'product_type'
    ${THEN_JOIN} ${table('terms')} term ON term.term_id = kind.term_id
    WHERE link.object_id = ${id} LIMIT 1`;
  return sql`IF(${isVariation}, 'variation', COALESCE(${named}, 'simple'))`;
}

/** The core type that a product behaves as. An extension's type, such as `variable-subscription`, is variable if it has variations. */
export function behaviourOf(p: StoredProduct): Sql {
  const child = storedProduct(p.scope, 'own_variation');
  return sql`CASE ${typeOf(p)} WHEN 'variable' THEN 'variable' WHEN 'grouped' THEN 'grouped' WHEN 'simple' THEN 'simple' ELSE IF(EXISTS (
    SELECT 1 FROM ${child.from} WHERE own_variation.post_parent = ${p.id} AND ${unindexedText(child.own('post_type'))} = 'product_variation'
  ), 'variable', 'simple') END`;
}
