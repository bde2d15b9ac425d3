import { stringify } from 'yaml';
import type { Files } from './cli.js';

export const object = (properties: object = {}, more: object = {}) => ({ type: 'object', properties, ...more });

const rowsOf = (properties: object) =>
  object({ rows: { type: 'array', items: object(properties) }, has_more: { type: 'boolean' } });

export const manifest = (name: string, more: object = {}) => ({
  slug: `t/${name}`,
  label: name,
  description: 'An ability for a test.',
  capability: 'manage_options',
  pii_fields: [],
  input_schema: object(),
  output_schema: { type: 'object' },
  ...more,
});

/** The files of `t/NAME`. `handler` is the source of a function. */
export const ability = (name: string, handler: string, more: object = {}, folder = 'abilities.d'): Files => ({
  [`${folder}/${name}.yaml`]: manifest(name, { handler: `./${name}.ts`, ...more }),
  [`${folder}/${name}.ts`]: `import { AbilityError } from 'flavor-mcp';\nexport default ${handler};\n`,
});

export const sqlAbility = (name: string, sql: string, columns: object, more: object = {}): Files => ({
  [`abilities.d/${name}.yaml`]: manifest(name, { sql, output_schema: rowsOf(columns), ...more }),
});

/** Runs for minutes, and is one plain read. */
export const SLOW_QUERY =
  'SELECT COUNT(*) AS n FROM wp_postmeta a, wp_postmeta b, wp_postmeta c, wp_postmeta d, wp_postmeta e WHERE a.meta_id + b.meta_id + c.meta_id + d.meta_id > e.meta_id';

export const slowAbility = (name: string, more: object = {}) =>
  ability(name, `async (_, { db }) => ({ rows: await db.raw('${SLOW_QUERY}') })`, more);

/** `t/explore`, which reaches every relation. */
export const exploring = (patterns = ['*'], name = 'explore'): Files => ({
  [`abilities.d/${name}.yaml`]: {
    slug: `t/${name}`,
    label: 'Explore',
    description: 'Any question.',
    capability: 'manage_options',
    explore: patterns,
  },
});

/** One file of several declarations. */
export const declaring = (name: string, ...documents: object[]): Files => ({
  [`abilities.d/${name}.yaml`]: documents.map((document) => stringify(document)).join('---\n'),
});
