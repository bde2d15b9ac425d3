import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ability, object, sqlAbility } from '../support/abilities.js';
import { endpointOf, entryOf, outcomesOf, overStdio } from '../support/agency.js';
import { cli, project, serve, stopLater, write, type Server } from '../support/cli.js';
import { connect, post, statusOf, type Agent } from '../support/client.js';
import { startProxy } from '../support/proxy.js';
import { ADMIN, DPO, generateShop, READER_PASSWORD, type Shop } from '../support/shop.js';
import { freePort } from '../support/wait.js';

/** These two are 25 hours apart, so they never have the same day. */
const ZONES = { east: 'Pacific/Kiritimati', west: 'Pacific/Pago_Pago' };
const LIMITS = { per_minute: 1000 };
let east: Shop, west: Shop;

beforeAll(async () => {
  [east, west] = await Promise.all([
    generateShop({ orders: 40, days: 4 }),
    generateShop({ seed: 2, orders: 40, days: 4 }),
  ]);
  await east.setOption('timezone_string', ZONES.east);
  await west.setOption('timezone_string', ZONES.west);
  await west.setOption('woocommerce_currency', 'CAD');
  await west.sql("UPDATE wp_wc_orders SET currency = 'CAD'");
});

const yesterdayIn = (timeZone: string) => new Date(Date.now() - 86_400_000).toLocaleDateString('sv', { timeZone });

