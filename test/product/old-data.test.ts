// Shops as years, imports and settings leave them. The tests run in order, and each leaves its change in place.
import { describe, expect, test } from 'vitest';
import { sumOf } from '../../src/demo/orders.js';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { booksOf, cents, dayOf } from '../support/books.js';
import { setOrderMeta, setPostMeta } from '../support/edits.js';
import { groupedBy } from '../support/groups.js';
import type { Shop } from '../support/shop.js';
import { useStores } from '../support/stores.js';
import { settle } from '../support/wait.js';

const PLAN = { seed: 11, orders: 400, days: 300, now: Math.floor(Date.now() / 1000) };
const { stores, fromBoth, attemptBoth } = useStores(PLAN);
const { listed, counted, between } = booksOf(PLAN);
const inBoth = (change: (shop: Shop) => Promise<unknown>) =>
  Promise.all(Object.values(stores).map(({ shop }) => change(shop)));
const setOption = (name: string, value: string) => inBoth((shop) => shop.setOption(name, value)).then(settle);

const EUROS = { period: 'all_time', currency: 'EUR', limit: 1000 };
const totals = async (input: object = {}) =>
  (await fromBoth('sales-report', { ...EUROS, group_by: 'year', ...input })).totals[0];
const events = between('1', '9');
const plain = counted.filter(
  (order) => order.status === 'wc-completed' && order.currency === 'EUR' && order.refunds.length === 0,
);
const taxOf = (some: typeof events) => sumOf(some, (event) => event.shippingTax + sumOf(event.goods, ({ tax }) => tax));

async function expectTheBooks() {
  const { net_sales: net, tax, shipping, orders } = await totals();
  expect([orders, ...[net, tax, shipping].map(cents)]).toEqual([
    sumOf(events, (event) => event.orders),
    sumOf(events, (event) => event.net),
    taxOf(events),
    sumOf(events, (event) => event.shipping),
  ]);
  const { rows } = await fromBoth('sales-report', { ...EUROS, group_by: 'product' });
  const ofOil = events.flatMap(({ goods }) => goods).filter(({ product }) => product.id === 100);
  expect(cents(rows.find(({ key }: any) => key === '100').net_sales)).toBe(sumOf(ofOil, (line) => line.net));
}

