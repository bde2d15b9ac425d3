import type { JsonObject } from '../diagnostics/json.js';
import type { View } from '../manifest/drawing.js';
import { sheetOf } from './sheet.js';
import { describeFailure, shopsIn } from './shops.js';
import { tableOf, type Table } from './table.js';

export interface Rows {
  readonly table: Table;
  readonly notices: readonly string[];
}

function ownRows(data: JsonObject, view: View): Rows {
  const { main, notices } = sheetOf(data, view);
  return { table: main ?? tableOf('result', [data]), notices };
}

/** A result as one table: its list, or else itself as one row. A hub's rows each name their shop. */
export function rowsOf(data: JsonObject, view: View): Rows {
  const shops = shopsIn(data);
  if (!shops) return ownRows(data, view);
  const parts = shops.map(({ shop, result, error }) => ({
    shop,
    ...(result ? ownRows(result, view) : { table: tableOf('', []), notices: [describeFailure(error)] }),
  }));
  return {
    table: {
      name: 'shops',
      columns: [...new Set(['shop', ...parts.flatMap(({ table }) => table.columns)])],
      rows: parts.flatMap(({ shop, table }) => table.rows.map((row) => new Map([...row, ['shop', shop]]))),
    },
    notices: parts.flatMap(({ shop, notices }) => notices.map((notice) => `${shop}: ${notice}`)),
  };
}
