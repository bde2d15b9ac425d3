import type { Analysis } from '../query/analysis.js';
import { rawTablesIn } from '../query/missing.js';
import type { Database } from '../wordpress/database.js';
import { keepFresh } from '../wordpress/fresh.js';
import { readColumns, type Site } from '../wordpress/site.js';

const MAX_TABLE_SETS = 200;

/** Gives the site with the columns of every raw table that a statement names. */
export type ColumnLoader = (site: Site, analysis: Analysis) => Promise<Pick<Site, 'table' | 'columns'>>;

/** The site already has those of the loaded manifests. A handler's tables are known only as it runs. */
export function createColumnLoader({ control }: Database): ColumnLoader {
  const load = keepFresh((tables) => readColumns(control, JSON.parse(tables) as string[]), { max: MAX_TABLE_SETS });
  return async (site, analysis) => {
    const tables = rawTablesIn(analysis, site.table);
    if (tables.every((table) => site.columns.has(table))) return site;
    return { table: site.table, columns: await load(JSON.stringify(tables)) };
  };
}
