import { afterAll, beforeAll, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { declaring, exploring } from '../support/abilities.js';
import { entryOf, overStdio } from '../support/agency.js';
import { booksOf, cents, localOf } from '../support/books.js';
import { cli, project } from '../support/cli.js';
import { setPostMeta } from '../support/edits.js';
import { generateShop, type Shop } from '../support/shop.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const PLAN = { seed: 4, orders: 150, days: 120, now: Math.floor(Date.now() / 1000) };
const { listed, between } = booksOf(PLAN);
const today = localOf(PLAN.now).toPlainDate();

const FILES = {
  ...exploring(),
  ...exploring(['shop.order*', '!shop.order_notes'], 'narrow'),
  ...declaring('workshops', {
    relation: 'acme.workshops',
    post_type: 'workshop',
    columns: {
      starts_at: { meta: 'starts_at', type: 'time', stored: 'local' },
      count: { meta: 'seats', type: 'integer' },
      topics: { meta: 'topics', type: 'list', personal: false },
      goods: { meta: 'goods', type: 'list', personal: false },
    },
    links: { goods: { to: 'shop.products', by: 'goods' } },
  }),
  'abilities.d/failed.yaml': {
    slug: 't/failed',
    label: 'Failed',
    description: 'Failed orders.',
    capability: 'manage_options',
    uses: 't/explore',
    with: { from: 'orders', where: [{ column: 'status', is: '=', value: 'failed' }] },
  },
};

async function prepare(shop: Shop) {
  await setPostMeta(shop, 700, { goods: serialize(['100', '120', '100']) });
  await setPostMeta(shop, 701, { goods: '[150, 100, 99999]' });
  await shop.sql("UPDATE wp_posts SET post_content = REPEAT('word ', 40000) WHERE post_type IN ('post', 'page')");
}

let store: Store;
beforeAll(
  async () =>
    void (store = await openStore(
      { ...PLAN, storage: 'hpos' },
      prepare,
      { limits: { max_result_bytes: 50_000 } },
      FILES,
    )),
);
afterAll(() => closeStore(store));

const ask = (question: object, tool = 't/explore') => store.masked.call(tool, question);
const is = (column: string, sign: string, value?: unknown) => ({ column, is: sign, value });
const times = <T>(count: number, item: T) => Array.from({ length: count }, () => item);

test.each<[string, object, RegExp]>([
  ['invalid_input', {}, /Send from, which is one of: shop\.orders/],
  ['invalid_input', { from: 'order' }, /Did you mean "shop\.orders"/],
  ['invalid_input', { from: 'orders', columns: ['totl'] }, /Did you mean "total"\? Its columns are: id/],
  ['invalid_input', { from: 'orders', columns: ['constructor'] }, /has no column/],
  ['invalid_input', { from: 'posts', columns: ['author.role'] }, /site\.posts has author/],
  ['invalid_input', { from: 'not_found' }, /redirection\.not_found is off on this site\. The plugin/],
  ['invalid_input', { from: 'workshops', group_by: ['count'] }, /Send the measure as "COUNT"/],
  ['invalid_input', { from: 'orders', columns: ['line.sku'] }, /Its links are: lines/],
  ['invalid_input', { from: 'orders', columns: ['lines.sku'] }, /no one value.*Start from shop\.order_lines/],
  ['invalid_input', { from: 'orders', where: [is('lines.sku', '=', 'MUG')] }, /put this condition in has/],
  [
    'invalid_input',
    { from: 'order_lines', measures: ['sum:order.total'] },
    /Start from shop\.orders and send sum:total/,
  ],
  ['invalid_input', { from: 'orders', measures: ['avg:lines.quantity'] }, /Start from shop\.order_lines/],
  ['invalid_input', { from: 'orders', measures: ['max:lines.quantity'] }, /no one value/],
  ['invalid_input', { from: 'orders', measures: ['sum:status'] }, /has no sum/],
  ['invalid_input', { from: 'orders', measures: ['median:total'] }, /count, sum:PATH/],
  ['invalid_input', { from: 'order_lines', measures: ['sum:total', 'max:product.price'] }, /own currency/],
  ['invalid_input', { from: 'orders', group_by: ['lines.sku', 'taxes.label'] }, /one link to many/],
  ['invalid_input', { from: 'orders', group_by: ['status:month'] }, /only a time or a day/],
  ['invalid_input', { from: 'orders', group_by: ['status'], order_by: ['total'] }, /Send one of: status, count/],
  ['invalid_input', { from: 'orders', group_by: ['status'], columns: ['id'] }, /Leave columns out/],
  ['invalid_input', { from: 'orders', having: [is('count', '>', 1)] }, /Send group_by too/],
  ['invalid_input', { from: 'orders', where: [is('total', '>', '1 OR 1=1')] }, /takes a number/],
  ['invalid_input', { from: 'orders', where: [is('is_counted', '=', 'maybe')] }, /true or false/],
  ['invalid_input', { from: 'orders', where: [is('created_at', '>', '2026-02-30')] }, /YYYY-MM-DD/],
  ['invalid_input', { from: 'orders', where: [is('created_at', 'during', 'last_moth')] }, /Did you mean "last_month"/],
  ['invalid_input', { from: 'orders', where: [is('total', 'contains', '1')] }, /which takes: =/],
  ['invalid_input', { from: 'orders', where: [is('status', '=')] }, /use "empty"/],
  ['invalid_input', { from: 'orders', where: [is('status', 'in', 'a,b')] }, /needs values/],
  ['invalid_input', { from: 'orders', where: [{ column: 'total', is: '<', other: 'paid_at' }] }, /cannot be compared/],
  ['invalid_input', { from: 'orders', date_basis: 'paid' }, /has no period/],
  [
    'invalid_input',
    { from: 'order_lines', columns: ['variation.parent.parent.parent.id'] },
    /4 links, and the limit is 3/,
  ],
  ['invalid_input', { from: 'orders', where: times(21, is('id', '>', 1)) }, /21 conditions, and the limit is 20/],
  [
    'invalid_input',
    { from: 'orders', group_by: ['id', 'status', 'country', 'source'] },
    /4 groups, and the limit is 3/,
  ],
  ['invalid_input', { from: 'orders', where: [{ column: 'id', is: 'in', values: times(201, '1') }] }, /201 values/],
  ['forbidden', { from: 'orders', where: [is('email', 'not empty')] }, /flavor_view_customer_pii/],
  ['forbidden', { from: 'orders', where: [{ column: 'status', is: '=', other: 'city' }] }, /personal/],
  ['forbidden', { from: 'refunds', order_by: ['-order.last_name'] }, /personal/],
  ['forbidden', { from: 'orders', group_by: ['notes.text'] }, /personal/],
  ['forbidden', { from: 'orders', measures: ['distinct:user.email'] }, /personal/],
  ['forbidden', { from: 'orders', group_by: ['status'], having: [is('max:email', '>', 'm')] }, /personal/],
  ['forbidden', { from: 'customers', has: [{ link: 'orders', where: [is('phone', 'starts with', '+')] }] }, /personal/],
  ['forbidden', { from: 'order_lines', columns: ['product.cost'] }, /flavor_view_cost/],
  ['forbidden', { from: 'products', measures: ['sum:stock_cost'] }, /flavor_view_cost/],
])('%s: %j', async (code, question, message) =>
  expect(await store.masked.attempt('t/explore', question)).toMatchObject({
    code,
    message: expect.stringMatching(message),
  }),
);

test('a narrower tool has no other relations, and no links to them', async () => {
  const { relations } = await ask({ from: 'orders, order_fees', describe: true }, 't/narrow');
  expect(relations[0].links).toEqual(
    ['lines', 'coupons', 'fees', 'taxes'].map((name) => ({ name, to: `shop.order_${name}`, many: true })),
  );
  expect(relations[1].columns[3]).toEqual({
    name: 'total',
    type: 'money',
    class: 'plain',
    description: expect.stringContaining('Without tax'),
  });
  for (const question of [
    { from: 'site.users' },
    { from: 'orders', columns: ['user.role'] },
    { from: 'orders', has: [{ link: 'notes' }] },
  ])
    expect(await store.unmasked.attempt('t/narrow', question)).toMatchObject({
      code: 'invalid_input',
      message: expect.not.stringMatching(/: .*(users|notes)/),
    });
  expect((await ask({ columns: ['status'] }, 't/failed')).total).toBe(
    listed.filter(({ status }) => status === 'wc-failed').length,
  );
});

test('what has one plain meaning passes, and text stays text', async () => {
  const blanks = { any: [], having: null, group_by: '', order_by: [], date_basis: '' };
  const question = {
    ...blanks,
    from: 'Orders',
    columns: 'id, email',
    where: { column: 'is_counted', is: '=', value: false, values: [], other: '' },
  };
  expect((await ask(question)).rows[0]).toEqual({
    id: listed.find(({ status }) => /pending|failed|cancelled/.test(status))!.id,
    email: '[redacted]',
  });
  const titled = async (sign: string, value: string) =>
    (await ask({ from: 'products', where: [is('title', sign, value)] })).total;
  expect([
    await titled('=', 'salt & pepper set'),
    await titled('contains', '%'),
    await titled('contains', "' OR ''='"),
    await titled('contains', 'amp'),
  ]).toEqual([1, 0, 0, 1]);
});

test('a name is found as it is shown, however WordPress encoded it', async () => {
  const stored = '&#8220;Oil&#8221; &amp; salt &#8212; 2&#215;1&#8230;';
  await store.shop.sql(
    "INSERT INTO wp_posts SET ID = 7001, post_type = 'product', post_status = 'draft', post_title = ?",
    [stored],
  );
  const title = '“Oil” & salt — 2×1…';
  const { rows } = await ask({ from: 'products', columns: ['id', 'title'], where: [is('title', '=', title)] });
  expect(rows).toEqual([{ id: 7001, title }]);
  await store.shop.sql('DELETE FROM wp_posts WHERE ID = 7001');
});

test('an answer says what it leaves unsaid', async () => {
  const noticeOf = async (question: object) => (await ask(question)).notice;
  expect(await noticeOf({ from: 'order_lines', measures: ['sum:quantity'] })).toMatch(
    /Failed, cancelled.*order\.is_counted/,
  );
  expect(
    await noticeOf({ from: 'order_lines', measures: ['sum:quantity'], where: [is('order.is_counted', '=', true)] }),
  ).toBeUndefined();
  expect(await noticeOf({ from: 'orders', where: [is('status', '=', 'wc-completd')] })).toMatch(
    /nearest values are: "completed"/,
  );
  expect(
    await noticeOf({
      from: 'orders',
      measures: ['count'],
      has: [{ link: 'lines', where: [is('sku', '=', 'OIL500')] }],
    }),
  ).toMatch(/are: "OIL-500"/);
  expect(await noticeOf({ from: 'orders', where: [is('status', '=', 'completed'), is('id', '=', 1)] })).toBeUndefined();
  const counting = (more: object) => noticeOf({ from: 'orders', measures: ['count'], ...more });
  const among = (sign: string, ...values: string[]) => ({ where: [{ column: 'status', is: sign, values }] });
  for (const misspelt of [
    among('!=', 'canceled'),
    among('not in', 'failed', 'canceled'),
    among('in', 'completed', 'canceled'),
    { any: [is('status', '=', 'completed'), is('status', '=', 'canceled')] },
    { has_no: [{ link: 'lines', where: [is('order.status', '=', 'canceled')] }] },
  ])
    expect(await counting(misspelt)).toMatch(/^No row of shop\.orders has the status "canceled"\. [^"]+"cancelled"/);
  expect(await counting(among('not in', 'failed', 'cancelled'))).toBeUndefined();
  expect(await noticeOf({ from: 'users', where: [is('roles', 'contains', 'admin')] })).toMatch(/are: "administrator"/);
  expect(await noticeOf({ from: 'orders', columns: ['total'], per_page: 100 })).toMatch(/amounts are in EUR or USD/);
  expect(
    (await store.unmasked.call('t/explore', { from: 'orders', where: [is('email', '=', 'a@example.com')] })).notice,
  ).toBeUndefined();
  expect(await ask({ from: 'site.posts', columns: ['text', ' text', 'TEXT'] })).toMatchObject({
    rows: { length: 3 },
    total: 5,
    has_more: true,
    notice: expect.stringMatching(/are cut.*cut to 3 rows/),
  });
});

test('a list groups by its items, and links to each of them once', async () => {
  const counts = async (group: string) => (await ask({ from: 'workshops', group_by: [group] })).rows.map(Object.values);
  expect(await counts('topics')).toEqual([
    ['baking', 3],
    ['oil', 1],
    ['olives', 2],
    ['tea', 1],
    [null, 1],
  ]);
  expect(await counts('goods.title')).toEqual([
    ['Olive Oil 500 ml', 2],
    ['Olive Oil Tin 3 l', 1],
    ['Salt & Pepper Set', 1],
    [null, 5],
  ]);
  const salt = [{ link: 'goods', where: [is('sku', '=', 'SALT-SET')] }];
  expect([
    (await ask({ from: 'workshops', columns: ['id'], has: salt })).rows,
    (await ask({ from: 'workshops', has_no: salt })).total,
  ]).toEqual([[{ id: 701 }], 6]);
  expect((await ask({ from: 'site.posts', group_by: ['terms.name'] })).rows.map(Object.values)).toEqual([
    ['News', 2],
    [null, 3],
  ]);
});

test('a period can lie ahead, and bounds the sales', async () => {
  const next = today.add({ months: 1 }).toString().slice(0, 7);
  const starts = [-40, -12, 9, 21, 33, 55, 90].map((days) =>
    localOf(PLAN.now + days * 86_400)
      .toPlainDate()
      .toString(),
  );
  const during = async (period: string) =>
    (await ask({ from: 'workshops', where: [is('starts_at', 'during', period)] })).total;
  expect([await during('next_month'), await during('this_year')]).toEqual(
    [next, String(today.year)].map((start) => starts.filter((day) => day.startsWith(start)).length),
  );
  const [from, to] = [60, 20].map((days) => today.subtract({ days }).toString());
  const { rows } = await ask({
    from: 'sales',
    measures: ['sum:net_sales'],
    where: [is('day', '>=', from), is('at', '<=', to)],
    date_basis: 'paid',
  });
  expect(cents(rows[0]['sum:net_sales'])).toBe(between(from!, to!).reduce((sum, { net }) => sum + net, 0));
});

test('the audit entry names the relations and no value, and the answer goes out as CSV', async () => {
  await ask({ from: 'order_lines', columns: ['order.email'], where: [is('sku', '=', 'HONEY-THY')] });
  expect(store.server.log('execute').at(-1).relations).toEqual(['shop.order_lines', 'shop.orders']);
  expect(store.server.logText()).not.toContain('HONEY');
  const question = JSON.stringify({
    from: 'site.posts',
    group_by: ['author.role', 'type'],
    measures: ['count', 'max:id'],
  });
  const { stdout } = await cli(store.server.folder, [
    'call',
    't/explore',
    question,
    '--user',
    'admin',
    '--format',
    'csv',
  ]);
  expect(stdout.trim().split(/\r?\n/)).toEqual([
    'author.role,type,count,max:id',
    'administrator,page,3,502',
    'administrator,post,2,504',
  ]);
});

test("the hub lists every shop's relations, and asks each", async () => {
  const plain = await generateShop({ orders: 1 });
  await plain.setOption('active_plugins', serialize([]));
  const shops = { blog: entryOf(plain), store: entryOf(store.shop) };
  const agent = await overStdio(project({ 'config.yaml': { shops }, ...exploring() }));
  const { tools } = await agent.client.listTools();
  expect(tools.find(({ name }) => name === 't-explore')!.description!.match(/^(site\.users|shop\.orders)/gm)).toEqual([
    'site.users',
    'shop.orders',
  ]);
  expect((await agent.call('t/explore', { shop: '*', from: 'orders', measures: ['count'] })).shops).toMatchObject([
    {
      shop: 'blog',
      error: { code: 'invalid_input', message: expect.stringContaining('The plugin woocommerce is not active.') },
    },
    { shop: 'store', result: { rows: [{ count: listed.length }] } },
  ]);
});
