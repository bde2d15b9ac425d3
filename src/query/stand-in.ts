// A table of a statement and a SELECT go in. Out comes the text that puts the SELECT in its place.
import { materialized } from '../model/planner.js';
import type { Scope } from '../model/scope.js';
import { sql, type Sql } from '../wordpress/sql.js';
import type { Analysis, Table } from './analysis.js';

/** The text that puts a SELECT in a table's place, under `name` if the statement gives it no alias. */
export function standIn({ site }: Scope, { mixesWindows }: Analysis, { alias }: Table, select: Sql, name: Sql): string {
  // MariaDB's server can crash when it merges a subquery into a SELECT that adds one window function to another.
  const subquery = site.isMariaDb && mixesWindows ? materialized(select) : sql`(${select})`;
  return `${subquery.text} ${alias ? '' : name.text}`;
}
