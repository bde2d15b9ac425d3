import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { CATEGORIES, PRODUCTS } from '../../src/demo/catalogue.js';
import { generateOrders, sumOf } from '../../src/demo/orders.js';
import { ability, object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { blocksOf } from '../support/programs.js';
import { namesIn, PERIOD, RELATIONS, untyped } from '../support/relations.js';
import { ADMIN, DPO, generateShop, SHARED_SECRET, type Shop } from '../support/shop.js';

const PLAN = { seed: 3, orders: 400, days: 300, now: Math.floor(Date.now() / 1000) };
const listed = [...generateOrders(PLAN)].filter(({ status }) => !['trash', 'wc-checkout-draft'].includes(status));
const counted = listed.filter(({ status }) => !['wc-pending', 'wc-failed', 'wc-cancelled'].includes(status));
const regular = counted.find(({ person }) => person.userId > 0)!;
const daysAgo = (days: number) => new Date((PLAN.now - days * 86_400) * 1000).toISOString().slice(0, 10);
const euros = (cents: number) => (cents / 100).toFixed(2);

const text = { type: 'string', description: 'A text.' };
const money = { type: 'string', format: 'money' };
const selections = await fc.sample(
  fc
    .constantFrom(...RELATIONS)
    .chain((relation) =>
      fc.record({ relation: fc.constant(relation), columns: fc.shuffledSubarray(namesIn(relation), { minLength: 1 }) }),
    ),
  { seed: 1, numRuns: 60 },
);
const LOOKUPS: Record<
  string,
  [condition: string, value: unknown, wanted: (order: (typeof listed)[number]) => boolean]
> = {
  id: ['id = :value', regular.id, (order) => order === regular],
  user: ['customer_id = :value', regular.person.userId, ({ person }) => person.userId === regular.person.userId],
  key: [
    'customer_key IN (:value)',
    `user:${regular.person.userId}`,
    ({ person }) => person.userId === regular.person.userId,
  ],
  number: ['order_number = :value', String(regular.id), (order) => order === regular],
  status: ['(:value IS NULL OR status = :value)', 'failed', ({ status }) => status === 'wc-failed'],
  recent: ['created_at >= :value', daysAgo(4), ({ createdAt }) => createdAt >= Date.parse(daysAgo(4)) / 1000],
};

const FILES = Object.assign(
  Object.fromEntries(blocksOf('docs/querying.md', 'yaml abilities.d').map(({ name, code }) => [name, code])),
  ...selections.map(({ relation, columns }, index) =>
    sqlAbility(`pick${index}`, `SELECT ${columns.join(', ')} FROM {{shop.${relation.name}}}`, untyped(columns), {
      pii_fields: namesIn(relation, 'personal').filter((name) => columns.includes(name)),
      max_rows: 5000,
    }),
  ),
  ...Object.entries(LOOKUPS).map(([name, [condition]]) =>
    sqlAbility(
      `by-${name}`,
      `SELECT id, total, paid_at, country FROM {{shop.orders}} WHERE ${condition} ORDER BY id + 0`,
      untyped(['id']),
      {
        input_schema: object({ value: { type: ['string', 'integer'] } }),
        max_rows: 5000,
      },
    ),
  ),
  sqlAbility(
    'with-lines',
    'SELECT o.source, l.name, l.total FROM {{shop.order_lines}} l JOIN {{shop.orders}} o ON o.id = l.order_id WHERE l.order_id = :value',
    untyped(['total']),
    { input_schema: object({ value: { type: 'integer' } }) },
  ),
  sqlAbility(
    'net',
    'SELECT currency, SUM(net_sales) AS net_sales FROM {{shop.sales}} GROUP BY currency',
    { currency: text, net_sales: money },
    { input_schema: PERIOD },
  ),
  sqlAbility(
    'by-product',
    "SELECT product_id, SUM(net_sales) AS net_sales FROM {{shop.sale_lines}} WHERE currency = 'EUR' GROUP BY 1",
    { product_id: text, net_sales: money },
    { input_schema: PERIOD },
  ),
  sqlAbility('decimals', "SELECT 'KWD' AS currency, 1.23456 AS amount UNION ALL SELECT 'EUR', 0.1e0 + 0.2e0", {
    currency: text,
    amount: money,
  }),
  sqlAbility(
    'fields',
    'SELECT shelf_life, note FROM {{shop.products}} WHERE id IN (100, 110, 120) ORDER BY id',
    untyped(['shelf_life', 'note']),
    { pii_fields: ['note'] },
  ),
  ability('pick', 'async ({ relation, columns }, { shop }) => ({ rows: await shop.from(relation).select(columns) })', {
    input_schema: object({ relation: text, columns: { type: 'array', items: text } }),
  }),
  ability(
    'joined',
    `async (_, { shop }) => {\n${blocksOf('docs/querying.md', 'ts')[0]!.code.replace('2026-01-01', daysAgo(99)).replace('2026-03-31', daysAgo(0))}return { rows }; }`,
    {
      output_schema: object({
        rows: { type: 'array', items: object({ country: text, currency: text, net_sales: money }) },
      }),
    },
  ),
);
const FIELDS = {
  orders: { slot: { meta: '_delivery_slot', personal: false } },
  products: { shelf_life: { meta: '_shelf_life', type: 'integer', personal: false }, note: { meta: '_note' } },
};

const stores = {} as Record<string, { shop: Shop; server: Server; masked: Agent; unmasked: Agent }>;
beforeAll(async () => {
  for (const storage of ['hpos', 'posts']) {
    const shop = await generateShop({ ...PLAN, storage });
    await shop.sql(
      "INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES (100, '_shelf_life', '18'), (110, '_shelf_life', '12 weeks'), (100, '_note', 'Ask Ada')",
    );
    const folder = project({
      'config.yaml': shop.config({ fields: FIELDS, limits: { max_result_bytes: 2_000_000 } }),
      ...FILES,
      ...SHARED_SECRET,
    });
    await cli(folder, ['validate', '--fix']);
    const server = await serve(folder);
    stores[storage] = {
      shop,
      server,
      masked: await connect(server.url, ADMIN),
      unmasked: await connect(server.url, DPO),
    };
  }
});
afterAll(() =>
  Promise.all(
    Object.values(stores).map(({ server, masked, unmasked }) =>
      Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()),
    ),
  ),
);

