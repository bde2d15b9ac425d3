import { beforeAll, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { sqlAbility } from '../support/abilities.js';
import { cli, project, serve, stopLater } from '../support/cli.js';
import { rawCall, statusOf } from '../support/client.js';
import { flowOn, PUBLIC } from '../support/oauth.js';
import { ADMIN, DPO, generateShop, READER_PASSWORD, type Shop } from '../support/shop.js';

let site: Shop, network: Shop;
beforeAll(async () => {
  [site, network] = await Promise.all([generateShop({ orders: 1 }), generateShop({ orders: 1 })]);
  await site.sql(`CREATE TABLE shared_users AS SELECT * FROM wp_users WHERE ID = 2;
    CREATE TABLE shared_meta AS SELECT * FROM wp_usermeta WHERE user_id = 2`);
  // Neither user has a role, so only a super admin gets in.
  await network.sql(
    `ALTER TABLE wp_users ADD spam INT DEFAULT 0, ADD deleted INT DEFAULT 0;
     DELETE FROM wp_usermeta WHERE meta_key = 'wp_capabilities';
     CREATE TABLE wp_blogs AS SELECT 1 AS blog_id, 1 AS site_id, 0 AS deleted, 0 AS archived, 0 AS spam;
     CREATE TABLE wp_sitemeta (meta_id SERIAL, site_id INT, meta_key TEXT, meta_value TEXT);
     INSERT INTO wp_sitemeta (site_id, meta_key, meta_value) VALUES (1, 'site_admins', ?), (1, 'using_application_passwords', 1)`,
    [serialize(['admin'])],
  );
});

const projectOf = ({ database, port }: Shop, php: string, config: any = {}) =>
  project({
    'wp-config.php': `<?php define('DB_NAME', '${database}'); define('DB_USER', 'reader'); $table_prefix = 'wp_';
      define('DB_PASSWORD', '${READER_PASSWORD}'); define('DB_HOST', '127.0.0.1:${port}'); ${php}`,
    'config.yaml': { ...config, database: { wp_config: 'wp-config.php', ...config.database } },
    ...sqlAbility(
      'people',
      'SELECT COUNT(*) AS n FROM {{users}}',
      { n: { type: 'integer' } },
      { requires: { tables: ['users'] } },
    ),
  });
const start = async (...given: Parameters<typeof projectOf>) => stopLater(await serve(projectOf(...given)));
const statuses = ({ url }: { url: string }) => Promise.all([statusOf(url, ADMIN), statusOf(url, DPO)]);

test.each([
  ['', {}, [200, 403]],
  ["$super_admins = array('dpo');", {}, [403, 200]],
  ["$GLOBALS['super_admins'] = []; $super_admins[] = 'dpo';", {}, [403, 200]],
  ['$super_admins = admins();', {}, [403, 403]],
  ['$super_admins = admins();', { database: { super_admins: ['dpo'] } }, [403, 200]],
  ["define('PRIMARY_NETWORK_ID', 2);", {}, [401, 401]],
  ["define('DISALLOW_FILE_MODS', true);", { server: { capability: 'install_plugins' } }, [403, 403]],
])('on a network, %j with %j lets admin and dpo in as %j', async (php, config, expected) => {
  expect(await statuses(await start(network, php, config))).toEqual(expected);
});

test('$wp_user_roles replaces the stored roles', async () => {
  const php = "$wp_user_roles = ['administrator' => ['name' => 'A', 'capabilities' => ['read_shop' => true]]];";
  expect(await statuses(await start(site, php))).toEqual([403, 403]);
  expect(await statuses(await start(site, php, { server: { capability: 'read_shop' } }))).toEqual([200, 200]);
});

test('custom user tables decide who signs in, and one that cannot be worked out stops the start', async () => {
  const server = await start(
    site,
    "define('CUSTOM_USER_TABLE', 'shared_users'); define('CUSTOM_USER_META_TABLE', 'shared_meta');",
  );
  expect([await statuses(server), (await rawCall(server.url, DPO, 't-people')).rows]).toEqual([[401, 200], [{ n: 1 }]]);
  expect(await cli(projectOf(site, "define('CUSTOM_USER_TABLE', table());"), ['serve'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/CUSTOM_USER_TABLE.*database\.users_table/),
  });
  const missing = await cli(projectOf(site, "define('CUSTOM_USER_TABLE', 'gone');"), ['serve']);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining('has no table gone') });
});

test('on a staging copy, people are sent to WP_SITEURL and agents are told WP_HOME', async () => {
  const php =
    "define('WP_HOME', 'http://staging.example/'); define('WP_SITEURL', WP_HOME . 'wp'); define('FORCE_SSL_ADMIN', true);";
  const server = await start(site, php, { server: { public_url: PUBLIC }, oauth: { enabled: true } });
  const { state, cookie } = await flowOn(server).begin();
  const reply = await flowOn(server).form('consent', { state, choice: 'wordpress' }, cookie);
  expect(reply.headers.get('Location')).toMatch(/^https:\/\/staging\.example\/wp\/wp-admin\//);
  expect((await rawCall(server.url, ADMIN, 'flavor-site-info')).url).toBe('http://staging.example');
});

test('doctor names an override that only PHP could work out, and the key that settles it', async () => {
  const folder = projectOf(site, "define('WP_SITEURL', 'https://' . $_SERVER['HTTP_HOST']);");
  expect((await cli(folder, ['doctor'])).stdout).toMatch(/warning.*WP_SITEURL.*live shop[^]*database\.siteurl/);
});
