// A question with no groups or measures goes in, and a page of its rows comes out.
import { cutAt } from '../../wordpress/markup.js';
import { identifier, sql, type Sql } from '../../wordpress/sql.js';
import { REDACTED } from '../privacy/redacted.js';
import { baseOf, holdsPersonal } from '../column.js';
import { countUpToCap, pageLimit } from '../paging.js';
import { columnOf, type Relation } from '../relation.js';
import { show } from '../show.js';
import { filtered } from './filter.js';
import { findPath, findUsedPath, withOneValue, type Context, type Path } from './paths.js';
import { invalid } from './request.js';
import { comparable, currencyAt, fromOf, valueAt } from './tables.js';

export type Row = Record<string, unknown>;

/** What was read, before it is cut to a page. */
export interface Found {
  /** Each gives its row in the form that is shown, which for a long text is work that a row past the size limit is spared. */
  readonly rows: readonly (() => Row)[];
  readonly total: number;
  /** To be called once the rows are shown. */
  notices(): string[];
}

const DEFAULT_COLUMNS = 8;

/** A text is cut in the database, so that memory follows the answer. Markup can be most of it, so more is read than is shown. */
const MAX_TEXT = 20_000;
const MARKUP_FACTOR = 5;

export const readSorting = (typed: string): { name: string; isDescending: boolean } => ({
  name: typed.trim().replace(/^[-+]/, ''),
  isDescending: typed.trim().startsWith('-'),
});

/** Rows with no value come last in both directions. */
export const sortedBy = (value: Sql, isDescending: boolean, notNull = false): Sql =>
  isDescending ? sql`${value} DESC` : notNull ? value : sql`${value} IS NULL, ${value}`;

function defaultColumns({ reach }: Context, relation: Relation): string[] {
  const names = reach.columnsOf(relation);
  const plain = names.filter((name) => !columnOf(relation, name)?.class);
  return (plain.length > 0 ? plain : names).slice(0, DEFAULT_COLUMNS);
}

export async function readRows(context: Context, relation: Relation): Promise<Found> {
  const { scope, request } = context;
  const { columns = defaultColumns(context, relation), order_by: sortings = [] } = request;
  const shown = [...new Set(columns)].map((key) => ({ key, path: withOneValue(findPath(context, relation, key)) }));
  const sorting = sortings.map(readSorting).map(({ name, isDescending }) => {
    if (name.includes(':') || (name === 'count' && !columnOf(relation, name)))
      invalid('To sort by a measure, send group_by or measures too.');
    return { path: withOneValue(findUsedPath(context, relation, name)), isDescending };
  });
  const isMasked = ({ column }: Path): boolean => holdsPersonal(column) && !scope.access.seesPii;
  const ties =
    relation.key === undefined
      ? shown
          .map(({ path }) => path)
          .filter((path) => !isMasked(path))
          .toSorted((a, b) => Number(Boolean(a.column.class)) - Number(Boolean(b.column.class)))
      : [findPath(context, relation, relation.key)];

  const [{ root, where }, counted] = await Promise.all([filtered(context, relation), filtered(context, relation)]);
  const longest = Math.min(MAX_TEXT, Math.floor(scope.maxBytes / 8));
  const lengthOf = ({ column }: Path): number => (column.type === 'prose' ? MARKUP_FACTOR * longest : longest);
  const list = shown.flatMap(({ path }, index) => {
    const value = valueAt(root, path);
    const own = baseOf(path.column.type) === 'text' ? sql`LEFT(${value}, ${lengthOf(path) + 1})` : value;
    const currency =
      path.column.type === 'money' ? [sql`${currencyAt(root, path)} AS ${identifier(`currency${index}`)}`] : [];
    return [sql`${own} AS ${identifier(`value${index}`)}`, ...currency];
  });
  const order = [...sorting, ...ties.map((path) => ({ path, isDescending: false }))].map(({ path, isDescending }) => {
    const isAlwaysThere = path.steps.length === 0 && (path.column.notNull === true || path.name === relation.key);
    return sortedBy(comparable(valueAt(root, path), path.column.type), isDescending, isAlwaysThere);
  });
  const [from, fromCounted] = await Promise.all([fromOf(context, root), fromOf(context, counted.root)]);
  const found = await scope.rows<Row>(
    sql`SELECT ${list} FROM ${from} WHERE ${where} ORDER BY ${order.length > 0 ? order : null} ${pageLimit(request)}`,
  );
  const { page = 1, per_page: perPage = 20 } = request;
  // A last page tells the total, and the conditions need not be worked out again.
  const isLastPage = found.length <= perPage && (found.length > 0 || page === 1);
  const total = isLastPage
    ? (page - 1) * perPage + found.length
    : await countUpToCap(scope.rows, sql`SELECT 1 FROM ${fromCounted} WHERE ${counted.where}`);

  const [cut, currencies] = [new Set<string>(), new Set<unknown>()];
  function valueIn(row: Row, key: string, path: Path, index: number): unknown {
    if (isMasked(path)) return REDACTED;
    const [stored, currency] = [row[`value${index}`], row[`currency${index}`]];
    const value = show(scope, path.column.type, stored, currency);
    if (stored !== null && currency) currencies.add(currency);
    if (typeof value !== 'string' || (value.length <= longest && String(stored).length <= lengthOf(path))) return value;
    cut.add(key);
    return cutAt(value, Math.min(longest, value.length - 1));
  }
  return {
    rows: found.map(
      (row) => () => Object.fromEntries(shown.map(({ key, path }, index) => [key, valueIn(row, key, path, index)])),
    ),
    total,
    notices() {
      const isTold =
        shown.some(({ path }) => path.name === 'currency') ||
        [...currencies].every((one) => one === scope.shopCurrency);
      return [
        ...(isTold
          ? []
          : [
              `The amounts are in ${[...currencies].join(' or ')}${currencies.size > 1 ? ': add the currency to columns to tell which' : ''}.`,
            ]),
        ...(cut.size > 0 ? [`Some values of ${[...cut].join(', ')} are cut, and end in "…".`] : []),
      ];
    },
  };
}
