// The filters to which extensions add values, such as the type `subscription`.
import type { Scope } from '../../model/scope.js';
import { POST_STATUSES } from '../../model/stored-post.js';
import { invalidChoice } from '../../model/values.js';
import { isActive, PLUGINS } from '../../woocommerce/plugins.js';
import { TYPE_OF_TERM } from '../../woocommerce/products/stored.js';
import { sql, type Sql } from '../../wordpress/sql.js';

interface Choice {
  readonly name: 'type' | 'status' | 'stock_status';
  known(scope: Scope): readonly string[];
  /** A SELECT of `value`. */
  inUse(scope: Scope): Sql;
}

const CHOICES: readonly Choice[] = [
  {
    name: 'type',
    known: ({ site }) => [
      ...'simple variable grouped external variation'.split(' '),
      ...PLUGINS.flatMap((plugin) => (isActive(site, plugin) && plugin.productTypes) || []),
    ],
    inUse: ({ table }) => sql`
      SELECT ${TYPE_OF_TERM} AS value FROM ${table('term_taxonomy')} kind JOIN ${table('terms')} term ON term.term_id = kind.term_id
      WHERE kind.taxonomy = 'product_type'`,
  },
  {
    name: 'status',
    known: () => [...POST_STATUSES, 'trash', 'auto-draft'],
    inUse: ({ table }) => sql`SELECT DISTINCT post_status AS value FROM ${table('posts')} WHERE post_type = 'product'`,
  },
  {
    name: 'stock_status',
    known: () => ['instock', 'outofstock', 'onbackorder'],
    inUse: ({ table }) =>
      sql`SELECT DISTINCT meta_value AS value FROM ${table('postmeta')} WHERE meta_key = '_stock_status' AND meta_value <> ''`,
  },
];

async function checkChoice(scope: Scope, choice: Choice, typed: string | undefined): Promise<void> {
  const notAmong = (known: readonly string[]): string | undefined =>
    [typed ?? []].flat().find((value) => !known.includes(value.toLowerCase()));
  if (notAmong(choice.known(scope)) === undefined) return;
  const found = await scope.rows<{ value: string }>(choice.inUse(scope));
  const known = [...new Set([...choice.known(scope), ...found.map(({ value }) => value.toLowerCase())])];
  if (notAmong(known) !== undefined) throw invalidChoice(choice.name, known, notAmong(known));
}

export const checkChoices = (scope: Scope, typed: Partial<Record<Choice['name'], string>>): Promise<unknown> =>
  Promise.all(CHOICES.map((choice) => checkChoice(scope, choice, typed[choice.name])));
