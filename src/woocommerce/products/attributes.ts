// The attributes that products declare for their variations. Any other meta of a line can hold what a customer typed.
import { metaOf } from '../../model/meta.js';
import type { Scope } from '../../model/scope.js';
import { invalidChoice } from '../../model/values.js';
import { convertible } from '../../wordpress/collations.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { originalTermOf } from '../plugins.js';
import { readable } from './terms.js';

const ON_A_VARIATION = 'attribute_';

export interface Attribute {
  readonly name: string;
  /** What a line keeps it under: `pa_size` for a global attribute, and `size` for a product's own. */
  readonly keys: readonly string[];
  /** For the slug of each value that is a translation, its original's. */
  readonly originals?: ReadonlyMap<string, string>;
}

export const nameOfKey = (key: string): string => readable(key).replace(/^pa_/, '');

/** A global attribute's value is stored as a slug, and a product's own as text. */
export const slugOf = (value: Sql): Sql => sql`LOWER(REPLACE(${value}, ' ', '-'))`;

export async function readAttributes({ rows, table }: Scope): Promise<Attribute[]> {
  const found = await rows<{ name: string }>(
    sql`SELECT DISTINCT meta_key AS name FROM ${table('postmeta')} WHERE meta_key LIKE ${'attribute\\_%'} ORDER BY 1`,
  );
  const keys = found.map(({ name }) => name.slice(ON_A_VARIATION.length));
  return [...Map.groupBy(keys, nameOfKey)].map(([name, own]) => ({ name, keys: own }));
}

export async function chooseAttribute(scope: Scope, typed: string | undefined): Promise<Attribute> {
  const known = await readAttributes(scope);
  const wanted = nameOfKey(typed?.trim().replaceAll(' ', '-') ?? '');
  const attribute = known.find(({ name }) => name === wanted);
  if (!attribute)
    throw invalidChoice(
      typed === undefined ? 'by_attribute' : 'The attribute',
      known.map(({ name }) => name),
      typed,
    );
  return { ...attribute, originals: await readOriginals(scope, attribute) };
}

async function readOriginals(scope: Scope, { keys }: Attribute): Promise<Map<string, string>> {
  const taxonomy = keys.find((key) => key.startsWith('pa_'));
  const original = taxonomy && originalTermOf(scope, taxonomy, sql`kind.term_taxonomy_id`);
  if (!original) return new Map();
  const terms = await scope.rows<{ id: number; original: number; slug: string }>(sql`
    SELECT kind.term_taxonomy_id AS id, ${original} AS original, term.slug
    FROM ${scope.table('term_taxonomy')} kind JOIN ${scope.table('terms')} term ON term.term_id = kind.term_id WHERE kind.taxonomy = ${taxonomy}`);
  const slugs = new Map(terms.map(({ id, slug }) => [Number(id), slug]));
  const pairs = terms.map((term) => [term.slug, slugs.get(Number(term.original)) ?? term.slug] as const);
  return new Map(pairs.filter(([own, other]) => own !== other));
}

/** A value in any language as the original's. */
export const untranslated = ({ originals }: Attribute, value: Sql): Sql =>
  originals?.size
    ? sql`COALESCE(ELT(FIELD(${value}, ${[...originals.keys()]}), ${[...originals.values()]}), ${value})`
    : value;

/** Whether a line's meta under `key` is an attribute of the variation that it sold. */
export function isDeclared(scope: Scope, key: string | Sql, productId: Sql, variationId: Sql): Sql {
  // Within the key's own entry of the serialized list, `is_variation` comes before the next entry's name.
  const entry = sql`SUBSTRING_INDEX(SUBSTRING_INDEX(${metaOf(scope, 'postmeta', productId, '_product_attributes')}, CONCAT('"', ${key}, '";a:'), -1), '}', 1)`;
  const hasEntry = sql`LOCATE(CONCAT('"', ${key}, '";a:'), ${metaOf(scope, 'postmeta', productId, '_product_attributes')})`;
  return sql`(${variationId} > 0 AND (LEFT(${key}, 3) = 'pa_' OR ${hasEntry} AND ${entry} REGEXP '"is_variation";([bi]:1|s:1:"1")'))`;
}

/** Whether a product is described by one of these values of a global attribute. */
export const hasAttributeTerm = (
  { table }: Scope,
  { keys }: Attribute,
  productId: Sql,
  slugs: readonly Sql[],
): Sql => sql`${productId} IN (
  SELECT link.object_id FROM ${table('term_taxonomy')} kind JOIN ${table('terms')} term ON term.term_id = kind.term_id
  JOIN ${table('term_relationships')} link ON link.term_taxonomy_id = kind.term_taxonomy_id WHERE kind.taxonomy IN (${keys}) AND term.slug IN (${slugs}))`;

/** A SELECT of `value`: the slugs that products offer. */
export const valuesOf = ({ table }: Scope, { keys }: Attribute): Sql => sql`
  SELECT NULLIF(${slugOf(convertible(sql`LEFT(meta_value, 100)`))}, '') AS value FROM ${table('postmeta')} WHERE meta_key IN (${keys.map((key) => ON_A_VARIATION + key)})
  UNION ALL SELECT term.slug FROM ${table('terms')} term JOIN ${table('term_taxonomy')} kind ON kind.term_id = term.term_id WHERE kind.taxonomy IN (${keys})`;
