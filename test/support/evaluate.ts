// Random questions for `explore`, and their answers by plain loops over the relations' rows.
import type { Random } from '../../src/demo/random.js';
import { SHIPPED } from './relations.js';

export type Tables = Record<string, any[]>;

type Link = [to: string, isMany: boolean, matches: (own: any, other: any) => boolean];

const one = (to: string, by: string, on = 'id'): Link => [
  to,
  false,
  (own, other) => own[by] !== null && own[by] === other[on],
];
const many = (to: string, on: string, by = 'id'): Link => [to, true, one(to, by, on)[2]];
const OF_LINES = {
  order: one('orders', 'order_id'),
  product: one('products', 'product_id'),
  variation: one('products', 'variation_id'),
};

const LINKS: Record<string, Record<string, Link>> = {
  orders: {
    lines: many('order_lines', 'order_id'),
    refunds: many('refunds', 'order_id'),
    notes: many('order_notes', 'order_id'),
    taxes: many('order_taxes', 'order_id'),
    customer: one('customers', 'customer_key', 'customer_key'),
  },
  order_lines: OF_LINES,
  sale_lines: OF_LINES,
  order_notes: { order: OF_LINES.order },
  order_taxes: { order: OF_LINES.order },
  refunds: { order: OF_LINES.order },
  customers: { orders: many('orders', 'customer_key', 'customer_key') },
  products: {
    parent: one('products', 'parent_id'),
    lines: ['order_lines', true, ({ id }, line) => line.product_id === id || line.variation_id === id],
    categories: [
      'product_terms',
      true,
      (own, term) => term.kind === 'category' && term.product_id === (own.parent_id ?? own.id),
    ],
  },
  product_terms: {},
};

const described = (relation: string) => SHIPPED.find(({ name }) => name === relation)!;
const isNumeric = (type: string) => ['integer', 'number', 'money'].includes(type);

function resolve(relation: string, path: string) {
  const names = path.split('.');
  const name = names.pop()!;
  const end = names.reduce((at, link) => LINKS[at]![link]![0], relation);
  return { names, name, ...described(end).columns.find((column) => column.name === name)! };
}

export function questionsFrom(random: Random, tables: Tables, seesAll: boolean) {
  const some = <T>(most: number, make: () => T) => Array.from({ length: random.between(0, most) }, make);

  function linksFrom(relation: string, length: number, mayFork: boolean): [string[], string] {
    const links = Object.entries(LINKS[relation]!).filter(([, [, isMany]]) => mayFork || !isMany);
    if (length === 0 || links.length === 0) return [[], relation];
    const [name, [to]] = random.pick(links);
    const [rest, end] = linksFrom(to, length - 1, mayFork);
    return [[name, ...rest], end];
  }
  function pathFrom(relation: string, fits = (_: any) => true, length = random.favour([0, 1, 2])): string | undefined {
    const [names, end] = linksFrom(relation, length, false);
    const columns = described(end).columns.filter((column) => (seesAll || column.class === 'plain') && fits(column));
    return columns.length > 0 ? [...names, random.pick(columns).name].join('.') : undefined;
  }
  function condition(relation: string): any {
    const column = pathFrom(relation)!;
    const { type } = resolve(relation, column);
    const sample = () => {
      const value = reach(tables, relation, random.pick(tables[relation]!), column)[0];
      return value === null || value === ''
        ? undefined
        : type === 'time' && random.chance(0.7)
          ? value.slice(0, 10)
          : String(value);
    };
    const [value, second] = [sample(), sample()];
    if (value === undefined) return { column, is: random.pick(['empty', 'not empty']) };
    const ordered = type === 'text' || type === 'boolean' ? [] : ['<', '<=', '>', '>='];
    const other = isNumeric(type) && random.chance(0.2) && pathFrom(relation, (own) => isNumeric(own.type));
    if (other) return { column, is: random.pick(['=', '!=', ...ordered]), other };
    const is = random.pick([
      '=',
      '!=',
      'in',
      'not in',
      ...ordered,
      ...ordered,
      ...(type === 'text' ? ['contains', 'starts with'] : []),
    ]);
    if (is.endsWith('in')) return { column, is, values: [value, second ?? value] };
    return {
      column,
      is,
      value: is === 'contains' ? value.slice(-3) : is === 'starts with' ? value.slice(0, 2).toUpperCase() : value,
    };
  }
  function linkCondition(relation: string) {
    const [names, end] = linksFrom(relation, random.between(1, 2), true);
    return names.length === 0 ? [] : { link: names.join('.'), where: some(1, () => condition(end)) };
  }
  function group(relation: string, mayFork: boolean) {
    const [names, end] = linksFrom(relation, mayFork ? 1 : 0, true);
    const path = [...names, pathFrom(end, ({ type }) => type !== 'money', random.favour([0, 1]))].join('.');
    const { type } = resolve(relation, path);
    const units = ['day', 'week', 'month', 'quarter', 'year', 'weekday', ...(type === 'time' ? ['hour'] : [])];
    return type === 'time' || type === 'day' ? `${path}:${random.pick(units)}` : path;
  }
  function measure(relation: string) {
    const kind = random.pick(['sum', 'sum', 'avg', 'min', 'max', 'distinct']);
    const fits = ({ type }: any) =>
      isNumeric(type) || (!/sum|avg/.test(kind) && (type === 'time' || kind === 'distinct'));
    const path = pathFrom(relation, fits, kind === 'distinct' ? undefined : 0);
    return path ? `${kind}:${path}` : 'count';
  }

  return () => {
    const from = random.pick(Object.keys(LINKS));
    const filter = {
      from,
      where: some(2, () => condition(from)),
      any: random.chance(0.25) ? [condition(from), condition(from)] : [],
      has: random.chance(0.35) ? [linkCondition(from)].flat() : [],
      has_no: random.chance(0.25) ? [linkCondition(from)].flat() : [],
      per_page: 100,
    };
    if (random.chance(0.5)) {
      const sorting = some(2, () => `${random.pick(['', '-'])}${pathFrom(from, ({ type }) => type !== 'text')}`);
      const columns = [...new Set([pathFrom(from)!, pathFrom(from)!, ...(from === 'orders' ? ['email'] : [])])];
      return { ...filter, columns, order_by: sorting };
    }
    const groups = [
      ...new Set([...some(1, () => group(from, random.chance(0.5))), ...some(1, () => group(from, false))]),
    ];
    const having = groups.length > 0 && random.chance(0.2) ? [{ column: 'count', is: '>', value: '1' }] : [];
    return { ...filter, group_by: groups, measures: [...new Set(['count', measure(from), measure(from)])], having };
  };
}

