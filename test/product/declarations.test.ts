import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { generateOrders, sumOf } from '../../src/demo/orders.js';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { ability, declaring, exploring, object, sqlAbility } from '../support/abilities.js';
import { cli, project, write } from '../support/cli.js';
import type { Agent } from '../support/client.js';
import { setPostMeta } from '../support/edits.js';
import { blocksOf } from '../support/programs.js';
import { untyped } from '../support/relations.js';
import type { Shop } from '../support/shop.js';
import { closeStore, openStore, STORAGES, type Store } from '../support/stores.js';

const PLAN = { seed: 3, orders: 120, days: 90, now: Math.floor(Date.now() / 1000) };
const listed = [...generateOrders(PLAN)].filter(({ status }) => !['trash', 'wc-checkout-draft'].includes(status));
const counted = listed.filter(({ status }) => !/pending|failed|cancelled/.test(status));
const isWholesale = ({ person, total }: (typeof listed)[number]) => person.company !== '' && total >= 10_000;
const MASK = '[redacted]';

/** Each type's stored texts, with what they must be shown as. The site is in Athens. */
const STORED: Record<string, [keys: object, cases: [stored: string | null, shown: unknown][]]> = {
  plain: [
    { personal: false },
    [
      ['A &amp; B', 'A &amp; B'],
      ['0', '0'],
      ['', null],
      [null, null],
    ],
  ],
  named: [{ type: 'name', personal: false }, [['A &amp; B', 'A & B']]],
  words: [{ type: 'prose', personal: false }, [['<p>One <b>two</b></p>', 'One two']]],
  whole: [
    { type: 'integer' },
    [
      ['-12', -12],
      [' 7 ', 7],
      ['12 weeks', null],
      ['1.5', null],
      ['', null],
    ],
  ],
  amount: [
    { type: 'number' },
    [
      ['1.50', 1.5],
      ['0', 0],
      ['n/a', null],
    ],
  ],
  paid: [
    { type: 'money', stored: 'cents' },
    [
      ['1999', '19.99'],
      ['free', null],
    ],
  ],
  flag: [
    { type: 'boolean' },
    [
      ['1', true],
      ['Yes', true],
      ['on', true],
      ['true', true],
      ['0', false],
      ['no', false],
      ['', false],
      [null, false],
      ['maybe', null],
    ],
  ],
  on_day: [
    { type: 'day' },
    [
      ['20260301', '2026-03-01'],
      ['2026-03-01 23:30:00', '2026-03-01'],
      ['0000-00-00', null],
      ['20260230', null],
      ['2026-00-10', null],
      ['soon', null],
    ],
  ],
  in_utc: [
    { type: 'time', stored: 'utc' },
    [
      ['2026-07-01 21:30:00', '2026-07-02T00:30:00+03:00'],
      ['2026-01-01T10:00:00-05:00', '2026-01-01T17:00:00+02:00'],
      ['2026-01-01T10:00:00+0530', '2026-01-01T06:30:00+02:00'],
      ['0000-00-00 00:00:00', null],
      ['12', null],
      ['2026-02-30 10:00:00', null],
    ],
  ],
  on_clock: [
    { type: 'time', stored: 'local' },
    [
      ['2026-07-01 21:30', '2026-07-01T21:30:00+03:00'],
      ['2026-10-25 03:30:00', '2026-10-25T03:30:00+02:00'],
      ['2026-03-29 03:30:00', '2026-03-29T04:30:00+03:00'],
    ],
  ],
  seconds: [
    { type: 'time', stored: 'unix' },
    [
      ['1767225600', '2026-01-01T02:00:00+02:00'],
      ['0', null],
      ['2026-01-01', null],
    ],
  ],
  items: [
    { type: 'list', personal: false },
    [
      [serialize(['a', 'Ω "x"; \\ y', '7']), ['a', 'Ω "x"; \\ y', '7']],
      [serialize([4, 11]), [4, 11]],
      [serialize({ first: 'x', 5: 'line\nbreak' }), ['line\nbreak', 'x']],
      ['["é", 2]', ['é', 2]],
      [serialize([]), null],
      [serialize([['nested']]), null],
      ['{"a": 1}', null],
      ['a:1:{i:0;s:9:"cut', null],
      ['words', null],
    ],
  ],
};
const ROWS = Math.max(...Object.values(STORED).map(([, cases]) => cases.length));
const storedAt = (index: number) =>
  Object.fromEntries(Object.entries(STORED).map(([name, [, cases]]) => [name, cases[index]?.[0] ?? null]));
