// The input of the list of orders goes in. Out come the ways to find its orders, and the conditions that they must meet.
import type { ModelScope } from '../../model/model.js';
import type { SalesPeriod } from '../../model/relation.js';
import type { Scope } from '../../model/scope.js';
import { checkBounds } from '../../model/values.js';
import { datedIn } from '../../woocommerce/orders/dates.js';
import { distinctIds, idsByPerson, idsByTransaction } from '../../woocommerce/orders/ids.js';
import { idsByNumber } from '../../woocommerce/orders/numbers.js';
import { createdIn } from '../../woocommerce/orders/stored.js';
import type { PersonalSearch } from '../../woocommerce/personal-search.js';
import type { OrderView } from '../../woocommerce/relations/orders.js';
import { dayRange } from '../../wordpress/calendar.js';
import { anyOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { chooseFilters, type ChosenFilter, type FilterInput } from '../filters/choose.js';
import { ofWholeOrders } from '../filters/of-lines.js';
import type { FilterName } from '../filters/table.js';

export interface OrderMatch extends SalesPeriod, FilterInput<FilterName> {
  readonly min_total?: number;
  readonly max_total?: number;
}

export interface Matching {
  readonly filters: readonly ChosenFilter[];
  /** SELECTs of `id`: the filters that find their orders by themselves, the most selective first. */
  readonly idSets: readonly Sql[];
  readonly conditions: readonly Sql[];
  /** The stored statuses that were named, which may be those of trash and drafts. */
  readonly namedStatuses: readonly string[];
  /** Whether an order must have one of those. That is then not among `conditions`. */
  readonly needsNamedStatus: boolean;
}

export const idsBySearch = (scope: Scope, search: PersonalSearch): Sql =>
  distinctIds([
    ...(search.text.includes('@') ? [] : [...idsByNumber(scope, search.text), idsByTransaction(scope, search.text)]),
    ...idsByPerson(scope, search, ['billing', 'shipping']),
  ]);

export async function matchingOf(scope: ModelScope, o: OrderView, input: OrderMatch): Promise<Matching> {
  const { date_basis: basis = 'created' } = input;
  checkBounds('total', input.min_total, input.max_total);
  const range = dayRange(scope.site.timezone, input.date_from, input.date_to);
  // A handler may send a blank status for all.
  const status = /[^\s,]/.test(String(input.status ?? '')) ? input.status : undefined;
  const filters = await chooseFilters(scope, { ...input, status }, ofWholeOrders);

  const isAny = input.match === 'any' && filters.length > 1;
  const tests = filters.flatMap(({ ofOrder, orderIds, statuses }) =>
    isAny || !(orderIds ?? statuses) ? (ofOrder?.(o) ?? []) : [],
  );
  const idSets = [
    ...(isAny ? [] : filters.map(({ orderIds }) => orderIds)),
    basis === 'created' ? undefined : sql`SELECT id FROM (${datedIn(scope, basis, [range])}) dated`,
  ];
  const conditions = [
    basis === 'created' && (range.start ?? range.end) ? createdIn(o, range) : undefined,
    ...(isAny ? [anyOf(tests)] : tests),
    when(input.min_total, (amount) => sql`${o.total} >= ${amount}`),
    when(input.max_total, (amount) => sql`${o.total} <= ${amount}`),
  ];
  return {
    filters,
    idSets: idSets.filter((ids) => ids !== undefined),
    conditions: conditions.filter((one) => one !== undefined),
    namedStatuses: filters.flatMap(({ statuses }) => statuses ?? []),
    needsNamedStatus: !isAny && filters.some(({ statuses }) => statuses),
  };
}
