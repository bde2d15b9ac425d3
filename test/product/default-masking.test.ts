// What manifests, declarations and built-ins redact with no declaration from their author.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { ability, declaring, exploring, object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { setPostMeta } from '../support/edits.js';
import { blocksOf } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const MASK = '[redacted]';
const CREDIT_CODE = 'harvest20';
const REVIEW = 'Write to me at z.q@example.net or ring +1 555 0113 012. Order 20260601 cost 12.50.';
const SETTINGS = { title: 'Card', api_secret: 'hunter2hunter2' };
const VOUCHED = { non_pii_fields: ['v'] };

const STATEMENTS: Record<string, [sql: string, manifest?: object, schema?: object]> = {
  unproved: ['SELECT note AS v FROM {{acme_notes}}'],
  vouched: ['SELECT note AS v FROM {{acme_notes}}', VOUCHED],
  'vouched-pii': ['SELECT display_name AS v FROM {{users}}', VOUCHED],
  'vouched-cost': ["SELECT meta_value AS v FROM {{postmeta}} WHERE meta_key = '_cost_price'", VOUCHED],
  month: ["SELECT DATE_FORMAT(written, '%Y-%m') AS v FROM {{acme_notes}}"],
  label: ["SELECT IF(note LIKE 'Ask%', 'question', 'other') AS v FROM {{acme_notes}}"],
  number: ["SELECT meta_value AS v FROM {{postmeta}} WHERE meta_key = 'seats'", {}, { type: 'integer' }],
  proved: [
    "SELECT CONCAT_WS(' ', post_type, post_status, meta_value) AS v FROM {{posts}} JOIN {{postmeta}} ON post_id = ID AND meta_key = '_sku' WHERE ID = 100",
  ],
  settings: ["SELECT option_value AS v FROM {{options}} WHERE option_name = 'acme_gateway'", VOUCHED],
  'settings-cut': ["SELECT LEFT(option_value, 60) AS v FROM {{options}} WHERE option_name = 'acme_gateway'"],
  'settings-end': ["SELECT RIGHT(option_value, 20) AS v FROM {{options}} WHERE option_name = 'acme_gateway'", VOUCHED],
  'settings-all': ["SELECT COALESCE(JSON_EXTRACT(config, '$.*'), '') AS v FROM {{acme_notes}}", VOUCHED],
  'settings-title': ["SELECT JSON_UNQUOTE(JSON_EXTRACT(config, '$.title')) AS v FROM {{acme_notes}}", VOUCHED],
  'coupon-info': [
    "SELECT JSON_EXTRACT(meta_value, '$[1]') AS v FROM {{woocommerce_order_itemmeta}} WHERE meta_key = 'coupon_info'",
    VOUCHED,
  ],
  'settings-path': ["SELECT JSON_UNQUOTE(JSON_EXTRACT(config, '$.api_secret')) AS v FROM {{acme_notes}}"],
  'settings-search': ["SELECT COUNT(*) AS v FROM {{acme_notes}} WHERE config LIKE CONCAT('%', :q, '%')"],
  'search-pii': ["SELECT COUNT(*) AS v FROM {{users}} WHERE :q IS NULL OR user_email LIKE CONCAT(:q, '%')"],
  'search-range': ['SELECT COUNT(*) AS v FROM {{users}} WHERE display_name > :q'],
  'search-unproved': ["SELECT COUNT(*) AS v FROM {{acme_notes}} WHERE note LIKE CONCAT(:q, '%')"],
  'search-vouched': ["SELECT note AS v FROM {{acme_notes}} WHERE note LIKE CONCAT(:q, '%')", VOUCHED],
  coupons: ["SELECT post_title AS v FROM {{posts}} WHERE post_type = 'shop_coupon'", VOUCHED],
  'coupon-lines': ['SELECT DISTINCT order_item_name AS v FROM {{woocommerce_order_items}}', VOUCHED],
};

