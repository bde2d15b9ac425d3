import type { Personal } from '../model/column.js';
import { currencyOrder, money, type Decimal } from '../model/money.js';
import { readPage, type PageInfo, type Paging } from '../model/paging.js';
import type { Scope } from '../model/scope.js';
import { listIn } from '../model/values.js';
import { holdsLine, soldOneOf } from '../woocommerce/orders/sold-line.js';
import { statusesNamed, withoutPrefix } from '../woocommerce/orders/statuses.js';
import { inEveryLanguage } from '../woocommerce/plugins.js';
import { isSubscription, subscriptionView } from '../woocommerce/relations/subscriptions.js';
import { parseDay, startOfDay } from '../wordpress/calendar.js';
import { allOf, sql, when } from '../wordpress/sql.js';
import type { Row } from './relation-types.js';

const STATUSES = ['pending', 'active', 'on-hold', 'pending-cancel', 'cancelled', 'switched', 'expired'];

export interface SubscriptionFilter extends Paging {
  /** Comma-separated. */
  readonly status?: string;
  readonly product_id?: number;
  readonly customer_key?: string;
  readonly renews_before?: string;
}

const SHOWN = [
  'id',
  'status',
  'currency',
  'total',
  'billing_period',
  'billing_interval',
  'started_at',
  'next_payment_at',
  'ended_at',
] as const;

interface Subscription extends Pick<Row<'subscriptions'>, (typeof SHOWN)[number]> {
  customer: { id: number; key: string; full_name: Personal | null; email: Personal | null };
}

export interface SubscriptionList extends PageInfo {
  subscriptions: Subscription[];
  by_status: Record<string, number>;
  totals: { currency: string; mrr: string }[];
}

export async function listSubscriptions(scope: Scope, filter: SubscriptionFilter): Promise<SubscriptionList> {
  const { renews_before: before } = filter;
  const s = subscriptionView(scope);
  const ids = filter.product_id === undefined ? undefined : await inEveryLanguage(scope, filter.product_id);
  const held = sql`${s.from} WHERE ${allOf(
    isSubscription(s),
    when(ids, (named) => holdsLine(s, (line) => soldOneOf(line, named))),
    when(filter.customer_key, (key) => sql`${s.customer_key} = ${key.trim()}`),
  )}`;
  // One that is on hold keeps its date, and will not renew.
  const named = listIn(filter.status ?? (before && 'active')).map(withoutPrefix);
  const matches = sql`${held} AND ${allOf(
    named.length > 0 && named.join() !== 'any' && sql`${s.status} IN (${named})`,
    when(
      before,
      (day) => sql`${s.next_payment_at} < ${startOfDay(parseDay(day, 'renews_before'), scope.site.timezone)}`,
    ),
  )}`;
  const [[page, info], sums] = await Promise.all([
    readPage(
      s,
      [...SHOWN, 'customer_id', 'customer_key', 'full_name', 'email'],
      matches,
      sql`${s.createdAt} DESC, ${s.id} DESC`,
      filter,
    ),
    scope.rows<{ status: string; currency: string; count: number; mrr: Decimal }>(sql`
      SELECT ${s.status} AS status, ${s.currency} AS currency, COUNT(*) AS count, SUM(${s.mrr}) AS mrr FROM ${held} GROUP BY 1, 2 ORDER BY 1`),
  ]);
  // Plugins add statuses, so a name can be judged only now.
  statusesNamed(filter.status, [...new Set([...STATUSES, ...sums.map(({ status }) => status)])]);

  const active = sums.filter(({ status }) => status === 'active');
  return {
    subscriptions: page.map(({ customer_id: id, customer_key: key, full_name: name, email, ...shown }) => ({
      ...shown,
      customer: { id: id ?? 0, key, full_name: name, email },
    })),
    by_status: Object.fromEntries(
      [...Map.groupBy(sums, ({ status }) => status)].map(([status, own]) => [
        status,
        own.reduce((sum, { count }) => sum + count, 0),
      ]),
    ),
    totals: (active.length > 0 ? active : [{ currency: scope.currency, mrr: 0 }])
      .toSorted((a, b) => currencyOrder(scope.currency)(a.currency, b.currency))
      .map(({ currency, mrr }) => ({ currency, mrr: money(scope, mrr, currency) })),
    ...info,
  };
}
