// A report is of one moment, however the orders change while it is read.
import { expect, test } from 'vitest';
import { sumOf } from '../../src/demo/orders.js';
import { booksOf, cents, dayOf } from '../support/books.js';
import { expectToAddUp } from '../support/groups.js';
import { closeStore, openStore, STORAGES } from '../support/stores.js';

const PLAN = { seed: 3, orders: 600, days: 400, now: Math.floor(Date.now() / 1000) };
const DAY = 86_400;
const RECENT = { date_from: dayOf(PLAN.now - 60 * DAY), date_to: dayOf(PLAN.now) };

const recent = booksOf(PLAN).counted.filter(
  ({ status, currency, refunds, createdAt }) =>
    status === 'wc-completed' && currency === 'EUR' && refunds.length === 0 && createdAt > PLAN.now - 55 * DAY,
);
const idsOf = (isGuest: boolean) =>
  recent
    .filter(({ person }) => !person.userId === isGuest)
    .slice(0, 8)
    .map(({ id }) => id);
const [guests, users] = [idsOf(true), idsOf(false)];

/** Moves money between guests' and users' orders, and one order in and out of revenue. What the bank has stays the same. */
function swap(amount: number, status: string): string {
  const change = (id: string) => `IF(${id} IN (${guests.join()}), ${amount}, ${-amount})`;
  const ids = [...guests, ...users].join();
  return `
    START TRANSACTION;
    UPDATE wp_wc_orders SET total_amount = total_amount + ${change('id')} WHERE id IN (${ids});
    UPDATE wp_postmeta SET meta_value = ROUND(meta_value + ${change('post_id')}, 2) WHERE post_id IN (${ids}) AND meta_key = '_order_total';
    UPDATE wp_wc_orders SET status = '${status}' WHERE id = ${users[0]};
    UPDATE wp_posts SET post_status = '${status}' WHERE ID = ${users[0]};
    COMMIT`;
}

test.each(STORAGES)(
  'on %s, rows add up to totals, and totals to what the bank has, while orders change',
  async (storage) => {
    expect([guests.length, users.length]).toEqual([8, 8]);
    const store = await openStore({ ...PLAN, storage });
    const inEuros = (rows: any[], key: string) =>
      sumOf(
        rows.filter(({ currency }) => currency === 'EUR'),
        (row) => cents(row[key]),
      );
    const banked = (answer: any) => inEuros(answer.totals, 'total_sales') + inEuros(answer.paid_not_counted, 'amount');
    const periods = [RECENT, { period: 'all_time' }];
    const wanted = await Promise.all(
      periods.map(async (period) => banked(await store.unmasked.call('sales-report', period))),
    );

    const stop = new AbortController();
    const changing = (async () => {
      for (let isOn = true; !stop.signal.aborted; isOn = !isOn)
        await store.shop.sql(isOn ? swap(1, 'wc-cancelled') : swap(-1, 'wc-completed'));
    })();
    const seen = new Set<number>();
    try {
      for (let round = 0; round < 20; round++) {
        const period = periods[round % 2]!;
        const groups = round % 4 < 2 ? ['country', 'customer_type'] : ['month', 'product'];
        const report = await store.unmasked.call('sales-report', {
          ...period,
          group_by: groups[0],
          then_by: groups[1],
        });
        expectToAddUp(groups, report.rows, report.totals);
        const dashboard = await store.unmasked.call('erp-dashboard-stats', period);
        expect([banked(report), banked(dashboard)]).toEqual([wanted[round % 2], wanted[round % 2]]);
        seen.add(report.paid_not_counted.length).add(dashboard.paid_not_counted.length);
      }
    } finally {
      stop.abort();
      await changing;
      await closeStore(store);
    }
    expect(seen, 'both states of the shop were met').toEqual(new Set([0, 1]));
  },
);