describe('the books stay the same', () => {
  test("when an order's only refund, for its whole total, is not marked as a full one", async () => {
    const whole = counted.flatMap(({ refunds }) => (refunds.length === 1 && refunds[0]!.isFull ? refunds : []));
    expect(whole.length).toBeGreaterThan(2);
    for (const { id } of whole) await inBoth((shop) => setOrderMeta(shop, id, { _refund_type: null }));
    await expectTheBooks();
  });

  test('when an import has left an order paid years before any was made', async () => {
    const { id, paidAt } = plain.at(-1)!;
    async function payAt(seconds: number) {
      const setDate =
        "UPDATE wp_wc_order_operational_data SET date_paid_gmt = TIMESTAMP '1970-01-01 00:00:00' + INTERVAL ? SECOND WHERE order_id = ?";
      await stores.hpos.shop.sql(setDate, [seconds, id]);
      await setOrderMeta(stores.posts.shop, id, { _date_paid: seconds });
    }
    await payAt(Date.parse('2019-06-01T12:00:00Z') / 1000);
    await expectTheBooks();
    expect((await fromBoth('sales-report', { ...EUROS, group_by: 'year' })).rows[0]).toMatchObject({
      key: '2019',
      orders: 1,
    });
    await payAt(paidAt!);
  });

  test('when the paid and completed dates are local text alone', async () => {
    const [order] = plain;
    const before = await fromBoth('order-get', { id: order!.id });
    await stores.posts.shop.sql("DELETE FROM wp_postmeta WHERE meta_key = '_date_paid'");
    const local = before.order.completed_at.slice(0, 19).replace('T', ' ');
    await setOrderMeta(stores.posts.shop, order!.id, { _date_completed: null, _completed_date: local });
    await expectTheBooks();
    expect(await fromBoth('order-get', { id: order!.id })).toEqual(before);
  });

  test('when either key of a date has seconds, local text, or text with an offset', async () => {
    const { id, paidAt } = plain[2]!;
    const { paid_at: shown } = (await fromBoth('order-get', { id })).order;
    const day = { date_from: shown.slice(0, 10), date_to: shown.slice(0, 10) };
    const before = await fromBoth('sales-report', day);
    const forms = [shown.slice(0, 19).replace('T', ' '), shown, new Date(paidAt! * 1000).toISOString(), paidAt];
    for (const key of ['_date_paid', '_paid_date'])
      for (const form of forms) {
        await setOrderMeta(stores.posts.shop, id, { _date_paid: null, _paid_date: null, [key]: form });
        expect((await fromBoth('order-get', { id })).order.paid_at, `${key} ${form}`).toBe(shown);
        expect(await fromBoth('sales-report', day), `${key} ${form}`).toEqual(before);
      }
    await expectTheBooks();
  });

  test('when an amount has a symbol or spaces in it', async () => {
    const { id, total } = plain[2]!;
    for (const form of [`€${total / 100}`, `EUR ${total / 100}`, `0 ${total / 100}`]) {
      await setOrderMeta(stores.posts.shop, id, { _order_total: form });
      await expectTheBooks();
    }
  });

  test("when a line's keys are in another order, or stored twice, of which WordPress takes the first", async () => {
    const copy = (value: string, keys: string, lines: string) => `
      INSERT INTO wp_woocommerce_order_itemmeta (order_item_id, meta_key, meta_value) SELECT order_item_id, meta_key, ${value}
      FROM wp_woocommerce_order_itemmeta WHERE meta_key IN (${keys}) AND ${lines} ORDER BY meta_id;`;
    await inBoth((shop) =>
      shop.sql(`SET @last = (SELECT MAX(meta_id) FROM wp_woocommerce_order_itemmeta);
        ${copy('meta_value', "'_line_total'", 'order_item_id % 2 = 0')}
        UPDATE wp_woocommerce_order_itemmeta SET meta_key = '_was', meta_value = '777'
          WHERE meta_key = '_line_total' AND order_item_id % 2 = 0 AND meta_id <= @last;
        ${copy("'999'", "'_product_id', '_qty', '_line_total'", 'order_item_id % 3 = 0')}`),
    );
    await expectTheBooks();
    const ofOil = events.flatMap(({ goods }) => goods).filter(({ product }) => product.id === 100);
    // Cost is under a key with no fixed place, so a profit report reads the lines in another way.
    for (const [tool, columns] of Object.entries({
      'sales-report': 'items,net_sales',
      'profit-report': 'items,net_sales,cost',
    })) {
      const { rows } = await stores.hpos.unmasked.call(tool, { ...EUROS, group_by: 'product', columns });
      const oil = rows.find(({ key }: any) => key === '100');
      expect([oil.items, cents(oil.net_sales)]).toEqual([
        sumOf(ofOil, ({ items }) => items),
        sumOf(ofOil, ({ net }) => net),
      ]);
    }
  });

  test('when amounts have a decimal comma', async () => {
    const before = await fromBoth('order-get', { id: plain[1]!.id });
    await stores.posts.shop.sql(`
      UPDATE wp_postmeta SET meta_value = REPLACE(meta_value, '.', ',') WHERE meta_key REGEXP '^_(order_(total|tax|shipping)|cart_discount|price|regular_price)';
      UPDATE wp_woocommerce_order_itemmeta SET meta_value = REPLACE(meta_value, '.', ',') WHERE meta_key REGEXP '^(_line_(total|subtotal|tax)|cost|discount_amount)$'`);
    await expectTheBooks();
    expect(await fromBoth('order-get', { id: plain[1]!.id })).toEqual(before);
    expect((await fromBoth('products-query', { min_price: 12.5, max_price: 12.5 })).products).toMatchObject([
      { price: '12.50' },
    ]);
  });
});

test('an order from before WooCommerce 3 that is processing was paid when it was made', async () => {
  const { id } = counted.find(({ status }) => status === 'wc-on-hold')!;
  const change = (status: string, version: string) =>
    inBoth((shop) =>
      shop.sql(
        `UPDATE wp_wc_orders SET status = ? WHERE id = ${id}; UPDATE wp_posts SET post_status = ? WHERE ID = ${id} AND post_type = 'shop_order';
         UPDATE wp_wc_order_operational_data SET woocommerce_version = ? WHERE order_id = ${id};
         UPDATE wp_postmeta SET meta_value = ? WHERE post_id = ${id} AND meta_key = '_order_version'`,
        [status, status, version, version],
      ),
    );
  await change('wc-processing', '2.6.14');
  const { order } = await fromBoth('order-get', { id });
  const day = order.created_at.slice(0, 10);
  expect(order.paid_at).toBe(order.created_at);
  expect((await fromBoth('orders-query', { date_basis: 'paid', date_from: day, date_to: day })).orders).toContainEqual(
    expect.objectContaining({ id }),
  );
  await change('wc-processing', '11.0.1');
  expect((await fromBoth('order-get', { id })).order.paid_at).toBeNull();
  await change('wc-on-hold', '11.0.1');
});

