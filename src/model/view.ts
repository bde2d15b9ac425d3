// A stored row and its columns go in. Out comes an object whose properties are those columns' expressions, or rows read with them.
import { identifier, sql, type Sql } from '../wordpress/sql.js';
import { convertibleIfText, type Column, type Columns, type RowOf, type Stored } from './column.js';
import { show } from './show.js';

/** A stored row with a relation's columns as expressions, for the built-ins' own statements. Personal ones are clear. */
export type View<Row, C> = Row & { readonly [Name in keyof C]: Sql } & { readonly columns: C };

export function viewOf<Row extends Stored, C extends Columns<Row>>(row: Row, columns: C): View<Row, C> {
  const read = (target: object, name: string): unknown => {
    const column = Object.hasOwn(columns, name) ? columns[name] : undefined;
    return column ? convertibleIfText(column.type, column.sql(row)) : Reflect.get(target, name);
  };
  return new Proxy({ ...row, columns }, { get: read }) as View<Row, C>;
}

interface Readable extends Stored {
  /** What the row's money is in, if not the shop's currency. */
  readonly currency?: Sql;
}

/**
 * The named columns as every tool shows them. `from` is the rest of the statement, after the word FROM.
 * As a function, it is called once the columns are written.
 */
export async function readRows<C extends Columns, Name extends keyof C & string>(
  view: Readable & { readonly columns: C },
  names: readonly Name[],
  from: Sql | (() => Sql),
): Promise<Pick<RowOf<C>, Name>[]> {
  const { scope, columns } = view;
  const typeOf = (name: Name): Column['type'] => (columns[name] as Column).type;
  const hasMoney = view.currency !== undefined && names.some((name) => typeOf(name) === 'money');
  const selected = [...new Set<string>([...names, ...(hasMoney ? ['currency'] : [])])];
  const list = selected.map((name) => sql`${Reflect.get(view, name) as Sql} AS ${identifier(name)}`);
  const found = await scope.rows<Record<string, unknown>>(
    sql`SELECT ${list} FROM ${typeof from === 'function' ? from() : from}`,
  );
  return found.map((row) =>
    Object.fromEntries(names.map((name) => [name, show(scope, typeOf(name), row[name], row.currency)])),
  ) as Pick<RowOf<C>, Name>[];
}
