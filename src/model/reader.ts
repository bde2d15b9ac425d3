// The ways to reach a row's meta and its one-to-one tables. A column asks for a key, and gets a subquery, a join or a pivot.
import { identifier, joinSql, marked, sql, subquery, type Sql } from '../wordpress/sql.js';
import { aliased, type Named } from './derived.js';
import { metaAt, metaOf, schemaOf, type MetaTable, type Read } from './meta.js';
import { asBytes, MANY_GROUPS, materialized, shortText, unindexedId } from './planner.js';
import type { Scope } from './scope.js';

/** The row of another table that belongs to this one. There is at most one. */
export interface OneToOneJoin {
  readonly alias: Sql;
  readonly table: string;
  readonly on: Sql;
}

/** How a row's expressions reach the values that are stored outside it. A column need not know which way is in use. */
export interface Reader {
  meta(table: MetaTable, id: Sql, keys: string | readonly string[], read?: Read): Sql;
  joined(join: OneToOneJoin, column: string): Sql;
  /** Whether the statement is a user's, in which the planner may need to start from any column. */
  readonly joinsFreely: boolean;
}

/** A reader whose values come from joins. `joins` is whole once every expression has been written. */
export interface JoiningReader extends Reader {
  joins(): Sql;
}

/** A subquery for each value. It needs nothing in FROM, and reads no more than is used: right for a few rows. */
export const inlineReader = (scope: Scope): Reader => ({
  meta: (table, id, keys, read) => metaOf(scope, table, id, keys, read),
  joined: ({ alias, table, on }, column) =>
    subquery`SELECT ${alias}.${identifier(column)} FROM ${scope.table(table)} ${alias} WHERE ${on}`,
  joinsFreely: false,
});

/** One join for each one-to-one table, however many of its columns are used. */
export function joiningReader(scope: Scope, joinsFreely = false): JoiningReader {
  const joins = new Map<string, Sql>();
  return {
    ...inlineReader(scope),
    joined({ alias, table, on }, column) {
      joins.set(alias.text, sql`LEFT JOIN ${scope.table(table)} ${alias} ON ${on}`);
      return sql`${alias}.${identifier(column)}`;
    },
    joinsFreely,
    joins: () => joinSql([...joins.values()], ' '),
  };
}

export interface PivotReader extends Reader {
  /** The join of the meta table, on the row's id or on another expression for it. */
  joins(on?: Sql): Sql;
  readonly keys: ReadonlySet<string>;
}

/** Whether an expression takes a value from a pivot, and so is an aggregate. */
const isPivoted = (expression: Sql): boolean => expression.marks.includes('aggregate');

const ID_DIGITS = 20;

/**
 * Walks a row's meta once for all its keys, where a subquery would walk it for each: right for thousands of rows.
 * The statement must group by the row, and its values are aggregates of at most 190 characters.
 */
export function pivotReader(scope: Scope, table: MetaTable, id: Sql): PivotReader {
  const others = inlineReader(scope);
  const { name, id: metaId, owner } = schemaOf(table);
  const usedKeys = new Set<string>();
  const storedKey = asBytes(sql`pivot.meta_key`);
  const valueOf = (key: string, read: Read = (value) => value): Sql => {
    // Of a key that is stored twice WordPress takes the first, so each value is led by its id.
    const ranked = sql`CONCAT(LPAD(pivot.${identifier(metaId)}, ${ID_DIGITS}, '0'), ${shortText(read(sql`pivot.meta_value`))})`;
    usedKeys.add(key);
    const first = marked('aggregate', sql`MIN(IF(${storedKey} = ${key}, ${ranked}, NULL))`);
    return sql`NULLIF(SUBSTRING(${first}, ${ID_DIGITS + 1}), '')`;
  };
  return {
    ...others,
    keys: usedKeys,
    meta: (from, rowId, keys, read) =>
      from === table && rowId.text === id.text
        ? sql`COALESCE(${[keys].flat().map((key) => valueOf(key, read))})`
        : others.meta(from, rowId, keys, read),
    joins: (on = id) =>
      usedKeys.size === 0
        ? sql``
        : sql`LEFT JOIN ${scope.table(name)} pivot
            ON pivot.${identifier(owner)} = ${on} AND ${storedKey} IN (${[...usedKeys]})`,
  };
}