/** The rows at the end of these links. */
const rowsAt = (tables: Tables, relation: string, row: any, [name, ...rest]: string[]): any[] => {
  if (name === undefined) return [row];
  const [to, , matches] = LINKS[relation]![name]!;
  return tables[to]!.filter((other) => matches(row, other)).flatMap((other) => rowsAt(tables, to, other, rest));
};

/** A path's values for one row: one, unless it goes through a link to many. */
function reach(tables: Tables, relation: string, row: any, path: string): any[] {
  const [name, ...rest] = path.split('.');
  if (rest.length === 0) return [row[name!]];
  const linked = rowsAt(tables, relation, row, [name!]);
  return linked.length === 0
    ? [null]
    : linked.flatMap((other) => reach(tables, LINKS[relation]![name!]![0], other, rest.join('.')));
}

/** As WordPress's collation sees it. */
export const folded = (text: string) =>
  text.normalize('NFD').replaceAll(/\p{M}/gu, '').toLowerCase().replaceAll('ς', 'σ').trimEnd();

const comparableOf = (type: string, value: any) =>
  value === null
    ? null
    : isNumeric(type)
      ? Number(value)
      : type === 'time'
        ? Date.parse(value)
        : type === 'boolean'
          ? Number(String(value) === 'true')
          : folded(value);