let shop: Shop, server: Server, masked: Agent, unmasked: Agent, creditId: number;
beforeAll(async () => {
  shop = await generateShop({ orders: 200, now: Date.parse('2026-06-01') / 1000 });
  await shop.sql(
    `CREATE TABLE wp_acme_notes (id INT, note TEXT, written DATETIME, config TEXT);
    INSERT INTO wp_acme_notes VALUES (1, 'Ask ada@example.com first', '2026-03-04 10:00:00', ?);
    UPDATE wp_comments SET comment_content = ? WHERE comment_type = 'review'`,
    [JSON.stringify(SETTINGS), REVIEW],
  );
  await shop.sql(
    `INSERT INTO wp_woocommerce_order_itemmeta (order_item_id, meta_key, meta_value) VALUES (0, 'coupon_info', '[1,"used-up","smart_coupon",5]')`,
  );
  await shop.setOption('acme_gateway', serialize(SETTINGS));
  await setPostMeta(shop, 100, { seats: '12', _cost_price: '4.40', _ticket_cost: '9.00', _api: serialize(SETTINGS) });
  [{ ID: creditId }] = await shop.sql('SELECT ID FROM wp_posts WHERE post_title = ?', [CREDIT_CODE]);
  await setPostMeta(shop, creditId, { discount_type: 'smart_coupon' });
  const [other] = await shop.sql("SELECT ID FROM wp_posts WHERE post_title = 'friends5'");
  await setPostMeta(shop, other.ID, { discount_type: 'store_credit' });
  const files = Object.assign(
    {
      'config.yaml': shop.config({
        fields: { products: { buy: { meta: '_cost_price', type: 'money', personal: false } } },
      }),
    },
    exploring(),
    ...blocksOf('docs/masking.md', 'yaml abilities.d').map(({ name, code }) => ({ [name]: code })),
    declaring(
      'model',
      {
        extend: 'shop.products',
        columns: {
          cost_price: { meta: '_cost_price', type: 'money' },
          paid: { meta: '_cost_price', type: 'money' },
          ticket: { meta: '_ticket_cost', type: 'money', cost: false },
          api: { meta: '_api' },
        },
      },
      { relation: 't.codes', description: 'Codes.', post_type: 'shop_coupon', columns: { title: { personal: false } } },
      {
        relation: 't.rows',
        description: 'Rows.',
        table: 'posts',
        where: "post_type = 'shop_coupon'",
        columns: { post_title: {} },
      },
    ),
    ability(
      'posts',
      "async (_, { db, table }) => ({ rows: await db(table('posts')).where('post_type', 'like', 'shop_c%') })",
    ),
    ...Object.entries(STATEMENTS).map(([name, [sql, manifest, schema = {}]]) =>
      sqlAbility(
        name,
        sql,
        { v: schema },
        { input_schema: object({ q: { type: 'string', description: 'A text.' } }), ...manifest },
      ),
    ),
  );
  server = await serve(project(files));
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
});
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

const getValue = async (agent: Agent, name: string, q?: string) => {
  const answer = await agent.attempt(`t/${name}`, { q });
  return answer.code ?? answer.rows[0].v;
};

