// What imports, old tables and careless clients do. Every table here has another collation than the next.
import { describe, expect, test } from 'vitest';
import { exploring } from '../support/abilities.js';
import { booksOf, dayOf } from '../support/books.js';
import { cli } from '../support/cli.js';
import { mixCollations } from '../support/collations.js';
import { setOrderMeta } from '../support/edits.js';
import type { Shop } from '../support/shop.js';
import { STORAGES, useStores } from '../support/stores.js';
import { settle } from '../support/wait.js';

const PLAN = { seed: 5, orders: 250, days: 120, now: Math.floor(Date.now() / 1000) };
const { listed } = booksOf(PLAN);

const DECLARED = `
extend: shop.order_coupons
columns:
  still_exists:
    sql: EXISTS (SELECT 1 FROM {{posts}} WHERE post_type = 'shop_coupon' AND post_title = this.code)
    type: boolean
links:
  by_code: { to: t.codes, by: code, back: lines }
---
extend: shop.order_lines
columns:
  is_named_by_sku: { sql: name = sku, type: boolean }
---
relation: t.codes
from: shop.coupons
key: code
`;

const { stores, fromBoth } = useStores(PLAN, mixCollations, { ...exploring(), 'abilities.d/t.yaml': DECLARED });
const inBoth = (change: (shop: Shop) => Promise<unknown>) =>
  Promise.all(Object.values(stores).map(({ shop }) => change(shop)));

test('texts of different tables can be compared, in a built-in, a declaration, a link and a question', async () => {
  const { id, lines } = listed[0]!;
  expect((await fromBoth('order-get', { id })).order.items).toHaveLength(lines.length);
  const [{ uses }] = await stores.hpos.shop.sql(
    'SELECT COUNT(*) AS uses FROM wp_woocommerce_order_items WHERE order_item_type = ? AND order_id IN (?)',
    ['coupon', listed.map((order) => order.id)],
  );
  const countOf = async (request: object) =>
    (await fromBoth('t/explore', { ...request, measures: ['count'] })).rows[0].count;
  const is = (column: string, value: string) => ({ where: [{ column, is: '=', value }] });
  expect(uses).toBeGreaterThan(5);
  expect([
    await countOf({ from: 'order_coupons', ...is('still_exists', 'true') }),
    await countOf({ from: 'order_coupons', where: [{ column: 'by_code.id', is: 'not empty' }] }),
    await countOf({ from: 'order_lines', ...is('is_named_by_sku', 'true') }),
    await countOf({ from: 'order_lines', where: [{ column: 'order.status', is: '=', other: 'product.title' }] }),
  ]).toEqual([uses, uses, 0, 0]);
  expect(await countOf({ from: 'coupons', has: [{ link: 'uses' }] })).toBeGreaterThan(0);
});

test('a search for one emoji does not find another, though an older collation takes them all for one', async () => {
  await inBoth((shop) =>
    shop.sql(`ALTER TABLE wp_posts CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
      UPDATE wp_posts SET post_title = CONCAT(post_title, IF(ID = 100, ' 🍕', ' 🍯')) WHERE ID IN (100, 110)`),
  );
  expect((await fromBoth('products-query', { search: '🍕' })).products.map(({ id }: any) => id)).toEqual([100]);
});

describe('a masked caller finds a whole phone number, however it is written', () => {
  const STORED = ['+1 555 0133 116', '697 123 4567', '0044 (0)20 7946 0958', '4915112345678', '(+45) 32 12 34 56'];
  const SEARCHES = [
    [0, ['5550133116', '555-0133-116', '0015550133116', '+15550133116', '1 (555) 0133116', '05550133116']],
    [1, ['6971234567', '+30 697 1234567', '00306971234567', '306971234567']],
    [2, ['020 7946 0958', '+442079460958', '2079460958', '+44 (0)20 7946 0958']],
    [3, ['0151 12345678', '+49 151 12345678']],
    [4, ['32123456', '4532123456', '004532123456']],
    [
      -1,
      [
        '550133116',
        '0133116',
        '+44 555 0133 116',
        '555013311',
        '55501331160',
        '1234567',
        '971234567',
        '42079460958',
        '532123456',
        '+1 4532123456',
      ],
    ],
  ] as const;

  test.each(STORAGES)('on %s', async (storage) => {
    const { shop, masked } = stores[storage];
    for (const [index, phone] of STORED.entries()) {
      const { id } = listed[index]!;
      await (storage === 'hpos'
        ? shop.sql("UPDATE wp_wc_order_addresses SET phone = ? WHERE order_id = ? AND address_type = 'billing'", [
            phone,
            id,
          ])
        : setOrderMeta(shop, id, { _billing_phone: phone }));
    }
    for (const [index, searches] of SEARCHES)
      for (const search of searches) {
        const { orders } = await masked.call('orders-query', { search });
        expect(
          orders.map(({ id }: any) => id),
          search,
        ).toEqual(index < 0 ? [] : [listed[index]!.id]);
      }
  });
});

