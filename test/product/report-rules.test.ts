import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumOf } from '../../src/demo/orders.js';
import { booksOf, cents, dayOf, localOf } from '../support/books.js';
import { EXCLUSIVE, expectToAddUp, groupedBy, OVERLAPPING } from '../support/groups.js';
import { closeStore, openStore, useStores } from '../support/stores.js';

const PLAN = { seed: 7, orders: 500, days: 800, now: Math.floor(Date.now() / 1000) };
const { stores, fromBoth, attemptBoth } = useStores(PLAN);
const { between, counted } = booksOf(PLAN);
const report = (input: object) => fromBoth('sales-report', input);

const today = localOf(PLAN.now).toPlainDate();
const back = (days: number) => today.subtract({ days }).toString();
const GROUPS = [...EXCLUSIVE, ...OVERLAPPING];

const optional = <T>(...choices: T[]) => fc.constantFrom(undefined, ...choices);
const periods = fc
  .tuple(fc.integer({ min: 0, max: 300 }), fc.integer({ min: 250, max: 450 }))
  .map(([end, length]) => ({ date_from: back(end + length), date_to: back(end) }));
const filters = fc.constantFrom(
  {},
  { country: 'gr' },
  { payment_method: 'stripe', currency: 'EUR' },
  { customer_type: 'returning' },
  { with_product: 110 },
  { status: 'completed,refunded' },
  { category: 'pantry' },
  { tag: 'organic', source: 'google' },
  { product_id: 140 },
  { brand: 'aegean-workshop', attribute: 'size:m' },
  { country: '!gr,de', order_type: 'purchase' },
  { coupon: 'welcome10', customer_type: 'new', shipping_method: 'local_pickup', match: 'any' },
  { product_id: '!100,140', tax_rate: '1,2' },
  { with_attribute: 'size:m,small', device: '!desktop', created_via: 'checkout', convert: true },
);
const inputs = fc.record({
  date_basis: optional('paid', 'created', 'completed'),
  compare: optional('previous_period', 'previous_week', 'previous_month', 'previous_year'),
});

test.each(GROUPS)('by %s and another group, both stores agree and rows add up to totals', async (first) => {
  const seconds = optional(...GROUPS.filter((group) => group !== first));
  await fc.assert(
    fc.asyncProperty(periods, filters, inputs, seconds, async (period, filter, input, second) => {
      const asked = { ...period, ...filter, ...input };
      const {
        rows,
        totals,
        previous_totals: before,
        has_more: hasMore,
      } = await report({ ...asked, ...groupedBy(first, second) });
      const groups = second ? [first, second] : [first];
      expect([totals, hasMore]).toMatchObject([(await report({ ...asked, group_by: 'year' })).totals, false]);
      if (groups.some((group) => OVERLAPPING.includes(group))) return;
      expectToAddUp(groups, rows, totals);
      if (before)
        expect(sumOf(rows, ({ previous }: any) => cents(previous.net_sales))).toBe(
          sumOf(before, (total: any) => cents(total.net_sales)),
        );
    }),
    { seed: GROUPS.indexOf(first), numRuns: 2, endOnFailure: true },
  );
});

const FILTER_OF: Record<string, (row: any) => object | false> = {
  ...Object.fromEntries(
    'country state payment_method shipping_method source campaign medium device created_via order_type status customer_type coupon tag'
      .split(' ')
      .map((name) => [name, ({ key }: any) => ({ [name]: key })]),
  ),
  customer: (row) => ({ customer_key: row.customer_key }),
  product: ({ key }) => ({ product_id: Number(key) }),
  variation: ({ key }) => ({ product_id: Number(key) }),
  attribute: ({ key }) => ({ attribute: `size:${key}` }),
  category: ({ key }) => ({ category: key }),
  brand: ({ key }) => ({ brand: key }),
};