test('any selection of columns gives the same rows on both stores, in a manifest and in a handler', async () => {
  for (const [index, { relation, columns }] of selections.entries()) {
    const answers = await Promise.all(
      Object.values(stores).flatMap(({ unmasked }) => [
        unmasked.call(`t/pick${index}`),
        unmasked.call('t/pick', { relation: relation.name, columns }),
      ]),
    );
    const [first, ...others] = answers.map(({ rows }) =>
      rows.map((row: any) => JSON.stringify(columns.map((name) => row[name]))).toSorted(),
    );
    expect(first.length, relation.name).toBeGreaterThan(
      /^(coupons|posts|reviews|subscriptions)$/.test(relation.name) ? 3 : 9,
    );
    for (const other of others) expect(other, `${columns.join()} of ${relation.name}`).toEqual(first);
  }
  expect(new Set(selections.map(({ relation }) => relation)).size).toBe(RELATIONS.length);
});

describe.each(['hpos', 'posts'])('%s', (storage) => {
  const rowsOf = async (name: string, input = {}) => (await stores[storage]!.masked.call(name, input)).rows as any[];

  test('the example of products bought together', async () => {
    const baskets = counted
      .map(({ lines }) => lines.map(({ product }) => product))
      .filter((own) => own.some(({ id }) => id === 100));
    const want = PRODUCTS.filter(({ id, status }) => id !== 100 && status !== 'deleted')
      .map((product) => ({
        product_id: product.id,
        name: product.title,
        orders: baskets.filter((own) => own.includes(product)).length,
      }))
      .filter(({ orders }) => orders > 0);
    expect(want.length).toBeGreaterThan(5);
    expect(await rowsOf('acme/bought-together', { product_id: 100 })).toEqual(
      want.toSorted((a, b) => b.orders - a.orders),
    );
  });

  test('the example of lapsed customers', async () => {
    const want = [...new Set(counted.map(({ person }) => person.number))]
      .map((number) => counted.filter(({ person }) => person.number === number))
      .filter((own) => own.length >= 2 && own.at(-1)!.createdAt < PLAN.now - 90 * 86_400)
      .toSorted((a, b) => b.length - a.length || b.at(-1)!.createdAt - a.at(-1)!.createdAt);
    const { rows } = await stores[storage]!.unmasked.call('acme/lapsed-customers');
    expect(want.length).toBeGreaterThan(5);
    expect(
      rows.map((row: any) => [row.email.toLowerCase(), row.orders_count, Date.parse(row.last_order_at) / 1000]),
    ).toEqual(want.map((own) => [own[0]!.person.email, own.length, own.at(-1)!.createdAt]));
    expect(await rowsOf('acme/lapsed-customers')).toEqual(
      rows.map((row: any) => ({ ...row, email: '[redacted]', full_name: '[redacted]' })),
    );
  });

  test('the example of orders by a checkout field', async () => {
    const want = listed.filter(({ id }) => id % 4 === 2).toSorted((a, b) => b.createdAt - a.createdAt || b.id - a.id);
    expect(await rowsOf('acme/orders-by-slot', { slot: 'evening' })).toMatchObject(
      want.slice(0, 100).map(({ id, total, currency }) => ({ id, currency, total: euros(total) })),
    );
  });

  test('the example of stock worth', async () => {
    const want = CATEGORIES.map(({ id, name }) => {
      const family = CATEGORIES.filter((one) => one.id === id || one.parent === id);
      const own = PRODUCTS.filter(
        ({ status, categories }) => status === 'publish' && family.some((one) => categories.includes(one.id)),
      );
      const unitsOf = (product: (typeof own)[number]) =>
        sumOf([product, ...product.variations], ({ stock }) => Math.max(stock ?? 0, 0));
      return {
        name,
        units: sumOf(own, unitsOf),
        worth: euros(sumOf(own, (product) => unitsOf(product) * product.price)),
      };
    });
    expect(await rowsOf('acme/stock-worth')).toEqual(want.toSorted((a, b) => Number(b.worth) - Number(a.worth)));
  });

  test('the example with uses', async () => {
    const { orders } = await stores[storage]!.masked.call('acme/stuck-orders', { per_page: 100 });
    expect(orders.length).toBeGreaterThan(5);
    expect(orders).toMatchObject(
      listed
        .filter(({ status }) => /failed|on-hold/.test(status))
        .map(({ id }) => ({ id, customer: { email: '[redacted]' } })),
    );
  });

  test("sums over sales and sale_lines are the dashboard's and the report's figures", async () => {
    const { masked } = stores[storage]!;
    const period = { date_from: daysAgo(99), date_to: daysAgo(0) };
    const report = async (group: string) =>
      (await masked.call('sales-report', { ...period, group_by: group })).rows as any[];
    const { totals } = await masked.call('erp-dashboard-stats', period);
    expect(totals).toHaveLength(2);
    expect(await rowsOf('t/net', period)).toEqual(
      expect.arrayContaining(totals.map(({ currency, net_sales }: any) => ({ currency, net_sales }))),
    );
    const products = (await report('product')).filter(({ key, currency }) => key && currency === 'EUR');
    expect(new Set(await rowsOf('t/by-product', period))).toEqual(
      new Set(products.map(({ key, net_sales }) => ({ product_id: key, net_sales }))),
    );
    expect(new Set(await rowsOf('t/joined'))).toEqual(
      new Set((await report('country')).map(({ key, currency, net_sales }) => ({ country: key, currency, net_sales }))),
    );
  });

  test("format: money goes by the row's currency", async () => {
    expect((await rowsOf('t/decimals')).map(({ amount }) => amount)).toEqual(['1.235', '0.30']);
  });

  test("the config's fields are columns, and the built-ins show them", async () => {
    const { masked, unmasked } = stores[storage]!;
    expect((await unmasked.call('t/fields')).rows).toEqual([
      { shelf_life: 18, note: 'Ask Ada' },
      { shelf_life: null, note: null },
      { shelf_life: null, note: null },
    ]);
    const fieldsOf = async (agent: Agent) =>
      (await agent.call('products-query', { search: 'OIL-500' })).products[0].fields;
    expect([await fieldsOf(masked), await fieldsOf(unmasked)]).toEqual([
      { shelf_life: 18, note: '[redacted]' },
      { shelf_life: 18, note: 'Ask Ada' },
    ]);
    expect((await masked.call('order-get', { id: listed.find(({ id }) => id % 4 === 0)!.id })).order.fields).toEqual({
      slot: 'morning',
    });
    expect((await masked.call('site-info')).fields).toEqual({ orders: ['slot'], products: ['shelf_life', 'note'] });
  });

  test("a look-up finds its orders, and does not read the others' rows", async () => {
    const { shop } = stores[storage]!;
    const rowsRead = await watchReads(shop);
    for (const [name, [, value, wanted]] of Object.entries(LOOKUPS)) {
      const want = listed.filter(wanted).map(({ id }) => ({ id }));
      expect(want.length, name).toBeGreaterThan(0);
      expect(await rowsOf(`t/by-${name}`, { value }), name).toEqual(want);
      expect(await rowsRead(), name).toBeLessThan(want.length * 200);
    }
    expect(await rowsOf('t/with-lines', { value: regular.id })).toEqual(
      regular.lines.map(({ total }) => ({ total: euros(total) })),
    );
    expect(await rowsRead()).toBeLessThan(300);
    expect(await rowsOf('t/by-status')).toHaveLength(listed.length);
  });
});

/** How many rows the last statement on a relation examined, from the server's slow log. */
async function watchReads(shop: Shop) {
  await shop.sql("SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = 1, GLOBAL long_query_time = 0");
  // A session takes that limit as it starts.
  for (const { id } of await shop.processes()) await shop.sql('KILL ?', [id]);
  onTestFinished(() => shop.sql('SET GLOBAL slow_query_log = 0, GLOBAL long_query_time = 10'));
  return async () => {
    const last =
      "SELECT rows_examined AS n FROM mysql.slow_log WHERE db = ? AND sql_text LIKE '%LIMIT %01' ORDER BY start_time DESC LIMIT 1";
    return (await shop.sql(last, [shop.database]))[0].n as number;
  };
}
