import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ability, manifest, object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, write } from '../support/cli.js';
import { connect } from '../support/client.js';
import { startRedis } from '../support/programs.js';
import { untyped } from '../support/relations.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

let shop: Shop;
beforeAll(async () => {
  shop = await generateShop();
});

const json = async (folder: string, ...args: string[]) =>
  JSON.parse((await cli(folder, [...args, '--format', 'json'])).stdout);
const call = (folder: string, slug: string, input = {}) =>
  json(folder, 'call', slug, JSON.stringify(input), '--user', 'admin');
const reasonsIn = async (folder: string) =>
  Object.fromEntries((await json(folder, 'list')).abilities.map(({ slug, reason }: any) => [slug, reason]));
const using = (name: string, uses: string, more: object = {}) => ({
  [`abilities.d/${name}.yaml`]: {
    slug: `t/${name}`,
    label: name,
    description: 'A test.',
    capability: 'manage_options',
    uses,
    ...more,
  },
});

describe('validate --fix', () => {
  const bare = (name: string, sql: string) =>
    `# About it.\nslug:   t/${name}   # the name\nlabel: Καφές\ndescription: 'A test.'\ncapability: manage_options\n\ninput_schema: {type: object}\n# About the statement.\nsql: |\n  ${sql}\n`;

  test('writes the schema and the personal keys as new lines, in each document of a file as Windows saves it', async () => {
    const first = bare(
      'a',
      'SELECT currency, MAX(email) AS contact, SUM(total) AS spent, COUNT(*) AS n, MAX(paid_at) AS at FROM {{shop.orders}} GROUP BY 1',
    );
    const before = `\ufeff${`${first}---\n${bare('b', 'SELECT id, on_sale FROM {{shop.products}}')}`.replaceAll('\n', '\r\n')}`;
    const folder = project({ 'config.yaml': shop.config(), 'abilities.d/a.yml': before });
    expect(await cli(folder, ['validate', '--fix', '--strict'])).toMatchObject({ code: 0 });
    const after = readFileSync(join(folder, 'abilities.d/a.yml'), 'utf8');
    expect(after.replaceAll(/^pii_fields:[^]*?(?=^# About the statement)/gm, '')).toBe(before);
    expect(after).not.toMatch(/[^\r]\n/);
    const orNull = (format?: string) => ({ type: ['string', 'null'], format });
    expect(
      parseAllDocuments(after)
        .map((document) => document.toJS())
        .map((one) => [one.pii_fields, one.output_schema.properties.rows.items.properties]),
    ).toEqual([
      [
        ['contact'],
        {
          currency: orNull(),
          contact: orNull(),
          spent: orNull('money'),
          n: { type: 'integer' },
          at: orNull('date-time'),
        },
      ],
      [[], { id: { type: 'integer' }, on_sale: { type: 'boolean' } }],
    ]);
    expect((await call(folder, 't/a')).rows[0]).toMatchObject({
      contact: '[redacted]',
      spent: expect.stringMatching(/^\d+\.\d\d$/),
    });
    await cli(folder, ['validate', '--fix']);
    expect(readFileSync(join(folder, 'abilities.d/a.yml'), 'utf8')).toBe(after);
  });

  test('asks for a database where only that knows a type, and then uses it', async () => {
    const before = bare(
      'a',
      'SELECT ID AS id, user_email AS mail, user_registered AS since FROM {{users}} ORDER BY ID',
    );
    const folder = project({ 'config.yaml': shop.config(), 'abilities.d/a.yaml': before });
    expect((await json(folder, 'validate', '--fix')).diagnostics).toContainEqual(
      expect.objectContaining({ rule: 'cannot-fix', fix: expect.stringMatching(/--db.*--demo/) }),
    );
    expect(readFileSync(join(folder, 'abilities.d/a.yaml'), 'utf8')).toBe(before);
    expect((await json(folder, 'validate', '--fix', '--db')).diagnostics).toEqual([]);
    expect((await call(folder, 't/a')).rows[0]).toEqual({
      id: 1,
      mail: '[redacted]',
      since: expect.stringMatching(/T.*\+0[23]:00$/),
    });
  });
});

describe('uses', () => {
  const echo = (answer: string, more: object = {}) =>
    ability('echo', `(input) => ({ ...input, answer: '${answer}' })`, {
      input_schema: object(
        { a: { type: 'integer' }, b: { type: 'integer', default: 2 }, c: { type: 'string' } },
        { required: ['a'] },
      ),
      ...more,
    });

  test('fixed arguments leave the schema and cannot be sent, and the ability follows the one that it uses', async () => {
    const folder = project({
      'config.yaml': shop.config({ abilities: { builtin: false, allow: ['*', '!t/echo'] } }),
      ...echo('old', { capability: 'launch_rockets' }),
      ...using('one', 't/echo', { with: { a: '1' } }),
      ...using('two', 't/one', { with: { c: 'fixed' }, rate_limit: { per_day: 50 } }),
      ...using('site', 'flavor/site-info'),
    });
    const server = await serve(folder);
    const agent = await connect(server.url, ADMIN);
    const { tools } = await agent.client.listTools();
    expect(
      tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties!), inputSchema.required]),
    ).toEqual([
      ['t-one', ['b', 'c'], undefined],
      ['t-site', [], undefined],
      ['t-two', ['b'], undefined],
    ]);
    expect((await agent.call('t/site')).currency).toBe('EUR');
    expect(await agent.call('t/two')).toEqual({ a: 1, b: 2, c: 'fixed', answer: 'old' });
    expect(server.log('execute').at(-1).slug).toBe('t/two');
    expect((await agent.attempt('t/two', { a: 5 })).code).toBe('invalid_input');

    write(folder, echo('new', { pii_fields: ['c'] }));
    await expect.poll(() => agent.attempt('t/two')).toEqual({ a: 1, b: 2, c: '[redacted]', answer: 'new' });
    rmSync(join(folder, 'abilities.d/echo.yaml'));
    await expect.poll(() => agent.tools()).toEqual(['t-site']);
    await agent.close().then(() => server.stop());
  });

  test('a circle is an error in each of its manifests', async () => {
    const { diagnostics } = await json(project({ ...using('a', 't/b'), ...using('b', 't/a') }), 'validate');
    expect(diagnostics).toMatchObject([
      { rule: 'uses-circle', line: 5 },
      { rule: 'uses-circle', line: 5 },
    ]);
  });
});

