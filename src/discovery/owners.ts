// The kinds of row that have meta. One goes in, and out come its fields: those that ACF defines, and the keys that its rows share.
import { WORDPRESS_META, type MetaSchema } from '../model/meta.js';
import { THEN_JOIN } from '../model/planner.js';
import type { Scope } from '../model/scope.js';
import { isHarmlessName } from '../model/privacy/content.js';
import { isUserOfSite } from '../model/sources/users.js';
import { ORDER_META } from '../woocommerce/meta-tables.js';
import { ORDER } from '../woocommerce/orders/stored.js';
import { lacksWooCommerce } from '../woocommerce/plugins.js';
import { storageOf, type OrderStorage } from '../woocommerce/settings.js';
import { identifier, joinSql, oneOf, sql, type Sql } from '../wordpress/sql.js';
import { INTERNAL_KEYS } from './covered.js';
import type { Field } from './field.js';
import { MAX_CHARACTERS, type Sample } from './sample.js';
import { isSecretField } from './judge.js';
import type { Survey } from './survey.js';

export interface Owner {
  readonly meta: MetaSchema;
  /** A SELECT of each row's `id`. */
  readonly ids: Sql;
  /** None for the users. */
  readonly postTypes: readonly string[];
  /** Whether each row is about one person, so that even a number of it is theirs. */
  readonly isOfPeople?: boolean;
  readonly orderStorage?: OrderStorage;
  readonly internalKeys: RegExp;
}

/** Only the meta of the newest rows is read, so that a large site takes no longer. */
export const NEWEST_ROWS = 2000;
const MAX_KEYS = 3000;
const MAX_VALUES = 100;
/** Each statement reads all the meta of those rows, so it samples many fields. Their values must fit into memory. */
const FIELDS_AT_ONCE = 50;
/** A key that fewer rows have can be a secret or a person's name. */
const SEVERAL = 3;

export const postsOf = ({ table }: Scope, ...postTypes: string[]): Owner => ({
  meta: WORDPRESS_META.postmeta,
  ids: sql`SELECT ID AS id FROM ${table('posts')} WHERE post_type IN (${postTypes}) AND post_status NOT IN ('trash', 'auto-draft')`,
  postTypes,
  internalKeys: INTERNAL_KEYS.posts,
});

/** Our relations that a site can extend, by their names. */
export function extensibleOwners(scope: Scope): [relation: string, owner: Owner][] {
  const { table } = scope;
  const orderStorage = storageOf(scope);
  const orders = {
    ...postsOf(scope, ORDER),
    ...(orderStorage === 'hpos' && {
      meta: ORDER_META,
      ids: sql`SELECT id FROM ${table('wc_orders')} WHERE type = ${ORDER} AND status NOT IN ('trash', 'auto-draft')`,
    }),
    isOfPeople: true,
    orderStorage,
    internalKeys: INTERNAL_KEYS.orders,
  };
  const products = { ...postsOf(scope, 'product', 'product_variation'), internalKeys: INTERNAL_KEYS.products };
  const users = {
    meta: WORDPRESS_META.usermeta,
    ids: sql`SELECT u.ID AS id FROM ${table('users')} u WHERE ${isUserOfSite(scope)}`,
    postTypes: [],
    isOfPeople: true,
    internalKeys: INTERNAL_KEYS.users,
  };
  return Object.entries<Owner>({
    ...(!lacksWooCommerce(scope.site) && { 'shop.orders': orders, 'shop.products': products }),
    'site.posts': postsOf(scope, 'post', 'page'),
    'site.users': users,
  });
}

export const newestOf = ({ ids }: Owner): Sql => sql`(${ids} ORDER BY id DESC LIMIT ${NEWEST_ROWS}) newest`;

const filledMetaOf = ({ table }: Scope, owner: Owner): Sql => sql`
  ${newestOf(owner)} ${THEN_JOIN} ${table(owner.meta.name)} m ON m.${identifier(owner.meta.owner)} = newest.id AND m.meta_value <> ''`;

export interface KeyInUse {
  readonly name: string;
  /** How many rows have a value under it. */
  readonly owners: number;
  readonly values: number;
  /** The definition that it names, if it is ACF's companion of another key. */
  readonly reference: string | null;
}