const columnsBy = (more: (name: string) => object) =>
  Object.fromEntries(Object.entries(STORED).map(([name, [keys]]) => [name, { ...keys, ...more(name) }]));

async function prepare(shop: Shop) {
  await shop.sql(`CREATE TABLE wp_samples (id INT PRIMARY KEY, ${Object.keys(STORED)
    .map((name) => `${name} TEXT`)
    .join()}) COLLATE utf8mb4_unicode_ci;
    CREATE TABLE wp_bookings (id INT PRIMARY KEY, seats INT, at DATETIME, sku VARCHAR(20), subtotal INT, buy_price DECIMAL(8,2), date_of_birth DATE, KEY (at)) COLLATE utf8mb4_general_ci;
    CREATE TABLE wp_gifts (currency CHAR(3), amount DECIMAL(8,2));
    INSERT INTO wp_gifts VALUES ('EUR', 5), ('usd', 7), ('USD', 1.5);
    INSERT INTO wp_bookings VALUES (1, 0, '2026-01-31 22:30:00', 'OIL-500', 7, 1.5, '1990-02-03'), (2, 3, '0000-00-00 00:00:00', '', 8, 2, NULL);
    UPDATE wp_posts SET post_password = 'x', post_content = 'Hidden' WHERE ID = 700; UPDATE wp_posts SET post_content = 'Open' WHERE ID = 701`);
  for (let index = 0; index < ROWS; index++) {
    await shop.sql('INSERT INTO wp_samples SET ?', [{ id: index, ...storedAt(index) }]);
    await shop.sql("INSERT INTO wp_posts SET ID = ?, post_type = 'sample'", [800 + index]);
    await setPostMeta(shop, 800 + index, storedAt(index));
  }
  await shop.sql('INSERT INTO wp_usermeta (user_id, meta_key, meta_value) VALUES ?', [
    Object.entries({
      birthday: '19900203',
      crm: serialize({ log: 'past tests '.repeat(100_000), api_secret: 'hunter2' }),
      crm_token: 'hunter2',
      e8e58ded65a381dc: 'edd_user_secret_key',
      hide_on_mobile: '1',
    }).map((entry) => [9001, ...entry]),
  ]);
  await setPostMeta(shop, 140, { _supplier: 'Crete' });
  await setPostMeta(shop, 142, { _supplier: 'Naxos' });
}

const pick = (name: string, sql: string, keys: string[], more: object = {}) =>
  sqlAbility(name, sql, untyped(keys), { max_rows: 1000, ...more });