/** A reader whose values come from a derived table, which is to be known as `found`. */
export interface DerivedReader extends Reader {
  /** A SELECT of `id` and what has been used. */
  select(): Sql;
}

/** The columns of `found`, one for each different aggregate. */
function foundColumns(): { add(value: Sql): Sql; list(): Sql[] } {
  const columns = new Map<string, Named>();
  return {
    add(value) {
      const column = columns.get(value.text) ?? { name: identifier(`meta_${columns.size}`), value };
      columns.set(value.text, column);
      return sql`found.${column.name}`;
    },
    list: () => [...columns.values()].map(aliased),
  };
}

/**
 * One walk through each row's meta finds where its values are, and each is then read by its primary key, uncut: right
 * for a page of rows with many keys. `ids` is a SELECT of `id`.
 */
export function pageReader(scope: Scope, table: MetaTable, id: Sql, ids: Sql): DerivedReader {
  const others = inlineReader(scope);
  const columns = foundColumns();
  const { name, id: metaId, owner } = schemaOf(table);
  const [storedKey, usedKeys] = [asBytes(sql`walked.meta_key`), new Set<string>()];
  const firstWith = (key: string, isFit: Sql): Sql => {
    usedKeys.add(key);
    return sql`MIN(IF(${storedKey} = ${key} ${isFit}, walked.${identifier(metaId)}, NULL))`;
  };
  const placeOf = (keys: string | readonly string[]): Sql =>
    typeof keys === 'string'
      ? firstWith(keys, sql``)
      : sql`COALESCE(${keys.map((key) => firstWith(key, sql`AND walked.meta_value <> ''`))})`;
  return {
    ...others,
    meta: (from, rowId, keys, read) =>
      from === table && rowId.text === id.text
        ? metaAt(scope, table, columns.add(placeOf(keys)), read)
        : others.meta(from, rowId, keys, read),
    select: () => sql`SELECT ${[sql`page.id`, ...columns.list()]} FROM (${ids}) page
        LEFT JOIN ${scope.table(name)} walked ON walked.${identifier(owner)} = page.id AND ${storedKey} IN (${[...usedKeys]})
        GROUP BY page.id`,
  };
}

/** A reader of the columns of a pivot that is a derived table. `select` writes that table around its list of values. */
function derivedPivot(scope: Scope, pivot: PivotReader, select: (values: readonly Sql[]) => Sql): DerivedReader {
  const columns = foundColumns();
  return {
    ...inlineReader(scope),
    meta(...request) {
      const value = pivot.meta(...request);
      return isPivoted(value) ? columns.add(value) : value;
    },
    select: () => select(columns.list()),
  };
}

/** Walks the meta of each row of a SELECT that has an `id`, and keeps its other columns: right for thousands of rows. */
export function batchReader(scope: Scope, table: MetaTable, id: Sql, rows: Sql): DerivedReader {
  const pivot = pivotReader(scope, table, id);
  return derivedPivot(
    scope,
    pivot,
    (values) => sql`SELECT ${MANY_GROUPS} ${[sql`batch.*`, ...values]}
    FROM ${materialized(rows)} batch ${pivot.joins(sql`batch.id`)} GROUP BY batch.id`,
  );
}

/** Reads the meta table from end to end, or a few keys of every row: right for most of the rows, and several times as fast. */
export function wholeTableReader(scope: Scope, table: MetaTable, id: Sql): DerivedReader {
  const pivot = pivotReader(scope, table, id);
  const { name, owner: ownerColumn } = schemaOf(table);
  const owner = sql`pivot.${identifier(ownerColumn)}`;
  return derivedPivot(
    scope,
    pivot,
    (values) => sql`SELECT ${MANY_GROUPS} ${[sql`${unindexedId(owner)} AS id`, ...values]}
    FROM ${scope.table(name)} pivot WHERE ${asBytes(sql`pivot.meta_key`)} IN (${[...pivot.keys]}) AND pivot.meta_key IN (${[...pivot.keys]}) GROUP BY 1`,
  );
}
