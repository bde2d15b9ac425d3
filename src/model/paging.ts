// A page's number and size go in. Out come its LIMIT, and a total that stops counting at a cap.
import type { PeriodName } from '../wordpress/periods.js';
import { sql, type Rows, type Sql } from '../wordpress/sql.js';
import type { Columns, RowOf } from './column.js';
import { readRows } from './view.js';

export const TOTAL_CAP = 10_000;

export interface Paging {
  readonly page?: number;
  readonly per_page?: number;
}

/** Whole days in the site's time zone, both included, or a period by its name. */
export interface Dated {
  readonly date_from?: string;
  readonly date_to?: string;
  readonly period?: PeriodName;
}

export interface PageInfo {
  total: number;
  total_is_capped: boolean;
  has_more: boolean;
  /** Why the answer may not be the one that was meant. */
  notice?: string;
}

export type Direction = 'asc' | 'desc';

export const direction = (order: Direction): Sql => (order === 'asc' ? sql`ASC` : sql`DESC`);

/** How many rows, from the first, it takes to fill the page and know whether another follows. */
export const rowsNeeded = ({ page = 1, per_page = 20 }: Paging): number => page * per_page + 1;

export const pageLimit = ({ page = 1, per_page = 20 }: Paging): Sql =>
  sql`LIMIT ${per_page + 1} OFFSET ${(page - 1) * per_page}`;

/** Counting stops past the cap: an exact count of a large table costs more than the page. */
export async function countUpToCap(rows: Rows, select: Sql): Promise<number> {
  const [row] = await rows<{ total: number }>(
    sql`SELECT COUNT(*) AS total FROM (${select} LIMIT ${TOTAL_CAP + 1}) capped`,
  );
  return row?.total ?? 0;
}

/** Takes rows that were read with `pageLimit`. */
export function toPage<Row>(found: readonly Row[], total: number, { per_page = 20 }: Paging): [Row[], PageInfo] {
  const info = {
    total: Math.min(total, TOTAL_CAP),
    total_is_capped: total > TOTAL_CAP,
    has_more: found.length > per_page,
  };
  return [found.slice(0, per_page), info];
}

/** A page of a relation's rows. `matches` is what follows FROM. */
export async function readPage<C extends Columns, Name extends keyof C & string>(
  view: Parameters<typeof readRows<C, Name>>[0],
  names: readonly Name[],
  matches: Sql,
  sorting: Sql,
  paging: Paging,
): Promise<[Pick<RowOf<C>, Name>[], PageInfo]> {
  const [found, total] = await Promise.all([
    readRows(view, names, sql`${matches} ORDER BY ${sorting} ${pageLimit(paging)}`),
    countUpToCap(view.scope.rows, sql`SELECT 1 FROM ${matches}`),
  ]);
  return toPage(found, total, paging);
}