describe('sharing abilities between shops', () => {
  test('an ability is off, with the reason, for a missing table or column, an exclusion, or no WooCommerce', async () => {
    const own = await generateShop({ orders: 1 });
    const folder = project({
      'config.yaml': own.config({ abilities: { allow: ['!flavor/order*', '*'] } }),
      ...sqlAbility('table', 'SELECT id FROM {{bookings}}', untyped(['id'])),
      ...sqlAbility(
        'column',
        'SELECT colour AS id FROM {{terms}} JOIN {{term_taxonomy}} USING (term_id) ORDER BY id',
        untyped(['id']),
      ),
      ...sqlAbility('relation', 'SELECT id FROM {{shop.orders}}', untyped(['id'])),
      ...using('narrow', 't/table'),
    });
    expect(await reasonsIn(folder)).toMatchObject({
      't/table': 'The table wp_bookings does not exist.',
      't/narrow': 'The table wp_bookings does not exist.',
      't/column': 'The column colour does not exist in wp_terms or wp_term_taxonomy.',
      't/relation': null,
      'flavor/order-get': expect.stringContaining('"!flavor/order*"'),
      'flavor/products-query': null,
    });
    await own.sql('CREATE TABLE wp_bookings (id INT); ALTER TABLE wp_terms ADD colour TEXT');
    await own.setOption('active_plugins', 'a:0:{}');
    expect(await reasonsIn(folder)).toMatchObject({
      't/table': null,
      't/column': null,
      't/relation': 'The plugin woocommerce is not active.',
    });
  });

  test('a named folder that does not exist is warned of, and the default one is not', async () => {
    const folder = project({ 'config.yaml': shop.config({ abilities: { dirs: ['./gone'] } }) });
    const server = await serve(folder);
    await expect.poll(() => server.output.stderr).toContain('The folder gone');
    await server.stop();
    expect((await json(folder, 'doctor')).findings).toContainEqual(
      expect.objectContaining({ status: 'warning', message: expect.stringContaining('The folder gone') }),
    );
    expect((await cli(folder, ['test'])).stderr).toMatch(/The folder gone[^]*No test was found/);
    expect((await cli(project({ 'config.yaml': shop.config() }), ['test'])).stderr).not.toContain('The folder');
  });

  test('a package is validated, tested and served, and nothing is written into it', async () => {
    const home = 'node_modules/@acme/abilities/abilities';
    const folder = project({
      'config.yaml': shop.config({ abilities: { dirs: [home, 'abilities.d'] } }),
      ...ability('shared', '() => ({ ok: true })', { tests: [{ name: 'answers', expect: { ok: true } }] }, home),
      ...ability('bookings', '() => ({})', { requires: { plugins: ['bookings'] }, tests: [{ name: 'books' }] }, home),
    });
    const before = readdirSync(join(folder, home));
    for (const args of [['types'], ['types', '--check'], ['new', 'acme/mine'], ['validate']])
      expect((await cli(folder, args)).code, args.join()).toBe(0);
    expect(await cli(folder, ['test'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/skip {2}t\/bookings.*not active[^]*2 passed, 0 failed, 1 skipped/),
    });
    expect([readdirSync(join(folder, home)), existsSync(join(folder, 'abilities.d/mine.ts'))]).toEqual([before, true]);
  });
});