test("an order in WooPayments' test mode is no revenue, and one in its live mode is", async () => {
  const [first, second] = plain;
  const before = await totals();
  await inBoth((shop) =>
    setOrderMeta(shop, first!.id, { _wcpay_mode: 'test' }).then(() =>
      setOrderMeta(shop, second!.id, { _wcpay_mode: 'prod' }),
    ),
  );
  expect(cents(before.total_sales) - cents((await totals()).total_sales)).toBe(first!.total);
  await inBoth((shop) => setOrderMeta(shop, first!.id, { _wcpay_mode: null }));
});

test('each erased guest order is a customer of its own, and is not in the list of customers', async () => {
  const erased = plain.filter(({ person }) => person.userId === 0).slice(0, 25);
  await inBoth((shop) =>
    shop.sql(
      `UPDATE wp_wc_orders SET billing_email = 'deleted@site.invalid' WHERE id IN (?);
       UPDATE wp_postmeta SET meta_value = 'deleted@site.invalid' WHERE meta_key = '_billing_email' AND post_id IN (?)`,
      Array(2).fill(erased.map(({ id }) => id)),
    ),
  );
  const { rows } = await fromBoth('sales-report', { ...EUROS, group_by: 'customer' });
  expect(erased.map(({ id }) => rows.find(({ key }: any) => key === `guest:${id}`)?.orders)).toEqual(Array(25).fill(1));
  const day = dayOf(erased.at(-1)!.paidAt!);
  const asNew = { date_from: day, date_to: day, customer_key: `order:${erased.at(-1)!.id}`, group_by: 'customer_type' };
  expect((await fromBoth('sales-report', asNew)).rows).toMatchObject([{ key: 'new', orders: 1 }]);
  for (const input of [{}, { orderby: 'spent' }, { search: 'deleted@site.invalid' }])
    expect(
      JSON.stringify(await fromBoth('customers-query', { source: 'woocommerce', per_page: 100, ...input })),
    ).not.toContain('site.invalid');
});

test('goods that are sold by weight keep their decimals', async () => {
  await inBoth((shop) => setPostMeta(shop, 120, { _stock: '0.75' }));
  expect(await fromBoth('stock-query', { product_id: 120 })).toMatchObject({ stock_quantity: 0.75, total: 0.75 });
  expect((await fromBoth('erp-dashboard-stats')).low_stock).toContainEqual(
    expect.objectContaining({ id: 120, stock_quantity: 0.75 }),
  );
});

test("a sale's dates can be text", async () => {
  const isOnSale = async (from: string, to: string) => {
    const sale = { _sale_price: '0.5', _sale_price_dates_from: from, _sale_price_dates_to: to };
    await inBoth((shop) => setPostMeta(shop, 120, sale));
    return (await fromBoth('products-query', { on_sale: true })).products.some(({ id }: any) => id === 120);
  };
  expect(await isOnSale('2020-01-01', '2099-01-01')).toBe(true);
  expect(await isOnSale('2099-01-01', '')).toBe(false);
});

test('a list of what is out of stock tells of the variations that it leaves out', async () => {
  const [own, all] = await Promise.all(
    [false, true].map((variations) => fromBoth('products-query', { stock_status: 'outofstock', variations })),
  );
  expect([own.notice, all.total - own.total]).toEqual([expect.stringContaining('1. Send variations: true'), 1]);
  const low = await fromBoth('products-query', { low_stock: true, variations: true });
  expect(new Set(low.products.map(({ id }: any) => id))).toEqual(
    new Set((await fromBoth('erp-dashboard-stats')).low_stock.map(({ id }: any) => id)),
  );
});

test('with stock management off, nothing is low', async () => {
  await setOption('woocommerce_manage_stock', 'no');
  expect(await fromBoth('erp-dashboard-stats')).toMatchObject({ low_stock: [], low_stock_total: 0 });
  expect((await fromBoth('products-query', { low_stock: true, variations: true })).total).toBe(0);
});

test('before WooCommerce 10.2 a full refund took back no tax or shipping, and refunds were net', async () => {
  await setOption('woocommerce_analytics_uses_old_full_refund_data', 'yes');
  const refunds = counted.filter(({ currency }) => currency === 'EUR').flatMap((order) => order.refunds);
  const [sold, taxBack] = [events.filter(({ orders }) => orders), sumOf(refunds, ({ line }) => line?.tax ?? 0)];
  const { tax, shipping, refunds: given } = await totals();
  expect([tax, shipping, given].map(cents)).toEqual([
    taxOf(sold) - taxBack,
    sumOf(sold, (event) => event.shipping),
    sumOf(refunds, ({ amount }) => amount) - taxBack,
  ]);
});