function holds(
  tables: Tables,
  relation: string,
  row: any,
  { column, is, value, values = [value], other }: any,
): boolean {
  const opposite = { '!=': '=', 'not in': 'in', empty: 'not empty' }[is as string];
  if (opposite) return !holds(tables, relation, row, { column, is: opposite, values, other });
  const { type } = resolve(relation, column);
  const [own] = reach(tables, relation, row, column);
  if (own === null || is === 'not empty') return own !== null && own !== '';
  return (other ? reach(tables, relation, row, other) : values).some((wanted: any) => {
    if (wanted === null) return false;
    const isWholeDay = type === 'time' && wanted.length === 10;
    const [a, b]: any[] = isWholeDay
      ? [own.slice(0, 10), wanted]
      : [comparableOf(type, own), comparableOf(type, wanted)];
    if (is === 'contains' || is === 'starts with')
      return is === 'contains' ? a.includes(wanted.endsWith(' ') ? `${b} ` : b) : a.startsWith(b);
    return { '=': a === b, in: a === b, '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[is as string];
  });
}

function keyOf(value: string | null, unit?: string) {
  if (value === null || unit === undefined) return value;
  const day = Temporal.PlainDate.from(value.slice(0, 10));
  return String(
    {
      day,
      week: day.subtract({ days: day.dayOfWeek - 1 }),
      month: value.slice(0, 7),
      quarter: `${day.year}-Q${Math.ceil(day.month / 3)}`,
      year: day.year,
      weekday: day.dayOfWeek,
      hour: Number(value.slice(11, 13)),
    }[unit],
  );
}

function measureOf(tables: Tables, relation: string, rows: any[], measure: string) {
  const [kind, path] = measure.split(':');
  if (path === undefined) return rows.length;
  const { type } = resolve(relation, path);
  const values = rows
    .map((row) => comparableOf(type, reach(tables, relation, row, path)[0]) as number)
    .filter((value) => value !== null);
  if (kind === 'distinct' || values.length === 0) return kind === 'distinct' ? new Set(values).size : null;
  const sum = values.reduce((a, b) => a + b, 0);
  return { sum, avg: sum / values.length, min: Math.min(...values), max: Math.max(...values) }[kind!];
}

const currencyOf = (tables: Tables, relation: string, row: any) =>
  relation === 'products'
    ? 'EUR'
    : 'currency' in row
      ? row.currency
      : reach(tables, relation, row, 'order.currency')[0];

/** Every row of the answer. A measure is a number, also for money and for a time. */
export function evaluate(tables: Tables, question: any): any[] {
  const {
    from,
    where,
    any,
    has,
    has_no: hasNo,
    columns,
    order_by: sorting,
    group_by: groups,
    measures,
    having,
  } = question;
  const hasLinked = (row: any, { link, where: own }: any) => {
    const end = link.split('.').reduce((at: string, name: string) => LINKS[at]![name]![0], from);
    return rowsAt(tables, from, row, link.split('.')).some((other) =>
      own.every((one: any) => holds(tables, end, other, one)),
    );
  };
  const rows = tables[from]!.filter(
    (row) =>
      where.every((one: any) => holds(tables, from, row, one)) &&
      (any.length === 0 || any.some((one: any) => holds(tables, from, row, one))) &&
      has.every((one: any) => hasLinked(row, one)) &&
      !hasNo.some((one: any) => hasLinked(row, one)),
  );
  if (columns) {
    const compare = (a: any, b: any, typed: string) => {
      const path = typed.replace('-', '');
      const [x, y]: any[] = [a, b].map((row) =>
        comparableOf(resolve(from, path).type, reach(tables, from, row, path)[0]),
      );
      return x === y ? 0 : x === null ? 1 : y === null ? -1 : (x < y ? -1 : 1) * (typed.startsWith('-') ? -1 : 1);
    };
    const order = [...sorting, described(from).key ?? []].flat();
    return rows
      .toSorted((a, b) => order.map((path) => compare(a, b, path)).find(Boolean) ?? 0)
      .map((row) => Object.fromEntries(columns.map((path: string) => [path, reach(tables, from, row, path)[0]])));
  }

  const isSplit = measures.some(
    (one: string) => /^(sum|avg|min|max):/.test(one) && resolve(from, one.split(':')[1]!).type === 'money',
  );
  const found = new Map<string, { keys: any; members: Set<any> }>(
    groups.length === 0 && !isSplit ? [['[]', { keys: {}, members: new Set() }]] : [],
  );
  for (const row of rows) {
    const combinations: any[] = groups.reduce(
      (all: any[], group: string) => {
        const [path, unit] = group.split(':');
        return all.flatMap((keys) =>
          reach(tables, from, row, path!).map((value) => ({ ...keys, [group]: keyOf(value, unit) })),
        );
      },
      [isSplit ? { currency: currencyOf(tables, from, row) } : {}],
    );
    for (const keys of combinations) {
      const id = folded(JSON.stringify(Object.values(keys)));
      found.set(id, { keys, members: (found.get(id)?.members ?? new Set()).add(row) });
    }
  }
  return [...found.values()]
    .filter(({ members }) => having.length === 0 || members.size > 1)
    .map(({ keys, members }) => ({
      ...keys,
      ...Object.fromEntries(measures.map((one: string) => [one, measureOf(tables, from, [...members], one)])),
    }));
}

export const hasKey = (relation: string) => described(relation).key !== null;
