import { unescape } from 'node:querystring';
import { THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { decoded, invalidChoice } from '../../model/values.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { originalTermOf } from '../plugins.js';

export const TAXONOMIES = { category: 'product_cat', tag: 'product_tag', brand: 'product_brand' };

export type TermKind = keyof typeof TAXONOMIES;

interface Term {
  id: number;
  taxonomy_id: number;
  /** The same in each of the term's languages. */
  original: number;
  parent: number;
  slug: string;
  name: string;
}

/** A slug in another script is stored percent-encoded. */
export const readable = (slug: string): string => unescape(slug).toLowerCase();

/** A test of whether a product is in a term, named by slug, id or name, or in one below it. */
export async function isInTerm(
  scope: Scope,
  kind: TermKind,
  typed: string,
  { taxonomy = TAXONOMIES[kind], inEveryLanguage = false } = {},
): Promise<(productId: Sql) => Sql> {
  const { rows, table } = scope;
  const own = sql`kind.term_taxonomy_id`;
  const original = (inEveryLanguage && originalTermOf(scope, taxonomy, own)) || own;
  const terms = await rows<Term>(sql`
    SELECT term.term_id AS id, ${own} AS taxonomy_id, ${original} AS original, kind.parent, term.slug, term.name
    FROM ${table('term_taxonomy')} kind JOIN ${table('terms')} term ON term.term_id = kind.term_id
    WHERE kind.taxonomy = ${taxonomy}`);
  const wanted = readable(typed.trim());
  const named = terms.filter(({ name }) => decoded(name).toLowerCase() === wanted);
  const root =
    terms.find(({ slug }) => readable(slug) === wanted) ??
    terms.find(({ id }) => String(id) === wanted) ??
    (named.length === 1 ? named[0] : undefined);
  if (!root) throw invalidChoice(kind, terms.map(({ slug }) => readable(slug)).toSorted(), typed);

  const family = new Set([root]);
  for (const member of family)
    terms
      .filter((term) => term.parent === member.id || term.original === member.original)
      .forEach((term) => family.add(term));
  const ids = [...family].map((term) => term.taxonomy_id);
  return (productId) =>
    sql`${productId} IN (SELECT object_id FROM ${table('term_relationships')} WHERE term_taxonomy_id IN (${ids}))`;
}

/** A SELECT with a row for each term (`linked`) and each of its ancestors, itself included. */
export function ancestryIn({ table }: Scope, taxonomies: readonly string[]): Sql {
  // UNION drops repeats, so the walk ends even where a broken import has made a circle of parents.
  return sql`
    WITH RECURSIVE ancestry AS (
      SELECT term_taxonomy_id AS linked, taxonomy, term_id, parent, 1 AS is_direct
      FROM ${table('term_taxonomy')} WHERE taxonomy IN (${taxonomies})
      UNION
      SELECT ancestry.linked, above.taxonomy, above.term_id, above.parent, 0
      FROM ancestry JOIN ${table('term_taxonomy')} above ON above.term_id = ancestry.parent AND above.taxonomy = ancestry.taxonomy
    ) SELECT * FROM ancestry`;
}

/** A SELECT of `product_id` and `term_id`, without repeats. A translated term is given as its original. */
export function termsOfProducts(scope: Scope, kind: TermKind, withAncestors: boolean): Sql {
  const [taxonomy, kinds] = [TAXONOMIES[kind], scope.table('term_taxonomy')];
  const original = originalTermOf(scope, taxonomy, sql`translated.term_taxonomy_id`);
  const termId = original
    ? sql`COALESCE((SELECT original.term_id FROM ${kinds} translated ${THEN_JOIN} ${kinds} original ON original.term_taxonomy_id = ${original}
        WHERE translated.term_id = family.term_id AND translated.taxonomy = ${taxonomy}), family.term_id)`
    : sql`family.term_id`;
  return sql`SELECT DISTINCT link.object_id AS product_id, ${termId} AS term_id FROM (${ancestryIn(scope, [taxonomy])}) family
    JOIN ${scope.table('term_relationships')} link ON link.term_taxonomy_id = family.linked WHERE family.is_direct OR ${withAncestors}`;
}
