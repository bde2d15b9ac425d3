// What an answer must say beside its rows, so that a true figure does not mislead.
import { distance } from 'fastest-levenshtein';
import { cutAt } from '../../wordpress/markup.js';
import { sql } from '../../wordpress/sql.js';
import type { ColumnType } from '../column.js';
import { itemIn, itemsOf } from '../lists.js';
import type { Relation } from '../relation.js';
import { show } from '../show.js';
import { keepsEmpty, valuesOf } from './conditions.js';
import { filtered } from './filter.js';
import type { Measure } from './measures.js';
import { findLinks, findPath, type Context, type Path } from './paths.js';
import { quoted, type Condition, type Operator } from './request.js';
import { columnIn, comparable, fromOf, openTable } from './tables.js';

/** Each condition on rows, with the links that lead from the question's relation to where its path starts. */
function conditionsIn({ request }: Context): { prefix: string; condition: Condition }[] {
  const { where = [], any = [], has = [], has_no: hasNo = [] } = request;
  return [{ link: '', where: [...where, ...any] }, ...has, ...hasNo].flatMap(({ link, where: own = [] }) =>
    own.map((condition) => ({ prefix: link.trim().toLowerCase(), condition })),
  );
}

export function cautionsOn(context: Context, relation: Relation, measures: readonly Measure[]): string[] {
  const tested = conditionsIn(context).map(({ prefix, condition }) =>
    [prefix || [], condition.column.trim().toLowerCase()].flat().join('.'),
  );
  const added = measures.flatMap(({ adds, path }) => (adds && path ? path.name : []));
  return (relation.cautions ?? [])
    .filter(
      ({ columns = added, unless = [] }) =>
        columns.some((name) => added.includes(name)) && !unless.some((path) => tested.includes(path)),
    )
    .map(({ text }) => text.trim());
}

/** How many different values are looked through, how many of them are named, and how many of those asked for are checked. */
const CANDIDATES = 2000;
const NEAREST = 8;
const MOST_CHECKED = 6;
const LONGEST = 100;

interface Asked {
  readonly path: Path;
  readonly typed: string;
}

async function isInSomeRow(context: Context, { path, typed }: Asked): Promise<boolean> {
  const is = path.column.type === 'list' ? 'contains' : '=';
  const request = { date_basis: context.request.date_basis, where: [{ column: path.name, is, value: typed }] } as const;
  const { root, where } = await filtered({ ...context, request }, path.relation);
  const found = await context.scope.rows(sql`SELECT 1 FROM ${await fromOf(context, root)} WHERE ${where} LIMIT 1`);
  return found.length > 0;
}

async function nearestTo(context: Context, { path, typed }: Asked): Promise<string> {
  const { scope } = context;
  const table = openTable(path.relation, 't');
  const { type } = path.column;
  const own = comparable(columnIn(table, path.name), type);
  const [value, items] =
    type === 'list' ? [itemIn(sql`items`), sql`JOIN ${itemsOf(own, sql`items`)} ON TRUE`] : [own, sql``];
  const found = await scope.rows<{ value: string }>(sql`
    SELECT DISTINCT LEFT(${value}, ${LONGEST}) AS value FROM ${await fromOf(context, table)} ${items}
    WHERE ${value} <> '' LIMIT ${CANDIDATES}`);
  const wanted = typed.slice(0, LONGEST).toLowerCase();
  const costOf = (text: string): number =>
    text.toLowerCase().includes(wanted) ? 0 : distance(wanted, text.toLowerCase());
  const nearest = found
    .map((row) => String(show(scope, type === 'list' ? 'text' : type, row.value, null)))
    .toSorted((a, b) => costOf(a) - costOf(b) || a.localeCompare(b))
    .slice(0, NEAREST);
  const listing =
    nearest.length > 0
      ? `The nearest values are: ${nearest.map((text) => JSON.stringify(cutAt(text, 60))).join(', ')}.`
      : 'No row has a value there.';
  return `No row of ${path.relation.name} has the ${path.name} ${quoted(typed)}. ${listing}`;
}

/** The operators that name whole values of a column of each type. */
const NAMING: Partial<Record<ColumnType, readonly Operator[]>> = {
  text: ['=', '!=', 'in', 'not in'],
  name: ['=', '!=', 'in', 'not in'],
  list: ['contains'],
};

/**
 * Each text that the question names and that no row has, with those that are nearest. An answer with rows can hide one too:
 * `status != "canceled"` keeps every cancelled order.
 */
export async function missingValues(context: Context, relation: Relation, isEmpty: boolean): Promise<string[]> {
  const { where = [], has = [] } = context.request;
  const required = [...where, ...has.flatMap((one) => one.where ?? [])];
  const asked = conditionsIn(context).flatMap(({ prefix, condition }): Asked[] => {
    const start = prefix === '' ? relation : (findLinks(context, relation, prefix).at(-1)?.target ?? relation);
    const path = findPath(context, start, condition.column);
    if (path.column.class || !NAMING[path.column.type]?.includes(condition.is)) return [];
    const values = valuesOf(condition);
    const isProvedByRows = required.includes(condition) && !keepsEmpty(condition) && values.length === 1;
    // Without its period, such a relation is worked out for all time.
    const isSkipped = !isEmpty && (isProvedByRows || path.relation.periodColumns !== undefined);
    return isSkipped ? [] : values.map((typed) => ({ path, typed }));
  });
  const notices: string[] = [];
  for (const one of asked.slice(0, MOST_CHECKED))
    if (!(await isInSomeRow(context, one))) notices.push(await nearestTo(context, one));
  return notices;
}
