// A statement that names a table or a column which this site lacks would fail on every call, so what holds it is off.
import type { Site } from '../wordpress/site.js';
import { nameOf } from '../wordpress/sql-tokens.js';
import type { Analysis, Table } from './analysis.js';

/** Undefined for a relation, and for one that may be in another database. */
export function storedNameOf({ token, name, hasDatabaseName }: Table, table: Site['table']): string | undefined {
  return token.kind === 'table' ? table(name) : token.kind === 'relation' || hasDatabaseName ? undefined : name;
}

export const rawTablesIn = ({ tables }: Analysis, table: Site['table']): string[] =>
  [...tables.values()].flatMap((one) => storedNameOf(one, table) ?? []);

/** `name` is without its prefix. */
export const whyTableIsMissing = (site: Site, name: string): string | undefined =>
  site.hasTable(name) ? undefined : `The table ${site.table(name)} does not exist.`;

/** One of `tables` must have it. */
export function whyColumnIsMissing(site: Site, tables: readonly string[], column: string): string | undefined {
  const lacks = (name: string): boolean => site.columns.get(name)?.has(column.toLowerCase()) === false;
  return tables.length > 0 && tables.every(lacks)
    ? `The column ${column} does not exist in ${[...new Set(tables)].join(' or ')}.`
    : undefined;
}

export function whatIsMissing(site: Site, analysis: Analysis): string | undefined {
  const table = rawTablesIn(analysis, site.table).find((name) => site.columns.get(name)?.size === 0);
  if (table) return `The table ${table} does not exist.`;
  return analysis.references
    .map(({ token, tables }) =>
      whyColumnIsMissing(
        site,
        tables.map((one) => storedNameOf(one, site.table) ?? ''),
        nameOf(token),
      ),
    )
    .find(Boolean);
}