export interface Meta {
  readonly owner: Owner;
  readonly fields: readonly Field[];
  readonly keys: readonly KeyInUse[];
}

/** A repeater that PHP defines leaves `rows` and `rows_0_name`. */
function fieldsFrom(keys: readonly string[]): Field[] {
  const repeaters = keys.filter((key) => keys.some((other) => other.startsWith(`${key}_0_`)));
  const byRepeater = Map.groupBy(keys, (key) => repeaters.toSorted().find((one) => isInRowOf(one, key)));
  return (byRepeater.get(undefined) ?? []).map((key) => {
    const inner = byRepeater.get(key)?.map((one) => one.slice(key.length).replace(/^_\d+_/, ''));
    return { key, inner: inner && fieldsFrom([...new Set(inner)]) };
  });
}

const isInRowOf = (repeater: string, key: string): boolean =>
  key.startsWith(repeater) && /^_\d+_./.test(key.slice(repeater.length));

export async function readMeta({ scope, definitions }: Survey, owner: Owner): Promise<Meta> {
  const keys = await scope.rows<KeyInUse>(sql`
    SELECT m.meta_key AS name, COUNT(DISTINCT newest.id) AS owners, COUNT(*) AS ${identifier('values')},
      MAX(IF(LEFT(m.meta_value, 6) = 'field_', LEFT(m.meta_value, 200), NULL)) AS reference
    FROM ${filledMetaOf(scope, owner)} WHERE m.meta_key <> ''
    GROUP BY m.meta_key ORDER BY owners DESC, name LIMIT ${MAX_KEYS}`);
  const references = new Map(
    keys.flatMap(({ name, reference }) => (reference && name[0] === '_' ? [[name, reference]] : [])),
  );
  const defined = definitions.fieldsOf(owner.postTypes, references);
  const isDefined = (name: string): boolean =>
    defined.some(
      ({ key, inner }) =>
        key.toLowerCase() === name.toLowerCase() || (inner && (isInRowOf(key, name) || name === `_${key}_layout_meta`)),
    );
  // A user's roles and screen settings are under each site's prefix.
  const basePrefix = scope.site.table('blogs').replace(/blogs$/, '');
  const isInternal = (name: string): boolean =>
    owner.internalKeys.test(name) ||
    references.has(name) ||
    (owner.postTypes.length === 0 && name.startsWith(basePrefix));
  const shared = keys
    .filter(({ name, owners }) => owners >= SEVERAL && !isInternal(name) && !isDefined(name) && isHarmlessName(name))
    .map(({ name }) => name);
  return {
    owner,
    keys,
    fields: [...defined, ...fieldsFrom(shared.toSorted())].filter((field) => !isSecretField(field)),
  };
}

/** Each field with a sample of the values under its keys. The rarest values are taken, since the odd one out is what matters. */
export async function* withSamples<Stored extends { readonly keys: readonly KeyInUse[] }>(
  scope: Scope,
  owner: Owner,
  fields: readonly Stored[],
): AsyncGenerator<[Stored, Sample]> {
  for (let start = 0; start < fields.length; start += FIELDS_AT_ONCE) {
    const some = fields.slice(start, start + FIELDS_AT_ONCE);
    const names = some.map(({ keys }) => keys.map(({ name }) => name));
    const cases = names.map((own, index) => sql`WHEN ${oneOf(sql`m.meta_key`, own)} THEN ${index}`);
    const found = await scope.rows<{ field: number; value: string; n: number }>(sql`
      SELECT field, value, n FROM (
        SELECT field, value, n, ROW_NUMBER() OVER (PARTITION BY field ORDER BY n) AS place FROM (
          SELECT CASE ${joinSql(cases, ' ')} END AS field, LEFT(m.meta_value, ${MAX_CHARACTERS}) AS value, COUNT(*) AS n
          FROM ${filledMetaOf(scope, owner)} WHERE ${oneOf(sql`m.meta_key`, names.flat())} GROUP BY 1, 2) counted) placed
      WHERE place <= ${MAX_VALUES}`);
    for (const [index, stored] of some.entries()) {
      const own = found.filter(({ field }) => field === index);
      yield [stored, { values: own.map(({ value }) => value), rows: own.reduce((sum, { n }) => sum + n, 0) }];
    }
  }
}
