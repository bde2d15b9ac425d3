// A derived table that selects only what its parent uses. Expressions go in as they are met, and its select list comes out.
import { identifier, sql, type Sql } from '../wordpress/sql.js';

export interface Named {
  readonly name: Sql;
  readonly value: Sql;
}

export const aliased = ({ name, value }: Named): Sql => sql`${value} AS ${name}`;

/** The columns of a derived table that is written last, and so holds only those that were used. */
export interface SelectedColumns<Row> {
  /** Adds the column, and gives the reference to it. */
  column(name: string, expression: (row: Row) => Sql): Sql;
  list(this: void, row: Row): Named[];
}

export function selectedColumns<Row>(alias: Sql): SelectedColumns<Row> {
  const selected = new Map<string, (row: Row) => Sql>();
  return {
    column(name, expression) {
      selected.set(name, expression);
      return sql`${alias}.${identifier(name)}`;
    },
    list: (row) => [...selected].map(([name, expression]) => ({ name: identifier(name), value: expression(row) })),
  };
}

/** An object that works each of its values out when it is read, so that only those in use reach the statement. */
export function onDemand<Name extends string, Entry>(
  entries: Readonly<Record<Name, Entry>>,
  valueOf: (name: Name, entry: Entry) => Sql,
): Readonly<Record<Name, Sql>> {
  const getters = Object.entries<Entry>(entries).map(([name, entry]) => [
    name,
    { get: () => valueOf(name as Name, entry) },
  ]);
  return Object.defineProperties({}, Object.fromEntries(getters) as PropertyDescriptorMap) as Record<Name, Sql>;
}
