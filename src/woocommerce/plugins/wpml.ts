import { THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Plugin } from './plugin.js';

const TABLE = 'icl_translations';

const PRODUCTS = ['post_product', 'post_product_variation'];

/** The languages of one product or term share a `trid`. */
function familyOf({ site, table }: Scope, types: readonly string[], id: Sql | number): Sql | undefined {
  if (!site.hasTable(TABLE)) return undefined;
  return sql`SELECT other.element_id FROM ${table(TABLE)} own ${THEN_JOIN} ${table(TABLE)} other ON other.trid = own.trid
    WHERE own.element_type IN (${types}) AND own.element_id = ${id}`;
}

/** The original is the one that was translated from no other. */
function originalIn(scope: Scope, types: readonly string[], id: Sql): Sql | undefined {
  const family = familyOf(scope, types, id);
  return family && sql`COALESCE((${family} AND COALESCE(other.source_language_code, '') = '' LIMIT 1), ${id})`;
}

export const wpml: Plugin = {
  name: 'WPML',
  folders: ['sitepress-multilingual-cms', 'woocommerce-multilingual'],
  effect:
    "The sales of a translated product, category, tag, brand or attribute value belong to the original, and a report's filter finds every language. An order's own lines keep the translation that was bought.",
  originalOf: (scope, id) => originalIn(scope, PRODUCTS, id),
  originalTermOf: (scope, taxonomy, id) => originalIn(scope, [`tax_${taxonomy}`], id),
  translationsOf: (scope, id) => familyOf(scope, PRODUCTS, id),
};