describe('raw text', () => {
  test.each([
    ['unproved', MASK, 'Ask ada@example.com first'],
    ['vouched', `Ask ${MASK} first`, 'Ask ada@example.com first'],
    ['vouched-pii', MASK, expect.not.stringContaining(MASK)],
    ['vouched-cost', 'forbidden', '4.40'],
    ['month', '2026-03', '2026-03'],
    ['label', 'question', 'question'],
    ['number', 12, 12],
    ['proved', 'product publish OIL-500', 'product publish OIL-500'],
    ['settings', serialize({ ...SETTINGS, api_secret: MASK }), serialize({ ...SETTINGS, api_secret: MASK })],
    ['settings-cut', MASK, MASK],
    ['settings-path', MASK, MASK],
    ['settings-end', MASK, MASK],
    ['settings-all', '', ''],
    ['settings-title', 'Card', 'Card'],
    ['coupon-info', null, null],
  ])('%s gives a masked caller %s', async (name, forMasked, forUnmasked) => {
    expect([await getValue(masked, name), await getValue(unmasked, name)]).toEqual([forMasked, forUnmasked]);
  });

  test('`validate` names each key that will be redacted, and both ways out', async () => {
    const { diagnostics } = JSON.parse((await cli(server.folder, ['validate', '--format', 'json'])).stdout);
    const unproved = diagnostics.filter(({ rule }: any) => rule === 'sql-unproved-text');
    expect(unproved.map(({ file }: any) => file)).toEqual(
      ['settings-cut', 'unproved'].map((name) => `abilities.d/${name}.yaml`),
    );
    expect(unproved[0]).toMatchObject({
      severity: 'warning',
      message: expect.stringContaining('"v"'),
      fix: expect.stringMatching(/to pii_fields, or to non_pii_fields/),
    });
  });

  test("the docs' example gives a masked caller the titles that it vouches for", async () => {
    const titles = await shop.sql(
      "SELECT post_title AS title FROM wp_posts WHERE post_type = 'workshop' AND post_status = 'publish' ORDER BY 1",
    );
    expect(titles).not.toEqual([]);
    expect((await masked.call('acme/workshop-titles')).rows).toEqual(titles);
  });

  test('a caller cannot spell out what they may not read', async () => {
    for (const name of ['search-pii', 'search-range', 'search-unproved']) {
      expect(await getValue(masked, name, 'a'), name).toBe('forbidden');
      expect(await getValue(unmasked, name, 'a'), name).toBeGreaterThan(0);
    }
    expect(await getValue(masked, 'search-pii')).toBeGreaterThan(0);
    expect(await getValue(masked, 'search-vouched', 'Ask')).toBe(`Ask ${MASK} first`);
    expect(await getValue(unmasked, 'settings-search', 'hunter')).toBe(0);
  });
});

describe("visitors' text", () => {
  const countReviews = async (agent: Agent, from: string, value: string) =>
    (await agent.call('t/explore', { from, columns: ['id'], where: [{ column: 'text', is: 'contains', value }] }))
      .total;

  test('has its e-mail addresses and phone numbers redacted for a masked caller', async () => {
    expect((await masked.call('reviews-query')).reviews[0].text).toBe(
      `Write to me at ${MASK} or ring ${MASK}. Order 20260601 cost 12.50.`,
    );
    expect((await unmasked.call('reviews-query')).reviews[0].text).toBe(REVIEW);
  });

  test.each(['shop.reviews', 'site.comments'])('is redacted before a condition on %s sees it', async (from) => {
    for (const part of ['z.q@', '0113']) {
      expect(await countReviews(masked, from, part)).toBe(0);
      expect(await countReviews(unmasked, from, part)).toBeGreaterThan(0);
    }
    expect(await countReviews(masked, from, 'Write to me')).toBeGreaterThan(0);
  });

  test.each([
    ['<a href="mailto:z@example.net">z&#64;example.net</a>', MASK],
    ['Ring +49 (0) 30 / 23125-105 or 0030&nbsp;210&nbsp;1234567', `Ring ${MASK} or ${MASK}`],
    ['Γράψτε στο μυρτώ@παράδειγμα.ελ, ευχαριστώ', `Γράψτε στο ${MASK}, ευχαριστώ`],
    ['5 + 3 stars @ 10.50, +1 for taste', '5 + 3 stars @ 10.50, +1 for taste'],
    [`${'Very good oil. '.repeat(4000)}z@example.net`, `${'Very good oil. '.repeat(4000)}${MASK}`],
    ...['a ', 'a.', '0 ', '+1 ', 'a@ ', 'x'].map((unit) => {
      const padding = unit.repeat(60_000 / unit.length).trim();
      return [`z@example.net, ${padding}`, `${MASK}, ${padding}`];
    }),
  ])('case %#', async (stored, expected) => {
    const [{ id }] = (await masked.call('reviews-query', { per_page: 1 })).reviews;
    await shop.sql('UPDATE wp_comments SET comment_content = ? WHERE comment_ID = ?', [stored, id]);
    expect((await masked.call('reviews-query', { per_page: 1 })).reviews[0].text).toBe(expected);
  });
});

