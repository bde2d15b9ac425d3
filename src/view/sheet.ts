// One result, sorted into the parts that are drawn. What the view does not place is still shown, plainly.
import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import type { View } from '../manifest/drawing.js';
import type { Period } from './calendar.js';
import { cardsOf, type CardGroup } from './cards.js';
import { flatten, isUnder, labelOf, startingWith, tableOf, textOf, type Cell, type Table } from './table.js';

export type Fact = readonly [name: string, value: Cell];

export interface Sheet {
  readonly heading?: string;
  readonly period?: Period;
  /** That the result is cut, and what else it says of itself. */
  readonly notices: readonly string[];
  readonly facts: readonly Fact[];
  readonly cards: readonly CardGroup[];
  /** Objects, such as an address. */
  readonly boxes: readonly { readonly name: string; readonly facts: readonly Fact[] }[];
  readonly main?: Table;
  readonly sums: readonly Fact[];
  readonly others: readonly Table[];
}

const REMARKS = ['advice', 'notice'];
const FLAGS = ['has_more', 'total_is_capped'];

const isList = (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isObject);
const isPeriod = (value: JsonObject): boolean => Object.keys(value).toSorted().join() === 'date_from,date_to';

function periodOf(value: unknown): Period | undefined {
  const [from = '', to = ''] = isObject(value) ? [String(value.date_from), String(value.date_to)] : [];
  return [from, to].every((day) => /^\d{4}-\d\d-\d\d$/.test(day) && !isNaN(Date.parse(day))) ? { from, to } : undefined;
}

/** Every value by its path, going into those objects that hold a list of objects. */
function partsOf(object: JsonObject, prefix = ''): [string, unknown][] {
  const holdsList = (value: unknown): boolean =>
    isObject(value) && Object.values(value).some((own) => (isList(own) && own.length > 0) || holdsList(own));
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] =>
    isObject(value) && holdsList(value) ? partsOf(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}

/** Without `total_is_capped` beside it, `total` could as well be an amount. */
const matchesOf = ({ total, total_is_capped: isCapped }: JsonObject): number | undefined =>
  typeof total === 'number' && isCapped !== undefined ? total : undefined;

function noticesOf(data: JsonObject, record: JsonObject, main: Table | undefined): string[] {
  const { total_is_capped: isCapped, has_more: hasMore } = data;
  const count = main?.rows.length ?? 0;
  const matches = matchesOf(data);
  const shown =
    matches === undefined
      ? `there are more rows than the ${count} here`
      : `it shows ${count} of ${isCapped ? 'more than ' : ''}${matches} matches`;
  return [
    ...(hasMore === true || (matches ?? 0) > count ? [`This result is cut: ${shown}.`] : []),
    ...Object.entries(record).flatMap(([key, list]) => {
      const all = record[`${key}_total`];
      return isList(list) && Number.isInteger(all) && Number(all) > list.length && !('currency' in record)
        ? `${labelOf(key)} is cut: it shows ${list.length} of ${Number(all)}.`
        : [];
    }),
    ...REMARKS.flatMap((key) => (typeof data[key] === 'string' ? data[key] : [])),
  ];
}

/** A list gives a line for each entry, from its first two values. */
function sumsOf(name: string, value: unknown): Fact[] {
  if (!isList(value)) return value === undefined ? [] : [[labelOf(name), value as Cell]];
  return value.map((entry) => [...flatten(entry).values()]).map(([label, amount]) => [textOf(label), amount ?? null]);
}

export function sheetOf(data: JsonObject, view: View): Sheet {
  const inner = view.record === undefined ? data : valueAt(data, view.record.split('.'));
  const record = isObject(inner) ? inner : data;
  const at = (path: string | undefined): unknown => (path === undefined ? undefined : valueAt(record, path.split('.')));
  const { hide = [], sums = [], figures = [], first = [] } = view;

  const parts = [
    ...partsOf(record),
    ...(record === data ? [] : partsOf(data).filter(([path]) => !isUnder(path, [view.record ?? '']))),
  ];
  const lists = parts.filter((part): part is [string, JsonObject[]] => isList(part[1]) && part[1].length > 0);
  const mainName = view.rows ?? lists[0]?.[0] ?? parts.find(([, value]) => isList(value))?.[0];
  const list = at(mainName);
  // A record with nothing in its list is not an empty result.
  const isShown = isList(list) && (list.length > 0 || view.heading === undefined);
  const main = mainName !== undefined && isShown ? startingWith(first, tableOf(mainName, list, hide)) : undefined;

  const placed = [
    ...hide,
    ...[mainName, view.heading].flatMap((path) =>
      path !== undefined && (path !== mainName || isList(list)) ? path : [],
    ),
    ...FLAGS.filter((key) => typeof data[key] === 'boolean'),
    ...REMARKS.filter((key) => typeof data[key] === 'string'),
    ...sums.filter((path) => !isList(at(path))),
    // Cards that pick some figures leave the others to a table.
    ...(view.cards === undefined ? figures : figures.length > 0 ? [] : [view.cards, view.previous_cards ?? view.cards]),
  ];
  const isLeft = ([path]: readonly [string, unknown]): boolean => !isUnder(path, placed);
  const left = parts.filter(isLeft);
  const hasCards = view.cards !== undefined || figures.some((path) => at(path) !== undefined);

  return {
    heading: view.heading === undefined ? undefined : textOf(at(view.heading) as Cell),
    period: periodOf(record.period),
    notices: noticesOf(data, record, main),
    facts: left.flatMap(([path, value]): Fact[] => {
      // Beside a currency, "Total 6" would read as an amount.
      if (path === 'total' && value === matchesOf(data))
        return [['matches', `${data.total_is_capped ? 'more than ' : ''}${String(value)}`]];
      if (!isObject(value)) return isList(value) ? [] : [...flatten({ [path]: value })];
      const [from, to] = [textOf(value.date_from as Cell), textOf(value.date_to as Cell)];
      return isPeriod(value) ? [[path, from || to ? `${from} to ${to}` : null]] : [];
    }),
    cards: hasCards
      ? cardsOf(view.cards === undefined ? record : at(view.cards), at(view.previous_cards), figures)
      : [],
    boxes: left.flatMap(([name, value]) => {
      const own = isObject(value) && !isPeriod(value) ? [...flatten(value)] : [];
      const facts = own.filter(([key, cell]) => textOf(cell) !== '' && isLeft([`${name}.${key}`, cell]));
      return facts.length > 0 ? { name, facts } : [];
    }),
    main,
    sums: sums.flatMap((path) => sumsOf(path, at(path))),
    others: lists.filter(isLeft).map(([name, objects]) => tableOf(name, objects, hide)),
  };
}
