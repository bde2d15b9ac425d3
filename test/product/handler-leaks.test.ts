// Handlers as an honest author would write them, with `pii_fields: []`.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { ability, object } from '../support/abilities.js';
import { project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { setPostMeta } from '../support/edits.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const MASK = '[redacted]';
const GATEWAY = { enabled: 'yes', title: 'Card', api_secret: 'hunter2hunter2', keys: { live: 'a1b2c3d4e5f6a7b8' } };
const QUERY = { input_schema: object({ q: { type: 'string' } }) };
const USER = "await db(table('users')).where('ID', 900).first()";

const HANDLERS: Record<string, string | [source: string, manifest: object]> = {
  user: `({ user: ${USER} })`,
  renamed: "db(table('users')).where('ID', 900).first('display_name as name', 'user_pass as hint', 'ID as id')",
  raw: "(await db.raw('SELECT CONCAT(user_login, ?) AS v, HEX(user_pass) AS h FROM wp_users WHERE ID = 900', ['!']))[0][0]",
  meta: "Object.fromEntries((await db(table('usermeta')).where('user_id', 900)).map((row) => [row.meta_key, row.meta_value]))",
  vouched: [
    "({ meta: Object.fromEntries((await db(table('usermeta')).where('user_id', 900)).map((row) => [row.meta_key, row.meta_value])) })",
    { non_pii_fields: ['meta'] },
  ],
  'values-only': "({ values: await db(table('usermeta')).where('user_id', 900).pluck('meta_value') })",
  option: '({ value: await option(q) })',
  gateways: `({ enabled: (await db(table('options')).where('option_name', 'like', 'woocommerce\\\\_acme%'))
    .filter((row) => unserialize(row.option_value).enabled === 'yes').length })`,
  'plugin-settings': "({ rows: await db(table('acme_settings')).select('name', 'value') })",
  cost: "({ cost: (await db(table('postmeta')).where({ post_id: 100, meta_key: q }).first()).meta_value })",
  'cost-sum': "db(table('postmeta')).where('meta_key', 'like', '\\\\_cogs%').sum({ total: 'meta_value' }).first()",
  'cost-unused': "({ sku: (await db(table('acme_stock')).first()).id })",
  'cost-used': "({ row: await db(table('acme_stock')).first() })",
  'product-meta':
    "Object.fromEntries((await db(table('postmeta')).where('post_id', 100)).map((row) => [row.meta_key, row.meta_value]))",
  margin: `{ const rows = await db(table('postmeta')).where('post_id', 100);
    const meta = Object.fromEntries(rows.map((row) => [row.meta_key, row.meta_value])); return { margin: meta._price - meta._cogs_total_value }; }`,
  copies: `{ const { display_name: name, user_email: email } = ${USER};
    return { line: \`#12 by \${name}.\`, upper: name.toUpperCase(), last: name.split(' ')[1], slug: name.toLowerCase().replace(' ', '-'),
      joined: name.replace(' ', ''), url: '/?u=' + encodeURIComponent(name), byName: { [name]: 1, [email]: 2 }, length: name.length,
      domain: email.split('@')[1] }; }`,
  error: `{ throw new AbilityError('not_found', \`No order of \${(${USER}).display_name} is open.\`); }`,
  may: `{ const { first_name: first, last_name: last } = await db(table('acme_people')).first();
    return { buyer: first, month: 'May', title: 'Sales for May 2026', full: \`\${first} \${last}\` }; }`,
  product: `{ const people = await db(table('acme_people')); const [{ title }] = await shop.from('products').where('id', 100).select('title');
    return { title, line: \`2 x \${title}\`, greeting: \`Dear \${people[1].first_name}\` }; }`,
  echo: `{ const user = ${USER}; return { query: q, line: \`Nothing for \${q}.\`, display_name: q, user }; }`,
  order: `{ const { orders } = await shop.orders({ status: 'completed', per_page: 1 }); const order = await shop.order({ id: orders[0].id });
    return { id: order.id, line: \`Order #\${order.id} is \${order.status}, by \${orders[0].customer.full_name}\`, buyer: order.billing.first_name }; }`,
  typed: [
    "db(table('acme_people')).first('last_name as label', 'born as since', 'phone_number as reach', 'age')",
    {
      output_schema: object({
        label: { type: 'string', pattern: '^\\w+$' },
        since: { type: 'string', format: 'date' },
        reach: {},
        age: { type: 'integer' },
      }),
    },
  ],
  figures: `{ const rows = await shop.from('orders').select('email', 'company');
    const counts = Object.fromEntries(Map.groupBy(rows, ({ email }) => email).entries().map(([email, own]) => [email, own.length]));
    return { distinct: new Set(rows.map(({ email }) => email)).size, folded: new Set(rows.map(({ email }) => email?.toLowerCase())).size,
      companies: rows.filter(({ company }) => company).length, counts, first: \`To \${rows[0].email}\` }; }`,
  reformatted: `{ const { born, phone_number: phone } = await db(table('acme_people')).first(); const { display_name: name } = ${USER};
    const [{ day }] = (await db.raw("SELECT STR_TO_DATE(born, '%Y-%m-%d') + INTERVAL 1 DAY AS day FROM wp_acme_people"))[0];
    return { since: born.split('-').reverse().join('.'), reach: String(phone).replace(/^30/, '0'), cut: name.slice(4, 11) + '…', next: day.slice(0, 10) }; }`,
  numeric: [
    "({ reach: (await db(table('acme_people')).first()).phone_number })",
    { output_schema: object({ reach: { type: 'integer' } }) },
  ],
  record:
    "{ const { orders } = await shop.orders({ status: 'completed', per_page: 20 }); return { orders: await Promise.all(orders.map(({ id }) => shop.order({ id }))) }; }",
  guesses: [
    `{ const { display_name: name } = ${USER}; return { first: name.split(' ')[1], echo: q }; }`,
    { input_schema: object({ q: { type: 'array', items: { type: 'string' } } }) },
  ],
  sizes: "db(table('options')).first(db.raw('CAST(SUM(LENGTH(option_value)) AS SIGNED) AS bytes'))",
  'mixed-keys': `db.with('m', (builder) => builder.from(table('postmeta')).whereIn('meta_key', ['_price', '_order_key']))
    .from('m').where({ meta_key: '_price', post_id: 100 }).sum({ total: 'meta_value' }).first()`,
  'search-number': "({ rows: await db(table('acme_people')).where('age', '<', Number(q) + 1).count() })",
  'search-cost': "({ keys: await db(table('postmeta')).where({ post_id: 100, meta_value: q }).pluck('meta_key') })",
  listeners: `{ let count = 0; db.on('query', () => count++);
    return { hasTable: await db.schema.hasTable('wp_users'), id: (await db().select(db.ref('ID').as('id')).from('wp_users').where('ID', 900).clone().first()).id, count }; }`,
  search: "({ ids: await db(table('users')).where('user_email', 'like', `${q}%`).pluck('ID') })",
  'search-raw':
    "({ found: (await db.raw(`SELECT LOCATE('${q}', display_name) AS n FROM wp_users WHERE ID = 900`))[0][0].n })",
  'search-whole': "({ ids: await db(table('users')).whereRaw('LOWER(user_email) = LOWER(?)', [q]).pluck('ID') })",
  'search-fixed': "({ ids: await db(table('users')).where('user_email', 'like', '%@example.net').pluck('ID') })",
  'search-secret': "({ ids: await db(table('users')).where('user_pass', 'like', `${q}%`).pluck('ID') })",
  'search-products':
    "({ ids: await db(table('posts')).where('post_type', 'product').where('post_title', 'like', `%${q}%`).pluck('ID') })",
};

/** Each keeps its first call's value: the module's top level, and the variable that is assigned. */
const MODULE_STATES = {
  uninitialized: ['let cached;', 'cached'],
  literal: ["let cached = '';", 'cached'],
  'second-declarator': ['let unused = 1, cached = 0;', 'cached'],
  object: ['const limit = 1, cache = {};', 'cache.value'],
  'function-property': ["function load() {}\nload.cached = '';", 'load.cached'],
  'static-field': ["class Cache { static value = ''; }", 'Cache.value'],
};
const CACHED_READS = {
  name: "db(table('users')).where('ID', 900).pluck('display_name')",
  cost: "db(table('postmeta')).where({ post_id: 100, meta_key: '_cogs_total_value' }).pluck('meta_value')",
};

let shop: Shop, server: Server, masked: Agent, unmasked: Agent;
beforeAll(async () => {
  shop = await generateShop({ orders: 120, now: Date.parse('2026-06-01') / 1000 });
  await shop.sql(
    `INSERT INTO wp_users (ID, user_login, user_pass, user_email, display_name) VALUES (900, 'zq', 'a-hash', 'zq.w@example.net', 'Zoë Quartermain');
    INSERT INTO wp_usermeta (user_id, meta_key, meta_value) VALUES (900, 'first_name', 'Zoë'), (900, 'billing_country', 'GR'),
      (900, 'colour', 'vermilion'), (900, 'session_tokens', ?), (900, 'ef7751a99d3864cf84684117bd5dd75c', 'edd_user_secret_key');
    CREATE TABLE wp_acme_people (first_name TEXT, last_name TEXT, born DATE, phone_number BIGINT, age INT);
    INSERT INTO wp_acme_people VALUES ('May', 'Lee', '1971-12-07', 306912345678, 55), ('Olive', 'Stone', NULL, NULL, NULL);
    CREATE TABLE wp_acme_settings (name VARCHAR(50), value TEXT);
    INSERT INTO wp_acme_settings VALUES ('api_key', 'hunter2hunter2'), ('theme', 'dark');
    CREATE TABLE wp_acme_stock AS SELECT 7 AS id, 3.21 AS unit_cost;
    UPDATE wp_wc_orders SET billing_email = UPPER(billing_email) WHERE id MOD 5 = 0`,
    [serialize({ a1b2c3d4e5f6a7b8: { expiration: 1800000000, ip: '192.0.2.9' } })],
  );
  for (const name of ['acme_gateway', 'woocommerce_acme_settings']) await shop.setOption(name, serialize(GATEWAY));
  await shop.setOption('acme_json', JSON.stringify(GATEWAY));
  await setPostMeta(shop, 100, { _cogs_total_value: '7.77', _supplier_price: '6.66' });
  const files = Object.entries(HANDLERS).map(([name, entry]) => {
    const [source, manifest] = [entry].flat() as [string, object?];
    return ability(name, `async ({ q }, { db, table, option, unserialize, shop }) => ${source}`, {
      ...QUERY,
      ...manifest,
    });
  });
  for (const [state, [declaration, variable]] of Object.entries(MODULE_STATES))
    for (const [read, expression] of Object.entries(CACHED_READS))
      files.push({
        ...ability(`${read}-in-${state}`, ''),
        [`abilities.d/${read}-in-${state}.ts`]: `${declaration}
export default async (_, { db, table }) => {
  if (!${variable}) [${variable}] = await ${expression};
  return { line: \`Is \${${variable}}\` };
};`,
      });
  server = await serve(project(Object.assign({ 'config.yaml': shop.config() }, ...files)));
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
});
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

describe('db', () => {
  test('a secret column is redacted for everyone, and PII for a masked caller, under any name', async () => {
    expect((await masked.call('t/user')).user).toMatchObject({
      ID: 900,
      user_pass: MASK,
      user_email: MASK,
      user_login: MASK,
    });
    expect((await unmasked.call('t/user')).user).toMatchObject({ user_pass: MASK, user_email: 'zq.w@example.net' });
    expect(server.log('pii_unmask').at(-1).fields).toContain('user_email');
    expect(await masked.call('t/renamed')).toEqual({ name: MASK, hint: MASK, id: 900 });
    expect(await unmasked.call('t/renamed')).toEqual({ name: 'Zoë Quartermain', hint: MASK, id: 900 });
    expect([await masked.call('t/raw'), await unmasked.call('t/raw')]).toEqual([
      { v: MASK, h: MASK },
      { v: 'zq!', h: MASK },
    ]);
  });

  test('each meta row is classified by its own key', async () => {
    const sessions = serialize({ [`${MASK} 1`]: { expiration: 1800000000, ip: MASK } });
    const visible = { first_name: 'Zoë', billing_country: 'GR', colour: 'vermilion', session_tokens: sessions };
    expect(await unmasked.call('t/meta')).toEqual(visible);
    expect(await masked.call('t/meta')).toEqual({ ...visible, first_name: MASK, colour: MASK, session_tokens: MASK });
    expect((await masked.call('t/vouched')).meta).toEqual({ ...visible, first_name: MASK });
  });

  test('meta values that are read without their keys count as PII, and no secret is among them', async () => {
    expect(new Set((await masked.call('t/values-only')).values)).toEqual(new Set([MASK]));
    expect((await unmasked.call('t/values-only')).values).toEqual(['Zoë', 'GR', 'vermilion', MASK]);
  });

  test("a plugin's table of names and values is classified by name", async () => {
    expect((await unmasked.call('t/plugin-settings')).rows).toEqual([
      { name: 'api_key', value: MASK },
      { name: 'theme', value: 'dark' },
    ]);
  });

  test("each call has its own Knex, which hears no other call's statements", async () => {
    const answers = await Promise.all([masked, unmasked, masked].map((agent) => agent.call('t/listeners')));
    expect(answers).toEqual(Array(3).fill({ hasTable: true, id: 900, count: 2 }));
  });

  test('a secret among the rows changes no figure that is made from the others', async () => {
    const [{ bytes, total }] = await shop.sql(`SELECT CAST(SUM(LENGTH(option_value)) AS SIGNED) AS bytes,
      (SELECT SUM(meta_value) FROM wp_postmeta WHERE meta_key = '_price' AND post_id = 100) AS total FROM wp_options`);
    expect([await masked.call('t/sizes'), await masked.call('t/mixed-keys')]).toEqual([{ bytes }, { total }]);
  });

  test('reading a cost needs its capability', async () => {
    for (const [q, cost] of [
      ['_cogs_total_value', '7.77'],
      ['_supplier_price', '6.66'],
    ]) {
      expect((await masked.attempt('t/cost', { q })).code).toBe('forbidden');
      expect(await unmasked.call('t/cost', { q })).toEqual({ cost });
    }
    for (const name of ['t/cost-sum', 't/cost-used', 't/margin'])
      expect((await masked.attempt(name)).code, name).toBe('forbidden');
    expect(await masked.call('t/cost-unused')).toEqual({ sku: 7 });
    expect(await masked.call('t/product-meta')).toMatchObject({
      _sku: 'OIL-500',
      _cogs_total_value: MASK,
      _supplier_price: MASK,
    });
  });

  test("a masked caller's argument may match PII only as a whole, and no caller's a part of a secret", async () => {
    for (const name of ['t/search', 't/search-raw'])
      expect((await masked.attempt(name, { q: 'zq' })).code, name).toBe('forbidden');
    for (const q of ['q', '__._@']) expect((await masked.attempt('t/search', { q })).code, q).toBe('forbidden');
    expect((await masked.attempt('t/search-number', { q: '54' })).code).toBe('forbidden');
    expect(await masked.call('t/search-cost', { q: '7.77' })).toEqual({ keys: [] });
    expect(await unmasked.call('t/search-cost', { q: '7.77' })).toEqual({ keys: ['_cogs_total_value'] });
    expect((await unmasked.attempt('t/search-secret', { q: 'a' })).code).toBe('forbidden');
    expect(await unmasked.call('t/search', { q: 'zq' })).toEqual({ ids: [900] });
    expect(await masked.call('t/search-whole', { q: 'ZQ.w@example.net' })).toEqual({ ids: [900] });
    expect(await masked.call('t/search-fixed', { q: 'magnetic' })).toEqual({ ids: [900] });
    expect((await masked.call('t/search-products', { q: 'Oil 500' })).ids).toEqual([100]);
  });
});

describe('option', () => {
  const getOption = async (agent: Agent, q: string) => (await agent.call('t/option', { q })).value;
  const withoutSecrets = { ...GATEWAY, api_secret: MASK, keys: { live: MASK } };

  test('a secret inside a stored array is redacted for everyone, and the rest stays', async () => {
    for (const name of ['acme_gateway', 'woocommerce_acme_settings', 'ACME_GATEWAY ']) {
      expect(await getOption(unmasked, name)).toEqual(withoutSecrets);
      expect(await getOption(masked, name)).toEqual({ ...withoutSecrets, title: MASK });
    }
    expect(JSON.parse(await getOption(unmasked, 'acme_json'))).toEqual(withoutSecrets);
    expect(await masked.call('t/gateways')).toEqual({ enabled: 1 });
  });

  test("WordPress's and WooCommerce's own settings are proved non-PII", async () => {
    expect([await getOption(masked, 'woocommerce_currency'), await getOption(masked, 'missing')]).toEqual([
      'EUR',
      null,
    ]);
  });
});

describe('copies', () => {
  test('PII is redacted in strings and keys, in any letter case or encoding, and the handler still works on the real value', async () => {
    expect(await masked.call('t/copies')).toEqual({
      line: `#12 by ${MASK}.`,
      upper: MASK,
      last: MASK,
      slug: MASK,
      joined: MASK,
      url: `/?u=${MASK}`,
      byName: { [MASK]: 1, [`${MASK} 2`]: 2 },
      length: 15,
      domain: 'example.net',
    });
    expect((await unmasked.call('t/copies')).line).toBe('#12 by Zoë Quartermain.');
  });

  test("a `shop` method's PII is redacted, and its other values are not", async () => {
    const { id, ...copies } = await masked.call('t/order');
    expect(copies).toEqual({ line: `Order #${id} is completed, by ${MASK}`, buyer: MASK });
  });

  test("an AbilityError's message is masked", async () => {
    expect(await masked.attempt('t/error')).toMatchObject({
      code: 'not_found',
      message: `No order of ${MASK} is open.`,
    });
    expect((await unmasked.attempt('t/error')).message).toContain('Zoë Quartermain');
  });

  test('a customer named May does not blank the month, nor one named Olive the product', async () => {
    expect(await masked.call('t/may')).toEqual({ buyer: MASK, month: 'May', title: 'Sales for May 2026', full: MASK });
    expect(await masked.call('t/product')).toEqual({
      title: 'Olive Oil 500 ml',
      line: '2 x Olive Oil 500 ml',
      greeting: `Dear ${MASK}`,
    });
  });

  test.each(['Zoë Quartermain', 'Quartermain', 'zq.w@example.net', 'Somebody Else'])(
    'the echo of the guess "%s" does not tell whether it is right',
    async (q) => {
      expect(await masked.call('t/echo', { q })).toMatchObject({
        query: q,
        line: `Nothing for ${q}.`,
        display_name: q,
        user: { display_name: MASK, user_email: MASK },
      });
    },
  );

  test('dates, numbers and constrained strings are redacted within the advertised schema', async () => {
    expect(await masked.call('t/typed')).toEqual({ label: MASK, since: MASK, reach: MASK, age: MASK });
  });

  test('PII is redacted when it is truncated or reformatted', async () => {
    expect(await masked.call('t/reformatted')).toEqual({ since: MASK, reach: MASK, cut: `${MASK}…`, next: MASK });
    expect((await masked.attempt('t/numeric')).code).toBe('forbidden');
  });

  test('a record keeps its keys, though its notes have the same words', async () => {
    const listKeys = async (agent: Agent) => (await agent.call('t/record')).orders.map(Object.keys);
    expect(await listKeys(masked)).toEqual(await listKeys(unmasked));
  });

  test('a list of guesses neither unmasks a name nor tells which is right', async () => {
    const q = ['Quartermain', ...Array.from('abcdefghijk', (letter) => `Smith${letter}`)];
    expect(await masked.call('t/guesses', { q })).toEqual({ first: MASK, echo: q.map(() => MASK) });
  });
});

describe.each(Object.keys(MODULE_STATES))('module state: %s', (state) => {
  test('cached PII is redacted in later calls', async () => {
    expect(await unmasked.call(`t/name-in-${state}`)).toEqual({ line: 'Is Zoë Quartermain' });
    for (let call = 1; call <= 2; call++)
      expect(await masked.call(`t/name-in-${state}`), `call ${call}`).toEqual({ line: `Is ${MASK}` });
  });

  test('a cached cost does not reach a caller without the capability', async () => {
    expect(await unmasked.call(`t/cost-in-${state}`)).toEqual({ line: 'Is 7.77' });
    expect(await masked.attempt(`t/cost-in-${state}`)).toMatchObject({ code: 'forbidden' });
  });
});

test('`shop.from` gives a masked caller the same figures as the database has, and no value', async () => {
  const [expected] = await shop.sql(`
    SELECT COUNT(DISTINCT BINARY billing_email) AS \`distinct\`, COUNT(DISTINCT LOWER(billing_email)) AS folded,
      COUNT(NULLIF(company, '')) AS companies, COUNT(*) AS orders
    FROM wp_wc_orders o JOIN wp_wc_order_addresses a ON a.order_id = o.id AND address_type = 'billing'
    WHERE type = 'shop_order' AND status NOT IN ('trash', 'wc-checkout-draft')`);
  expect(expected.distinct).toBeGreaterThan(expected.folded);
  const { counts, first, ...figures } = await masked.call('t/figures');
  const orders = Object.values<number>(counts).reduce((sum, count) => sum + count);
  expect({ ...figures, orders }).toEqual(expected);
  expect(first).toBe(`To ${MASK}`);
  expect(Object.keys(counts).filter((key) => !/^\[redacted]( \d+)?$/.test(key))).toEqual([]);
});
