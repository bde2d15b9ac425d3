import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { generateOrders } from '../../src/demo/orders.js';
import { ability, object, sqlAbility } from '../support/abilities.js';
import { project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { SHIPPED, untyped } from '../support/relations.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const PLAN = { seed: 5, orders: 200, days: 120, now: Math.floor(Date.now() / 1000), storage: 'posts' };
const order = [...generateOrders(PLAN)].find(({ status }) => status === 'wc-completed')!;
const MASK = '[redacted]';
const text = { type: 'string', description: 'A text.' };

/** `C` is the column and `R` its relation. The first ones only pass it on. */
const PASSING = [
  'SELECT C AS v FROM R',
  "SELECT CONCAT('<', C, '>') AS v FROM R",
  'SELECT HEX(REVERSE(x.C)) v FROM R x',
  'SELECT w AS v FROM (SELECT y AS w FROM (SELECT C y FROM R) a) b',
  'SELECT d.C AS v FROM (SELECT * FROM R) d',
  'WITH c (w) AS (SELECT C FROM R) SELECT w AS v FROM c',
  'SELECT (SELECT MAX(C) FROM R) AS v',
  "SELECT 'a' AS v UNION ALL SELECT C FROM R",
  'SELECT GROUP_CONCAT(C) AS v FROM R',
];
const USING = [
  "SELECT COUNT(*) AS v FROM R WHERE C LIKE '%1%'",
  "SELECT SUM(C > 'm') AS v FROM R",
  "SELECT CASE WHEN C REGEXP '^[a-m1-4]' THEN 1 ELSE 0 END AS v FROM R",
  'SELECT COUNT(DISTINCT C) AS v FROM R',
  'SELECT COUNT(*) AS v FROM R GROUP BY C',
  'SELECT C AS v FROM R ORDER BY 1',
  'SELECT DISTINCT C AS v FROM R',
  "SELECT 'a' AS v UNION SELECT C FROM R",
  'SELECT COUNT(*) AS v FROM R a JOIN R b USING (C)',
  'SELECT COUNT(*) AS v FROM (SELECT LOWER(C) AS w FROM R) d WHERE w IS NULL',
  'SELECT 1 AS v FROM R a WHERE EXISTS (SELECT 1 FROM R b WHERE b.C = a.C)',
  'SELECT RANK() OVER (ORDER BY C) AS v FROM R',
  'SELECT MAX(C) AS v FROM R HAVING LENGTH(v) > 5',
];
const guarded = SHIPPED.filter(({ full_name: name }) => /^(shop|site)\./.test(name)).flatMap(
  ({ full_name: relation, columns }) =>
    columns.map(({ name: column, class: kind, in_star: isStarred }) => ({ relation, column, kind, isStarred })),
);
const cases = await Array.fromAsync(
  [...PASSING, ...USING].flatMap((shape) => ['personal', 'personal', 'cost'].map((kind) => ({ shape, kind }))),
  async ({ shape, kind }, seed) => {
    const columns = guarded.filter((one) => one.kind === kind && (one.isStarred || !shape.includes('SELECT *')));
    const [{ relation, column }] = (await fc.sample(fc.constantFrom(...columns), { seed, numRuns: 1 })) as [any];
    const sql = shape.replaceAll(/\bC\b/g, column).replaceAll(/\bR\b/g, `{{${relation}}}`);
    return { sql, isRefused: kind === 'cost' || USING.includes(shape), kind };
  },
);

const byKey = (condition: string, more: object = {}) => ({
  input_schema: object({ field: { type: ['string', 'integer'] } }),
  ...more,
  sql: `SELECT meta_value AS value FROM {{postmeta}} WHERE post_id IN (${order.id}, 100) AND ${condition}`,
});
const raw = (name: string, { sql, ...more }: any, columns: object = { value: { type: ['string', 'null'] } }) =>
  sqlAbility(name, sql, columns, more);
const FORM = { sql: 'SELECT id, sender, reply_to, message FROM {{form_entries}}' };
const FORM_COLUMNS = {
  id: { type: 'integer' },
  sender: text,
  reply_to: { type: 'string', format: 'email' },
  message: text,
};
const passOn = `async (_, { shop }) => { const order = await shop.order({ id: ${order.id} }); return { order, copy: { ...order.billing }, domain: order.billing.email.split('@')[1], own: { city: 'Athens' } }; }`;

let shop: Shop, server: Server, masked: Agent, unmasked: Agent;
beforeAll(async () => {
  shop = await generateShop(PLAN);
  await shop.sql(`CREATE TABLE wp_form_entries (id INT, sender TEXT, reply_to TEXT, message TEXT);
    INSERT INTO wp_form_entries VALUES (1, 'Ada', 'ada@example.com', 'Hello');
    INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES (100, '_used_by', 'guest@example.com'), (100, '_alg_wc_cog_cost', '7.77')`);
  const files = Object.assign(
    // The config lowers the capability that lets these load.
    { 'config.yaml': shop.config({ abilities: { capabilities: { 't/*': 'manage_options' } } }) },
    ...cases.map(({ sql }, index) =>
      sqlAbility(`case${index}`, sql, untyped(['v']), { capability: 'flavor_view_customer_pii', pii_fields: ['v'] }),
    ),
    ability(
      'run',
      'async ({ sql }, { db }) => ({ rows: (await db.raw(sql))[0].map(({ v }) => ({ copied: v ? String(v) : undefined })) })',
      { input_schema: object({ sql: text }) },
    ),
    ability(
      'star',
      'async ({ relation }, { shop }) => ({ rows: (await shop.from(relation)).map((row) => Object.values(row)) })',
      { input_schema: object({ relation: text }) },
    ),
    ability('titles', "async (_, { shop }) => ({ titles: (await shop.from('products')).map(({ title }) => title) })"),
    ability(
      'caught',
      "async (_, { shop }) => ({ rows: await shop.from('orders').where('email', 'like', 'a%').catch(() => []) })",
    ),
    sqlAbility('star-sql', 'SELECT * FROM {{shop.products}} WHERE id = 100', untyped(['title'])),
    {
      'abilities.d/narrow.yaml': {
        slug: 'u/narrow',
        label: 'N',
        description: 'N.',
        capability: 'manage_options',
        uses: `t/case${PASSING.length * 3}`,
      },
    },
    raw('bound', byKey('meta_key = :field')),
    raw('optional', byKey('(:field IS NULL OR meta_key = :field)')),
    raw('pattern', byKey("meta_key LIKE CONCAT('%', :field)")),
    raw('probe', byKey("meta_key = :field AND meta_value LIKE '%@%'")),
    raw('used-by', byKey("meta_key = '_used_by'")),
    raw('other-cost', byKey("meta_key = '_alg_wc_cog_cost'")),
    raw(
      'all-meta',
      { sql: `SELECT * FROM {{postmeta}} WHERE post_id = ${order.id}` },
      untyped(['meta_key', 'meta_value']),
    ),
    raw('option', {
      sql: 'SELECT option_value AS value FROM {{options}} WHERE option_name = :field',
      input_schema: object({ field: text }),
    }),
    raw('form', FORM, FORM_COLUMNS),
    raw('form-waived', { ...FORM, waive: [{ rule: 'undeclared-pii', key: 'message', reason: 'Ours.' }] }, FORM_COLUMNS),
    ability('record', passOn),
    ability('record-waived', passOn, { waive: [{ rule: 'undeclared-pii', key: 'city', reason: 'A region.' }] }),
    ability('contacts', '(_, { shop }) => shop.customers()', {
      output_schema: object({ customers: { type: 'array', items: object({ notes: { type: 'array' } }) } }),
    }),
  );
  server = await serve(project(files));
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
});
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

const isLoggedAsUnmasked = () =>
  server.log('pii_unmask').at(-1)?.request_id === server.log('execute').at(-1).request_id;

describe('relations', () => {
  test('no generated statement gives a masked caller a personal value or a cost, in a manifest or copied by a handler', async () => {
    for (const [index, { sql, isRefused, kind }] of cases.entries()) {
      for (const [name, input] of [
        [`t/case${index}`, {}],
        ['t/run', { sql }],
      ] as const) {
        const answer = await masked.attempt(name, input);
        if (isRefused) expect(answer.code, sql).toBe('forbidden');
        // A handler gets NULL as it is, so its copy of an empty column has no values.
        else if (name === 't/run')
          expect(
            answer.rows.flatMap(Object.values).filter((value: any) => value !== MASK),
            sql,
          ).toEqual([]);
        else expect(new Set(answer.rows.flatMap(Object.values)), sql).toEqual(new Set([MASK]));
      }
      expect(JSON.stringify(await unmasked.call('t/run', { sql })), sql).not.toContain(MASK);
      expect(isLoggedAsUnmasked(), sql).toBe(kind === 'personal');
    }
  });

  test('a handler that copies whole rows gets the mask, and is refused where it reads a cost', async () => {
    const { firstName, email, phone, street } = order.person;
    const details = new RegExp([firstName, email, phone.slice(1), street].join('|'));
    for (const relation of ['orders', 'customers']) {
      expect(JSON.stringify(await unmasked.call('t/star', { relation }))).toMatch(details);
      expect(JSON.stringify(await masked.call('t/star', { relation }))).not.toMatch(details);
    }
    expect((await masked.attempt('t/star', { relation: 'products' })).code).toBe('forbidden');
    expect((await masked.call('t/titles')).titles).toContain('Salt & Pepper Set');
    expect((await masked.call('t/star-sql')).rows).toEqual([{ title: 'Olive Oil 500 ml' }]);
  });

  test('neither catching the refusal nor `uses` lifts it', async () => {
    for (const name of ['t/caught', 'u/narrow']) expect((await masked.attempt(name)).code, name).toBe('forbidden');
    expect(server.log('execute').at(-1)).toMatchObject({ slug: 'u/narrow', outcome: 'denied' });
  });
});

describe('raw tables', () => {
  const valuesOf = async (agent: Agent, name: string, field?: unknown) =>
    (await agent.call(`t/${name}`, { field })).rows.map(({ value }: any) => value);

  test('a bound key is judged at the call', async () => {
    expect(await valuesOf(masked, 'bound', '_sku')).toEqual(['OIL-500']);
    expect(await valuesOf(unmasked, 'bound', '_billing_email')).toEqual([order.email]);
    expect(isLoggedAsUnmasked()).toBe(true);
    // The collation takes each of these for the same key.
    for (const key of ['_billing_email', '_BILLING_EMAIL ', '_bílling_emäil', '_billing\u200b_email', '_biłling_email'])
      expect(await valuesOf(masked, 'bound', key), key).toEqual([MASK]);
    for (const key of ['_order_key', '_Order_Key', '_cogs_total_value', '_alg_wc_cog_cost'])
      expect((await unmasked.attempt('t/bound', { field: key })).code, key).toBe('forbidden');
    expect((await unmasked.attempt('t/option', { field: 'woocommerce_stripe_settings' })).code).toBe('forbidden');
    expect((await masked.attempt('t/probe', { field: '_billing_email' })).code).toBe('forbidden');
  });

  test('where the key can be any, each row is judged by its own', async () => {
    const answers = (agent: Agent) =>
      Promise.all([
        valuesOf(agent, 'optional'),
        valuesOf(agent, 'pattern', ''),
        valuesOf(agent, 'bound', 0),
        agent.call('t/all-meta'),
      ]);
    for (const answer of (await answers(masked)).map((one) => JSON.stringify(one))) {
      expect(answer).toContain(order.paymentMethod);
      expect(answer).not.toMatch(new RegExp(`@example|${order.person.lastName}|wc_order_demo|192\\.0\\.2|7\\.77`, 'i'));
    }
    for (const answer of (await answers(unmasked)).map((one) => JSON.stringify(one))) {
      expect(answer).toContain(order.email);
      expect(answer).not.toMatch(/wc_order_demo|7\.77/);
    }
  });

  test('keys and columns that are likely to be personal are withheld, unless the key is waived', async () => {
    expect([await valuesOf(masked, 'used-by'), await valuesOf(unmasked, 'used-by')]).toEqual([
      [MASK],
      ['guest@example.com'],
    ]);
    expect(await valuesOf(unmasked, 'other-cost')).toEqual([MASK]);
    expect((await masked.call('t/form')).rows).toEqual([{ id: 1, sender: MASK, reply_to: MASK, message: MASK }]);
    expect((await masked.call('t/form-waived')).rows).toEqual([
      { id: 1, sender: MASK, reply_to: MASK, message: 'Hello' },
    ]);
    expect((await unmasked.call('t/form')).rows[0].reply_to).toBe('ada@example.com');
  });
});

test("a shop method's record is clear to the handler, and masked when it is passed on", async () => {
  const answer = await masked.call('t/record');
  expect(answer).toMatchObject({
    domain: expect.stringMatching(/example.com/i),
    own: { city: 'Athens' },
    copy: { city: MASK, country: order.person.country },
  });
  expect(JSON.stringify(answer)).not.toMatch(
    new RegExp(`${order.person.lastName}|${order.person.street}|${order.person.postcode}`, 'i'),
  );
  expect((await masked.call('t/record-waived')).order.billing).toMatchObject({ city: order.person.city, email: MASK });
  expect((await masked.call('t/contacts')).customers[0]).toEqual({ notes: MASK });
  expect((await unmasked.call('t/record')).order.billing.email).toBe(order.email);
  expect(isLoggedAsUnmasked()).toBe(true);
});