const PAGE = blocksOf('docs/own-data.md', 'yaml abilities.d').map(({ name, code }) => [name, code] as const);
const FILES = Object.assign(
  Object.fromEntries(PAGE.filter(([, code]) => !code.startsWith('slug'))),
  exploring(),
  declaring(
    'tests',
    { relation: 't.in_table', table: 'samples', columns: { id: { type: 'integer' }, ...columnsBy(() => ({})) } },
    { relation: 't.in_meta', post_type: 'sample', columns: columnsBy((name) => ({ meta: name })) },
    {
      relation: 't.in_sql',
      sql: 'SELECT * FROM {{samples}}',
      columns: { id: { type: 'integer' }, ...columnsBy(() => ({})) },
    },
    {
      relation: 't.bookings',
      table: 'bookings',
      columns: {
        id: { type: 'integer' },
        seats: { sql: 'seats * 2', type: 'integer' },
        more_seats: { sql: 'seats + 1', type: 'integer' },
        seats_text: { sql: 'more_seats - 1', type: 'text' },
        at: { type: 'time', stored: 'utc' },
        day: { sql: 'at', type: 'day' },
        sku: { personal: false },
        buy_price: { type: 'money', cost: true },
        doubled: { sql: 'buy_price * 2', type: 'money' },
        date_of_birth: { type: 'day' },
        age: { sql: 'YEAR(date_of_birth)', type: 'integer' },
        is_adult: { sql: "date_of_birth < '2008-01-01'", type: 'boolean', personal: false },
        reviews: { sql: '(SELECT COUNT(*) FROM {{missing_table}})', type: 'integer' },
      },
      links: { product: { to: 't.by_sku', by: 'sku', back: 'bookings' } },
    },
    { relation: 't.gifts', table: 'gifts', columns: { currency: {}, amount: { type: 'money' } } },
    { relation: 't.by_sku', from: 'shop.products', where: 'parent_id IS NULL', key: 'sku' },
    { relation: 't.booked', from: 'shop.products', where: "TRIM(sku) IN (SELECT NULLIF(sku, '') FROM {{bookings}})" },
    { relation: 't.cheap', from: 't.bookings', where: 'buy_price < 2' },
    { relation: 't.texts', post_type: 'workshop', columns: { text: { personal: false }, title: {} } },
    {
      relation: 't.raw_posts',
      table: 'posts',
      columns: { id: { type: 'integer' }, post_content: { personal: false } },
    },
    {
      relation: 't.selected_posts',
      sql: 'SELECT ID AS id, post_content FROM {{posts}}',
      columns: {
        id: { type: 'integer' },
        post_content: { personal: false },
        looked_up: { sql: '(SELECT p.post_content FROM {{posts}} p WHERE p.ID = this.id)', personal: false },
      },
    },
    ...Object.entries({
      't.user_meta': { table: 'usermeta' },
      't.selected_meta': { sql: 'SELECT user_id, meta_key, meta_value FROM {{usermeta}}' },
    }).map(([relation, source]) => ({
      relation,
      ...source,
      where: 'user_id = 9001',
      columns: {
        meta_key: { personal: false },
        value: { sql: 'meta_value' },
        amount: { sql: 'meta_value', type: 'number' },
      },
    })),
    {
      relation: 't.meta_keys',
      sql: 'SELECT meta_key FROM {{usermeta}} WHERE user_id = 9001',
      columns: { meta_key: { personal: false } },
    },
    { relation: 't.gone', table: 'missing_table', columns: { id: { type: 'integer' } } },
    { relation: 't.lacking', table: 'bookings', columns: { id: { type: 'integer' }, colour: {} } },
    { relation: 't.unmet', from: 'site.users', requires: { plugins: ['absent'] } },
    {
      extend: 'shop.products',
      columns: {
        supplier: { meta: '_supplier', personal: false },
        sale_price: { sql: 'COALESCE(sale_price, 0) + 1000', type: 'money' },
        orders: { sql: '(SELECT COUNT(*) FROM {{shop.order_lines}} l WHERE l.product_id = this.id)', type: 'integer' },
      },
    },
    {
      extend: 'shop.order_lines',
      columns: {
        supplier: {
          sql: '(SELECT p.supplier FROM {{shop.products}} p WHERE p.id = COALESCE(this.variation_id, this.product_id))',
        },
      },
    },
  ),
  pick('wholesale', 'SELECT id, delivery_slot FROM {{shop.orders}} WHERE is_wholesale ORDER BY id', [
    'id',
    'delivery_slot',
  ]),
  pick('alias-wins', 'SELECT id, -id AS fees FROM {{shop.orders}} GROUP BY fees ORDER BY fees + 0 LIMIT 2', ['id']),
  pick(
    'other-wins',
    'SELECT subtotal, o.subtotal AS whole FROM {{shop.orders}} o JOIN {{shop.order_lines}} l ON l.order_id = o.id ORDER BY l.id',
    ['subtotal', 'whole'],
  ),
  pick('raw-wins', 'SELECT DISTINCT subtotal FROM {{shop.orders}} JOIN {{bookings}} ORDER BY 1', ['subtotal']),
  pick('outer-wins', 'SELECT (SELECT subtotal FROM {{shop.orders}} LIMIT 1) AS v FROM (SELECT 5 AS subtotal) one', [
    'v',
  ]),
  pick('own-field', 'SELECT supplier FROM {{shop.products}} WHERE id = 141', ['supplier'], {
    fields: { products: { supplier: { meta: '_sku', personal: false } } },
  }),
  pick('among', 'SELECT id FROM {{shop.products}} p WHERE TRIM(p.sku) IN (SELECT b.sku FROM {{t.bookings}} b)', ['id']),
  pick('of-gone', 'SELECT id FROM {{t.gone}}', ['id']),
  pick('of-off-column', 'SELECT reviews FROM {{t.bookings}}', ['reviews']),
  ability('star', "async (_, { shop }) => ({ row: await shop.from('orders').where('is_wholesale', true).first() })"),
  ability('built', "async (_, { shop }) => ({ rows: await shop.from('acme.workshops').where('workshops.price', 0) })", {
    output_schema: object({ rows: { type: 'array' } }),
  }),
);

