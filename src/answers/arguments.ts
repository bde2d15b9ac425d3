// A handler's arguments have passed no schema. What would be misread is refused here, and unknown keys are left alone.
import { isObject, type JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import { POST_STATUSES } from '../model/stored-post.js';
import { POST_TYPES } from '../woocommerce/relations/posts.js';
import { daysOfPeriod, PERIOD_NAMES, type PeriodName } from '../wordpress/periods.js';
import type { Site } from '../wordpress/site.js';
import { filterNamesOf } from './filters/table.js';
import { GROUP_NAMES } from './sales/groupings.js';
import { COMPARISONS } from './sales/period.js';

interface Kind {
  readonly wants: string;
  /** The value to go on with, or undefined if it is refused. */
  read(value: unknown): unknown;
  /** Elsewhere null is refused: it tends to be an id that was not found, and leaving the filter out would match all. */
  readonly nullIsAbsent?: true;
}

export type Arguments = Readonly<Record<string, Kind>>;

const orNull = (kind: Kind): Kind => ({ ...kind, nullIsAbsent: true });

const where = (wants: string, holds: (value: unknown) => boolean): Kind => ({
  wants,
  read: (value) => (holds(value) ? value : undefined),
});

const MAX_TEXT = 1000;

const anyText = where('text', (value) => typeof value === 'string');
const text = where(
  `text that is not empty, of at most ${MAX_TEXT} characters`,
  (value) => typeof value === 'string' && value.trim() !== '' && value.length <= MAX_TEXT,
);
const day = orNull(where('a day, written YYYY-MM-DD', (value) => typeof value === 'string'));
const choice = (...choices: readonly string[]): Kind =>
  where(`one of: ${choices.join(', ')}`, (value) => choices.some((one) => one === value));

const numeric = (wants: string, holds: (value: number) => boolean): Kind => ({
  wants,
  read(value) {
    const isNumeric = ['number', 'bigint'].includes(typeof value) || (typeof value === 'string' && value.trim() !== '');
    return isNumeric && holds(Number(value)) ? Number(value) : undefined;
  },
});

const amount = numeric('a number', Number.isFinite);
const integer = numeric('a whole number', Number.isSafeInteger);
const from = (least: number): Kind =>
  numeric(`a whole number from ${least}`, (value) => Number.isSafeInteger(value) && value >= least);

/** A number or a text that the database reads as one of the two. */
const flag: Kind = {
  wants: 'true or false',
  read: (value) => (([true, false, 1, 0, '1', '0'] as unknown[]).includes(value) ? Number(value) === 1 : undefined),
};

const order = orNull({
  wants: 'one of: asc, desc',
  read: (value) => (value === 'asc' ? value : value === 'desc' || value === 'DESC' ? 'desc' : undefined),
});

/** The filters whose values are ids. Each judges them itself. */
const BY_IDS = ['customer_id', 'product_id', 'with_product', 'tax_rate'];

const ids: Kind = {
  wants: `${text.wants}, or a number`,
  read: (value) => text.read(['number', 'bigint'].includes(typeof value) ? String(value) : value),
};

const filtersOf = (tool: 'report' | 'list'): Arguments => ({
  ...Object.fromEntries(filterNamesOf(tool).map((name) => [name, BY_IDS.includes(name) ? ids : text])),
  match: orNull(choice('all', 'any')),
});

const PAGE = {
  page: from(1),
  per_page: where('a whole number from 0', (value) => Number.isSafeInteger(value) && Number(value) >= 0),
};
const FITTING = { fit: orNull(flag), page: { ...from(1), read: (value: unknown) => from(1).read(value) ?? 1 } };
const DAYS = { date_from: day, date_to: day };
const SALES_PERIOD = { ...DAYS, date_basis: orNull(choice('paid', 'created', 'completed')) };
const TOTALS = { ...SALES_PERIOD, compare: orNull(choice(...Object.keys(COMPARISONS))), convert: orNull(flag) };
const search = orNull(anyText);
const TERMS = { category: text, tag: text, brand: text };
const REPORT = {
  ...TOTALS,
  group_by: choice(...GROUP_NAMES),
  then_by: orNull(choice(...GROUP_NAMES)),
  by_attribute: orNull(text),
  by_field: orNull(text),
  roll_up: orNull(flag),
  columns: orNull(text),
  orderby: orNull(text),
  order,
  rank: orNull(flag),
  limit: { ...from(0), read: (value) => from(0).read(value === Infinity ? Number.MAX_SAFE_INTEGER - 1 : value) },
  include_unsold: orNull(flag),
  fit: orNull(flag),
  ...filtersOf('report'),
} satisfies Arguments;

export const ARGUMENTS = {
  from: SALES_PERIOD,
  health: { sections: orNull(anyText) },
  products: {
    ...PAGE,
    search,
    status: orNull(where('a status, or a list of them', (value) => [value].flat().every((one) => text.read(one)))),
    ...TERMS,
    sku: text,
    type: text,
    stock_status: text,
    on_sale: flag,
    min_price: amount,
    max_price: amount,
    low_stock: flag,
    variations: orNull(flag),
    missing: text,
    field: text,
    sales_days: orNull(
      numeric('a whole number from 1 to 3660', (value) => Number.isInteger(value) && value >= 1 && value <= 3660),
    ),
    orderby: choice('date', 'title', 'price', 'stock', 'sold', 'days_of_cover'),
    order,
  },
  stock: { ...FITTING, product_id: integer, sku: anyText },
  orders: {
    ...PAGE,
    ...SALES_PERIOD,
    ...filtersOf('list'),
    status: orNull(anyText),
    orderby: orNull(choice('date', 'total')),
    min_total: amount,
    max_total: amount,
    search,
    order,
  },
  order: { ...FITTING, id: integer, order_number: anyText, transaction_id: text },
  refunds: { ...FITTING, ...PAGE, ...DAYS, product_id: from(1) },
  customers: {
    ...PAGE,
    source: orNull(text),
    search,
    country: text,
    status: text,
    customer_key: text,
    min_orders: from(0),
    max_orders: from(0),
    first_order_after: anyText,
    last_order_before: anyText,
    bought: from(1),
    orderby: choice('spent', 'orders_count', 'last_order_at'),
    order,
  },
  invoices: {
    ...PAGE,
    ...DAYS,
    order_id: integer,
    number: orNull(text),
    mydata_status: choice('transmitted', 'pending', 'error', 'cancelled'),
  },
  salesTotals: TOTALS,
  salesReport: REPORT,
  profitReport: REPORT,
  coupons: {
    ...PAGE,
    search,
    state: choice('active', 'expired', 'used_up'),
    orderby: choice('date', 'usage_count'),
    order,
  },
  reviews: {
    ...PAGE,
    ...DAYS,
    product_id: from(1),
    min_rating: from(1),
    max_rating: from(1),
    status: choice('approved', 'pending'),
    unanswered: flag,
  },
  subscriptions: { ...PAGE, status: text, product_id: from(1), customer_key: text, renews_before: anyText },
  posts: {
    ...PAGE,
    ...DAYS,
    id: from(1),
    type: choice(...POST_TYPES),
    status: choice(...POST_STATUSES),
    search,
    category: text,
    with_text: orNull(flag),
  },
} satisfies Record<string, Arguments>;

/** A handler may pass on an input `period` of its own meaning, with the days that it made of it. Those then hold. */
function periodIn({ period, date_from: first, date_to: last }: JsonObject, site: Site): JsonObject {
  if (typeof period !== 'string' || !PERIOD_NAMES.includes(period)) return {};
  const days = daysOfPeriod(site, period as PeriodName);
  const isSame = (first ?? days.date_from) === days.date_from && (last ?? days.date_to) === days.date_to;
  return isSame ? { period, ...days } : {};
}

export function checkArguments<T>(method: keyof typeof ARGUMENTS, given: T, site: Site): T {
  if (!isObject(given)) throw new AbilityError('invalid_input', `shop.${method}() takes an object of arguments.`);
  const kinds: Arguments = ARGUMENTS[method];
  const entries = Object.entries(kinds).flatMap(([name, kind]) => {
    const value = given[name];
    if (value === undefined || (value === null && kind.nullIsAbsent)) return [];
    const read = kind.read(value);
    if (read === undefined) throw new AbilityError('invalid_input', `${name} must be ${kind.wants}.`);
    return [[name, read]];
  });
  return { ...Object.fromEntries(entries), ...('date_from' in kinds && periodIn(given, site)) } as T;
}
