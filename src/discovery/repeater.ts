// The SQL that makes rows of an ACF repeater. `sessions` holds the number of rows, or a flexible field's list of layouts, and
// `sessions_0_heading` a value. A row that was removed can leave its values behind, so only that number says which rows exist.
import { shortNameOf } from '../model/model.js';
import { sql } from '../wordpress/sql.js';
import type { Draft, DraftColumn } from './draft.js';
import type { Field, Keys } from './field.js';
import type { Owner } from './owners.js';

interface Placing {
  readonly relation: string;
  readonly parent: string;
  /** The name of the link from the parent to these rows. */
  readonly back: string;
  readonly isNested: boolean;
  readonly hasLayouts: boolean;
}

const MAX_ROWS = 10_000;

const literal = (text: string): string => sql`${text}`.text;

export const valueInRow = ({ meta }: Owner, key: string): string =>
  `(SELECT meta_value FROM {{${meta.name}}} WHERE ${meta.owner} = this.${meta.owner} AND meta_key = CONCAT(this.key_prefix, ${literal(key)}) LIMIT 1)`;

export function repeaterOf({ meta, orderStorage }: Owner, { key }: Field, placing: Placing): Draft {
  const { relation, parent, back, isNested, hasLayouts } = placing;
  const ownerId = isNested ? `parent.${meta.owner}` : 'parent.id';
  const storedKey = isNested ? `CONCAT(parent.key_prefix, ${literal(key)})` : literal(key);
  const layout = `, SUBSTRING_INDEX(SUBSTRING_INDEX(counted.meta_value, '"', 2 * listed.n), '"', -1) AS layout`;
  const statement = [
    `SELECT ${ownerId} AS ${meta.owner}${isNested ? ', parent.id AS parent_id' : ''}, listed.n AS position, CONCAT(counted.meta_key, '_', listed.n - 1, '_') AS key_prefix${hasLayouts ? layout : ''}`,
    `FROM {{${parent}}} parent`,
    `JOIN {{${meta.name}}} counted ON counted.${meta.owner} = ${ownerId} AND counted.meta_key = ${storedKey}`,
    `JOIN JSON_TABLE(CONCAT('[0', REPEAT(',0', LEAST(REGEXP_SUBSTR(counted.meta_value, '[0-9]+') - 1, ${MAX_ROWS})), ']'),`,
    `  '$[*]' COLUMNS (n FOR ORDINALITY)) listed`,
    `WHERE counted.meta_value REGEXP '^(a:)?[1-9]'\n`,
  ];
  const column = (name: string, keys: Keys): DraftColumn => ({ name, keys });
  return {
    head: {
      relation,
      description: `One row for each row of ${back} in ${shortNameOf(parent)}.`,
      sql: statement.join('\n'),
      requires: orderStorage && { order_storage: orderStorage },
    },
    columns: [
      column('id', { sql: `CONCAT(${meta.owner}, '/', key_prefix)`, personal: false }),
      column(meta.owner, { type: 'integer' }),
      ...(isNested ? [column('parent_id', { personal: false })] : []),
      column('position', { type: 'integer', description: 'From 1.' }),
      column('key_prefix', { personal: false, description: 'What the meta keys of this row start with.' }),
      ...(hasLayouts ? [column('layout', { personal: false })] : []),
    ],
    links: {
      [isNested ? 'parent' : meta.owner.replace(/_id$/, '')]: {
        to: parent,
        by: isNested ? 'parent_id' : meta.owner,
        back,
      },
    },
  };
}