describe.each(STORAGES)('on %s', (storage) => {
  let store: Store;
  beforeAll(async () => void (store = await openStore({ ...PLAN, storage }, prepare, {}, FILES)));
  afterAll(() => closeStore(store));
  const rowsOf = (from: string, columns: string[], more: object = {}, agent: Agent = store.masked) =>
    agent.all('t/explore', 'rows', { from, columns, ...more });
  const is = (column: string, value: unknown, sign = '=') => ({ where: [{ column, is: sign, value }] });

  test.each(['t.in_table', 't.in_meta', 't.in_sql'])('each type reads what is stored, in %s', async (from) => {
    const rows = await rowsOf(from, Object.keys(STORED));
    for (const [name, [, cases]] of Object.entries(STORED))
      expect(
        cases.map(([stored], index) => [stored, rows[index][name]]),
        name,
      ).toEqual(cases);
    const holding = async (item: string) => (await rowsOf(from, ['items'], is('items', item, 'contains'))).length;
    expect(await Promise.all(['A', '7', '11', '1', '0', 'first', 'é', 'Ω "x"; \\ y'].map(holding))).toEqual([
      1, 1, 1, 0, 0, 0, 1, 1,
    ]);
  });

  test("a name is another column, and in a column's own expression the source's", async () => {
    expect(
      await rowsOf('t.bookings', ['seats', 'more_seats', 'seats_text', 'at', 'day', 'sku', 'product.title']),
    ).toEqual([
      {
        seats: 0,
        more_seats: 1,
        seats_text: '0',
        at: '2026-02-01T00:30:00+02:00',
        day: '2026-02-01',
        sku: 'OIL-500',
        'product.title': 'Olive Oil 500 ml',
      },
      { seats: 6, more_seats: 7, seats_text: '6', at: null, day: null, sku: null, 'product.title': null },
    ]);
    expect(await rowsOf('t.bookings', ['id'], is('at', '2026-02-01'))).toEqual([{ id: 1 }]);
    expect(await rowsOf('t.by_sku', ['id'], { has: [{ link: 'bookings' }] })).toEqual([{ id: 100 }]);
  });

  test('an IN over an expression of a meta value keeps only the rows that pass it', async () => {
    expect([(await store.masked.call('t/among')).rows, await rowsOf('t.booked', ['id'])]).toEqual([
      [{ id: 100 }],
      [{ id: 100 }],
    ]);
  });

  test('a class follows what a column is made from', async () => {
    expect((await rowsOf('t.bookings', ['date_of_birth', 'age', 'is_adult']))[0]).toEqual({
      date_of_birth: MASK,
      age: MASK,
      is_adult: true,
    });
    expect((await rowsOf('t.bookings', ['age', 'doubled'], {}, store.unmasked))[0]).toEqual({
      age: 1990,
      doubled: '3.00',
    });
    for (const [from, column] of [
      ['t.bookings', 'doubled'],
      ['t.cheap', 'id'],
    ])
      expect((await store.masked.attempt('t/explore', { from, columns: [column] })).code, from).toBe('forbidden');
    expect(await rowsOf('t.cheap', ['id'], {}, store.unmasked)).toEqual([{ id: 1 }]);
  });

  test('a post with a password has no text, whatever the source', async () => {
    const ids = { where: [{ column: 'id', is: 'in', values: [700, 701] }] };
    expect(await rowsOf('t.texts', ['text', 'title'], ids)).toEqual([
      { text: null, title: MASK },
      { text: 'Open', title: MASK },
    ]);
    expect(await rowsOf('t.raw_posts', ['post_content'], ids)).toEqual([
      { post_content: null },
      { post_content: 'Open' },
    ]);
    expect(await rowsOf('t.selected_posts', ['post_content', 'looked_up'], ids)).toEqual([
      { post_content: null, looked_up: null },
      { post_content: 'Open', looked_up: 'Open' },
    ]);
  });

  test.each(['t.user_meta', 't.selected_meta'])(
    'a row of meta gives no birthday and no secret, in %s',
    async (from) => {
      const keys = ['birthday', 'crm', 'crm_token', 'hide_on_mobile'];
      const valuesOf = async (relation: string, column: string, agent: Agent) =>
        (await rowsOf(relation, [column], { order_by: ['meta_key'] }, agent)).map((row: any) => row[column]);
      expect(await valuesOf(from, 'meta_key', store.unmasked)).toEqual(keys);
      expect(await valuesOf('t.meta_keys', 'meta_key', store.unmasked)).toEqual(keys);
      expect(await valuesOf(from, 'value', store.unmasked)).toEqual(['19900203', MASK, MASK, '1']);
      expect(await valuesOf(from, 'amount', store.masked)).toEqual([null, null, null, 1]);
    },
  );

  test('amounts beside a column named currency are summed in each currency', async () => {
    const { rows } = await store.masked.call('t/explore', { from: 't.gifts', measures: ['sum:amount'] });
    expect(Object.fromEntries(rows.map((row: any) => [row.currency, row['sum:amount']]))).toEqual({
      EUR: '5.00',
      USD: '8.50',
    });
  });

  test("the page's extension and relations give the generator's orders", async () => {
    const slots = ['morning', 'afternoon', 'evening', null];
    expect(listed.filter(isWholesale).length).toBeGreaterThan(2);
    expect((await store.masked.call('t/wholesale')).rows).toEqual(
      listed.filter(isWholesale).map(({ id }) => ({ id, delivery_slot: slots[id % 4] })),
    );
    expect(await rowsOf('wholesale_orders', ['id', 'lines_count', 'company'])).toEqual(
      counted.filter(isWholesale).map(({ id, lines }) => ({ id, lines_count: lines.length, company: MASK })),
    );
    const oil = counted.flatMap(({ lines, currency }) =>
      lines.filter(({ product }) => product.id === 100 && currency === 'EUR'),
    );
    const sold = await store.masked.call('t/explore', {
      from: 'units_sold',
      measures: ['sum:units', 'sum:total'],
      ...is('product.sku', 'OIL-500'),
    });
    expect(sold.rows[0]).toEqual({
      currency: 'EUR',
      'sum:units': sumOf(oil, ({ quantity }) => quantity),
      'sum:total': (sumOf(oil, ({ total }) => total) / 100).toFixed(2),
    });
    const [first] = await store.shop.sql('SELECT status, created_at FROM wp_fc_subscribers WHERE id = 1');
    expect((await rowsOf('contacts', ['status', 'created_at', 'email']))[0]).toEqual({
      status: first.status,
      created_at: expect.stringContaining(first.created_at.replace(' ', 'T')),
      email: MASK,
    });
  });

  test("a variation has its parent's meta, and two extensions can read each other", async () => {
    const family = { where: [{ column: 'id', is: 'in', values: [140, 141, 142] }] };
    expect((await rowsOf('products', ['supplier'], family)).map(({ supplier }) => supplier)).toEqual([
      'Crete',
      'Crete',
      'Naxos',
    ]);
    const lines = listed.flatMap((order) => order.lines).filter(({ product }) => product.id === 140);
    const ofNaxos = lines.filter(({ variationId }) => variationId === 142).length;
    expect(ofNaxos).toBeGreaterThan(0);
    expect(await rowsOf('products', ['orders'], is('id', 140))).toEqual([{ orders: lines.length }]);
    const { rows } = await store.masked.call('t/explore', {
      from: 'order_lines',
      group_by: ['supplier'],
      ...is('product_id', 140),
    });
    expect(rows).toEqual([
      { supplier: 'Crete', count: lines.length - ofNaxos },
      { supplier: 'Naxos', count: ofNaxos },
    ]);
  });

  test('a later column takes a bare name only where nothing else does, and is not in *', async () => {
    const rows = async (name: string) => (await store.masked.call(`t/${name}`)).rows;
    expect(await rows('alias-wins')).toEqual(
      listed
        .slice(-2)
        .toReversed()
        .map(({ id }) => ({ id })),
    );
    expect(await rows('other-wins')).toEqual(
      listed.flatMap(({ lines }) =>
        lines.map(({ subtotal }) => ({
          subtotal: (subtotal / 100).toFixed(2),
          whole: (sumOf(lines, (line) => line.subtotal) / 100).toFixed(2),
        })),
      ),
    );
    expect([await rows('raw-wins'), await rows('outer-wins')]).toEqual([
      [{ subtotal: 7 }, { subtotal: 8 }],
      [{ v: 5 }],
    ]);
    const keys = Object.keys((await store.masked.call('t/star')).row);
    expect([keys.length, keys.at(-1)]).toEqual([48, 'shipping_postcode']);
  });

  test("a user's column wins over ours, and a manifest's field over both", async () => {
    expect(await rowsOf('products', ['sale_price'], is('id', 100))).toEqual([{ sale_price: '1000.00' }]);
    expect(store.server.output.stderr).toMatch(/The column sale_price of .*tests.yaml:\d+:\d+ takes the place of ours/);
    expect((await store.masked.call('t/own-field')).rows[0].supplier).toMatch(/^[A-Z]+-/);
  });

  test('a handler reads a declared relation under its short name', async () => {
    expect((await store.masked.call('t/built')).rows).toMatchObject([
      { title: 'Open kitchen day', is_free: true, topics: null, contact: MASK },
    ]);
  });

  test('what lacks its table, column or plugin is off, with the reason', async () => {
    const refusalOf = async (from: string, columns?: string[]) =>
      (await store.masked.attempt('t/explore', { from, columns })).message;
    expect(await refusalOf('t.gone')).toContain('The table wp_missing_table does not exist.');
    expect(await refusalOf('t.lacking')).toContain('The column colour does not exist in wp_bookings.');
    expect(await refusalOf('t.unmet')).toContain('The plugin absent is not active.');
    expect(await refusalOf('t.bookings', ['reviews'])).toContain('The table wp_missing_table does not exist.');
    const { abilities } = JSON.parse((await cli(store.server.folder, ['list', '--format', 'json'])).stdout);
    expect(abilities.filter(({ available }: any) => !available).map(({ slug, reason }: any) => [slug, reason])).toEqual(
      [
        ['t/of-gone', 'The table wp_missing_table does not exist.'],
        ['t/of-off-column', 'The table wp_missing_table does not exist.'],
      ],
    );
  });
});

