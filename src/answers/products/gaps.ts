import { idOrNull } from '../../model/meta.js';
import { invalidChoice, listIn } from '../../model/values.js';
import { TAXONOMIES } from '../../woocommerce/products/terms.js';
import type { ProductView } from '../../woocommerce/relations/products.js';
import { setting } from '../../woocommerce/settings.js';
import { sql, type Sql } from '../../wordpress/sql.js';

/** What a product can be missing. A variation shows its product's where it has none. */
const GAPS = {
  sku: (p) => sql`${p.sku} IS NULL`,
  price: (p) => sql`${p.price} IS NULL`,
  image: (p) => sql`COALESCE(${idOrNull(p.meta('_thumbnail_id'))}, ${idOrNull(p.parentMeta('_thumbnail_id'))}) IS NULL`,
  description: (p) => sql`(${p.meta('_variation_description')} IS NULL AND (
    SELECT TRIM(described.post_content) = '' FROM ${p.scope.table('posts')} described WHERE described.ID = ${p.productId}))`,
  // WooCommerce puts a product that has no category in its default one.
  category: ({ scope: { table, site }, productId }) => sql`NOT EXISTS (
    SELECT 1 FROM ${table('term_relationships')} link JOIN ${table('term_taxonomy')} kind ON kind.term_taxonomy_id = link.term_taxonomy_id
    WHERE link.object_id = ${productId} AND kind.taxonomy = ${TAXONOMIES.category} AND kind.term_id <> ${Number(setting(site, 'default_product_cat')) || 0})`,
} satisfies Record<string, (p: ProductView) => Sql>;

/** Those of the named things that the product lacks, comma-separated. */
export function gapsOf(p: ProductView, typed: string): Sql {
  const known = Object.keys(GAPS);
  const tests = [...new Set(listIn(typed))].map((name) => {
    if (!known.includes(name)) throw invalidChoice('Each of missing', known, name);
    return sql`IF(${GAPS[name as keyof typeof GAPS](p)}, ${name}, NULL)`;
  });
  if (tests.length === 0) throw invalidChoice('missing', known);
  return sql`CONCAT_WS(',', ${tests})`;
}
