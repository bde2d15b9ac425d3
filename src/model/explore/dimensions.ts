// The items of `group_by` go in. Out come the expressions to group by, and the join for one that goes through a link to many.
import { parseDay } from '../../wordpress/calendar.js';
import { localFromUtc } from '../../wordpress/local-time.js';
import { firstWeekday, UNIT_KEYS, UNITS, type Unit } from '../../wordpress/periods.js';
import { allOf, identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import { baseOf, type ColumnType } from '../column.js';
import { itemIn, itemsOf } from '../lists.js';
import { columnOf, type Relation } from '../relation.js';
import { show } from '../show.js';
import { filtered } from './filter.js';
import { findUsedPath, type Context, type Path, type Step } from './paths.js';
import { invalid, quoted } from './request.js';
import { columnIn, comparable, fromOf, limitsOf, openTable, valueAt, type Table } from './tables.js';

export interface Dimension {
  /** As it was sent. */
  readonly key: string;
  readonly path: Path;
  readonly unit?: string;
}

const CYCLES: Readonly<Record<string, (local: Sql) => Sql>> = {
  weekday: (local) => sql`WEEKDAY(${local}) + 1`,
  hour: (local) => sql`HOUR(${local})`,
};

export const TIME_UNITS = [...Object.keys(UNITS), ...Object.keys(CYCLES)];

export function readDimension(context: Context, relation: Relation, key: string): Dimension {
  const [named = '', unit, ...more] = key
    .toLowerCase()
    .split(':')
    .map((part) => part.trim());
  const path = findUsedPath(context, relation, named);
  const { type } = path.column;
  const units = type === 'time' ? TIME_UNITS : type === 'day' ? TIME_UNITS.filter((one) => one !== 'hour') : [];
  if (more.length > 0 || (unit !== undefined && !units.includes(unit)))
    invalid(
      units.length > 0
        ? `After ${path.text}, send one of: ${units.map((one) => `:${one}`).join(', ')}.`
        : `${quoted(key)} has a unit, which only a time or a day takes. Send ${path.text}.`,
    );
  if (path.steps.filter(({ isMany }) => isMany).length + Number(type === 'list') > 1)
    invalid(
      `group_by may go through one link to many, and ${path.text} goes through more. Start from ${path.steps.find(({ isMany }) => isMany)?.to}.`,
    );
  return { key, path, unit };
}

function keyOf({ scope: { site } }: Context, { path, unit }: Dimension, value: Sql): Sql {
  if (unit === undefined) return comparable(value, path.column.type);
  const local = path.column.type === 'time' ? localFromUtc(value, site.timezone) : value;
  return CYCLES[unit]?.(local) ?? UNIT_KEYS[unit as Unit].startOf(sql`DATE(${local})`, firstWeekday(site));
}

/** A group's key, in the form that the sales report gives it. */
export function showKey({ scope }: Context, { path, unit }: Dimension, value: unknown, currency: unknown): unknown {
  const type: ColumnType = path.column.type === 'list' ? 'text' : path.column.type;
  if (unit === undefined || value === null) return show(scope, type, value, currency);
  const text = String(value as string | number);
  return unit in CYCLES ? text : UNIT_KEYS[unit as Unit].shown(parseDay(text.slice(0, 10), 'A group'));
}

/** Where a path fans out: at a link to many, or at its end if that is a list. */
interface Fork {
  readonly id: string;
  readonly before: readonly Step[];
  readonly column: string;
  readonly isList: boolean;
  readonly step?: Step;
}

function forkOf(relation: Relation, { steps, name, column, text }: Path): Fork | undefined {
  const at = steps.findIndex(({ isMany }) => isMany);
  const step = steps[at];
  if (!step) return column.type === 'list' ? { id: text, before: steps, column: name, isList: true } : undefined;
  const isList = columnOf(steps[at - 1]?.target ?? relation, step.by)?.type === 'list';
  return { id: text.split('.', at + 1).join('.'), before: steps.slice(0, at), column: step.by, isList, step };
}

export interface Grouping {
  readonly keys: readonly Sql[];
  /** To follow the root's FROM clause. */
  readonly join: Sql;
  /** The link or list through which a row can be in several groups. */
  readonly overlapsBy?: string;
}

/**
 * A SELECT of each `owner` with each of its groups, once. The owners are the values of the fork's column among the rows that
 * pass the conditions, so that no more of the far side is read than is needed.
 */
async function groupsOfOwners(
  context: Context,
  relation: Relation,
  fork: Fork,
  dimensions: readonly Dimension[],
): Promise<Sql> {
  const { root, where } = await filtered(context, relation, 'owning');
  const value = valueAt(root, { steps: fork.before, name: fork.column });
  const owners = sql`(SELECT DISTINCT ${value} AS value FROM ${await fromOf(context, root)} WHERE ${where}) owners`;
  const from = fork.isList ? sql`${owners} JOIN ${itemsOf(sql`owners.value`, sql`items`)} ON TRUE` : owners;
  const [owner, near] = fork.isList
    ? [sql`MD5(owners.value)`, itemIn(sql`items`)]
    : [sql`owners.value`, sql`owners.value`];
  const listOf = (keys: readonly Sql[]): Sql[] => [
    sql`${owner} AS owner`,
    ...keys.map((key, index) => sql`${key} AS ${identifier(`key${index}`)}`),
  ];
  const { step } = fork;
  if (!step) return sql`SELECT DISTINCT ${listOf(dimensions.map(() => near))} FROM ${from}`;

  const ways = step.on.map(async (on) => {
    const far = openTable(step.target, 'far');
    const keys = dimensions.map((dimension) => {
      const { steps, name } = dimension.path;
      return keyOf(context, dimension, valueAt(far, { steps: steps.slice(fork.before.length + 1), name }));
    });
    const isLinked = sql`${columnIn(far, on)} = ${near}`;
    const limits = allOf(...limitsOf(far, step));
    return sql`SELECT DISTINCT ${listOf(keys)} FROM ${from} JOIN ${await fromOf(context, far, isLinked)} WHERE ${limits}`;
  });
  return joinSql(await Promise.all(ways), ' UNION ');
}

export async function groupingOf(context: Context, root: Table, dimensions: readonly Dimension[]): Promise<Grouping> {
  const { relation } = root;
  const forked = dimensions.filter(({ path }) => forkOf(relation, path));
  const [fork, ...others] = forked.flatMap(({ path }) => forkOf(relation, path) ?? []);
  const other = others.find(({ id }) => id !== fork?.id);
  if (other)
    invalid(
      `group_by may go through one link to many, and this goes through ${fork?.id} and ${other.id}. Ask for each in its own call.`,
    );
  const amount = forked.find(({ path }) => baseOf(path.column.type) === 'money' && path.relation.hasCurrency);
  if (amount)
    invalid(
      `${amount.path.text} can be in several currencies. Start from ${amount.path.relation.name} to group by it.`,
    );
  const keys = dimensions.map((dimension) =>
    forked.includes(dimension)
      ? sql`forked.${identifier(`key${forked.indexOf(dimension)}`)}`
      : keyOf(context, dimension, valueAt(root, dimension.path)),
  );
  if (!fork) return { keys, join: sql`` };
  const value = valueAt(root, { steps: fork.before, name: fork.column });
  const groups = await groupsOfOwners(context, relation, fork, forked);
  return {
    keys,
    join: sql`LEFT JOIN (${groups}) forked ON forked.owner = ${fork.isList ? sql`MD5(${value})` : value}`,
    overlapsBy: fork.id,
  };
}
