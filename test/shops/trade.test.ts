// Reports and lists against what WooCommerce's REST and PHP APIs gave for the same shop.
import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, test } from 'vitest';
import { settle } from '../support/wait.js';
import { isCounted, linesOf, metaOf, sumOf } from './books.js';
import { read, shopsWith, useShop } from './fixtures.js';

const utc = (time: string | null) => time && Date.parse(/[+Z]/.test(time) ? time : `${time.replace(' ', 'T')}Z`);
const plain = (html: string) => decode(html.replaceAll(/<[^>]*>/g, '')).trim();
const byId = (rows: any[]) => rows.toSorted((a, b) => a.id - b.id);
const ids = (rows: any[]) => byId(rows).map(({ id }) => id);
const WHOLE = { period: 'all_time', date_basis: 'created', limit: 1000 };

describe.each(shopsWith('expected/subscriptions.json'))('%s', (name) => {
  const the = useShop(name);
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const { labels } = read(name, 'shop.json');
  const lines: any[] = linesOf(expected);
  const products: any[] = expected('products');
  const productOf = ({ sold }: any) => products.find(({ id }) => id === sold.product_id);

  test('the bank has what was paid and then cancelled, and the row with no tax rate has the untaxed turnover', async () => {
    const cancelled = expected('orders').filter((order: any) => !isCounted(order) && order.date_paid);
    const kept = cancelled
      .map(({ total, refunds }: any) => Number(total) + sumOf(refunds, (refund: any) => refund.total))
      .filter((amount: number) => amount > 0);
    expect(
      (await the.masked.call('sales-report', { period: 'all_time', group_by: 'year' })).paid_not_counted,
    ).toMatchObject([{ orders: kept.length, amount: sumOf<number>(kept, Number).toFixed(2) }]);
    const untaxed = expected('orders').filter((order: any) => isCounted(order) && order.tax_lines.length === 0);
    const { rows } = await the.masked.call('sales-report', { ...WHOLE, group_by: 'tax_rate' });
    expect(rows.find(({ key }: any) => key === null).taxable).toBe(
      sumOf(
        untaxed.flatMap((order: any) => [order, ...order.refunds]),
        (row: any) => row.total,
      ).toFixed(2),
    );
  });

  const withAncestors = (file: string) => {
    const parents = new Map<number, number>(expected(file).map(({ id, parent }: any) => [id, parent]));
    const lineOf = (id: number): number[] => (id ? [id, ...lineOf(parents.get(id) ?? 0)] : []);
    return (terms: any[] = []) => [...new Set(terms.flatMap(({ id }) => lineOf(id)))];
  };
  const direct = (terms: any[] = []) => terms.map(({ id }) => id);
  const [categoriesOf, brandsOf] = [withAncestors('categories'), withAncestors('brands')];
  const slug = (value?: string) => (value ? [value.toLowerCase().replaceAll(' ', '-')] : []);
  const GROUPS: [input: any, keysOf: (line: any) => (number | string)[]][] = [
    [{ group_by: 'product' }, ({ sold }) => [sold.product_id || labels.products.deleted]],
    [{ group_by: 'category' }, (line) => direct(productOf(line)?.categories)],
    [{ group_by: 'category', roll_up: true }, (line) => categoriesOf(productOf(line)?.categories)],
    [{ group_by: 'tag' }, (line) => direct(productOf(line)?.tags)],
    [{ group_by: 'brand' }, (line) => direct(productOf(line)?.brands)],
    [{ group_by: 'brand', roll_up: true }, (line) => brandsOf(productOf(line)?.brands)],
    [{ group_by: 'attribute', by_attribute: 'Size' }, ({ sold }) => slug(metaOf(sold, 'pa_size'))],
    [{ group_by: 'attribute', by_attribute: 'grind level' }, ({ sold }) => slug(metaOf(sold, 'grind-level'))],
  ];

  test.each(GROUPS)('units, net sales and profit by %j', async (input, keysOf) => {
    const columns = 'items,net_sales,uncosted_sales,cost,profit,margin';
    const rows = (await the.unmasked.call('profit-report', { ...WHOLE, ...input, columns })).rows.filter(
      ({ key }: any) => key && key !== '0',
    );
    expect(rows.map(({ key }: any) => key).toSorted()).toEqual(
      [...new Set(lines.flatMap(keysOf).map(String))].toSorted(),
    );
    expect(rows.length).toBeGreaterThan(1);
    for (const row of rows) {
      const own = lines.filter((line) => keysOf(line).map(String).includes(row.key));
      const costed = own.filter(({ cost }) => cost !== null);
      const [net, cost] = [sumOf(costed, (line) => line.net), sumOf(costed, (line) => line.cost)];
      expect(row.items, row.label).toBe(sumOf(own, (line) => line.items));
      expect(Number(row.net_sales), row.label).toBeCloseTo(
        sumOf(own, (line) => line.net),
        2,
      );
      expect(row.net_sales - row.uncosted_sales, row.label).toBeCloseTo(net, 2);
      expect(Number(row.cost), row.label).toBeCloseTo(cost, 1);
      expect(Number(row.profit), row.label).toBeCloseTo(net - cost, 1);
      expect(row.margin, row.label).toEqual(
        Math.abs(net) < 0.005 ? null : expect.closeTo((100 * (net - cost)) / net, 1),
      );
    }
  });

  test('each percentage of a rate has its own row, with the amount that it was charged on', async () => {
    const { rows, totals } = await the.masked.call('sales-report', { ...WHOLE, group_by: 'tax_rate' });
    const charged = expected('orders')
      .filter(isCounted)
      .flatMap((order: any) => order.tax_lines);
    const rated = rows.filter(({ key }: any) => key);
    expect(new Set(rated.map(({ key, rate }: any) => `${key} ${rate}`))).toEqual(
      new Set(charged.map(({ rate_id: id, rate_percent: percent }: any) => `${id} ${percent}`)),
    );
    expect(sumOf(rows, (row: any) => row.tax)).toBeCloseTo(Number(totals[0].tax), 0);
    const isCompound = (key: string) => charged.some((line: any) => line.rate_id === Number(key) && line.compound);
    for (const { key, rate, tax, taxable, orders } of rated.filter((row: any) => !isCompound(row.key)))
      expect(Math.abs((taxable * rate) / 100 - tax), `rate ${key} at ${rate}`).toBeLessThan(0.002 * orders);
  });

  test('other line meta is no attribute, and is not offered as one', async () => {
    const { code, message } = await the.unmasked.attempt('sales-report', {
      group_by: 'attribute',
      by_attribute: 'Engraving',
    });
    expect([code, /engrav/i.test(message), message.includes('colour')]).toEqual(['invalid_input', false, true]);
  });

  test('a fulfilment that is a draft is no parcel', async () => {
    const [id, parcels] = Object.entries<any>(expected('fulfillments')).find(([, own]) => own.length > 0)!;
    const setFulfilled = (is: boolean) =>
      the.shop.sql('UPDATE ?? SET is_fulfilled = ?, status = ? WHERE fulfillment_id = ?', [
        `${the.about.prefix}wc_order_fulfillments`,
        is,
        is ? 'fulfilled' : 'unfulfilled',
        parcels[0].id,
      ]);
    await setFulfilled(false);
    const { order } = await the.unmasked.call('order-get', { id: Number(id) });
    await setFulfilled(true);
    expect(order.tracking.map((parcel: any) => parcel.tracking_number)).toEqual(
      parcels.slice(1).map((one: any) => metaOf(one, '_tracking_number')),
    );
  });

  test('what was chosen for each line, and each parcel', async () => {
    const parcels = expected('fulfillments');
    for (const want of expected('orders')) {
      const { order } = await the.unmasked.call('order-get', { id: want.id });
      const shown = (line: any) =>
        line.meta_data.filter(({ key, value }: any) => !key.startsWith('_') && typeof value === 'string');
      expect(order, `order ${want.id}`).toMatchObject({
        transaction_id: want.transaction_id || null,
        tracking: (parcels[want.id] ?? []).map((one: any) => ({
          carrier: metaOf(one, '_shipment_provider'),
          tracking_number: metaOf(one, '_tracking_number'),
        })),
      });
      for (const [index, line] of want.line_items.entries()) {
        const { attributes, options } = order.items[index];
        const ours = [
          ...attributes.map((one: any) => [one.name, one.option]),
          ...options.map((one: any) => [one.name, one.value]),
        ];
        const theirs = shown(line).map((one: any) => [one.display_key, decode(one.display_value)]);
        // Of a deleted variation, WooCommerce no longer knows the attribute's name.
        if (line.variation_id > 0 || ours.length === 0) expect(ours, `line ${line.id}`).toEqual(theirs);
      }
    }
    const { order } = await the.masked.call('order-get', { id: labels.orders.engraved });
    expect(order.items[0]).toMatchObject({
      attributes: [{ name: 'Colour' }],
      options: [{ name: 'Engraving', value: '[redacted]' }],
    });
  });

  test('coupons', async () => {
    const now = Date.now();
    const stateOf = (one: any) =>
      (utc(one.date_expires_gmt) ?? now) < now
        ? 'expired'
        : one.usage_limit && one.usage_count >= one.usage_limit
          ? 'used_up'
          : 'active';
    const { coupons } = await the.masked.call('coupons-query');
    expect(byId(coupons).map((one) => ({ ...one, expires_at: utc(one.expires_at) }))).toEqual(
      byId(expected('coupons')).map((one) => ({
        id: one.id,
        code: one.code,
        state: stateOf(one),
        discount_type: one.discount_type,
        amount: one.amount,
        free_shipping: one.free_shipping,
        minimum_amount: Number(one.minimum_amount) ? one.minimum_amount : null,
        usage_count: one.usage_count,
        usage_limit: one.usage_limit,
        expires_at: utc(one.date_expires_gmt),
      })),
    );
    expect((await the.masked.call('coupons-query', { search: 'example.com' })).total).toBe(0);
  });

  test.each([
    ['approved', 'approved', 'text'],
    ['pending', 'hold', 'pending_text'],
  ])('%s reviews', async (status, stored, key) => {
    const replies: any[] = expected('review-replies');
    const want = byId(expected('reviews')).filter((one) => one.status === stored && !ids(replies).includes(one.id));
    const answer = await the.unmasked.call('reviews-query', { status, per_page: 100 });
    expect(byId(answer.reviews).map((one) => ({ ...one, created_at: utc(one.created_at) }))).toEqual(
      want.map((one) => ({
        id: one.id,
        product_id: one.product_id,
        product_title: decode(one.product_name),
        rating: one.rating || null,
        verified: one.verified,
        answered: replies.some(({ parent, type }) => parent === one.id && type === 'comment'),
        created_at: utc(one.date_created_gmt),
        author: one.reviewer,
        text: null,
        pending_text: null,
        [key]: plain(one.review),
      })),
    );
    const rated = want.filter(({ rating }) => rating);
    expect(answer.average_rating).toBeCloseTo(sumOf(rated, ({ rating }) => rating) / rated.length, 2);
    expect(answer.ratings[5]).toBe(rated.filter(({ rating }) => rating === 5).length);
  });

  test('subscriptions, also once the library runs inside another plugin', async () => {
    await the.shop.sql(
      `UPDATE wp_options SET option_value = 'a:1:{i:0;s:27:"woocommerce/woocommerce.php";}' WHERE option_name = 'active_plugins'`,
    );
    await settle();
    const want = byId(expected('subscriptions'));
    const answer = await the.unmasked.call('subscriptions-query', { per_page: 100 });
    const times = ({ started_at: a, next_payment_at: b, ended_at: c }: any) => [a, b, c].map(utc);
    expect(byId(answer.subscriptions).map((one) => ({ ...one, times: times(one) }))).toMatchObject(
      want.map(({ id, status, total, billing_period, billing_interval, dates_gmt: dates, ...one }) => ({
        id,
        status,
        total: Number(total).toFixed(2),
        billing_period,
        billing_interval,
        times: [dates.start, dates.next_payment, dates.end].map(utc),
        customer: { id: one.customer_id, email: one.billing_email },
      })),
    );
    const active = want.filter(({ status }) => status === 'active');
    const monthly = (one: any) =>
      (one.total - one.total_tax - one.shipping_total) /
      one.billing_interval /
      (one.billing_period === 'year' ? 12 : 1);
    expect([answer.by_status.active, Number(answer.totals[0].mrr)]).toEqual([
      active.length,
      expect.closeTo(sumOf(active, monthly), 2),
    ]);
    expect(ids((await the.masked.call('subscriptions-query', { renews_before: '2026-12-15' })).subscriptions)).toEqual(
      ids(active.filter(({ dates_gmt: dates }) => dates.next_payment < '2026-12-14 23')),
    );
  });

  test('posts and pages, of which no default call shows a hidden word', async () => {
    const all: any[] = [...expected('posts'), ...expected('pages')];
    for (const status of ['publish', 'draft', 'pending', 'private', 'future']) {
      const found = await the.masked.all('content-query', 'posts', { status });
      const want = byId(all.filter((one) => one.status === status));
      expect(byId(found).map((one) => [one.id, one.type, one.title, utc(one.created_at)])).toEqual(
        want.map((one) => [one.id, one.type, decode(one.title.raw), utc(one.date_gmt)]),
      );
    }
    const answers = [await the.masked.call('content-query', { per_page: 100, with_text: true })];
    for (const id of Object.values(labels.content)) answers.push(await the.masked.call('content-query', { id }));
    expect(JSON.stringify(answers)).not.toMatch(/NOT-PUBLIC|wp:paragraph|<p>|\[caption|open-sesame/);
    expect(JSON.stringify(answers)).toContain('A slow pour');
    expect((await the.masked.call('content-query', { search: 'NOT-PUBLIC' })).total).toBe(0);
    expect((await the.masked.call('content-query', { id: labels.orders.engraved })).total).toBe(0);
    const parent = expected('post-terms').find(({ parent: id }: any) => id).parent;
    expect(ids((await the.masked.call('content-query', { category: parent })).posts)).toContain(
      labels.content['child-category'],
    );
  });
});
