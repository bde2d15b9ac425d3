// A question's `where`, `any`, `has` and `has_no` go in. Out comes a table, and the condition that its rows must meet.
import { allOf, anyOf, identifier, sql, type Sql } from '../../wordpress/sql.js';
import type { ColumnInfo } from '../column.js';
import { itemIn, itemsOf } from '../lists.js';
import { withoutAntiJoin } from '../planner.js';
import { columnOf, type Relation } from '../relation.js';
import { keepsEmpty, testOf, type Operand } from './conditions.js';
import { findLinks, findUsedPath, withOneValue, type Context, type Path, type Step } from './paths.js';
import type { Condition } from './request.js';
import { columnIn, fromOf, limitsOf, openTable, tableAt, valueAt, type Table } from './tables.js';

export interface Filtered {
  readonly root: Table;
  readonly where: Sql;
}

const operandAt = (root: Table, path: Path): Operand => ({
  name: path.text,
  type: path.column.type,
  value: valueAt(root, path),
});

/** With `mustHold`, every row passes it, so its table may look for no others. */
function conditionOn(context: Context, root: Table, condition: Condition, mustHold: boolean): Sql {
  const find = (typed: string): Path =>
    withOneValue(findUsedPath(context, root.relation, typed), ', or put this condition in has');
  const path = find(condition.column);
  const other = condition.other === undefined ? undefined : operandAt(root, find(condition.other));
  const { sql: test, lookups = [] } = testOf(context.scope.site, operandAt(root, path), condition, other);
  if (mustHold && !keepsEmpty(condition))
    tableAt(root, path.steps, true).lookups.push(
      ...lookups.map((lookup): Table['lookups'][number] => [path.name, lookup]),
    );
  return test;
}

/** Run as a join, an IN over any other value can keep every row on MySQL: `query/semijoins.ts` says how. */
const mayRunAsJoin = ({ scope }: Context, by: ColumnInfo | undefined): boolean =>
  scope.site.isMariaDb || (by?.type === 'integer' && by.notNull === true);

/**
 * Whether these links lead from the table's row to one that meets the conditions. No subquery names the outer row, so the
 * planner can run each once and probe its result, which a link by a column with no index needs.
 */
async function leadsTo(
  context: Context,
  near: Table,
  [step, ...rest]: readonly Step[],
  conditions: readonly Condition[],
): Promise<Sql> {
  if (!step) return allOf(...conditions.map((condition) => conditionOn(context, near, condition, true)));
  const own = columnIn(near, step.by);
  const by = columnOf(near.relation, step.by);
  const isList = by?.type === 'list';
  const items = identifier(`${near.alias}_items`);
  const ways = step.on.map(async (on) => {
    const far = openTable(step.target, `${near.alias}_has`);
    const [key, where] = [
      columnIn(far, on),
      allOf(...limitsOf(far, step), await leadsTo(context, far, rest, conditions)),
    ];
    const value = isList ? itemIn(items) : own;
    if (!isList) {
      const test = sql`${value} IN (SELECT ${key} FROM ${await fromOf(context, far)} WHERE ${where})`;
      return mayRunAsJoin(context, by) ? test : sql`COALESCE(${test}, FALSE)`;
    }
    return sql`(SELECT 1 FROM ${itemsOf(own, items)} JOIN ${await fromOf(context, far, sql`${key} = ${value}`)} WHERE ${where} LIMIT 1) IS NOT NULL`;
  });
  return anyOf(await Promise.all(ways));
}

export async function filtered(context: Context, relation: Relation, alias = 't'): Promise<Filtered> {
  const { where = [], any = [], has = [], has_no: hasNo = [] } = context.request;
  const root = openTable(relation, alias);
  const own = [
    ...where.map((condition) => conditionOn(context, root, condition, true)),
    any.length > 0 && anyOf(any.map((condition) => conditionOn(context, root, condition, any.length === 1))),
  ];
  const linked = [...has, ...hasNo].map(async ({ link, where: conditions = [] }, index) => {
    const exists = await leadsTo(context, root, findLinks(context, relation, link), conditions);
    return index < has.length ? exists : withoutAntiJoin(exists);
  });
  return { root, where: allOf(...own, ...(await Promise.all(linked))) };
}
