import { afterEach, describe, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { ability } from '../support/abilities.js';
import { cli, project, serve, type Files, type Server } from '../support/cli.js';
import { connect, post, statusOf } from '../support/client.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';
import { settle } from '../support/wait.js';

const servers: Server[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.stop())));

async function setUp(config: object = {}) {
  const shop = await generateShop({ orders: 5 });
  const server = await serve(project({ 'config.yaml': shop.config(config) }));
  servers.push(server);
  const setMeta = (id: number, key: string, value: object) =>
    shop.sql('UPDATE wp_usermeta SET meta_value = ? WHERE user_id = ? AND meta_key = ?', [serialize(value), id, key]);
  return { shop, server, setMeta };
}

describe('a change in WordPress takes effect within 2 seconds', () => {
  test('a revoked password and a removed role', async () => {
    const { server, setMeta } = await setUp();
    expect([await statusOf(server.url, ADMIN), await statusOf(server.url, DPO)]).toEqual([200, 200]);
    await setMeta(1, '_application_passwords', []);
    await setMeta(2, 'wp_capabilities', { customer: true });
    await settle();
    expect([await statusOf(server.url, ADMIN), await statusOf(server.url, DPO)]).toEqual([401, 403]);
  });

  test('a plugin deactivated, of which clients hear, and AI access switched off', async () => {
    const { shop, server } = await setUp({ ai_access: true });
    const agent = await connect(server.url, ADMIN);
    await shop.setOption('active_plugins', serialize([]));
    await settle();
    expect(await agent.tools()).toEqual(['flavor-content-query', 'flavor-site-health', 'flavor-site-info']);
    await expect.poll(() => agent.heard.listChanged).toBe(1);
    await agent.close();

    await shop.setOption('flavor_core_ai_mcp_enabled', '0');
    await settle();
    const response = await post(server.url, ADMIN);
    expect([response.status, await response.text()]).toEqual([
      403,
      expect.stringContaining('flavor_core_ai_mcp_enabled'),
    ]);
  });
});

test('each form of stored hash signs in', async () => {
  const { server, setMeta } = await setUp();
  const hashes = [
    '$generic$F6W18u0QEytvRVb59DemVWRxyTxU6vg_VK0s_f-h',
    'a5d1f2615aea6d4d1db15b92046dc816',
    '$wp$2y$10$o8fIPBTZRvovMT4xPg0YnOKcEeIuZ/eN6EcfBYyQH6kB5zL3Hi3jC',
    '$P$BvS.rJSu3G/MP73AU26Rt2QM6uVyL7.',
    '$2y$10$k.kEBKw5kJnIEnCjA.GuQuCR0H2bl1JKZ4Mv1ghcPsIM5kXaC1AxC',
  ];
  for (const [index, hash] of hashes.entries()) {
    await setMeta(1, '_application_passwords', { 3: { name: 'Αθήνα";', password: hash } });
    // Each spelling is new to the server, so each is hashed.
    const password = `abcd EFGH 1234 ijkl MNOP 5678${'-'.repeat(index)}`;
    expect(
      [
        await statusOf(server.url, { login: 'admin', password }),
        await statusOf(server.url, { login: 'admin', password: `x${password}` }),
      ],
      hash,
    ).toEqual([200, 401]);
  }
});

test('wrong passwords are limited by the true address, and right ones from before still pass', async () => {
  const { server } = await setUp({ server: { trust_proxy: 1 }, limits: { failed_logins_per_minute: 5 } });
  const from = (address: string) => ({
    'X-Forwarded-For': `198.51.100.${Math.floor(Math.random() * 200)}, ${address}`,
  });
  expect(await statusOf(server.url, ADMIN, from('192.0.2.1'))).toBe(200);
  const statuses = await Promise.all(
    Array.from({ length: 30 }, (_, index) =>
      statusOf(server.url, { login: 'typed-login', password: `guess${index}` }, from('192.0.2.1')),
    ),
  );
  expect(statuses.toSorted()).toEqual([...Array(5).fill(401), ...Array(25).fill(429)]);
  expect([
    await statusOf(server.url, ADMIN, from('192.0.2.1')),
    await statusOf(server.url, DPO, from('192.0.2.1')),
    await statusOf(server.url, DPO, from('192.0.2.2')),
  ]).toEqual([200, 429, 200]);

  await server.stop();
  expect(
    server
      .log('transport')
      .filter(({ event }) => event === 'sign_in_refused')
      .map(({ count }) => count),
  ).toEqual([1, 30]);
  expect(server.logText()).not.toMatch(/typed-login|guess/);
});