test.each(Object.keys(FILTER_OF))("a filter on one %s gives that group's row", async (group) => {
  await fc.assert(
    fc.asyncProperty(periods, inputs, fc.nat(), async (period, input, pick) => {
      const asked = { ...period, date_basis: input.date_basis };
      const { rows } = await report({ ...asked, ...groupedBy(group), roll_up: ['category', 'brand'].includes(group) });
      const keyed = rows.filter(({ key }: any) => key && key !== '0');
      const row = keyed[pick % keyed.length];
      const { totals } = await report({ ...asked, ...FILTER_OF[group]!(row), group_by: 'year' });
      const { discount, ...figures } = totals.find(({ currency }: any) => currency === row.currency);
      expect(row).toMatchObject({ ...figures, ...(group !== 'coupon' && { discount }) });
    }),
    { seed: 3, numRuns: 2, endOnFailure: true },
  );
});

test("ungrouped totals are the dashboard's, and no sales give a row of zeros", async () => {
  const period = { period: 'last_12_months', compare: 'previous_period' };
  const [{ totals, unpaid, period: days }, dashboard] = [
    await report(period),
    await fromBoth('erp-dashboard-stats', period),
  ];
  expect(cents(totals[0].net_sales)).toBe(sumOf(between(days.date_from, days.date_to), ({ net }) => net));
  expect({ totals, unpaid }).toMatchObject({ totals: dashboard.totals, unpaid: dashboard.unpaid });
  const waiting = counted.filter(
    ({ paidAt, createdAt: at, currency }) =>
      !paidAt && currency === 'EUR' && dayOf(at) >= days.date_from && dayOf(at) <= days.date_to,
  );
  expect([unpaid[0].orders, cents(unpaid[0].amount)]).toEqual([waiting.length, sumOf(waiting, ({ total }) => total)]);
  expect((await report({ date_from: '2001-01-01', date_to: '2001-01-02', columns: 'orders,tax' })).totals).toEqual([
    { currency: 'EUR', orders: 0, tax: '0.00' },
  ]);
});

const year = today.year - 1;
test.each([
  [
    { date_from: `${year}-03-01`, date_to: `${year}-04-30`, group_by: 'month', compare: 'previous_month' },
    [`02-01`, `03-01`],
  ],
  [
    { date_from: `${year}-07-01`, date_to: `${year}-08-31`, group_by: 'month', compare: 'previous_period' },
    [`04-30`, `05-31`],
  ],
  [
    { date_from: `${year}-03-30`, date_to: `${year}-04-01`, group_by: 'day', compare: 'previous_month' },
    [null, null, `03-01`],
  ],
])('a time row is compared with its own days, moved back: %j', async (input, starts) => {
  const rows = (await report({ ...input, currency: 'EUR' })).rows.map(({ previous }: any) => previous);
  expect(rows.map(({ date_from: day }: any) => day && day.slice(5))).toEqual(starts);
  for (const { date_from: from, date_to: to, net_sales: net } of rows)
    expect(cents(net)).toBe(from ? sumOf(between(from, to), (event) => event.net) : 0);
});

test('named periods go by the calendar of the site, and so does the one before', async () => {
  const [month, monday] = [today.with({ day: 1 }), today.subtract({ days: today.dayOfWeek - 1 })];
  const days = (first: typeof today, after: typeof today) => ({
    date_from: first.toString(),
    date_to: after.subtract({ days: 1 }).toString(),
  });
  const january = month.with({ month: 1 });
  for (const [period, end, step] of [
    ['yesterday', today, { days: 1 }],
    ['last_week', monday, { days: 7 }],
    ['last_month', month, { months: 1 }],
    ['last_12_months', month, { months: 12 }],
    ['last_year', january, { years: 1 }],
    ['last_7_days', today.add({ days: 1 }), { days: 7 }],
  ] as const) {
    const start = end.subtract(step);
    expect(await fromBoth('erp-dashboard-stats', { period }), period).toMatchObject({
      period: days(start, end),
      previous_period: days(start.subtract(step), start),
    });
    expect(await fromBoth('orders-query', { period })).toEqual(await fromBoth('orders-query', days(start, end)));
  }
});

test('without limit, days are not cut below 400, and the newest stay', async () => {
  const [short, long] = await Promise.all(
    [365, 700].map((days) => report({ date_from: back(days), currency: 'EUR', columns: 'orders' })),
  );
  expect([short.rows.length, short.has_more]).toEqual([366, false]);
  expect([long.rows.length, long.has_more, long.rows.at(-1).key]).toEqual([400, true, back(0)]);
});