test('a shop method refuses what it would misread, and takes what it reads rightly', async () => {
  const files = ability('any', 'async ({ method, given }, { shop }) => shop[method](given)', {
    input_schema: object({ method: { type: 'string' }, given: {} }),
  });
  const server = await serve(project({ 'config.yaml': shop.config(), ...files }));
  const agent = await connect(server.url, ADMIN);
  const refused: [string, unknown][] = [
    ['orders', { customer_id: null }],
    ['orders', { product_id: 0 }],
    ['orders', { payment_method: 0 }],
    ['orders', { min_total: 'ten' }],
    ['orders', { order: 'up' }],
    ['orders', { page: 0 }],
    ['orders', { status: ['failed'] }],
    ['orders', { date_from: 20_260_101 }],
    ['order', { id: '1000abc' }],
    ['products', { on_sale: 'yes' }],
    ['products', { stock_status: 'out_of_stock' }],
    ['products', { status: 'published' }],
    ['products', { orderby: 'name' }],
    ['customers', { orderby: 'name' }],
    ['salesReport', { group_by: 'products' }],
    ['salesTotals', { date_basis: 'date_paid' }],
    ['refunds', 'all'],
  ];
  for (const [method, given] of refused)
    expect((await agent.attempt('t/any', { method, given })).code, JSON.stringify(given)).toBe('invalid_input');
  const { orders, total } = await agent.call('t/any', {
    method: 'orders',
    given: { per_page: 5000, page: '1', search: null, date_to: null, unknown: 1, min_total: '0' },
  });
  expect([orders.length, total > 50]).toEqual([total, true]);
  expect(
    (await agent.call('t/any', { method: 'products', given: { status: ['draft', 'trash'] } })).products,
  ).toMatchObject([{ sku: 'SAFFRON' }]);
  await agent.close().then(() => server.stop());
});

test("rows are typed, a shop's fields too, and the scaffold's keys are required", async () => {
  const handler = (body: string) =>
    `import type { Handler, Order, Row } from 'flavor-mcp';\nexport type Both = [Order['id'], Row<'sales'>['day']];\nconst handler: Handler<'t/a'> = async (_, { shop }) => {\n${body}\n};\nexport default handler;`;
  const keys = {
    handler: './a.ts',
    output_schema: object({ n: { type: 'number' } }),
    fields: { orders: { boxes: { meta: '_boxes', type: 'integer', personal: false } } },
  };
  const folder = project({ 'abilities.d/a.yaml': manifest('a', keys) });
  const errorsOf = async (body: string) => {
    write(folder, { 'abilities.d/a.ts': handler(body) });
    return (await json(folder, 'validate')).diagnostics.map(({ message }: any) => message).join();
  };
  const rows = "const [row] = await shop.from('orders').where('is_counted', true).select('id', 'total', 'boxes');";
  expect(await errorsOf(`${rows} return { n: row.id + row.total.length + (row.boxes ?? 0) };`)).toBe('');
  expect(await errorsOf(`${rows} return { n: row.total };`)).toContain("'string' is not assignable to type 'number'");
  expect(await errorsOf(`${rows} return { n: row.tax.length };`)).toContain("Property 'tax' does not exist");
  expect(await errorsOf("await shop.from('order'); return {};")).toContain('"order"');
  expect(
    await errorsOf("return { n: (await shop.from('orders').where('id', 1).select('id', 'totl')).length };"),
  ).toContain('totl');

  const scaffold = project();
  await cli(scaffold, ['new', 'acme/one']);
  expect((await cli(scaffold, ['validate', '--strict'])).code).toBe(0);
  write(scaffold, {
    'abilities.d/one.ts': readFileSync(join(scaffold, 'abilities.d/one.ts'), 'utf8').replace(
      'email: user',
      'emial: user',
    ),
  });
  expect((await json(scaffold, 'validate')).diagnostics).toMatchObject([{ rule: 'handler-types' }]);
});