describe('over HTTP', () => {
  let server: Server, masked: Agent, unmasked: Agent;
  const shopOf = async (name: string, account = DPO) => {
    const agent = await connect(endpointOf(server, name), account);
    onTestFinished(agent.close);
    return agent;
  };

  beforeAll(async () => {
    const config = {
      limits: { ...LIMITS, max_result_bytes: 40_000 },
      hub: { shop: 'east', users: ['Admin', 'dpo'] },
      metrics: { port: 0 },
      audit: { stdout: true },
      shops: {
        west: entryOf(west, { abilities: { allow: ['*', '!flavor/coupons-query'] } }),
        east: entryOf(east),
        shy: entryOf(east, {}, ADMIN),
        outside: { database: { url: east.url } },
      },
    };
    const text = { type: 'string' };
    const folder = project({
      'config.yaml': config,
      ...ability('own', 'async () => ({})', { input_schema: object({ shop: text }) }),
      ...ability('big', "async (_, { site }) => ({ text: 'x'.repeat(site.currency === 'CAD' ? 39_000 : 2000) })"),
      ...ability('refs', 'async () => ({ one: 1 })', {
        output_schema: object({ one: { $ref: '#/$defs/count' } }, { $defs: { count: { type: 'integer' } } }),
      }),
      ...sqlAbility('mails', 'SELECT email FROM {{shop.orders}}', { email: text }, { pii_fields: ['email'] }),
      ...sqlAbility(
        'buyers',
        "SELECT COUNT(*) AS n FROM {{shop.orders}} WHERE email LIKE '%@%'",
        {
          n: { type: 'integer' },
        },
        { capability: 'flavor_view_customer_pii' },
      ),
    });
    server = await serve(folder);
    [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
  });
  afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

  test('each tool is listed once, with a required shop', async () => {
    const { tools } = await masked.client.listTools();
    const own = await (await shopOf('east', ADMIN)).tools();
    expect(tools.map(({ name }) => name).toSorted()).toEqual(
      ['flavor-shops-list', ...own.filter((name) => name !== 't-own')].toSorted(),
    );
    for (const { inputSchema } of tools.slice(1)) expect(inputSchema.required).toContain('shop');
    expect(server.log('register').filter(({ slug }) => slug === 'flavor/site-info')).toHaveLength(1);
    expect((await masked.call('t/refs', { shop: 'east' })).shops).toEqual([{ shop: 'east', result: { one: 1 } }]);
    expect((await masked.call('shops-list')).shops).toEqual(
      [
        ['west', 'CAD', ZONES.west],
        ['east', 'EUR', ZONES.east],
        ['shy', 'EUR', ZONES.east],
      ].map(([name, currency, timezone]) => ({ name, url: 'https://shop.example', currency, timezone, answers: true })),
    );
  });

  test("one call gives each shop's own yesterday in its own currency", async () => {
    const { shops } = await unmasked.call('sales-report', { shop: '*', period: 'yesterday' });
    expect(shops.map(({ shop }: any) => shop)).toEqual(['west', 'east', 'shy']);
    for (const [index, name, currency] of [
      [0, 'west', 'CAD'],
      [1, 'east', 'EUR'],
    ] as const) {
      const { result } = shops[index];
      expect(result.period.date_from).toBe(yesterdayIn(ZONES[name]));
      expect(result.totals.map((total: any) => total.currency)).toContain(currency);
      expect(result).toEqual(await (await shopOf(name)).call('sales-report', { period: 'yesterday' }));
    }
  });

  test('a client with the viewer is told how to draw the parts', async () => {
    const ask = async (method: string, params: object): Promise<any> =>
      (await post(server.url, ADMIN, { jsonrpc: '2.0', id: 1, method, params }, { 'Mcp-Session-Id': 'any.ui' })).json();
    for (const { _meta } of (await ask('tools/list', {})).result.tools) expect(_meta.ui.resourceUri).toMatch(/^ui:/);
    const { result } = await ask('tools/call', { name: 'flavor-sales-report', arguments: { shop: '*' } });
    expect(result._meta['flavor-mcp/drawing']).toMatchObject({ title: 'Sales report', view: { rows: 'rows' } });
  });

  test('shop takes names in any plain form, and refuses the rest', async () => {
    for (const shop of ['east, West', ['east', 'west'], '["west","east"]', 'west,east,west'])
      expect(outcomesOf(await masked.call('site-info', { shop }))).toEqual(['west answered', 'east answered']);
    for (const shop of [undefined, '', 7, 'outside', '../east', 'est'])
      expect(await masked.attempt('site-info', { shop })).toMatchObject({
        code: 'invalid_input',
        message: expect.stringContaining('west, east, shy'),
      });
    expect(outcomesOf(await masked.call('coupons-query', { shop: '*' }))).toEqual(['east answered', 'shy answered']);
    expect(outcomesOf(await masked.call('coupons-query', { shop: 'west,east' }))).toEqual([
      'west not_found',
      'east answered',
    ]);
    expect(outcomesOf(await masked.call('site-info', { shop: 'east', nope: 1 }))).toEqual(['east invalid_input']);
    await expect(masked.attempt('t/own', { shop: 'east' })).rejects.toThrow('not available');
  });

  test('the size limit is for the whole result, and the largest part gives way', async () => {
    expect(outcomesOf(await masked.call('t/big', { shop: 'west' }))).toEqual(['west answered']);
    expect(outcomesOf(await masked.call('t/big', { shop: '*' }))).toEqual([
      'west internal_error',
      'east answered',
      'shy answered',
    ]);
  });

  test('personal data and cost need both users, in searches and SQL too', async () => {
    const ask = async (agent: Agent, shop: string, name: string, input: object = {}) => {
      const [{ result, error }] = (await agent.call(name, { shop, ...input })).shops;
      return result ?? error;
    };
    const [{ billing_email: email }] = await west.sql(
      "SELECT billing_email FROM wp_wc_orders WHERE billing_email <> ''",
    );
    const fragment = { search: email.slice(0, -3) };
    const before = server.log('pii_unmask').length;
    const ofMaskedUser = await shopOf('west', ADMIN);
    for (const [name, input] of [
      ['orders-query', {}],
      ['orders-query', fragment],
      ['customers-query', fragment],
      ['t/mails', {}],
    ] as const)
      expect(await ask(masked, 'west', name, input)).toEqual(await ofMaskedUser.attempt(name, input));
    expect((await ask(masked, 'west', 'orders-query', fragment)).orders).toEqual([]);
    expect(JSON.stringify(await ask(unmasked, 'shy', 'orders-query'))).toContain('[redacted]');
    expect(JSON.stringify(await ask(masked, 'west', 'orders-query'))).not.toContain('@');
    for (const name of ['profit-report', 't/buyers'])
      expect(await ask(masked, 'west', name)).toMatchObject({ code: 'forbidden' });
    expect(server.log('pii_unmask')).toHaveLength(before);

    expect(JSON.stringify(await ask(unmasked, 'west', 'orders-query', fragment))).toContain(email);
    expect((await ask(unmasked, 'west', 't/buyers')).rows[0].n).toBeGreaterThan(0);
    expect(await ask(unmasked, 'west', 'profit-report')).toHaveProperty('totals');
    expect(server.log('execute')).toContainEqual(
      expect.objectContaining({ shop: 'west', slug: 't/buyers', user_id: 2, hub_shop: 'east', hub_user_id: 1 }),
    );
  });

  test('metrics count by shop, slug and outcome, and name nobody', async () => {
    await unmasked.call('refunds-query', { shop: 'west' });
    await unmasked.call('order-get', { shop: 'east', id: 1000 });
    await statusOf(endpointOf(server, 'west'), { login: 'stranger', password: 'wrong' });
    const text = await (await fetch(/http:\S+\/metrics/.exec(server.output.stderr)![0])).text();
    for (const line of [
      'calls_total{shop="west",slug="flavor/refunds-query",outcome="success"} 1',
      'call_duration_seconds_count{shop="west",slug="flavor/refunds-query"} 1',
      'unmaskings_total{shop="east",slug="flavor/order-get"} 1',
      'refused_sign_ins_total{shop="west",reason="invalid_credentials"} 1',
      'pool_connections{shop="west",state="idle"}',
      'database_up{shop="outside"} 1',
    ])
      expect(text).toContain(`flavor_mcp_${line}`);
    expect(text).not.toMatch(/stranger|dpo|admin/);
    expect((await fetch(`${server.origin}/metrics`)).status).toBe(404);
    await expect.poll(() => server.output.stdout.replaceAll(/^http.*\n/gm, '')).toBe(server.logText());
  });

  test('the commands take --shop, and no secret shows anywhere', async () => {
    const run = (...args: string[]) => cli(server.folder, args);
    const results = await Promise.all([
      run('list'),
      run('doctor'),
      run('call', 'flavor/site-info', '--user', 'admin', '--shop', 'west'),
      run('call', 'flavor/site-info', '--user', 'admin'),
      run('test', '--shop', 'est'),
      run('audit', '--shop', 'west', '--user', 'dpo', '--format', 'json'),
    ]);
    const [list, doctor, called, unnamed, misspelt, audit] = results;
    expect(list.stdout).toMatch(/t\/own .*Not in the hub\. It has its own "shop" input[^]*\noutside\n[^]*no "sign_in"/);
    expect(doctor.stdout).toMatch(/\nwest\n[^]*\neast\n[^]*Whoever administers east[^]*\noutside\n[^]*0 errors/);
    expect(JSON.parse(called.stdout).currency).toBe('CAD');
    expect(unnamed).toMatchObject({ code: 2, stderr: expect.stringContaining('west, east, shy, outside') });
    expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean') });
    expect(new Set(audit.stdout.match(/"shop":"\w+"/g))).toEqual(new Set(['"shop":"west"']));
    const all = JSON.stringify([results, server.output, server.logText()]);
    for (const secret of [READER_PASSWORD, DPO.password, ADMIN.password]) expect(all).not.toContain(secret);
  });
});

test('over stdio, a shop that is down, frozen or misconfigured costs only its own part, at the start too', async () => {
  const [down, frozen] = [await startProxy(east.port), await startProxy(east.port)];
  [down.isDown, frozen.isFrozen] = [true, true];
  const through = ({ port }: { port: number }) => entryOf({ url: east.url.replace(`:${east.port}/`, `:${port}/`) });
  const shops = {
    down: through(down),
    frozen: through(frozen),
    typo: entryOf(east, { limts: {} }),
    unset: entryOf({ url: '${NOT_SET_ANYWHERE}' }),
    revoked: entryOf(east, {}, { login: 'dpo', password: 'revoked' }),
    west: entryOf(west),
  };
  const folder = project({ 'config.yaml': { limits: LIMITS, audit: { stdout: true }, shops } });
  const hub = await overStdio(folder);
  const heard: unknown[] = [];
  hub.client.onerror = (error) => heard.push(error);
  const answer = await hub.call('orders-query', { shop: '*', per_page: 3 });
  const away = ['down', 'frozen', 'typo', 'unset'].map((name) => `${name} database_unavailable`);
  expect(outcomesOf(answer)).toEqual([...away, 'revoked forbidden', 'west answered']);
  expect(JSON.stringify(answer.shops.at(-1))).toContain('@');
  expect((await hub.call('shops-list')).shops.filter(({ answers }: any) => answers)).toMatchObject([{ name: 'west' }]);

  [down.isDown, frozen.isFrozen] = [false, false];
  await expect
    .poll(async () => outcomesOf(await hub.call('site-info', { shop: 'down,frozen' })))
    .toEqual(['down answered', 'frozen answered']);
  expect(heard).toEqual([]);
  expect(await cli(folder, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /shops\.typo\.limts[^]*NOT_SET_ANYWHERE[^]*refused its "sign_in"[^]*\nwest\nok[^]*3 errors/,
    ),
  });
});

