import { isObject, type JsonObject } from '../diagnostics/json.js';
import { currencyOf, figuresIn, numberOf, tableOf, textOf, type Cell, type Row } from './table.js';

export interface Card {
  readonly name: string;
  readonly value: Cell;
  readonly previous?: Cell;
  /** In per cent of the earlier figure's size. Absent where that was 0, or either is unknown. */
  readonly change?: number;
}

export interface CardGroup {
  /** Its currency, and any other text that tells it from the rest. */
  readonly name: string;
  readonly cards: readonly Card[];
}

const objectsIn = (value: unknown): JsonObject[] => [value].flat().filter(isObject);

function cardOf(name: string, now: Row | undefined, before: Row | undefined): Card {
  const [value, previous] = [now?.get(name) ?? null, before?.get(name)];
  const [is, was] = [numberOf(value), numberOf(previous)];
  return { name, value, previous, change: is !== undefined && was ? (100 * (is - was)) / Math.abs(was) : undefined };
}

/** Each currency is compared with itself alone. One that only the earlier period had is still shown. */
export function cardsOf(current: unknown, earlier: unknown, wanted: readonly string[] = []): CardGroup[] {
  const [now, before] = [objectsIn(current), objectsIn(earlier)];
  const both = tableOf('', [...now, ...before]);
  const figures = figuresIn(both);
  const named = wanted.filter((name) => both.columns.includes(name));
  const nameOf = (row: Row): string =>
    Array.isArray(current)
      ? both.columns.flatMap((column) => (figures.includes(column) ? [] : textOf(row.get(column)) || [])).join(' · ')
      : currencyOf(row);

  const [rows, earlierRows] = [both.rows.slice(0, now.length), both.rows.slice(now.length)];
  const groupOf = (name: string, row?: Row): CardGroup => {
    const match = earlierRows.find((other) => nameOf(other) === name);
    return { name, cards: (named.length > 0 ? named : figures).map((figure) => cardOf(figure, row, match)) };
  };
  const gone = earlierRows.map(nameOf).filter((name) => !rows.some((row) => nameOf(row) === name));
  return [...rows.map((row) => groupOf(nameOf(row), row)), ...gone.map((name) => groupOf(name))];
}