describe('a store credit', () => {
  test('has its code shown to nobody, by any tool', async () => {
    const [{ order_id: id }] = await shop.sql(
      'SELECT order_id FROM wp_woocommerce_order_items WHERE order_item_name = ?',
      [CREDIT_CODE],
    );
    await shop.sql(
      `INSERT INTO wp_comments (comment_post_ID, comment_type, comment_approved, comment_content) VALUES (?, 'order_note', '1', ?)`,
      [id, `Coupon applied: ${CREDIT_CODE.toUpperCase()}.`],
    );
    const where = [{ column: 'order_id', is: '=', value: id }];
    const notes = await unmasked.call('t/explore', { from: 'shop.order_notes', columns: ['text'], where });
    expect(notes.rows).toContainEqual({ text: `Coupon applied: ${MASK}.` });
    const calls: [string, object?][] = [
      ['coupons-query'],
      ['order-get', { id }],
      ['sales-report', { period: 'all_time', group_by: 'coupon' }],
      ['t/explore', { from: 'shop.coupons' }],
      ['t/explore', { from: 'shop.order_coupons', group_by: ['code'], measures: ['count'] }],
      ['t/explore', { from: 't.codes', columns: ['title'] }],
      ['t/explore', { from: 't.rows', columns: ['post_title'] }],
      ['t/coupons'],
      ['t/coupon-lines'],
      ['t/posts'],
    ];
    for (const [name, input] of calls) {
      const text = JSON.stringify(await unmasked.call(name, input));
      expect(text, name).toContain(`"${MASK}"`);
      expect(text, name).not.toMatch(/harvest20|friends5/i);
      if (name !== 'order-get') expect(text, name).toContain('welcome10');
    }
    expect((await unmasked.attempt('sales-report', { coupon: 'harvest2' })).message).toMatch(
      /^(?!.*harvest20).*welcome10/,
    );
    expect((await unmasked.call('coupons-query', { search: 'harv' })).coupons).toEqual([]);
  });

  test('is still linked to its own uses', async () => {
    const lines = await shop.sql(
      `SELECT order_id FROM wp_woocommerce_order_items JOIN wp_wc_orders ON id = order_id
      WHERE order_item_name = ? AND status NOT IN ('trash', 'wc-checkout-draft') ORDER BY 1`,
      [CREDIT_CODE],
    );
    const where = [{ column: 'id', is: '=', value: creditId }];
    const rows = await masked.all('t/explore', 'rows', {
      from: 'shop.coupons',
      group_by: ['uses.order_id'],
      where,
      order_by: ['uses.order_id'],
    });
    expect(rows.map((row) => row['uses.order_id'])).toEqual(lines.map((line: any) => line.order_id));
  });
});

describe('declarations', () => {
  const readProduct = async (agent: Agent, column: string) => {
    const where = [{ column: 'id', is: '=', value: 100 }];
    const answer = await agent.attempt('t/explore', { from: 'shop.products', columns: [column], where });
    return answer.code ?? answer.rows[0][column];
  };

  test.each(['cost_price', 'paid', 'buy'])('%s is a cost by its name or its key', async (column) => {
    expect([await readProduct(masked, column), await readProduct(unmasked, column)]).toEqual(['forbidden', '4.40']);
  });

  test('`cost: false` says otherwise, and a built-in leaves a cost field out', async () => {
    expect(await readProduct(masked, 'ticket')).toBe('9.00');
    const getFields = async (agent: Agent) =>
      (await agent.call('products-query', { search: 'OIL-500' })).products[0].fields;
    expect([await getFields(masked), await getFields(unmasked)]).toEqual([undefined, { buy: '4.40' }]);
  });

  test('a meta value with a secret in it is redacted for everyone', async () => {
    expect(await readProduct(unmasked, 'api')).toBe(MASK);
  });
});
