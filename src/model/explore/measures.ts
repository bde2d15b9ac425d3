// A measure such as `sum:total` goes in. Out come its type and its aggregate, or a refusal where it would mislead.
import { sql, type Sql } from '../../wordpress/sql.js';
import { baseOf, isNumeric, type ColumnType } from '../column.js';
import type { Relation } from '../relation.js';
import { findUsedPath, withOneValue, type Context, type Path } from './paths.js';
import { invalid, quoted } from './request.js';
import { comparable, valueAt, type Table } from './tables.js';

export interface Measure {
  /** In its one spelling. */
  readonly name: string;
  readonly type: ColumnType;
  /** Absent for `count`. */
  readonly path?: Path;
  /** Whether it adds values up, so that a row which is met twice would count twice. */
  readonly adds?: boolean;
  aggregateIn(root: Table): Sql;
}

interface Kind {
  aggregate(value: Sql): Sql;
  typeOf(type: ColumnType): ColumnType;
  readonly adds?: boolean;
}

const KINDS: Readonly<Record<string, Kind>> = {
  sum: {
    aggregate: (value) => sql`SUM(${value})`,
    typeOf: (type) => (type === 'boolean' ? 'integer' : type),
    adds: true,
  },
  avg: { aggregate: (value) => sql`AVG(${value})`, typeOf: (type) => (type === 'money' ? type : 'number'), adds: true },
  min: { aggregate: (value) => sql`MIN(${value})`, typeOf: (type) => type },
  max: { aggregate: (value) => sql`MAX(${value})`, typeOf: (type) => type },
  distinct: { aggregate: (value) => sql`COUNT(DISTINCT ${value})`, typeOf: () => 'integer' },
};

const SPELLINGS = ['count', ...Object.keys(KINDS).map((kind) => `${kind}:PATH`)].join(', ');

export const isMeasure = (typed: string): boolean => /^\s*(count\s*$|(sum|avg|min|max|distinct)\s*:)/i.test(typed);

export function readMeasure(context: Context, relation: Relation, typed: string, argument = 'measures'): Measure {
  if (!isMeasure(typed)) invalid(`${quoted(typed)} is not a measure. In ${argument}, send one of: ${SPELLINGS}.`);
  const [word = '', ...rest] = typed
    .toLowerCase()
    .split(':')
    .map((part) => part.trim());
  const kind = KINDS[word];
  if (!kind) return { name: 'count', type: 'integer', aggregateIn: () => sql`COUNT(*)` };

  const path = findUsedPath(context, relation, rest.join(':'));
  const { type } = path.column;
  const name = `${word}:${path.text}`;
  if (kind.adds && path.steps.length > 0)
    invalid(
      `${name} is over a link, and would count a row once for each row that is linked to it. Start from ${path.relation.name} and send ${word}:${path.name}.`,
    );
  if (type === 'list' || (kind.adds && !isNumeric(type) && type !== 'boolean'))
    invalid(
      `${path.text} is of the type ${baseOf(type)}, which has no ${word}. ${type === 'list' ? 'Put it in group_by to count by its items.' : 'Send count, or min, max or distinct of it.'}`,
    );
  withOneValue(path);
  return {
    name,
    type: kind.typeOf(type),
    path,
    adds: kind.adds,
    aggregateIn: (root) => kind.aggregate(comparable(valueAt(root, path), type)),
  };
}