test("a shop's own excluded statuses take the place of WooCommerce's", async () => {
  await setOption('woocommerce_excluded_report_order_statuses', serialize(['on-hold', 'awaiting-pickup']));
  const kept = listed.filter(({ status, currency }) => currency === 'EUR' && !/on-hold|awaiting/.test(status));
  expect(kept.some(({ status }) => status === 'wc-failed')).toBe(true);
  expect((await totals({ date_basis: 'created' })).orders).toBe(kept.length);
});

test('arguments as models send them', async () => {
  const { id } = plain[0]!;
  const same = async (name: string, input: object, plainly: object) =>
    expect(await fromBoth(name, input)).toEqual(await fromBoth(name, plainly));
  await same('orders-query', { coupon: '', payment_method: ' ', date_from: '', customer_id: '', order: 'DESC' }, {});
  await same('orders-query', { status: ['failed', 'on-hold'] }, { status: 'failed,on-hold' });
  await same('orders-query', { status: '["failed"]' }, { status: 'failed' });
  await same(
    'sales-report',
    { columns: ['tax', 'orders'], group_by: 'Country', category: '' },
    { columns: 'tax,orders', group_by: 'country' },
  );
  await same('order-get', { id, order_number: id }, { id });
  expect(await attemptBoth('order-get', { id, order_number: id + 1 })).toMatchObject({ code: 'invalid_input' });
  const { sku } = await fromBoth('stock-query', { product_id: 100 });
  await same('stock-query', { product_id: 100, sku }, { sku });
  expect(await attemptBoth('stock-query', { product_id: 120, sku })).toMatchObject({ code: 'invalid_input' });
  expect((await attemptBoth('orders-query', { payment_method: 'Bank Transfer' })).message).toContain('Send "bacs"');
  expect((await attemptBoth('orders-query', { shipping_method: 'Courier' })).message).toContain('Send "flat_rate"');
  expect((await attemptBoth('orders-query', { sites: 1 })).message).not.toContain('Did you mean');
  for (const name of ['orders-query', 'customers-query'])
    expect((await stores.hpos.masked.call(name, { search: plain[0]!.person.lastName })).notice).toContain(
      'only by a whole',
    );
});

test('tables that were made years apart can have different collations', async () => {
  async function answers() {
    const found = [];
    for (const group of ['country', 'coupon', 'tax_rate', 'attribute'])
      found.push(await fromBoth('sales-report', { ...EUROS, ...groupedBy(group, 'year') }));
    return found;
  }
  const before = await answers();
  await inBoth(async (shop) => {
    for (const table of ['woocommerce_order_items', 'woocommerce_order_itemmeta', 'wc_order_addresses'])
      await shop.sql(`ALTER TABLE wp_${table} CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci`);
  });
  expect(await answers()).toEqual(before);
});

test('on utf8mb3 tables an emoji matches nothing', async () => {
  await inBoth(async (shop) => {
    for (const table of (await shop.sql('SHOW TABLES')).flatMap(Object.values))
      await shop.sql('ALTER TABLE ?? CONVERT TO CHARACTER SET utf8mb3', [table]);
  });
  for (const [name, keys] of Object.entries({
    'products-query': ['search', 'sku'],
    'orders-query': ['search', 'coupon', 'payment_method', 'shipping_method', 'sku', 'customer_key'],
    'customers-query': ['search', 'customer_key'],
    'coupons-query': ['search'],
    'content-query': ['search'],
    'subscriptions-query': ['customer_key'],
  }))
    for (const key of keys) expect((await fromBoth(name, { [key]: 'oil 🫒' })).total, `${name} ${key}`).toBe(0);
  for (const key of ['coupon', 'source', 'state', 'category'])
    expect((await attemptBoth('sales-report', { [key]: '🫒' })).code, key).toBe('invalid_input');
  expect((await attemptBoth('sales-report', { attribute: 'size:🫒' })).code).toBe('invalid_input');
  expect((await attemptBoth('order-get', { order_number: '🫒' })).code).toBe('not_found');
  expect((await attemptBoth('stock-query', { sku: '🫒' })).code).toBe('not_found');
  for (const group of ['product', 'variation', 'attribute', 'coupon', 'tax_rate', 'cohort', 'state', 'shipping_method'])
    expect(
      (await fromBoth('sales-report', { ...EUROS, ...groupedBy(group, 'customer') })).rows.length,
      group,
    ).toBeGreaterThan(1);
});
