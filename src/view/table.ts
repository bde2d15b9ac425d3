// A list of objects as flat rows. The page, the CSV and the terminal all start from this.
import { isObject, type JsonObject } from '../diagnostics/json.js';

export type Cell = string | number | boolean | null;

/** By path, such as `customer.email`. */
export type Row = ReadonlyMap<string, Cell>;

export interface Table {
  readonly name: string;
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
}

const NAMES_A_THING = /(^|[._])(id|key|label|name|title|sku|code|number|postcode|phone|mark|slug)$/;

/** The measures of `explore`, whose keys are written as `sum:total`. Its units of time are written as `created_at:week`. */
const MEASURES = new Map(
  Object.entries({ sum: 'sum of', avg: 'average', min: 'least', max: 'greatest', distinct: 'distinct' }),
);

export function labelOf(path: string): string {
  const words = path
    .replace(/^(.+):(.+)$/, (_, first: string, second: string) =>
      MEASURES.has(first) ? `${MEASURES.get(first)} ${second}` : `${first} (${second})`,
    )
    .replaceAll(/[._]+/g, ' ')
    .trim();
  return (words.charAt(0).toUpperCase() + words.slice(1)).replaceAll(/\b(id|sku|url|mrr|vat|uid)\b/gi, (word) =>
    word.toUpperCase(),
  );
}

/** A `key` goes by the name of the `label` beside it, and what is under `previous` by that of its own column. */
export function headingOf(column: string, headings: Readonly<Record<string, string>> = {}): string {
  const [, parent = '', own = column] = /^(.*\.)(.*)$/.exec(column) ?? [];
  const nameOf = (key: string): string | undefined => (Object.hasOwn(headings, key) ? headings[key] : undefined);
  const owner = nameOf(own.replace(/key$/, 'label'));
  return labelOf(parent + (nameOf(own) ?? (owner === undefined ? own : `${owner} id`)));
}

export const textOf = (cell: Cell | undefined): string => String(cell ?? '');

/** Money is a decimal string. The mask, like any other text, is no number. */
export const numberOf = (cell: Cell | undefined): number | undefined =>
  typeof cell === 'number' || (typeof cell === 'string' && /^-?\d+(\.\d+)?$/.test(cell)) ? Number(cell) : undefined;

function summaryOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(summaryOf).join(value.some(isObject) ? '; ' : ', ');
  if (!isObject(value)) return textOf(value as Cell);
  const parts = Object.entries(value).map(([key, own]) => [key, summaryOf(own)] as const);
  const filled = parts.filter(([, text]) => text !== '');
  // A pair, such as a currency and an amount, explains itself.
  return parts.length <= 2
    ? filled.map(([, text]) => text).join(' ')
    : filled.map((pair) => pair.join(': ')).join(', ');
}

function cellsOf(object: JsonObject, prefix: string): [string, Cell][] {
  return Object.entries(object).flatMap(([key, value]): [string, Cell][] =>
    isObject(value)
      ? cellsOf(value, `${prefix}${key}.`)
      : [[prefix + key, Array.isArray(value) ? summaryOf(value) : (value as Cell)]],
  );
}

export const flatten = (object: JsonObject): Row => new Map(cellsOf(object, ''));

export const isUnder = (path: string, parents: readonly string[]): boolean =>
  parents.some((parent) => path === parent || path.startsWith(`${parent}.`));

/** A row keeps its hidden cells, which a chart may need. */
export function tableOf(name: string, objects: readonly JsonObject[], hidden: readonly string[] = []): Table {
  const rows = objects.map(flatten);
  const paths = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  // An object that is null in some rows has its keys' columns, and needs none of its own.
  const isNullObject = (path: string): boolean =>
    paths.some((other) => other.startsWith(`${path}.`)) && rows.every((row) => (row.get(path) ?? null) === null);
  return { name, rows, columns: paths.filter((path) => !isUnder(`${name}.${path}`, hidden) && !isNullObject(path)) };
}

/** A narrow screen shows only the first few columns. */
export function startingWith(first: readonly string[], table: Table): Table {
  const leading = first.flatMap((path) => table.columns.filter((column) => isUnder(column, [path])));
  return { ...table, columns: [...new Set([...leading, ...table.columns])] };
}

const holdsNumbers = (rows: readonly Row[], column: string): boolean =>
  rows.some((row) => numberOf(row.get(column)) !== undefined) &&
  rows.every((row) => (row.get(column) ?? null) === null || numberOf(row.get(column)) !== undefined);

export const figuresIn = ({ columns, rows }: Table): string[] =>
  columns.filter((column) => !NAMES_A_THING.test(column) && holdsNumbers(rows, column));

export const currencyOf = (row: Row): string =>
  [...row]
    .flatMap(([path, cell]) => (/(^|[._])currency(_?code)?$/i.test(path) && cell !== null ? textOf(cell) : []))
    .join(' ');

export function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Empty cells come last either way. Amounts are ranked within their currency, since 100 yen is not more than 5 euros. */
export function sortedBy(table: Table, column: string, direction: 1 | -1): Row[] {
  const { rows } = table;
  const isNumeric = holdsNumbers(rows, column);
  const isAmount = figuresIn(table).includes(column) && rows.some((row) => typeof row.get(column) === 'string');
  const compare = (a: Row, b: Row): number => {
    const [one, other] = [textOf(a.get(column)), textOf(b.get(column))];
    if (one === '' || other === '') return Number(one === '') - Number(other === '');
    return direction * (isNumeric ? Number(one) - Number(other) : inNaturalOrder(one, other));
  };
  return [...groupsOf(rows, isAmount ? currencyOf : () => '').values()].flatMap((group) => group.toSorted(compare));
}
