import Papa from 'papaparse';
import { textOf, type Table } from './table.js';

/** What a spreadsheet would run. A negative amount is left to be the number that it is. */
const FORMULA = /^(?!-\d+(\.\d+)?(e-?\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/;

export const csvOf = ({ columns, rows }: Table, clean = (text: string): string => text): string =>
  Papa.unparse(
    [columns, ...rows.map((row) => columns.map((column) => textOf(row.get(column))))].map((line) => line.map(clean)),
    { escapeFormulae: FORMULA, newline: '\n' },
  );
