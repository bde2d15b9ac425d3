import type { Columns, Stored } from '../../model/column.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { sql } from '../../wordpress/sql.js';
import { isLive, storedProduct } from '../products/stored.js';
import { ancestryIn, TAXONOMIES } from '../products/terms.js';

const COLUMNS = {
  product_id: {
    type: 'integer',
    notNull: true,
    meaning: 'The product. A variation has none of its own: join on its parent_id.',
    sql: () => sql`link.object_id`,
  },
  kind: {
    type: 'text',
    notNull: true,
    meaning: 'category, tag or brand.',
    sql: () => sql`ELT(FIELD(family.taxonomy, ${Object.values(TAXONOMIES)}), ${Object.keys(TAXONOMIES)})`,
  },
  term_id: { type: 'integer', notNull: true, meaning: "The term's id.", sql: () => sql`term.term_id` },
  slug: {
    type: 'text',
    notNull: true,
    meaning: 'Its slug. WordPress stores one in another script percent-encoded.',
    sql: () => sql`term.slug`,
  },
  name: { type: 'name', notNull: true, meaning: 'Its name.', sql: () => sql`term.name` },
  is_direct: {
    type: 'boolean',
    notNull: true,
    meaning: 'Whether the product is in this term itself, and not only in one below it.',
    sql: () => sql`MAX(family.is_direct)`,
  },
} satisfies Columns<Stored>;

export const productTerms: StoredRelation<Stored, typeof COLUMNS> = {
  oneRowFor: 'each product and each of its categories, tags and brands, with their ancestors, once',
  columns: COLUMNS,
  meta: { table: () => 'termmeta', id: COLUMNS.term_id.sql },
  links: { product: toOne('shop.products', 'product_id') },
  source(scope) {
    const { table } = scope;
    const p = storedProduct(scope, 'p');
    const family = ancestryIn(scope, Object.values(TAXONOMIES));
    return {
      row: { scope },
      from: () => sql`(${family}) family
        JOIN ${table('term_relationships')} link ON link.term_taxonomy_id = family.linked
        JOIN ${p.from} ON ${p.id} = link.object_id JOIN ${table('terms')} term ON term.term_id = family.term_id`,
      where: sql`p.post_type = 'product' AND ${isLive(p)}`,
      groupBy: sql`link.object_id, family.taxonomy, term.term_id`,
    };
  },
};