test('what belongs to no product is not ranked among the worst sellers', async () => {
  const { rows } = await report({
    period: 'all_time',
    currency: 'EUR',
    group_by: 'product',
    orderby: 'items',
    order: 'asc',
  });
  expect(rows.findIndex(({ key }: any) => key === null)).toBe(rows.length - 1);
});

test.each([
  [{ period: 'last_month', date_from: '2026-01-01' }, 'not both'],
  [{ date_from: '2999-01-01' }, 'date_from is in the future'],
  [{ group_by: 'day', then_by: 'day' }, 'must differ'],
  [{ group_by: 'attribute' }, 'by_attribute must be one of: size'],
  [{ columns: 'net_sale' }, 'Did you mean "net_sales"'],
  [{ columns: 'taxable' }, 'tax_rate'],
  [{ orderby: 'profit' }, 'must be one of'],
  [{ columns: 'cost' }, 'must be one of'],
  [{ coupon: 'welcom10' }, 'Did you mean "welcome10"'],
  [{ payment_method: 'Bank transfer' }, 'bacs'],
  [{ campaign: 'harvst' }, 'Did you mean "harvest"'],
  [{ brand: 'acme' }, 'melissa'],
  [{ attribute: 'size:xxl' }, 'small'],
  [{ product_id: 99_999 }, 'no product'],
  [{ customer_key: 'guest:nobody' }, 'No order has'],
])('%j is invalid_input, with the reason', async (input, reason) => {
  expect(await attemptBoth('sales-report', input)).toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining(reason),
  });
});

test('a masked caller can neither group nor filter by state', async () => {
  for (const input of [{ group_by: 'state' }, { then_by: 'state' }, { state: 'GR-I' }, { state: 'nowhere' }])
    expect(await stores.hpos.masked.attempt('sales-report', input)).toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('tax_rate'),
    });
});

test('whatever the config says, cost needs its capability; and a report that is too large is cut at a whole group', async () => {
  const config = {
    abilities: { capabilities: { 'flavor/*': 'manage_options' } },
    limits: { max_result_bytes: 20_000 },
  };
  const store = await openStore(PLAN, undefined, config);
  expect(await store.masked.attempt('profit-report', { columns: 'net_sales' })).toMatchObject({ code: 'forbidden' });
  const input = { period: 'all_time', currency: 'EUR', group_by: 'customer', then_by: 'product', limit: 1000 };
  const [cut, whole] = [await store.unmasked.call('sales-report', input), await report(input)];
  expect(cut).toMatchObject({ has_more: true, advice: expect.stringContaining('columns'), totals: whole.totals });
  expect(cut.rows).toEqual(whole.rows.slice(0, cut.rows.length));
  expect(whole.rows[cut.rows.length].key).not.toBe(cut.rows.at(-1).key);
  expect((await store.masked.call('sales-report', input)).has_more).toBe(true);
  await closeStore(store);
});

test('an order that holds nothing and cost nothing is in the totals of every group', async () => {
  const { id, createdAt } = counted.find(({ refunds, currency }) => refunds.length === 0 && currency === 'EUR')!;
  for (const { shop } of Object.values(stores))
    await shop.sql(
      `DELETE FROM wp_woocommerce_order_items WHERE order_id = ?;
       UPDATE wp_wc_orders SET total_amount = 0, tax_amount = 0 WHERE id = ?;
       UPDATE wp_wc_order_operational_data SET shipping_total_amount = 0, shipping_tax_amount = 0 WHERE order_id = ?;
       UPDATE wp_postmeta SET meta_value = '0' WHERE post_id = ? AND meta_key REGEXP '^_order_(total|tax|shipping)'`,
      [id, id, id, id],
    );
  const day = dayOf(createdAt);
  const orders = counted.filter((order) => dayOf(order.createdAt) === day && order.currency === 'EUR').length;
  for (const group of GROUPS) {
    const input = { date_from: day, date_to: day, date_basis: 'created', currency: 'EUR', columns: 'orders' };
    expect((await report({ ...input, ...groupedBy(group) })).totals, group).toEqual([{ currency: 'EUR', orders }]);
  }
});