describe('a client that fills every optional number with 0', () => {
  const NEEDED: Record<string, object> = {
    'flavor-order-get': { order_number: String(listed[0]!.id) },
    'flavor-stock-query': { sku: 'MUG' },
    't-explore': { from: 'orders' },
  };

  test('gets the answer that it would without them from every tool, and is told', async () => {
    const { client } = stores.hpos.unmasked;
    let filled = 0;
    for (const { name, inputSchema } of (await client.listTools()).tools) {
      const numbers = Object.entries<any>(inputSchema.properties!).filter(([, { type }]) =>
        /integer|number/.test(type),
      );
      if (numbers.length === 0 || name === 'flavor-profit-report') continue;
      const zeros = Object.fromEntries(numbers.map(([key]) => [key, 0]));
      const [want, { notice, ...found }] = (
        await Promise.all([{}, zeros].map((more) => client.callTool({ name, arguments: { ...more, ...NEEDED[name] } })))
      ).map(({ structuredContent }): any => structuredContent);
      expect({ ...found, notice: want.notice }, name).toEqual(want);
      expect(notice, name).toContain(`each 0 was taken as not sent: ${Object.keys(zeros).join(', ')}.`);
      filled++;
    }
    expect(filled).toBeGreaterThan(11);
  });

  test('still filters by a 0 that is possible, and hears of any other mistake', async () => {
    const { attempt } = stores.hpos.unmasked;
    expect(await attempt('orders-query', { max_total: 0, page: 1 })).toEqual({
      orders: [],
      total: 0,
      total_is_capped: false,
      has_more: false,
    });
    expect((await attempt('orders-query', { page: '0', max_total: '0' })).total).toBe(listed.length);
    expect((await attempt('orders-query', { page: 0, per_page: 101 })).message).toMatch(/^per_page must be/);
  });
});

test('an order, a note and a review that have only a local time are on their day', async () => {
  const { id, createdAt } = listed.find(({ status }) => status === 'wc-refunded')!;
  const day = { date_from: dayOf(createdAt), date_to: dayOf(createdAt) };
  const ask = async () => [
    await fromBoth('orders-query', day),
    await fromBoth('sales-report', { ...day, date_basis: 'created' }),
    await fromBoth('order-get', { id }),
    await fromBoth('reviews-query', { period: 'last_90_days' }),
  ];
  const before = await ask();
  expect(before[0].orders.map((order: any) => order.id)).toContain(id);
  expect([before[2].order.notes.length, before[3].total]).not.toContain(0);
  await stores.posts.shop.sql(
    "UPDATE wp_posts SET post_date_gmt = 0 WHERE post_type LIKE 'shop_order%'; UPDATE wp_comments SET comment_date_gmt = 0",
  );
  expect(await ask()).toEqual(before);
});

test('a review with no record of a purchase is verified if its author has a paid order of the product', async () => {
  const verified = async () =>
    (await fromBoth('reviews-query', { per_page: 100 })).reviews
      .filter((review: any) => review.verified)
      .map(({ id }: any) => id);
  const all = await verified();
  const reviews = await stores.hpos.shop.sql('SELECT * FROM wp_comments WHERE comment_ID IN (?)', [all]);
  const isPaidBy = (review: any) =>
    listed.some(
      ({ status, person, lines }) =>
        ['wc-completed', 'wc-processing'].includes(status) &&
        person.email.toLowerCase() === review.comment_author_email.toLowerCase() &&
        lines.some(({ product }) => product.id === review.comment_post_ID),
    );
  const [stranger, recorded, ...guests] = reviews.filter((review: any) => review.user_id === 0 && isPaidBy(review));
  const account = reviews.find((review: any) => review.user_id > 0 && isPaidBy(review));
  expect([guests.length > 0, account]).toEqual([true, expect.anything()]);
  await inBoth((shop) =>
    shop.sql(
      `DELETE FROM wp_commentmeta WHERE meta_key = 'verified';
       INSERT INTO wp_commentmeta (comment_id, meta_key, meta_value) VALUES (?, 'verified', '0');
       UPDATE wp_comments SET comment_author_email = IF(comment_ID IN (?), 'other@example.com', UPPER(comment_author_email))`,
      [recorded.comment_ID, [stranger.comment_ID, account.comment_ID]],
    ),
  );
  const wanted = reviews.filter((review: any) => isPaidBy(review) && ![stranger, recorded].includes(review));
  expect(new Set(await verified())).toEqual(new Set(wanted.map((review: any) => review.comment_ID)));
});

// The offsets are those that PHP's DateTimeZone gives, in any month.
test.each([
  ['CEST', '+02:00'],
  ['CET', '+01:00'],
  ['bst', '+01:00'],
  ['PDT', '-07:00'],
  ['GMT+2', '+02:00'],
  ['+0530', '+05:30'],
  ['Mars/Olympus', '-03:30'],
])('the time zone %s is %s', async (name, offset) => {
  const { shop, unmasked, server } = stores.hpos;
  await Promise.all([shop.setOption('timezone_string', name), shop.setOption('gmt_offset', '-3.5')]);
  await settle();
  const { id, createdAt } = listed[0]!;
  const { order } = await unmasked.call('order-get', { id });
  expect([order.created_at.slice(-6), Date.parse(order.created_at) / 1000]).toEqual([offset, createdAt]);
  if (name.includes('/')) expect((await cli(server.folder, ['doctor'])).stdout).toContain(`"${name}" is not known`);
});
