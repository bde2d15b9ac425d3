// What plugins write, made by hand from their source. None of them runs here.
import { expect, test } from 'vitest';
import { booksOf, cents } from '../support/books.js';
import { cli } from '../support/cli.js';
import { activate, copyOrder, copyPost, removeOrder, setOrderMeta, setPostMeta } from '../support/edits.js';
import type { Shop } from '../support/shop.js';
import { useStores } from '../support/stores.js';
import { settle } from '../support/wait.js';

const PLAN = { seed: 11, orders: 200, days: 150, now: Math.floor(Date.now() / 1000) };
const { stores, fromBoth, attemptBoth } = useStores(PLAN, (shop) =>
  shop.sql(`CREATE TABLE wp_icl_translations (
    element_type VARCHAR(60), element_id BIGINT, trid BIGINT, language_code VARCHAR(7), source_language_code VARCHAR(7),
    UNIQUE KEY el_type_id (element_type, element_id), KEY (trid))`),
);
const { counted } = booksOf(PLAN);
const inBoth = (change: (shop: Shop) => Promise<unknown>) =>
  Promise.all(Object.values(stores).map(({ shop }) => change(shop)));
const plain = counted.filter(
  (order) => order.status === 'wc-completed' && order.currency === 'EUR' && order.refunds.length === 0,
);
const report = (input: object) =>
  fromBoth('sales-report', { period: 'all_time', currency: 'EUR', limit: 1000, ...input });

const everyFigure = () =>
  Promise.all([
    ...['month', 'product', 'customer', 'customer_type', 'tax_rate'].map((group) => report({ group_by: group })),
    fromBoth('customers-query', { orderby: 'spent', per_page: 100 }),
    fromBoth('refunds-query').then(({ totals }) => totals),
    fromBoth('erp-dashboard-stats', { period: 'all_time' }),
  ]);

test("Dokan: an order counts once, and so does each refund, whether it is the order's, a copy's or both's", async () => {
  const before = await everyFigure();
  const [moved, mirrored] = counted.filter(
    ({ refunds, currency }) => currency === 'EUR' && refunds.length === 1 && refunds[0]!.line,
  );
  await inBoth(async (shop) => {
    for (const { id } of [plain[0]!, moved!, mirrored!]) {
      await copyOrder(shop, id, id + 50_000, id);
      await setOrderMeta(shop, id + 50_000, { _dokan_vendor_id: 7 });
      await setOrderMeta(shop, id, { has_sub_order: 1 });
    }
    for (const { id, refunds } of [moved!, mirrored!])
      await copyOrder(shop, refunds[0]!.id, refunds[0]!.id + 50_000, id + 50_000);
    await removeOrder(shop, moved!.refunds[0]!.id);
  });
  expect(await everyFigure()).toEqual(before);
});

test("Dokan: an order's full refund covers those of its copies, whenever they were made", async () => {
  const before = await everyFigure();
  const { id, refunds } = counted.find(({ refunds: own }) => own.length === 1 && own[0]!.isFull)!;
  const [refund, again] = [refunds[0]!.id, refunds[0]!.id + 50_000];
  await inBoth(async (shop) => {
    await copyOrder(shop, id, id + 50_000, id);
    await setOrderMeta(shop, id, { has_sub_order: 1 });
    await copyOrder(shop, refund, again, id + 50_000);
    await shop.sql(`UPDATE wp_wc_orders SET date_created_gmt = date_created_gmt - INTERVAL 1 HOUR WHERE id = ${again};
      UPDATE wp_posts SET post_date_gmt = post_date_gmt - INTERVAL 1 HOUR WHERE ID = ${again}`);
  });
  expect(await everyFigure()).toEqual(before);
  await inBoth((shop) => setOrderMeta(shop, refund, { _refund_type: null }));
  expect(await everyFigure()).toEqual(before);
});

test('a child order that is no copy, such as an instalment, counts', async () => {
  const total = async () => cents((await report({ group_by: 'year' })).totals[0].total_sales);
  const [before, { id, total: amount }] = [await total(), plain[1]!];
  await inBoth((shop) => copyOrder(shop, id, id + 50_000, id));
  expect((await total()) - before).toBe(amount);
});

test("WPML: a translation's sales belong to the original", async () => {
  const answers = () =>
    Promise.all([
      ...['product', 'variation', 'category', 'brand'].map((group) =>
        report({ group_by: group, include_unsold: group === 'product' }),
      ),
      report({ product_id: 100, group_by: 'month' }),
      report({ with_product: 141, group_by: 'month' }),
      fromBoth('orders-query', { product_id: 100 }).then(({ total }) => total),
      fromBoth('customers-query', { bought: 140 }),
      fromBoth('erp-dashboard-stats'),
    ]);
  const before = await answers();
  await inBoth(async (shop) => {
    for (const id of [100, 120, 140, 141]) {
      await copyPost(shop, id, id + 700, { post_title: 'Übersetzt', post_parent: id === 141 ? 840 : 0 });
      const type = id === 141 ? 'post_product_variation' : 'post_product';
      await shop.sql("INSERT INTO wp_icl_translations VALUES (?, ?, ?, 'en', NULL), (?, ?, ?, 'de', 'en')", [
        type,
        id,
        id,
        type,
        id + 700,
        id,
      ]);
    }
    await shop.sql(`UPDATE wp_woocommerce_order_itemmeta SET meta_value = meta_value + 700
      WHERE meta_key IN ('_product_id', '_variation_id') AND meta_value IN ('100', '120', '140', '141') AND order_item_id % 2 = 0`);
  });
  expect(await answers()).toEqual(before);
  expect(await report({ product_id: 800, group_by: 'month' })).toEqual(before[4]);
});