test('shops and hub users come and go with no restart, and a broken save changes nothing', async () => {
  const config = (shops: object, users = ['admin']) => ({
    'config.yaml': { limits: LIMITS, hub: { shop: 'east', users }, shops },
  });
  const first = { east: entryOf(east, { abilities: { allow: ['flavor/site-info'] } }) };
  const server = stopLater(await serve(project(config(first))));
  const hub = await connect(server.url, ADMIN);
  onTestFinished(hub.close);
  expect([await statusOf(server.url, DPO), await statusOf(endpointOf(server, 'west'), ADMIN)]).toEqual([403, 404]);

  write(server.folder, { ...ability('extra', 'async () => ({})', {}, 'more') });
  write(server.folder, config({ ...first, west: entryOf(west, { abilities: { dirs: ['more'] } }) }, ['admin', 'dpo']));
  await expect.poll(() => statusOf(endpointOf(server, 'west'), ADMIN)).toBe(200);
  await expect.poll(() => hub.heard.listChanged).toBeGreaterThan(0);
  expect(outcomesOf(await hub.call('t/extra', { shop: '*' }))).toEqual(['west answered']);
  expect(await statusOf(server.url, DPO)).toBe(200);

  write(server.folder, { 'config.yaml': 'shops: [' });
  await expect.poll(() => server.output.stderr).toContain('The config was not reloaded');
  expect(await statusOf(endpointOf(server, 'west'), ADMIN)).toBe(200);

  const before = new Set((await west.processes()).map(({ id }) => id));
  write(server.folder, config(first));
  await expect.poll(() => statusOf(endpointOf(server, 'west'), ADMIN)).toBe(404);
  await expect.poll(async () => [before.size > 0, await west.processes()]).toEqual([true, []]);
  expect(await hub.tools()).toEqual(['flavor-shops-list', 'flavor-site-info']);
  expect(await statusOf(server.url, DPO)).toBe(403);
});

