import { afterAll, beforeAll, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { entryOf, overStdio } from '../support/agency.js';
import { project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

const PLUGINS = '_site_transient_update_plugins';
let shop: Shop, cached: Shop, server: Server, agent: Agent;

beforeAll(async () => {
  [shop, cached] = await Promise.all([generateShop({ orders: 5 }), generateShop({ orders: 5, storage: 'posts' })]);
  await cached.sql("DELETE FROM wp_options WHERE option_name LIKE '%transient%'");
  server = await serve(project({ 'config.yaml': shop.config() }));
  agent = await connect(server.url, ADMIN);
});
afterAll(async () => {
  await agent?.close();
  await server?.stop();
});

const health = (sections: unknown) => agent.call('site-health', { sections });

test('one call of the hub tells which of twenty sites need attention, in under 4,000 tokens', async () => {
  const shops = Array.from({ length: 20 }, (_, index) => [`site-${index}`, entryOf(index % 2 ? cached : shop)]);
  const hub = await overStdio(project({ 'config.yaml': { shops: Object.fromEntries(shops) } }));
  const answer = await hub.call('site-health', { shop: '*', sections: 'summary' });
  expect(JSON.stringify(answer).length / 3).toBeLessThan(4000);
  const resultOf = (name: string) => answer.shops.find((one: any) => one.shop === name).result;
  const jobs = { failed_jobs: 4, overdue_jobs: 1, overdue_cron: 1 };
  expect([answer.shops.length, resultOf('site-0'), resultOf('site-1')]).toEqual([
    20,
    { summary: { updates: ['fluent-crm'], ...jobs } },
    { summary: { updates: null, ...jobs }, notice: expect.stringMatching(/Cannot tell.*object cache/) },
  ]);
});

test('only the sections that are named come, and an unknown one is told', async () => {
  expect(await health(['Settings', 'backups'])).toEqual({
    settings: { hidden_from_search: false, open_registration: false, default_role: 'customer', administrators: 2 },
    backups: null,
    notice: expect.stringContaining('There is no section backups'),
  });
});

test.each([
  ['broken', 'O:8:"stdClass":2:{s:12:"last_checked";i:1;s:99:"response";}'],
  ['unanswered', serialize({ last_checked: Math.floor(Date.now() / 1000) })],
])('an update check or a schedule that is %s is unknown, and not fine', async (_, value) => {
  await shop.setOption(PLUGINS, value);
  await shop.setOption('cron', 'a:2:{i:1;s:5:"x";}');
  expect(await health('summary,software,jobs')).toMatchObject({
    summary: { updates: null, overdue_cron: null },
    software: { plugins: null, wordpress: { version: '6.9', update: null } },
    jobs: { overdue_cron: null, failed: [{ hook: 'woocommerce_deliver_webhook_async', count: 3 }, { count: 1 }] },
    notice: expect.stringMatching(/updates of plugins.*WP-Cron/),
  });
});

test('an old check, and a plugin that it left out, are told', async () => {
  await shop.setOption(PLUGINS, serialize({ last_checked: 1_700_000_000, response: [] }));
  expect((await health('software')).notice).toMatch(/Cannot tell the updates of fluent-crm.*check is old/);
});

test("no address or token comes from an option's name, and another site's tables are left out", async () => {
  const token = '9f86d081884c7d659a2feaa0c55ad015';
  const names = [
    'acme_optin_ann_lee@example.org',
    'acme_optin_bo_ek%40example.org',
    `acme_job_${token}`,
    '_transient_try_ann',
  ];
  for (const [index, name] of names.entries()) await shop.setOption(name, 'x'.repeat(50_000 - index));
  await shop.sql(`CREATE TABLE wp_copy_options LIKE wp_options; CREATE TABLE wp_copy_postmeta LIKE wp_postmeta;
    INSERT INTO wp_copy_options SELECT * FROM wp_options; ANALYZE TABLE wp_copy_options`);
  const { database } = await health('database');
  expect(database.largest_options.slice(0, 3)).toEqual([
    { name: 'acme_optin_*', bytes: 99_999 },
    { name: 'acme_job_*', bytes: 49_998 },
    { name: '_transient_try_*', bytes: 49_997 },
  ]);
  expect(database.tables.filter(({ name }: any) => !name.includes('copy'))).toHaveLength(10);
});

test("the shop's setup, with none of its keys", async () => {
  const settings = {
    stripe: { enabled: 'yes', testmode: 'yes', secret_key: 'sk_test_hunter2' },
    cod: { enabled: 'no', title: 'Cash' },
    new_order: { enabled: 'yes', email_type: 'html', recipient: 'ann@example.org' },
    flat_rate_2: { enabled: 'yes' },
  };
  for (const [id, value] of Object.entries(settings))
    await shop.setOption(`woocommerce_${id}_settings`, serialize(value));
  await shop.setOption('woocommerce_coming_soon', 'yes');
  await shop.sql(`
    CREATE TABLE wp_wc_webhooks AS SELECT 1 AS webhook_id, 'order.created' AS topic, 'disabled' AS status, 6 AS failure_count, 'hunter2' AS secret;
    CREATE TABLE wp_woocommerce_api_keys AS SELECT 'read' AS permissions UNION ALL SELECT 'read' UNION ALL SELECT 'read_write';
    CREATE TABLE wp_woocommerce_shipping_zones AS SELECT 1 AS zone_id, 'Near &amp; far' AS zone_name, 0 AS zone_order;
    CREATE TABLE wp_woocommerce_shipping_zone_methods AS SELECT 0 AS zone_id, 'flat_rate' AS method_id, 1 AS method_order, 1 AS is_enabled`);
  await expect
    .poll(async () => (await health('shop')).shop, { timeout: 5000 })
    .toEqual({
      order_storage: 'hpos',
      order_sync: false,
      stores_in_step: false,
      gateways: [
        { id: 'cod', enabled: false, test_mode: null },
        { id: 'stripe', enabled: true, test_mode: true },
      ],
      shipping_zones: [
        { name: 'Near & far', methods: [] },
        { name: 'Rest of the world', methods: [{ id: 'flat_rate', enabled: true }] },
      ],
      webhooks: [{ topic: 'order.created', status: 'disabled', failures: 6 }],
      api_keys: { read: 2, write: 0, read_write: 1 },
      coming_soon: true,
    });

  const isInStep = async () => (await health('shop')).shop.stores_in_step;
  await shop.sql(
    'REPLACE INTO wp_posts (ID, post_type, post_modified_gmt) SELECT id, type, date_updated_gmt FROM wp_wc_orders',
  );
  expect(await isInStep()).toBe(true);
  await shop.sql('UPDATE wp_wc_orders SET date_updated_gmt = date_updated_gmt + INTERVAL 1 HOUR LIMIT 1');
  expect(await isInStep()).toBe(false);
});