test("a guest's key is kept in the store, and is no plain hash of the e-mail", async () => {
  const redis = await startRedis();
  const files = sqlAbility(
    'keys',
    'SELECT id, customer_key FROM {{shop.orders}} WHERE customer_id IS NULL ORDER BY id LIMIT 1',
    untyped(['id', 'customer_key']),
  );
  const [alone, replica, other] = [{}, { redis_url: redis.url }, { redis_url: redis.url }].map((more) =>
    project({ 'config.yaml': shop.config(more), ...files }),
  );
  const rows = await Promise.all(
    [alone, alone, replica, other].map(async (folder) => (await call(folder!, 't/keys')).rows[0]),
  );
  const keys = rows.map((row) => row.customer_key);
  expect([keys[0] === keys[1], keys[1] === keys[2], keys[2] === keys[3]]).toEqual([true, false, true]);
  const [{ email }] = await shop.sql('SELECT LOWER(billing_email) AS email FROM wp_wc_orders WHERE id = ?', [
    rows[0].id,
  ]);
  expect(createHash('sha256').update(email).digest('hex')).not.toContain(keys[0].replace('guest:', ''));
  const report = await call(alone!, 'flavor/sales-report', {
    group_by: 'customer',
    date_from: '2020-01-01',
    date_basis: 'created',
    limit: 1000,
  });
  expect(report.rows.filter(({ customer_key: key }: any) => key.startsWith('guest:')).length).toBeGreaterThan(2);
  await redis.stop();
});

test("the config's fields are checked, and `relations` lists them", async () => {
  const folder = project({ 'config.yaml': shop.config({ fields: { orders: { gift: { meta: '_gift' } } } }) });
  expect((await cli(folder, ['relations', 'orders'])).stdout).toMatch(
    /^ {2}total +money +What was charged[^]*^ {2}gift +text +personal/m,
  );
  expect(await cli(folder, ['relations', 'order'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean orders?'),
  });
  write(folder, { 'config.yaml': shop.config({ fields: { orders: { gift: { meta: '_order_key' } } } }) });
  expect(await cli(folder, ['list'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/config\.yaml:4:\d+ _order_key holds a secret/),
  });
});

test('a period in a manifest is advertised by its names, and reaches the statement as days', async () => {
  const input_schema = object({ period: { type: 'string', format: 'period', description: 'When.' } });
  const files = sqlAbility('days', 'SELECT :date_from AS a, :date_to AS b', untyped(['a', 'b']), { input_schema });
  const server = await serve(project({ 'config.yaml': shop.config(), ...files }));
  const agent = await connect(server.url, ADMIN);
  const { tools } = await agent.client.listTools();
  expect(tools.find(({ name }) => name === 't-days')!.inputSchema.properties!.period).toEqual({
    type: 'string',
    description: 'When.',
    enum: expect.arrayContaining(['last_year', 'all_time']),
  });
  const year = Number((await agent.call('site-info')).today.slice(0, 4)) - 1;
  expect((await agent.call('t/days', { period: 'last_year' })).rows).toEqual([
    { a: `${year}-01-01`, b: `${year}-12-31` },
  ]);
  expect((await agent.call('t/days', { period: 'all_time' })).rows).toEqual([{ a: null, b: null }]);
  await agent.close().then(() => server.stop());
});

test("a user's ability keeps a slug that a later built-in has, and never one of the first ten", async () => {
  const own = (name: string) =>
    sqlAbility(name, "SELECT 'mine' AS whose", { whose: { type: 'string' } }, { slug: `flavor/${name}` });
  const folder = project({ 'config.yaml': shop.config(), ...own('reviews-query') });
  expect(await cli(folder, ['validate', '--strict'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('has its name'),
  });
  expect((await call(folder, 'flavor/reviews-query')).rows).toEqual([{ whose: 'mine' }]);
  expect((await cli(folder, ['doctor'])).stdout).toMatch(/^ok .*flavor\/reviews-query is not served/m);
  write(folder, own('orders-query'));
  expect((await cli(folder, ['validate'])).stdout).toContain('duplicate-slug');
});
