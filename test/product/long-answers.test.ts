import { afterAll, beforeAll, expect, test } from 'vitest';
import { ability, sqlAbility } from '../support/abilities.js';
import { project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { untyped } from '../support/relations.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const numbers = (count: number) => `JSON_TABLE('[${upTo(count).join()}]', '$[*]' COLUMNS (n INT PATH '$')) numbers`;
const PAGES = 900_000;

let shop: Shop, server: Server, masked: Agent, unmasked: Agent;
let orderId: number, refundId: number, productId: number;
beforeAll(async () => {
  shop = await generateShop({ orders: 200 });
  [{ orderId, refundId }] = await shop.sql(
    "SELECT parent_order_id AS orderId, id AS refundId FROM wp_wc_orders WHERE type = 'shop_order_refund' ORDER BY id DESC LIMIT 1",
  );
  [{ productId }] = await shop.sql(
    "SELECT MIN(post_parent) AS productId FROM wp_posts WHERE post_type = 'product_variation'",
  );
  await shop.sql(`DELETE FROM wp_woocommerce_order_items WHERE order_id IN (${orderId}, ${refundId});
    INSERT INTO wp_woocommerce_order_items (order_id, order_item_type, order_item_name)
      SELECT o.id, 'line_item', CONCAT('A line with a long name, number ', n) FROM wp_wc_orders o, ${numbers(2000)} WHERE o.id IN (${orderId}, ${refundId}) ORDER BY n;
    DELETE FROM wp_comments WHERE comment_post_ID = ${orderId};
    INSERT INTO wp_comments (comment_post_ID, comment_type, comment_approved, comment_date_gmt, comment_content)
      SELECT ${orderId}, 'order_note', '1', '2026-01-01', RPAD(n, 300, ' ') FROM ${numbers(1200)} ORDER BY n;
    DELETE FROM wp_term_relationships WHERE object_id = ${productId} AND term_taxonomy_id IN (SELECT term_taxonomy_id FROM wp_term_taxonomy WHERE taxonomy = 'location');
    DELETE FROM wp_posts WHERE post_parent = ${productId};
    INSERT INTO wp_posts (ID, post_type, post_status, post_parent) SELECT 800000 + n, 'product_variation', 'publish', ${productId} FROM ${numbers(5000)};
    INSERT INTO wp_postmeta (post_id, meta_key, meta_value) SELECT 800000 + n, k, v FROM ${numbers(5000)}, (SELECT '_manage_stock' k, 'yes' v UNION SELECT '_stock', '2') kv;
    INSERT INTO wp_posts (ID, post_type, post_status, post_date, post_content)
      SELECT ${PAGES} + n, 'page', 'publish', NOW(), IF(n = 20, CONCAT(REPEAT('<i></i>', 40000), 'At last.'), REPEAT('<p>Word 🍕</p>', 80000)) FROM ${numbers(20)}`);
  server = await serve(
    project({
      'config.yaml': shop.config(),
      ...ability(
        'count',
        `async (_, { shop }) => { const { items, notes } = await shop.order({ id: ${orderId}, page: 2 }); return { counts: [items.length, notes.length] }; }`,
      ),
      ...sqlAbility(
        'texts',
        'SELECT id, post_content FROM (SELECT ID AS id, post_content FROM {{posts}} ORDER BY ID DESC LIMIT 20) p',
        untyped(['id']),
      ),
    }),
  );
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
}, 60_000);
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

async function pagesOf(agent: Agent, name: string, input: object) {
  const pages = [await agent.call(name, input)];
  while (pages.at(-1).has_more) {
    expect(pages.at(-1).notice).toContain(`page: ${pages.length + 1}`);
    pages.push(await agent.call(name, { ...input, page: pages.length + 1 }));
  }
  expect(pages.length).toBeGreaterThan(1);
  return pages;
}

test("an order's pages hold each of its lines and notes once, and a handler gets them all", async () => {
  for (const agent of [masked, unmasked]) {
    const orders = (await pagesOf(agent, 'order-get', { id: orderId })).map(({ order }) => order);
    expect(orders.flatMap(({ items }) => items).map(({ name }) => Number(/\d+/.exec(name)))).toEqual(upTo(2000));
    expect(orders.flatMap(({ notes }) => notes).map(({ text }) => text.trim())).toEqual(
      upTo(1200).map((n) => (agent === masked ? '[redacted]' : String(1201 - n))),
    );
  }
  expect(await masked.call('t/count')).toEqual({ counts: [2000, 1200] });
});

test("a product's pages hold each of its variations once, and its total is for all", async () => {
  const pages = await pagesOf(masked, 'stock-query', { product_id: productId });
  expect(pages.flatMap(({ variations }) => variations).map(({ id }) => id - 800_000)).toEqual(upTo(5000));
  expect(new Set(pages.map(({ total }) => total))).toEqual(new Set([10_000]));
  const past = await masked.call('stock-query', { product_id: productId, page: 99 });
  expect(past).toMatchObject({ variations: [], has_more: false });
});

test("a refund's items are cut, with a notice", async () => {
  const { refunds, notice } = await masked.call('refunds-query');
  expect(notice).toContain(`refund ${refundId} were cut`);
  expect(refunds.find(({ id }: any) => id === refundId).items.length).toBeGreaterThan(50);
});

test('long texts are cut, and one that is mostly markup is read to its end', async () => {
  const { posts, notice } = await masked.call('content-query', { type: 'page', with_text: true });
  expect(notice).toContain('cut');
  expect(posts[0]).toMatchObject({ id: PAGES + 20, text: 'At last.' });
  for (const { text } of posts.slice(1)) expect(text).toMatch(/^(Word 🍕\n){300,}[^…]{0,7}…$/u);
});

test('a statement is stopped once its rows are far past the size limit', async () => {
  expect((await masked.attempt('t/texts')).message).toContain('too large');
  expect((await masked.call('site-info')).currency).toBe('EUR');
});
