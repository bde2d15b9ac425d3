import type { Column, Columns } from '../../model/column.js';
import { idOrNull } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { toOne, type StoredRelation } from '../../model/stored-relation.js';
import { viewOf, type View } from '../../model/view.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { HIDDEN_STATUSES, hasNoneOf } from '../orders/statuses.js';
import { storedOrder, type StoredOrder } from '../orders/stored.js';
import { isActive, lacksWooCommerce } from '../plugins.js';
import { subscriptions as plugin } from '../plugins/subscriptions.js';
import { orders } from './orders.js';

const IN_A_YEAR = { day: 365, week: 52, month: 12, year: 1 };

const { columns: ofOrder } = orders;
const like = <C extends Column<StoredOrder>>(column: C, meaning: string): C => ({ ...column, meaning });

/** A date that is not set is stored as 0. */
const scheduled = (s: StoredOrder, event: string): Sql =>
  sql`CAST(${s.meta(`_schedule_${event}`, (text) => sql`IF(${text} LIKE '____-__-__%' AND ${text} > '1', ${text}, NULL)`)} AS DATETIME)`;

const periodOf = (s: StoredOrder): Sql => shortText(s.meta('_billing_period'), 20);
const intervalOf = (s: StoredOrder): Sql => sql`COALESCE(${idOrNull(s.meta('_billing_interval'))}, 1)`;

function monthlyRevenueOf(s: StoredOrder): Sql {
  const { total, tax, shipping } = viewOf(s, ofOrder);
  const inAYear = sql`CAST(ELT(FIELD(${periodOf(s)}, ${Object.keys(IN_A_YEAR)}), ${Object.values(IN_A_YEAR)}) AS SIGNED)`;
  return sql`IF(${s.storedStatus} = 'wc-active', COALESCE((${total} - ${tax} - ${shipping}) * ${inAYear} / (12 * ${intervalOf(s)}), 0), 0)`;
}

const COLUMNS = {
  id: like(ofOrder.id, "The subscription's id."),
  status: like(ofOrder.status, 'pending, active, on-hold, pending-cancel, cancelled, switched or expired.'),
  currency: like(ofOrder.currency, 'The currency of its amounts.'),
  total: like(ofOrder.total, 'What each renewal charges, with tax and shipping.'),
  mrr: {
    type: 'money',
    notNull: true,
    meaning: 'Its total less tax and shipping, for a month. 0 unless it is active.',
    sql: monthlyRevenueOf,
  },
  billing_period: { type: 'text', meaning: 'day, week, month or year.', sql: periodOf },
  billing_interval: {
    type: 'integer',
    notNull: true,
    meaning: 'How many of those lie between renewals.',
    sql: intervalOf,
  },
  started_at: {
    type: 'time',
    meaning: 'When it began.',
    sql: (s) => sql`COALESCE(${scheduled(s, 'start')}, ${s.createdAt})`,
  },
  next_payment_at: {
    type: 'time',
    meaning: 'When the next payment is due. One that is on hold keeps a date in the past.',
    sql: (s) => scheduled(s, 'next_payment'),
  },
  ended_at: { type: 'time', meaning: 'When it ended, or is to end.', sql: (s) => scheduled(s, 'end') },
  customer_id: ofOrder.customer_id,
  customer_key: ofOrder.customer_key,
  full_name: ofOrder.full_name,
  email: ofOrder.email,
} satisfies Columns<StoredOrder>;

export const subscriptionView = (scope: Scope): View<StoredOrder, typeof COLUMNS> =>
  viewOf(storedOrder(scope, 's'), COLUMNS);

export const isSubscription = (s: StoredOrder): Sql =>
  sql`${s.type} = 'shop_subscription' AND ${hasNoneOf(s, HIDDEN_STATUSES)}`;

export const subscriptions: StoredRelation<StoredOrder, typeof COLUMNS> = {
  oneRowFor: 'each subscription of WooCommerce Subscriptions, but those in the trash',
  columns: COLUMNS,
  whyOff: (site) =>
    lacksWooCommerce(site) ?? (isActive(site, plugin) ? undefined : `The plugin ${plugin.name} is not active.`),
  currency: orders.currency,
  meta: orders.meta,
  links: { customer: toOne('shop.customers', 'customer_key') },
  source(scope) {
    const s = storedOrder(scope, 's');
    return { row: s, from: () => s.from, where: isSubscription(s) };
  },
};
