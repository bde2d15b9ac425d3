import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { bedrock } from '../support/bedrock.js';
import { cli, project, type Files } from '../support/cli.js';
import { generateShop, type Shop } from '../support/shop.js';

let shop: Shop;
beforeAll(async () => {
  shop = await generateShop({ orders: 1 });
  const tables = (await shop.sql('SHOW TABLES')).flatMap(Object.values);
  await shop.sql(`RENAME TABLE ${tables.map((name: string) => `${name} TO ${name.replace('wp_', 'b7_')}`).join()};
    UPDATE b7_usermeta SET meta_key = REPLACE(meta_key, 'wp_', 'b7_');
    UPDATE b7_options SET option_name = 'b7_user_roles' WHERE option_name = 'wp_user_roles'`);
});

/** An account of this shop's own, which takes that password alone. */
async function accountWith(password: string) {
  await shop.sql(`DROP USER IF EXISTS ${shop.database}; CREATE USER ${shop.database} IDENTIFIED BY ?`, [password]);
  await shop.sql(`GRANT SELECT ON ${shop.database}.* TO ${shop.database}`);
  return shop.database;
}

const siteInfo = (files: Files, database: object) =>
  cli(project({ ...files, 'config.yaml': { database } }), ['call', 'flavor/site-info', '--user', 'admin']);
const BEDROCK = { wp_config: 'web/wp-config.php' };

test("Bedrock's .env, .env.local and environment file give the account, the prefix and the address", async () => {
  await accountWith('a"b\\c$d #${NONE} e');
  const env = `\ufeff# the database\r\nexport DB_NAME='${shop.database}'\r\nDB_USER = \${DB_NAME} # the same\r\nDB_SSL=false
    DB_PASSWORD=old\r\n# DATABASE_URL=mysql://a:b@127.0.0.1/d\r\nDB_HOST="127.0.0.1:${shop.port}"\r\nDB_PREFIX='b7_'\r\nWP_ENV=staging`;
  const files = bedrock(env, {
    '.env.local': 'DB_PASSWORD="a\\"b\\\\c\\$d #${NONE} e"\n',
    'config/environments/staging.php': "<?php Roots\\WPConfig\\Config::define('WP_HOME', 'https://staging.example');",
  });
  const { stdout, stderr } = await siteInfo(files, BEDROCK);
  expect([stderr, JSON.parse(stdout).url]).toEqual(['', 'https://staging.example']);
});

test('a .env that cannot be read leaves the prefix unknown, and not wp_', async () => {
  const { '.env': _, ...files } = bedrock('', { '.env/in-the-way': '' });
  expect(await siteInfo(files, { ...BEDROCK, url: shop.url })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/\$table_prefix .* comes from .*\.env, which cannot be read/),
  });
});

test('a password with escapes is read as PHP reads it', async () => {
  const configWith = (literal: string) => ({
    'wp-config.php': `<?php define('DB_NAME', '${shop.database}'); define('DB_USER', '${shop.database}'); $table_prefix = 'b7_';
      define('DB_HOST', '127.0.0.1:${shop.port}'); define('DB_PASSWORD', ${literal});`,
  });
  const literal = String.raw`"p\xC3\xa4\x73s\303\266\u{20AC}\\\"\\x41\q\$\xc3" . "\xbc" . '\\\'\x41\\'`;
  await accountWith(execFileSync('php', ['-r', `echo ${literal};`], { encoding: 'utf8' }));
  expect(await siteInfo(configWith(literal), { wp_config: 'wp-config.php' })).toMatchObject({ code: 0, stderr: '' });
  expect((await siteInfo(configWith('"p\\xe4ss"'), { wp_config: 'wp-config.php' })).stderr).toContain('not UTF-8');
});
