import stringWidth from 'string-width';
import type { JsonObject } from '../diagnostics/json.js';
import { paint, plain, plainLines } from '../diagnostics/terminal.js';
import type { View } from '../manifest/drawing.js';
import { csvOf } from '../view/csv.js';
import { rowsOf } from '../view/rows.js';
import { figuresIn, textOf, type Table } from '../view/table.js';
import { note, print } from './output.js';

function aligned(table: Table): string {
  const figures = figuresIn(table);
  const columns = table.columns.map((name) => {
    const cells = [name, ...table.rows.map((row) => textOf(row.get(name)))].map(plain);
    const width = cells.reduce((widest, cell) => Math.max(widest, stringWidth(cell)), 0);
    return cells.map((cell) => {
      const padding = ' '.repeat(width - stringWidth(cell));
      return figures.includes(name) ? padding + cell : cell + padding;
    });
  });
  const lineAt = (index: number): string =>
    columns
      .map((cells) => cells[index])
      .join('  ')
      .trimEnd();
  return [paint('bold', lineAt(0)), ...table.rows.map((_, index) => lineAt(index + 1))].join('\n');
}

/** Notices go to stderr, so that stdout holds the rows alone. */
export function printRows(data: JsonObject, view: View, format: 'table' | 'csv'): void {
  const { table, notices } = rowsOf(data, view);
  for (const notice of notices) note(notice);
  if (table.rows.length === 0) note('No rows.');
  else print(format === 'csv' ? csvOf(table, plainLines) : aligned(table));
}