test('connect names each entry after its shop, and its stdio form works from any folder', async () => {
  const port = await freePort();
  const folder = project({ 'config.yaml': { server: { port }, shops: { east: entryOf(east), west: entryOf(west) } } });
  const env = { FLAVOR_MCP_USER: ADMIN.login, FLAVOR_MCP_PASSWORD: ADMIN.password };
  const printed = async (...args: string[]) =>
    JSON.parse((await cli(folder, ['connect', 'cursor', ...args], env)).stdout).mcpServers;
  const url = endpointOf({ origin: `http://127.0.0.1:${port}` }, 'west');
  expect(await printed('--shop', 'west')).toMatchObject({ west: { url } });
  expect(await printed('--shop', 'west', '--name', 'mine')).toMatchObject({ mine: { url } });
  for (const args of [['cursor'], ['cursor', '--stdio', '--name', 'a]\nb'], ['chatgpt', '--stdio']])
    expect((await cli(folder, ['connect', ...args])).code).toBe(2);

  const launch = ({ command, args, env: own }: any) => overStdio(project(), command, args, own);
  const { flavor } = await printed('--stdio');
  expect(flavor.env).toEqual({});
  expect(outcomesOf(await (await launch(flavor)).call('site-info', { shop: '*' }))).toEqual([
    'east answered',
    'west answered',
  ]);
  const one = await launch((await printed('--stdio', '--shop', 'west')).west);
  expect((await one.call('site-info')).currency).toBe('CAD');
});
