// Where columns go by their position: in a UNION, under a list of new names, and in `ORDER BY 2`.
import { ANY_COLUMN, eitherOf, madeOf, rawColumn, roundabout } from './analysis.js';
import type { Output, OutputColumn, Table, Value } from './analysis.js';
import { markRead } from './frame.js';
import { keyedColumnsOf } from './raw.js';

export const anyColumnOf = (table: Table): Value =>
  roundabout(madeOf((keyedColumnsOf(table) ?? [ANY_COLUMN]).map((column) => rawColumn(table, column))));

/** Where columns go by position, or rows by all their columns, none may be left out and none added. */
export const whole = ({ columns, open }: Output): Output => ({
  open,
  columns: columns.map((column) => ({
    ...column,
    isStarred: false,
    value: { ...markRead(column.value), qualifier: undefined },
  })),
});

export const adrift = (column: OutputColumn): OutputColumn => ({ ...column, isAdrift: true });

/** One after another, as in a select list. */
export function sideBySide(parts: readonly Output[]): Output {
  const isLoose = ({ columns, open }: Output): boolean => open.length > 0 || columns.some(({ isAdrift }) => isAdrift);
  const loose = parts.findIndex(isLoose);
  return {
    columns: parts.flatMap(({ columns }, index) => (loose !== -1 && index > loose ? columns.map(adrift) : columns)),
    open: parts.flatMap(({ open }) => open),
  };
}

/** Any of the columns at this position or after it. */
const anyFrom = ({ columns, open }: Output, place: number): Value =>
  madeOf([
    ...columns.filter(({ isAdrift }, at) => isAdrift || at >= place).map(({ value }) => roundabout(value)),
    ...open.map(anyColumnOf),
  ]);

export function valueAt(output: Output, place: number): Value {
  const column = output.columns[place];
  return column && !column.isAdrift ? column.value : anyFrom(output, Infinity);
}

/** One's rows under the other's, with the names of the first. */
export function stacked(first: Output, second: Output): Output {
  const placed = first.columns.filter(({ isAdrift }) => !isAdrift).length;
  const isAlike =
    first.columns.length === second.columns.length &&
    [first, second].every(({ columns }) => !columns.some(({ isAdrift }) => isAdrift)) &&
    second.open.length > 0 &&
    first.open.length > 0 &&
    [...first.open, ...second.open].every(({ name }) => name === first.open[0]?.name);
  const columns = first.columns.map((column, place) => ({
    ...column,
    isStored: false,
    value: eitherOf([column.value, column.isAdrift ? anyFrom(second, placed) : valueAt(second, place)]),
  }));
  if (isAlike) return { columns, open: [...new Set([...first.open, ...second.open])] };
  const rest = first.open.length > 0 ? [{ value: anyFrom(second, placed), isAdrift: true, isWild: true }] : [];
  return { columns: [...columns, ...rest], open: first.open };
}

export const renamed = (output: Output, names: readonly string[]): Output =>
  names.length === 0
    ? output
    : { open: [], columns: names.map((name, place) => ({ name, value: valueAt(whole(output), place) })) };
