// Every trick that steers the query planner, with its reason. None changes a result.
import { sql, subquery, type Sql } from '../wordpress/sql.js';

/** A derived table whose rows are worked out once. Merged into its parent, each use of a column would repeat the work. */
export const materialized = (select: Sql): Sql => sql`(${select} LIMIT 18446744073709551615)`;

/** Joins in the order written. The statistics of meta and order tables make the planner start from the wide side. */
export const THEN_JOIN = sql`STRAIGHT_JOIN`;

/** A FROM clause that starts from a SELECT of `id`, known as `found`, and reads each of those rows by its primary key. */
export const startingFrom = (ids: Sql, row: { readonly from: Sql; readonly id: Sql }): Sql =>
  sql`(${ids}) found ${THEN_JOIN} ${row.from} ON ${row.id} = found.id`;

/** Hides a text column's index. With few values in the column, it looks better than the index on the row's owner, and is not. */
export const unindexedText = (column: Sql): Sql => sql`CONCAT(${column})`;

/** Hides the index too, and compares bytes. For a meta key that is what PHP does, and several times as fast as a collation. */
export const asBytes = (column: Sql): Sql => sql`CAST(${column} AS BINARY)`;

/** Hides an id's index, which the planner would walk to save a sort or serve a range, in place of the index that filters. */
export const unindexedId = (column: Sql): Sql => sql`(${column} + 0)`;

/** A temporary table that holds a TEXT goes to disk, and cannot be indexed or hashed. 190 characters fit an index. */
export const shortText = (text: Sql, length = 190): Sql => sql`LEFT(${text}, ${length})`;

/** After SELECT: sorts the rows and totals each group in passing. A temporary table with a row for each group is half as fast. */
export const MANY_GROUPS = sql`SQL_BIG_RESULT`;

/** After GROUP BY: MariaDB sorts the groups unless it is told not to. */
export const UNSORTED = sql`ORDER BY NULL`;

/** Two rows, to give each row of a join two roles in one pass. MariaDB works a WITH clause out again for each use. */
export const bothWays = (flag: Sql): Sql => sql`(SELECT TRUE AS ${flag} UNION ALL SELECT FALSE)`;

/**
 * MySQL will not merge a derived table that has a subquery among its columns, so a join to it would read all its rows.
 * It does merge one that takes them from a LATERAL table. MariaDB has no LATERAL, and needs none.
 */
export const lateral = (columns: readonly Sql[], alias: Sql): Sql =>
  sql`LEFT JOIN LATERAL (SELECT ${columns}) ${alias} ON TRUE`;

/** The server asks `anyRow` once, and then spares each row a look-up that would find nothing. */
export const ifAny = (anyRow: Sql, value: Sql): Sql => sql`IF(EXISTS ${subquery`${anyRow}`}, ${value}, NULL)`;

/** That an IN is not true. MySQL makes an anti-join of the plain form, and runs its subquery for each row even with no index. */
export const withoutAntiJoin = (test: Sql): Sql => sql`NOT COALESCE(${test}, FALSE)`;
