// What an accountant sets beside the bank statement. Each case has a month of its own, long before the generated orders.
import { describe, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { cli } from '../support/cli.js';
import { expectToAddUp } from '../support/groups.js';
import { addOrder, goods, type Line, type NewOrder } from '../support/new-orders.js';
import { useStores } from '../support/stores.js';

const { stores, fromBoth } = useStores({ orders: 20, days: 20 }, (shop) =>
  shop.sql('CREATE TABLE wp_woocommerce_gc_activity (id INT, type VARCHAR(20), object_id INT, amount DOUBLE)'),
);
const inBoth = (statement: string, values: unknown[] = []) =>
  Promise.all(Object.values(stores).map(({ shop }) => shop.sql(statement, values)));

let [lastId, months] = [900_000, 0];

function newMonth() {
  const month = `${2015 + Math.floor(months / 12)}-${String((months++ % 12) + 1).padStart(2, '0')}`;
  const period = { date_from: `${month}-01`, date_to: `${month}-28` };
  async function add(order: Omit<NewOrder, 'id' | 'day'>) {
    const own = { ...order, id: ++lastId, day: `${month}-10` };
    const [lines] = await Promise.all(Object.values(stores).map(({ shop }) => addOrder(shop, own)));
    return { id: own.id, lines: lines! };
  }
  const report = (input: object = {}) => fromBoth('sales-report', { ...period, group_by: 'month', ...input });
  async function rowsBy(group: string, input: object = {}) {
    const { rows, totals } = await report({ group_by: group, ...input });
    if (group === 'product') expectToAddUp(group, rows, totals);
    return Object.fromEntries(rows.map((row: any) => [row.key, row]));
  }
  const totals = async (input: object = {}) => (await report(input)).totals[0];
  return { period, add, report, rowsBy, totals };
}

const SALE = { total: 119, tax: 19, lines: [goods(100, 19)] };
const FULL = { _refund_type: 'full' };
const ZEROS = { total_sales: '0.00', net_sales: '0.00', tax: '0.00' };

describe('orders that revenue leaves out', () => {
  test('a refund counts only on a basis on which its order has a date', async () => {
    const { add, report, totals, period } = newMonth();
    const { id } = await add({ ...SALE, status: 'refunded', isPaid: false });
    await add({ of: id, total: -119, meta: FULL });
    expect(await report()).toMatchObject({ totals: [{ ...ZEROS, orders: 0, refunds: '0.00' }], unpaid: [] });
    expect(await totals({ date_basis: 'created' })).toMatchObject({ ...ZEROS, orders: 1, refunds: '119.00' });
    expect(await fromBoth('erp-dashboard-stats', period)).toMatchObject({ totals: [], unpaid: [] });

    const paid = await add({ ...SALE, status: 'processing' });
    await add({ of: paid.id, total: -10 });
    expect([await totals(), await totals({ date_basis: 'completed' })]).toMatchObject([
      { total_sales: '109.00' },
      ZEROS,
    ]);
  });

  test('what was paid and then cancelled is told apart, less its refunds, and so is what is still owed', async () => {
    const { add, report, period } = newMonth();
    await add({ total: 192.67, status: 'cancelled' });
    await add({ total: 50, status: 'cancelled', isPaid: false });
    await add({ total: 70, status: 'cancelled', meta: { _wcpay_mode: 'test' } });
    await add({ of: (await add({ total: 40, status: 'cancelled' })).id, total: -40 });
    await add({ of: (await add({ total: 30, status: 'failed', method: 'paypal' })).id, total: -10 });
    await add({ of: (await add({ total: 80, status: 'on-hold', isPaid: false })).id, total: -5 });
    const both = {
      paid_not_counted: [{ currency: 'EUR', orders: 2, amount: '212.67' }],
      unpaid: [{ currency: 'EUR', orders: 1, amount: '75.00' }],
    };
    expect(await report()).toMatchObject({ ...both, totals: [ZEROS] });
    expect(await report({ group_by: 'category', then_by: 'customer', compare: 'previous_week' })).toMatchObject(both);
    expect(await fromBoth('erp-dashboard-stats', period)).toMatchObject(both);
    expect((await report({ payment_method: 'stripe' })).paid_not_counted).toEqual([
      { currency: 'EUR', orders: 1, amount: '192.67' },
    ]);
    expect(await report({ status: 'cancelled' })).toMatchObject({
      totals: [{ total_sales: '192.67' }],
      paid_not_counted: [],
    });
  });

  test('a report by status says which date to send for orders that have no paid one', async () => {
    const { add, report } = newMonth();
    await add({ ...SALE, status: 'failed', isPaid: false });
    await add({ ...SALE, status: 'processing', isPaid: false, method: 'cod' });
    await add(SALE);
    for (const input of [
      { status: 'failed' },
      { status: 'processing' },
      { payment_method: 'cod' },
      { group_by: 'status' },
    ]) {
      expect((await report(input)).notice).toMatch(/left out: 1\. .*date_basis: "created"/);
      expect((await report({ ...input, date_basis: 'created' })).notice).toBeUndefined();
    }
    expect([(await report()).notice, (await report({ status: 'completed' })).notice]).toEqual([undefined, undefined]);
  });
});

test('renewals can be told from purchases, and a report by channel or hour says so', async () => {
  const { add, report, rowsBy } = newMonth();
  const from = (campaign: string) => ({ _wc_order_attribution_utm_campaign: campaign });
  await add({ total: 50, meta: from('new') });
  await add({ total: 10, meta: from('old') });
  await add({ total: 90, meta: { ...from('old'), _subscription_renewal: 7 } });
  expect(await rowsBy('order_type')).toMatchObject({
    purchase: { net_sales: '60.00' },
    renewal: { net_sales: '90.00' },
  });
  for (const group of ['campaign', 'source', 'weekday', 'hour'])
    expect((await report({ group_by: group })).notice).toContain('order_type: "purchase"');
  const purchases = await report({ group_by: 'campaign', order_type: 'purchase' });
  expect([purchases.rows.map(({ key }: any) => key), purchases.notice]).toEqual([['new', 'old'], undefined]);
});

describe('gift cards', () => {
  const CODE = 'ABCD-1234-WXYZ';
  const WAYS: Record<string, (amount: number) => Partial<NewOrder>> = {
    'WooCommerce Gift Cards': (amount) => ({ lines: [goods(100, 19), ['gift_card', CODE, { code: CODE, amount }]] }),
    PW: (amount) => ({ lines: [goods(100, 19), ['pw_gift_card', CODE, { card_number: CODE, amount }]] }),
    YITH: (amount) => ({
      meta: { _ywgc_applied_gift_cards_totals: amount },
      lines: [goods(100, 19), ['fee', `Gift Card (${CODE})`, { _line_total: -amount }]],
    }),
  };

  test.each(Object.keys(WAYS))('a card of %s is a payment, and its code is never shown', async (way) => {
    const { add, report, rowsBy, totals } = newMonth();
    const { id } = await add({ ...SALE, total: 0, ...WAYS[way]!(119) });
    expect(await report()).toMatchObject({
      totals: [{ total_sales: '119.00', net_sales: '100.00', tax: '19.00' }],
      notice: expect.stringContaining('gift cards paid 119.00 EUR'),
    });
    expect((await rowsBy('product'))[100].net_sales).toBe('100.00');
    if (way !== 'YITH')
      await inBoth(
        "INSERT INTO wp_comments SET comment_post_ID = ?, comment_type = 'order_note', comment_approved = 1, comment_content = ?",
        [id, `Debited ${CODE}.`],
      );
    const { order } = await fromBoth('order-get', { id });
    expect([order.grand_total, order.gift_card_total, order.notes.length]).toEqual([
      '0.00',
      '119.00',
      way === 'YITH' ? 0 : 1,
    ]);
    expect(JSON.stringify(order)).not.toContain(CODE);

    const mixed = await add({ ...SALE, total: 69, ...WAYS[way]!(50) });
    await add({ of: mixed.id, total: -69, meta: FULL });
    expect(await totals()).toMatchObject({
      total_sales: '119.00',
      net_sales: '100.00',
      tax: '19.00',
      refunds: '119.00',
    });
  });

  test('a refund onto a card takes back what went onto it, and no more', async () => {
    const { add, totals } = newMonth();
    const { id } = await add({ ...SALE, total: 0, ...WAYS['WooCommerce Gift Cards']!(119) });
    await inBoth(
      "INSERT INTO wp_woocommerce_gc_activity VALUES (0, 'manually_refunded', ?, 5), (7, 'manually_refunded', ?, 20)",
      [id, id],
    );
    await add({ of: id, total: 0, meta: { _wc_gc_refund_activities: 'a:1:{i:0;i:7;}' } });
    expect(await totals()).toMatchObject({ total_sales: '99.00', net_sales: '80.00', tax: '19.00', refunds: '20.00' });
  });

  test('the sale of an untaxed card is no net sale, nor is its refund, and that of a taxed one is', async () => {
    const { add, rowsBy, totals } = newMonth();
    const card = (total: number, tax: number) => goods(total, tax, { _product_id: 110, wc_gc_giftcard_amount: total });
    const { id, lines } = await add({ total: 169, tax: 19, lines: [card(50, 0), goods(100, 19)] });
    expect(await totals({ columns: 'total_sales,net_sales,gift_cards_sold' })).toEqual({
      currency: 'EUR',
      total_sales: '169.00',
      net_sales: '100.00',
      gift_cards_sold: '50.00',
    });
    expect((await rowsBy('product'))[110]).toMatchObject({ total_sales: '50.00', net_sales: '0.00' });
    await add({ of: id, total: -50, lines: [goods(-50, 0, { _product_id: 110, _refunded_item_id: lines[0] })] });
    await add({ total: 24, tax: 4, lines: [card(20, 4)] });
    expect(await totals()).toMatchObject({ total_sales: '143.00', net_sales: '120.00' });
    expect((await rowsBy('product'))[110]).toMatchObject({ total_sales: '24.00', net_sales: '20.00' });
  });
});

describe('tax', () => {
  const rate = (code: string, percent: number, tax: number): Line => [
    'tax',
    code,
    { rate_id: 0, rate_percent: percent, tax_amount: tax },
  ];
  const taxed = (total: number, taxes: Record<string, string>, more: object = {}) =>
    goods(
      total,
      Object.values(taxes).reduce((sum, tax) => sum + Number(tax), 0),
      { _line_tax_data: serialize({ total: taxes }), ...more },
    );

  test("a tax service's rates are known by their codes", async () => {
    const { add, rowsBy, report, totals } = newMonth();
    const [state, city] = ['AVATAX-STATE TAX', 'AVATAX-CITY'];
    const { id, lines } = await add({
      total: 158,
      tax: 8,
      lines: [
        taxed(100, { [state]: '6', [city]: '2' }),
        taxed(50, {}, { _product_id: 110 }),
        rate(state, 6, 6),
        rate(city, 2, 2),
      ],
    });
    expect(await rowsBy('tax_rate')).toMatchObject({
      [state]: { rate: 6, tax: '6.00', taxable: '100.00', net_sales: '150.00' },
      [city]: { rate: 2, tax: '2.00', taxable: '100.00', net_sales: '150.00' },
    });
    const back = taxed(-50, { [state]: '-3', [city]: '-1' }, { _refunded_item_id: lines[0] });
    await add({ of: id, total: -54, tax: -4, lines: [back, rate(state, 6, -3), rate(city, 2, -1)] });
    expect((await rowsBy('tax_rate'))[state]).toMatchObject({ tax: '3.00', refunded_tax: '3.00', taxable: '50.00' });
    const { rows } = await report({ group_by: 'product', then_by: 'tax_rate' });
    expect(
      rows
        .filter(({ key }: any) => key === '100')
        .map((row: any) => row.tax)
        .toSorted(),
    ).toEqual(['1.00', '3.00']);
    expect((await totals({ tax_rate: city })).orders).toBe(1);
  });

  test('where its lines use other keys than its tax lines, what was taxed is still found', async () => {
    const { add, rowsBy } = newMonth();
    await add({ total: 108, tax: 8, lines: [taxed(100, { a: '6', b: '2' }), rate('STATE', 6, 6), rate('CITY', 2, 2)] });
    expect(await rowsBy('tax_rate')).toMatchObject({
      STATE: { tax: '6.00', taxable: '100.00' },
      CITY: { tax: '2.00', taxable: '100.00' },
    });
  });

  test('the row with no rate has the untaxed turnover', async () => {
    const { add, rowsBy } = newMonth();
    await add({ of: (await add({ total: 110, shipping: 10, lines: [goods(100)] })).id, total: -50 });
    expect((await rowsBy('tax_rate')).null).toMatchObject({ taxable: '60.00', tax: '0.00' });
  });
});

describe('discounts and fees', () => {
  const coupon = (code: string, amount: number, terms?: unknown[]): Line => [
    'coupon',
    code,
    { discount_amount: amount, ...(terms && { coupon_info: JSON.stringify([1, code, ...terms]) }) },
  ];
  const lowered = (to: number, ...coupons: Line[]) => ({
    total: to,
    discount: 100 - to,
    lines: [goods(to, 0, { _line_subtotal: 100 }), ...coupons],
  });

  test("coupon lines that say 0 share what is left of the order's discount", async () => {
    const { add, rowsBy, totals } = newMonth();
    const { id } = await add(lowered(80, coupon('LOST', 0)));
    expect([(await totals()).discount, (await rowsBy('product'))[100].discount]).toEqual(['20.00', '20.00']);
    expect((await fromBoth('order-get', { id })).order.coupons).toEqual([{ code: 'LOST', discount: '20.00' }]);
    await add(
      lowered(
        80,
        coupon('kept', 5),
        coupon('TEN', 0, ['percent', 10]),
        coupon('FIVE', 0, [null, 5]),
        coupon('SHIP', 0, [null, 0, true]),
      ),
    );
    const discounts = Object.values<any>(await rowsBy('coupon')).map(({ key, discount }) => [key, discount]);
    expect(Object.fromEntries(discounts)).toEqual({
      lost: '20.00',
      kept: '5.00',
      ten: '10.00',
      five: '5.00',
      ship: '0.00',
    });
  });

  test('a price that was lowered by hand is no discount, with a coupon or without', async () => {
    const { add, rowsBy } = newMonth();
    await add(lowered(70));
    expect(await rowsBy('product')).toEqual({ 100: expect.objectContaining({ discount: '0.00', net_sales: '70.00' }) });
    await add(lowered(60, coupon('ten', 10)));
    expect(await rowsBy('product')).toEqual({
      100: expect.objectContaining({ discount: '10.00', net_sales: '130.00' }),
    });
  });

  test('fees are a figure, less those that were given back', async () => {
    const { add, totals, rowsBy } = newMonth();
    const fee = (total: number): Line => ['fee', 'Wrapping', { _line_total: total }];
    const order = { total: 108, lines: [goods(100), fee(10), fee(-2)] };
    await add({ of: (await add(order)).id, total: -3, lines: [fee(-3)] });
    await add({ of: (await add(order)).id, total: -108, meta: FULL });
    expect(await totals({ columns: 'fees' })).toEqual({ currency: 'EUR', fees: '5.00' });
    expect(
      (await rowsBy('product', { columns: 'fees,total_sales,net_sales,tax,shipping,discount,refunds,orders' })).null
        .fees,
    ).toBe('5.00');
  });
});

describe('convert', () => {
  const IN_DOLLARS = { currency: 'USD', total: 132, tax: 22, shipping: 10, lines: [goods(100, 22)] };
  const pay = '_wcpay_multi_currency_';
  const curcy = (base: string) =>
    serialize({ GBP: { rate: '9' }, [base]: { rate: '1', is_main: 1 }, USD: { pos: 'left', rate: '1.25' } });

  test.each([
    [
      "WooPayments, by Stripe's rate",
      {
        [`${pay}stripe_exchange_rate`]: 0.8,
        [`${pay}order_exchange_rate`]: 2,
        [`${pay}order_default_currency`]: 'EUR',
      },
    ],
    ["WooPayments, by the order's", { [`${pay}order_exchange_rate`]: 1.25, [`${pay}order_default_currency`]: 'EUR' }],
    ['Aelia', { _base_currency_exchange_rate: 0.8 }],
    ['CURCY', { wmc_order_info: curcy('EUR') }],
    ['FOX', { _woocs_order_rate: 1.25, _woocs_order_base_currency: 'EUR' }],
  ])("%s: an order goes by its own rate, and a refund by its order's", async (_name, meta) => {
    const { add, report, rowsBy, period } = newMonth();
    await add({ ...SALE, meta });
    const { id } = await add({ ...IN_DOLLARS, meta });
    await add({ of: id, currency: 'USD', total: -10, meta: { _base_currency_exchange_rate: 5 } });
    const totals = [
      {
        currency: 'EUR',
        orders: 2,
        total_sales: '216.60',
        net_sales: '172.00',
        tax: '36.60',
        shipping: '8.00',
        refunds: '8.00',
      },
    ];
    const converted = await report({ convert: true });
    expect([converted, converted.notice]).toMatchObject([{ totals }, undefined]);
    expect(await fromBoth('erp-dashboard-stats', { ...period, convert: true })).toMatchObject({ totals });
    expect((await rowsBy('product', { convert: true }))[100].net_sales).toBe('180.00');
    expect((await report()).totals.map(({ total_sales: total }: any) => total)).toEqual(['119.00', '122.00']);
  });

  test('a full refund leaves no cent behind', async () => {
    const { add, totals } = newMonth();
    await add({ of: (await add({ ...IN_DOLLARS, meta: { _woocs_order_rate: 1.17 } })).id, total: -132, meta: FULL });
    expect(await totals({ convert: true })).toMatchObject({ ...ZEROS, currency: 'EUR', orders: 1, shipping: '0.00' });
  });

  test("an order with no rate, or with one to another currency than the shop's, stays as it is", async () => {
    const { add, report } = newMonth();
    for (const meta of [
      {},
      { _base_currency_exchange_rate: 0 },
      { [`${pay}order_exchange_rate`]: 2, [`${pay}order_default_currency`]: 'CHF' },
      { wmc_order_info: curcy('CHF') },
      { _woocs_order_rate: 2, _woocs_order_base_currency: 'CHF' },
    ])
      await add({ ...IN_DOLLARS, meta });
    expect(await report({ convert: true })).toMatchObject({
      totals: [{ currency: 'USD', total_sales: '660.00' }],
      notice: expect.stringContaining('orders in USD have no exchange rate to EUR'),
    });
    expect((await cli(stores.posts.server.folder, ['doctor'])).stdout).toMatch(/^ok .*FOX.*convert: true/m);
  });
});

test('a report of the whole shop, which reads the tables another way, has the sums of its years', async () => {
  await inBoth(
    "INSERT INTO wp_woocommerce_order_itemmeta (order_item_id, meta_key, meta_value) SELECT MAX(order_item_id), '_qty', 9 FROM wp_woocommerce_order_items WHERE order_item_type = 'line_item'",
  );
  const input = { group_by: 'year', convert: true, columns: 'orders,items,total_sales,net_sales,discount,fees' };
  const whole = await fromBoth('sales-report', { ...input, period: 'all_time' });
  const first = await fromBoth('sales-report', { ...input, date_from: '2015-01-01', date_to: '2015-04-01' });
  const looked = await fromBoth('sales-report', { ...input, period: 'all_time', country: '!JP' });
  expect([whole.rows, whole.unpaid, whole.paid_not_counted]).toEqual([
    looked.rows,
    looked.unpaid,
    looked.paid_not_counted,
  ]);
  expect([first.paid_not_counted.length, whole.paid_not_counted]).toEqual([1, first.paid_not_counted]);
});
