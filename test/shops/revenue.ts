import { expect } from 'vitest';
import type { Agent } from '../support/client.js';
import { isCounted, metaOf } from './books.js';

/** Each case of revenue-stats.json, in total and in each interval. */
export async function compareRevenue(agent: Agent, expected: (file: string) => any) {
  const places = expected('orders')[0].total.split('.')[1]?.length ?? 0;
  const sum = (rows: any[], key: string) => rows.reduce((total, row) => total + Number(row[key]), 0);
  const byOrder = expected('refunds');
  const refunds: any[][] = Object.values(byOrder);
  // Analytics reverses a whole order for a full refund, even after a partial one.
  const afterPartial = refunds
    .filter((ofOrder) => ofOrder.length > 1)
    .flatMap((ofOrder) =>
      ofOrder.filter(({ meta_data }) =>
        meta_data.some(({ key, value }: any) => key === '_refund_type' && value === 'full'),
      ),
    );
  // Up to version 11.0, Analytics takes off the refunds of orders that lack the date that counts.
  const withOrders: any[] = expected('orders')
    .filter(isCounted)
    .flatMap((order: any) => (byOrder[order.id] ?? []).map((refund: any) => ({ order, refund })));
  const asBooked = ({ order, refund }: any) =>
    metaOf(refund, '_refund_type') === 'full'
      ? { total: refund.amount, refunds: order.total, tax: order.total_tax, shipping: order.shipping_total }
      : {
          total: refund.amount,
          refunds: refund.amount,
          tax: -sum([...refund.line_items, ...refund.shipping_lines], 'total_tax'),
          shipping: -sum(refund.shipping_lines, 'total'),
        };
  for (const { params, totals, intervals, date_type: basis } of expected('revenue-stats')) {
    const input = {
      date_from: params.after.slice(0, 10),
      date_to: params.before.slice(0, 10),
      date_basis: basis === 'default' ? undefined : basis.replace('date_', ''),
    };
    const undated = withOrders.filter(
      ({ order }) => input.date_basis !== 'created' && !order[`date_${input.date_basis ?? 'paid'}`],
    );
    const corrected = (want: any, from: string, to: string) => {
      const stray = undated
        .filter(({ refund: { date_created: at } }) => at.slice(0, 10) >= from && at.slice(0, 10) <= to)
        .map(asBooked);
      const [total, back, tax, shipping] = ['total', 'refunds', 'tax', 'shipping'].map((key) => sum(stray, key)) as [
        number,
        number,
        number,
        number,
      ];
      return {
        ...want,
        total_sales: want.total_sales + total,
        refunds: want.refunds - back,
        taxes: want.taxes + tax,
        shipping: want.shipping + shipping,
        net_revenue: want.net_revenue + back - tax - shipping,
      };
    };
    const overstated = (from: string, to: string) =>
      afterPartial
        .filter((full) => !undated.some(({ refund }) => refund === full))
        .filter(({ date_created: at }) => at.slice(0, 10) >= from && at.slice(0, 10) <= to)
        .flatMap((full) => refunds.find((ofOrder) => ofOrder.includes(full))!.filter((other) => other !== full));
    const compare = (rows: any[], want: any, twice: any[], label: string) => {
      const near = (ours: number, theirs: number, what: string) =>
        expect(Math.abs(ours - theirs), `${label} ${what}: ${ours} against ${theirs}`).toBeLessThan(
          0.51 * 10 ** -places * Math.max(rows.length, 1),
        );
      expect(sum(rows, 'orders'), label).toBe(want.orders_count);
      near(sum(rows, 'total_sales'), want.total_sales, 'total');
      near(sum(rows, 'discount'), want.coupons, 'discount');
      near(sum(rows, 'shipping'), want.shipping, 'shipping');
      near(sum(rows, 'refunds'), want.refunds - sum(twice, 'amount'), 'refunds');
      const tax = -sum(
        twice.flatMap(({ line_items }) => line_items),
        'total_tax',
      );
      near(sum(rows, 'tax'), want.taxes + tax, 'tax');
      near(sum(rows, 'net_sales'), want.net_revenue + sum(twice, 'amount') - tax, 'net');
    };
    compare(
      (await agent.call('erp-dashboard-stats', input)).totals,
      corrected(totals, input.date_from, input.date_to),
      overstated(input.date_from, input.date_to),
      JSON.stringify(input),
    );
    if (!intervals || !['day', 'week', 'month'].includes(params.interval)) continue;
    const { rows } = await agent.call('sales-report', { ...input, group_by: params.interval, limit: 1000 });
    for (const { date_start: start, date_end: end, subtotals } of intervals) {
      const same = rows.filter(({ label }: any) => label.startsWith(start.slice(0, 10)));
      const days = [start.slice(0, 10), end.slice(0, 10)] as const;
      compare(same, corrected(subtotals, ...days), overstated(...days), `${JSON.stringify(input)} ${start}`);
    }
  }
}
