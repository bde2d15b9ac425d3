// A SELECT's FROM clause: its tables, subqueries and joins become the items of its frame.
import { nameOf, relationNameOf, type Token } from '../wordpress/sql-tokens.js';
import { valueOf } from './analyse-expression.js';
import { isNamed, madeOf, rawColumn, type Value } from './analysis.js';
import { demand } from './facts.js';
import { markUsed, resolve, spelt, type Frame, type FromItem } from './frame.js';
import { Unreadable } from './parse.js';
import { renamed } from './positions.js';
import type { Alias, Constraint, Factor, Joined, JsonColumn, Placed } from './syntax.js';

export const nameIn = (frame: Frame, node: Placed): string => spelt(frame.tokenOf(node));

export const columnNamesIn = (frame: Frame, alias: Alias | undefined): string[] =>
  alias?.columns.map(({ name }) => nameIn(frame, name)) ?? [];

export function readJoined(frame: Frame, { relation, joins }: Joined): void {
  const start = frame.items.length;
  readFactor(frame, relation);
  for (const { relation: next, join_operator: operator } of joins) {
    const middle = frame.items.length;
    readFactor(frame, next);
    const [[kind, constraint]] = Object.entries(operator) as [[string, Constraint]];
    if (/^(Left|Right|Full)/.test(kind)) frame.notes.makesNulls = true;
    const [left, right] = [frame.items.slice(start, middle), frame.items.slice(middle)];
    if (constraint === 'Natural') {
      for (const value of sharedColumns(left, right)) markUsed(frame, value);
    } else if (typeof constraint === 'object') {
      const condition = valueOf(frame, constraint.On);
      markUsed(frame, condition);
      demand(frame, condition, kind.startsWith('Left') ? right : kind.startsWith('Right') ? left : [...left, ...right]);
      for (const [name] of constraint.Using ?? [])
        if (name) markUsed(frame, resolve(frame, frame.tokenOf(name.Identifier)));
    }
    if (constraint === 'Natural' || (typeof constraint === 'object' && constraint.Using))
      for (const item of [...left, ...right]) item.isMerged = true;
  }
}

/** A raw table may share any column. */
function sharedColumns(left: readonly FromItem[], right: readonly FromItem[]): Value[] {
  const sharedWith = (own: readonly FromItem[], others: readonly FromItem[]): Value[] =>
    own
      .flatMap(({ output }) => output.columns)
      .filter(({ name }) =>
        others.some(
          ({ output }) => output.open.length > 0 || output.columns.some((other) => isNamed(other, name ?? '')),
        ),
      )
      .map(({ value }) => value);
  return [...sharedWith(left, right), ...sharedWith(right, left)];
}

function readFactor(
  frame: Frame,
  { Table: named, Derived: derived, NestedJoin: nested, JsonTable: json }: Factor,
): void {
  if (nested) return readJoined(frame, nested.table_with_joins);
  const given = (named ?? derived ?? json)?.alias;
  const alias = given && nameIn(frame, given.name);
  if (named) {
    const token = frame.tokenOf((named.name.at(-1) as { Identifier: Placed }).Identifier);
    const cte =
      named.name.length === 1 && (token.kind === 'word' || token.kind === 'name')
        ? frame.ctes.get(nameOf(token).toLowerCase())
        : undefined;
    if (cte) frame.items.push({ alias: alias ?? nameOf(token), output: cte });
    else if (token.text.toUpperCase() !== 'DUAL') frame.items.push(itemOf(frame, token, alias, named.name.length > 1));
  } else if (derived) {
    const reach = derived.lateral ? frame : { ...frame, items: [] };
    const output = renamed(frame.readQuery(reach, derived.subquery), columnNamesIn(frame, given));
    // Only one relation's currency can come through a subquery's `*`.
    const isMixed = new Set(output.columns.flatMap(({ value }) => value.qualifier ?? [])).size > 1;
    const columns = output.columns.map((column) => (isMixed ? { ...column, isStarred: false } : column));
    frame.items.push({ alias: alias ?? '', output: { ...output, columns } });
  } else if (json) {
    const value = madeOf([valueOf(frame, json.json_expr)]);
    const namesOf = (column: JsonColumn): Placed[] =>
      column.Nested?.columns.flatMap(namesOf) ?? [(column.Named?.name ?? column.ForOrdinality) as Placed];
    const columns = json.columns
      .flatMap(namesOf)
      .map((name) => ({ name: nameIn(frame, name), value: markUsed(frame, value) }));
    frame.items.push({ alias: alias ?? '', output: { columns, open: [] } });
  } else {
    throw new Unreadable('its FROM clause is of an unknown kind');
  }
}

function itemOf({ notes, model }: Frame, token: Token, alias: string | undefined, hasDatabaseName: boolean): FromItem {
  const name = nameOf(token);
  const relation = token.kind === 'relation' ? model.relations.get(relationNameOf(token)) : undefined;
  const table = notes.tables.get(token) ?? { token, name, alias, relation, hasDatabaseName, read: new Set() };
  notes.tables.set(token, table);
  const own = Object.entries(relation?.columns ?? {})
    .filter(([, { isLater }]) => !isLater)
    .map(([column, { type }]) => ({ name: column, value: { ...rawColumn(table, column), type } }));
  return { alias: alias ?? name, table, output: { columns: own, open: relation ? [] : [table] } };
}
