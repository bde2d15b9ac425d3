import type { Personal } from '../../model/column.js';
import type { ModelScope } from '../../model/model.js';
import { countUpToCap, direction, pageLimit, rowsNeeded, toPage } from '../../model/paging.js';
import type { Direction, PageInfo, Paging } from '../../model/paging.js';
import { startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { readRows } from '../../model/view.js';
import { ordersOnPage } from '../../woocommerce/orders/every.js';
import { explainMethod } from '../../woocommerce/orders/methods.js';
import { amongFirst } from '../../woocommerce/orders/newest.js';
import { isListed, readStatuses } from '../../woocommerce/orders/statuses.js';
import { runSearch } from '../../woocommerce/personal-search.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { allOf, sql } from '../../wordpress/sql.js';
import { findUnknownValue } from '../filters/choose.js';
import type { Row } from '../relation-types.js';
import { idsBySearch, matchingOf, type OrderMatch } from './filters.js';
import { HEAD, toHead, type OrderHead } from './summary.js';

export interface OrderFilter extends Paging, OrderMatch {
  readonly search?: string;
  readonly orderby?: 'date' | 'total';
  readonly order?: Direction;
}

export interface OrderSummary extends OrderHead {
  country: string | null;
  items_count: number;
  customer: { id: number; key: string; full_name: Personal | null; email: Personal | null };
}

export interface OrderList extends PageInfo {
  orders: OrderSummary[];
}

const SHOWN = [...HEAD, 'country', 'items_count', 'customer_id', 'customer_key', 'full_name', 'email'] as const;

export async function listOrders(scope: ModelScope, filter: OrderFilter): Promise<OrderList> {
  const { order = 'desc', orderby = 'date', date_basis: basis = 'created' } = filter;
  const o = orderView(scope, 'o');
  // The index on the date needs the statuses that are in use. One person's orders are found without it.
  const isOfPerson = Boolean(filter.search?.trim() || Number(filter.customer_id));
  const [{ filters, idSets, conditions, namedStatuses, needsNamedStatus }, inUse] = await Promise.all([
    matchingOf(scope, o, filter),
    isOfPerson && filter.status === undefined ? undefined : readStatuses(scope),
  ]);
  const statuses = inUse && {
    ...inUse,
    listed: [...new Set([...(needsNamedStatus ? [] : inUse.listed), ...namedStatuses])],
  };
  const key = orderby === 'total' ? o.total : o[`${basis}_at`];
  const sorting = sql`ORDER BY ${key} ${direction(order)}, ${o.id} ${direction(order)}`;

  const list = await runSearch(filter.search, scope.access.seesPii, async (search) => {
    const [driver, ...others] = search ? [idsBySearch(scope, search), ...idSets] : idSets;
    const matches = sql`
      FROM ${driver ? startingFrom(driver, o) : o.from}
      WHERE ${allOf(isListed(o, statuses), ...conditions, ...others.map((ids) => sql`${o.id} IN (${ids})`))}`;
    const isWhole = driver === undefined && conditions.length === 0 && orderby === 'date';
    const readPage = async (): Promise<Pick<Row<'orders'>, (typeof SHOWN)[number]>[]> => {
      const nearby = isWhole && statuses && (await amongFirst(scope, o, statuses.listed, rowsNeeded(filter), order));
      const ids = sql`SELECT ${o.id} AS id ${matches} AND ${allOf(nearby)} ${sorting} ${pageLimit(filter)}`;
      const { o: shown, from } = ordersOnPage(scope, ids);
      return readRows(shown, SHOWN, () => sql`${from()} ${sorting}`);
    };

    const [found, total] = await Promise.all([readPage(), countUpToCap(scope.rows, sql`SELECT 1 ${matches}`)]);
    const [page, info] = toPage(found, total, filter);
    const orders = page.map((row) => ({
      ...toHead(row),
      country: row.country,
      items_count: row.items_count,
      customer: { id: row.customer_id ?? 0, key: row.customer_key, full_name: row.full_name, email: row.email },
    }));
    return { orders, ...info };
  });
  const notice =
    (list.total === 0 && (await explainMethods(scope, filter))) ||
    (await findUnknownValue(filters, list.total > 0))?.message;
  return notice ? { ...list, notice } : list;
}

/** For one method that was named, perhaps by its title. */
async function explainMethods(scope: Scope, filter: OrderFilter): Promise<string | undefined> {
  for (const kind of ['payment_method', 'shipping_method'] as const) {
    const typed = String(filter[kind] ?? '');
    const reason = /^[^!,]+$/.test(typed) && (await explainMethod(scope, kind, typed));
    if (reason) return reason;
  }
  return undefined;
}
