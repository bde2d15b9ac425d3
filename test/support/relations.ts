import { execFileSync } from 'node:child_process';
import { object, sqlAbility } from './abilities.js';
import { MAIN } from './cli.js';

export interface Described {
  name: string;
  full_name: string;
  key: string | null;
  columns: { name: string; type: string; class: string; in_star: boolean }[];
  links: { name: string; to: string; many: boolean }[];
}

export const SHIPPED: Described[] = JSON.parse(
  execFileSync(process.execPath, [MAIN, 'relations', '--format', 'json'], { encoding: 'utf8', cwd: '/' }),
).relations;

export const RELATIONS = SHIPPED.filter(({ full_name: name }) => name.startsWith('shop.'));

export const namesIn = ({ columns }: Described, ...classes: string[]) =>
  columns.filter((column) => classes.length === 0 || classes.includes(column.class)).map(({ name }) => name);

const text = { type: 'string', description: 'A text.' };
export const PERIOD = object({ date_from: text, date_to: text, date_basis: text });

/** Any value passes, so a test sees what the engine made of it. */
export const untyped = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, {}]));

/** `t/NAME` gives every row and column of a relation. */
export const wholeRelations = () =>
  Object.assign(
    {},
    ...RELATIONS.map((relation) =>
      sqlAbility(
        relation.name.replace('_', '-'),
        `SELECT ${['*', ...relation.columns.flatMap(({ name, in_star: isStarred }) => (isStarred ? [] : name))].join(', ')} FROM {{shop.${relation.name}}}`,
        untyped(namesIn(relation)),
        {
          pii_fields: namesIn(relation, 'personal'),
          input_schema: PERIOD,
          max_rows: 10_000,
        },
      ),
    ),
  );

/** Adds a capability to a user's own stored list. */
export const grant = (
  shop: { sql: (text: string, values: unknown[]) => Promise<any> },
  logins: string[],
  capability: string,
  base = 'wp_',
  prefix = base,
) =>
  shop.sql(
    `UPDATE ${base}usermeta SET meta_value = CONCAT('a:', SUBSTRING_INDEX(SUBSTRING(meta_value, 3), ':', 1) + 1,
       ':{s:${capability.length}:"${capability}";b:1;', SUBSTRING(meta_value, LOCATE('{', meta_value) + 1))
     WHERE meta_key = '${prefix}capabilities' AND user_id IN (SELECT ID FROM ${base}users WHERE user_login IN (?))`,
    [logins],
  );
