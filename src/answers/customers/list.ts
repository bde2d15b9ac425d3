import {
  countUpToCap,
  direction,
  pageLimit,
  rowsNeeded,
  toPage,
  type Direction,
  type PageInfo,
  type Paging,
} from '../../model/paging.js';
import { asBytes, startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { checkBounds, invalidChoice } from '../../model/values.js';
import { countryCode } from '../../woocommerce/countries.js';
import { fluentCrm } from '../../woocommerce/customers/fluentcrm.js';
import { customerKey, emailDigest, userIdIn } from '../../woocommerce/customers/identity.js';
import { jetpackCrm } from '../../woocommerce/customers/jetpack-crm.js';
import type { CustomerSource, KeyedPerson, Newest, PeopleFilter } from '../../woocommerce/customers/source.js';
import { wooCommerce } from '../../woocommerce/customers/woocommerce.js';
import { distinctIds, idsByCustomer, idsByProduct } from '../../woocommerce/orders/ids.js';
import { runSearch } from '../../woocommerce/personal-search.js';
import { inEveryLanguage } from '../../woocommerce/plugins.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { parseDay, startOfDay } from '../../wordpress/calendar.js';
import { allOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { describe, type Customer } from './describe.js';
import { purchases, type PurchaseFigure } from './purchases.js';

/** The first that is active is the default. */
const CUSTOMER_SOURCES: readonly CustomerSource[] = [fluentCrm, jetpackCrm, wooCommerce];

const ONLY_CONTACTS =
  'These are the CRM\'s contacts, and a buyer may not be among them. For every buyer, send source: "woocommerce".';

export interface CustomerFilter extends Paging {
  readonly source?: string;
  readonly search?: string;
  readonly country?: string;
  readonly status?: string;
  readonly customer_key?: string;
  readonly min_orders?: number;
  readonly max_orders?: number;
  readonly first_order_after?: string;
  readonly last_order_before?: string;
  /** A product or a variation. */
  readonly bought?: number;
  readonly orderby?: 'spent' | 'orders_count' | 'last_order_at';
  readonly order?: Direction;
}

/** The figure that each of these arguments, or each value of `orderby`, needs. */
const FIGURE_FOR = {
  min_orders: 'orders',
  max_orders: 'orders',
  first_order_after: 'first_order_at',
  last_order_before: 'last_order_at',
  bought: 'has_bought',
} as const;
const RANKS = {
  spent: ['spent', sql`COALESCE(spent, 0)`],
  orders_count: ['orders', sql`COALESCE(orders, 0)`],
  last_order_at: ['last_order_at', sql`last_order_at IS NULL, last_order_at`],
} as const;

const figuresFilteredBy = (filter: CustomerFilter): PurchaseFigure[] =>
  Object.entries(FIGURE_FOR).flatMap(([name, figure]) =>
    filter[name as keyof typeof FIGURE_FOR] === undefined ? [] : figure,
  );

const FILTERS_OF_PEOPLE = ['search', 'country', 'status', 'customer_key'] as const;

export interface CustomerList extends PageInfo {
  source: string;
  customers: Customer[];
}

interface Query {
  readonly scope: Scope;
  readonly source: CustomerSource;
  readonly filter: CustomerFilter;
  /** Where the whole list is wanted, newest first, and the source has a quick way to it. */
  readonly newest?: Newest;
}

interface Found {
  readonly people: readonly KeyedPerson[];
  readonly total: number;
}

export async function listCustomers(scope: Scope, filter: CustomerFilter): Promise<CustomerList> {
  const active = CUSTOMER_SOURCES.filter((candidate) => candidate.isActive(scope.site));
  const source = active.find(({ name }) => name === (filter.source ?? name));
  if (!source)
    throw invalidChoice(
      'That plugin is not active on this site, so source',
      active.map(({ name }) => name),
    );
  const country = filter.country === undefined ? undefined : countryCode(filter.country);
  const find = filter.orderby || figuresFilteredBy(filter).length > 0 ? findByPurchases : findByAge;
  const isWhole =
    find === findByAge && filter.order !== 'asc' && FILTERS_OF_PEOPLE.every((name) => filter[name] === undefined);
  const [status, newest] = await Promise.all([
    chooseStatus(scope, source, filter.status),
    isWhole ? source.newest?.(scope, rowsNeeded(filter)) : undefined,
  ]);

  const query = { scope, source, filter, newest };
  const found = await runSearch(filter.search, scope.access.seesPii, (search) =>
    find(query, { search, country, status }),
  );
  const [page, info] = toPage(found.people, found.total, filter);
  const isOfBuyers = find === findByPurchases || filter.customer_key !== undefined;
  const notice = found.notice ?? (isOfBuyers && source !== wooCommerce && filter.source === undefined && ONLY_CONTACTS);
  return {
    source: source.name,
    customers: await describe(scope, source, page),
    ...info,
    ...(notice && { notice }),
  };
}

async function chooseStatus(
  scope: Scope,
  source: CustomerSource,
  typed: string | undefined,
): Promise<string | undefined> {
  if (typed === undefined) return undefined;
  const known = [...new Set(await source.statuses(scope))];
  const status = known.find((name) => name.toLowerCase() === typed.trim().toLowerCase());
  if (status === undefined) throw invalidChoice(`For the source ${source.name}, status`, known, typed);
  return status;
}

const columnsOf = (scope: Scope): Sql =>
  sql`ref, user_id, email, ${customerKey(scope, sql`user_id`, sql`email`)} AS customer_key`;

/** The source's people, or of those the ones with the key that was asked for. */
function peopleOf({ scope, source, filter }: Query, only: PeopleFilter): Sql {
  const key = filter.customer_key?.trim();
  if (key === undefined) return source.people(scope, only);
  const o = orderView(scope, 'o');
  const theirOrders = distinctIds([idsByCustomer(scope, (id) => sql`${id} = ${userIdIn(key) ?? null}`)]);
  const isTheirEmail = sql`${emailDigest(sql`email`)} IN (SELECT ${emailDigest(o.email)} FROM ${startingFrom(theirOrders, o)})`;
  return sql`SELECT * FROM (${source.people(scope, only)}) anyone
    WHERE ${asBytes(customerKey(scope, sql`user_id`, sql`email`))} = ${key} OR ${source.claimsUsersOrders} AND user_id IS NULL AND ${isTheirEmail}`;
}

/** Finds the page without reading any order's amounts. */
async function findByAge(query: Query, only: PeopleFilter): Promise<Found> {
  const { scope, filter, newest } = query;
  const order = direction(filter.order ?? 'desc');
  const pageOf = (people: Sql): Promise<KeyedPerson[]> =>
    scope.rows(sql`
      SELECT ${columnsOf(scope)}, added_at FROM (${people}) person
      ORDER BY added_at ${order}, ABS(ref) ${order}, ref ${pageLimit(filter)}`);
  const people = newest?.recent ?? peopleOf(query, only);
  const [page, total] = await Promise.all([
    pageOf(people),
    newest?.total() ?? countUpToCap(scope.rows, sql`SELECT 1 FROM (${people}) person`),
  ]);
  const mayLackSome = newest?.since !== undefined && (page[filter.per_page ?? 20]?.added_at ?? '') < newest.since;
  return { people: mayLackSome ? await pageOf(newest.enough) : page, total };
}

/** To rank or filter by purchases, everyone's must be totalled. */
async function findByPurchases(query: Query, only: PeopleFilter): Promise<Found> {
  const { scope, source, filter } = query;
  const { orderby = 'last_order_at', order = 'desc', bought } = filter;
  checkBounds('orders', filter.min_orders, filter.max_orders);
  const startOf = (day: string, name: string): string => startOfDay(parseDay(day, name), scope.site.timezone);
  const withProduct = bought === undefined ? undefined : idsByProduct(scope, await inEveryLanguage(scope, bought));
  const [rankedBy, rank] = RANKS[orderby];
  const figures = [...new Set([rankedBy, ...figuresFilteredBy(filter)])];
  const withPeople = sql`WITH person AS (${peopleOf(query, only)})`;
  const matches = sql`
    FROM (${purchases(scope, source, { figures, withProduct })}) bought
    WHERE ${allOf(
      when(filter.min_orders, (least) => sql`COALESCE(orders, 0) >= ${least}`),
      when(filter.max_orders, (most) => sql`COALESCE(orders, 0) <= ${most}`),
      when(filter.first_order_after, (day) => sql`first_order_at >= ${startOf(day, 'first_order_after')}`),
      when(filter.last_order_before, (day) => sql`last_order_at < ${startOf(day, 'last_order_before')}`),
      withProduct && sql`has_bought`,
    )}`;
  const sorting = sql`ORDER BY ${rank} ${direction(order)}, ABS(ref) DESC, ref`;
  // A guest's key is a digest, so it is worked out for the page alone.
  const people = await scope.rows<KeyedPerson & { total: number }>(sql`
    ${withPeople} SELECT ${columnsOf(scope)}, total
    FROM (SELECT bought.*, COUNT(*) OVER () AS total ${matches} ${sorting} ${pageLimit(filter)}) page ${sorting}`);
  const isPastTheEnd = people.length === 0 && (filter.page ?? 1) > 1;
  return {
    people,
    total: isPastTheEnd
      ? await countUpToCap(scope.rows, sql`${withPeople} SELECT 1 ${matches}`)
      : (people[0]?.total ?? 0),
  };
}