test("WPML: a translated category's or size's sales belong to the original, and either slug finds them", async () => {
  const answers = (category: string, size: string) =>
    Promise.all([
      report({ group_by: 'category' }),
      report({ group_by: 'category', roll_up: true }),
      report({ group_by: 'attribute', by_attribute: 'size' }),
      report({ group_by: 'product', category }),
      report({ group_by: 'product', attribute: `size:${size}` }),
    ]);
  const before = await answers('oils', 'l');
  expect(before.map(({ rows }) => rows.length)).not.toContain(0);
  await inBoth((shop) =>
    shop.sql(`
      INSERT INTO wp_terms VALUES (910, 'Vorrat', 'vorrat', 0), (911, 'Öle', 'oele', 0), (952, 'Groß', 'gross', 0);
      INSERT INTO wp_term_taxonomy VALUES (1910, 910, 'product_cat', '', 0, 0), (1911, 911, 'product_cat', '', 910, 0), (1952, 952, 'pa_size', '', 0, 0);
      INSERT INTO wp_icl_translations VALUES
        ('tax_product_cat', 10, 9010, 'en', NULL), ('tax_product_cat', 1910, 9010, 'de', 'en'),
        ('tax_product_cat', 11, 9011, 'en', NULL), ('tax_product_cat', 1911, 9011, 'de', 'en'),
        ('tax_pa_size', 52, 9052, 'en', NULL), ('tax_pa_size', 1952, 9052, 'de', 'en');
      UPDATE wp_term_relationships SET term_taxonomy_id = 1911 WHERE term_taxonomy_id = 11 AND object_id = 100;
      UPDATE wp_woocommerce_order_itemmeta SET meta_value = 'gross' WHERE meta_key = 'pa_size' AND meta_value = 'l' ORDER BY meta_id LIMIT 2`),
  );
  expect(await answers('oils', 'l')).toEqual(before);
  expect(await answers('oele', 'gross')).toEqual(before);
});

async function expectNumber(id: number, number: string) {
  expect((await fromBoth('order-get', { order_number: number })).order).toMatchObject({ id, order_number: number });
  expect((await fromBoth('orders-query', { search: number })).orders).toMatchObject([{ id }]);
}

test.each([
  [{ _ywson_custom_number_order_complete: 'Y-0042' }, 'Y-0042'],
  [{ _order_number: '77', _order_number_formatted: 'SV-77' }, 'SV-77'],
  [{ _alg_wc_custom_order_number: '5', _alg_wc_full_custom_order_number: 'T/0005' }, 'T/0005'],
])('the order number in %j is shown, and found', async (meta, number) => {
  const { id } = plain.pop()!;
  await inBoth((shop) => setOrderMeta(shop, id, meta));
  await expectNumber(id, number);
  expect((await attemptBoth('order-get', { order_number: String(id) })).code).toBe('not_found');
});

test('Tyche leaves alone the orders from before it, unless it is set to number them all', async () => {
  const [old, numbered] = [plain.pop()!.id, plain.pop()!.id];
  await inBoth(async (shop) => {
    await activate(shop, 'custom-order-numbers-for-woocommerce');
    await shop.setOption('alg_wc_custom_order_numbers_prefix', 'T-');
    await setOrderMeta(shop, numbered, { _alg_wc_custom_order_number: 9 });
  });
  await settle();
  await expectNumber(numbered, 'T-9');
  await expectNumber(old, String(old));
  await inBoth((shop) => shop.setOption('alg_wc_custom_order_numbers_settings_to_apply', 'all_orders')).then(settle);
  await expectNumber(old, `T-${old}`);
});

test('Booster stores a bare number, and writes the rest around it', async () => {
  const { id, createdAt } = plain.pop()!;
  const options = { numbers_enabled: 'yes', number_prefix: 'B', number_date_prefix: 'YmdH-', number_min_width: '5' };
  await inBoth(async (shop) => {
    await activate(shop, 'woocommerce-jetpack', 'dokan-lite', 'woo-multi-currency');
    for (const [name, value] of Object.entries(options)) await shop.setOption(`wcj_order_${name}`, value);
    await setOrderMeta(shop, id, { _wcj_order_number: 31 });
  });
  await settle();
  const inUtc = new Date(createdAt * 1000).toISOString().slice(0, 13).replaceAll(/\D/g, '');
  await expectNumber(id, `B${inUtc}-00031`);
  await inBoth((shop) => shop.setOption('wcj_order_number_sequential_enabled', 'no')).then(settle);
  await expectNumber(id, `B${inUtc}-${String(id).padStart(5, '0')}`);
});

test("an extension's variable type can be named, and is on sale when a variation is", async () => {
  await inBoth(async (shop) => {
    await shop.sql(`INSERT INTO wp_terms VALUES (5, 'variable-subscription', 'variable-subscription', 0);
      INSERT INTO wp_term_taxonomy VALUES (5, 5, 'product_type', '', 0, 0);
      UPDATE wp_term_relationships SET term_taxonomy_id = 5 WHERE object_id = 180 AND term_taxonomy_id = 4`);
    await setPostMeta(shop, 181, { _price: '9.00', _sale_price: '9.00' });
  });
  expect((await fromBoth('products-query', { type: 'variable-subscription', on_sale: true })).products).toMatchObject([
    { id: 180, regular_price: null },
  ]);
});

test('doctor names the active plugins that we allow for, and warns of those that we do not', async () => {
  const { stdout } = await cli(stores.hpos.server.folder, ['doctor']);
  expect(stdout).toMatch(/^ok .*Dokan/m);
  expect(stdout).toMatch(/^warn.*CURCY/m);
  expect(stdout).not.toContain('WPML');
});