test('a newcomer goes from the scaffold to an answer, as the page says', async () => {
  const folder = project();
  expect((await cli(folder, ['new', '--relation', 'acme.workshops'])).stdout).toContain(
    'Wrote abilities.d/workshops.yaml',
  );
  expect((await cli(folder, ['validate', '--strict'])).stdout).toContain(
    '1 relation, 0 abilities, ~0 tokens: 0 errors',
  );
  write(folder, Object.fromEntries(PAGE));
  expect((await cli(folder, ['validate', '--fix', '--demo', '--strict'])).code).toBe(0);
  expect((await cli(folder, ['relations', 'acme.workshops'])).stdout).toMatch(
    /contact +text +personal[^]*leader +link to one of site.users/,
  );

  const [, question] = /site\/explore '(.*)'/.exec(blocksOf('docs/own-data.md', 'sh')[0]!.code)!;
  const answer = await cli(folder, ['call', 'site/explore', question!, '--demo']);
  expect(JSON.parse(answer.stdout)).toMatchObject(JSON.parse(blocksOf('docs/own-data.md', 'json result')[0]!.code));
  const byLeader = await cli(folder, ['call', 'acme/workshops-by-leader', '--demo']);
  expect(JSON.parse(byLeader.stdout).rows).toEqual([
    { leader_id: 1, workshops: 3 },
    { leader_id: 2, workshops: 3 },
  ]);
});