describe('availability', () => {
  async function reasons(config: object, options: Record<string, string> = {}, files: Files = {}) {
    const shop = await generateShop({ orders: 1 });
    await shop.sql("DELETE FROM wp_options WHERE option_name = 'flavor_core_ai_mcp_enabled'");
    for (const [name, value] of Object.entries(options)) await shop.setOption(name, value);
    const { stdout } = await cli(project({ 'config.yaml': shop.config({ ai_access: true, ...config }), ...files }), [
      'list',
      '--format',
      'json',
    ]);
    return Object.fromEntries(JSON.parse(stdout).abilities.map(({ slug, reason }: any) => [slug, reason]));
  }
  const license = { option: 'licence', tiers: { basic: ['flavor/site-*'] } };

  test.each([
    [{ ai_access: 'site' }, {}, 'has no option'],
    [{ ai_access: false }, { flavor_core_ai_mcp_enabled: '1' }, 'ai_access: false'],
    [{ license }, {}, 'is missing'],
    [{ license }, { licence: serialize({ status: 'revoked', tier: 'basic' }) }, 'status other than'],
    [{ license }, { licence: serialize({ status: 'valid', expires: '2020-01-01', tier: 'basic' }) }, 'has expired'],
    [{ abilities: { allow: ['*-query'] } }, {}, 'abilities.allow'],
  ])('%j with %j is off: %s', async (config, options, reason) => {
    expect((await reasons(config, options))['flavor/site-info']).toContain(reason);
  });

  test('a tier has its own abilities', async () => {
    const found = await reasons(
      { license },
      { licence: serialize({ status: 'active', expires: 4_000_000_000, tier: 'basic' }) },
    );
    expect(found).toMatchObject({
      'flavor/site-info': null,
      'flavor/order-get': expect.stringContaining('tier "basic"'),
    });
  });

  test('the owning theme, and each kind of requirement', async () => {
    const needing = (name: string, requires: object) => ability(name, '() => ({})', { requires });
    const found = await reasons(
      {},
      { stylesheet: 'child', template: 'flavor-starter' },
      {
        ...ability('themed', '() => ({})', {}, 'abilities.d/theme'),
        ...needing('met', {
          plugins: ['woocommerce'],
          any_plugin: ['none', 'fluent-crm'],
          theme: 'child',
          tables: ['posts'],
          order_storage: 'hpos',
        }),
        ...needing('plugin', { plugins: ['woocommerce', 'none'] }),
        ...needing('table', { tables: ['none'] }),
        ...needing('store', { order_storage: 'posts' }),
      },
    );
    expect(found).toMatchObject({
      't/themed': null,
      't/met': null,
      't/plugin': 'The plugin none is not active.',
      't/table': 'The table wp_none does not exist.',
      't/store': expect.stringContaining('uses hpos'),
    });
  });

  test('the config can put abilities within reach of a role that cannot write', async () => {
    const { server, setMeta } = await setUp({
      server: { capability: 'view_shop' },
      abilities: { capabilities: { 'flavor/*-query': 'view_shop', 'flavor/customers-query': 'list_users' } },
    });
    await setMeta(1, 'wp_capabilities', { view_shop: true });
    const agent = await connect(server.url, ADMIN);
    expect(await agent.tools()).toEqual(
      'content coupons invoices orders products refunds reviews stock subscriptions'
        .split(' ')
        .map((name) => `flavor-${name}-query`),
    );
    await agent.close();
  });
});
