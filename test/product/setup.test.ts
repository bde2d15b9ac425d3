import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { cli, launch, MAIN, project, serve, write } from '../support/cli.js';
import { connect } from '../support/client.js';
import { blocksOf } from '../support/programs.js';
import { generateShop, READER_PASSWORD, type Shop } from '../support/shop.js';

let shop: Shop;
beforeAll(async () => {
  shop = await generateShop({ orders: 5 });
  await shop.sql("DELETE FROM wp_options WHERE option_name = 'flavor_core_ai_mcp_enabled'");
});

describe('serve says in one sentence what to change', () => {
  test.each([
    [
      'an unknown key',
      () => `database:\n  url: ${shop.url}\nserver:\n  prot: 1\n`,
      /config\.yaml:4:3 Unknown key "server\.prot"\. Did you mean "port"\?/,
    ],
    [
      'a wrong value',
      () => `database:\n  url: ${shop.url}\nlimits: { per_day: lots }\n`,
      /config\.yaml:3:11 "limits\.per_day" must be of type integer/,
    ],
    ['broken YAML', () => `database:\n  url: "${shop.url}\\q"\n`, /config\.yaml:2:\d+ This is not valid YAML/],
    ['an unset variable', () => 'database:\n  url: ${NOT_SET}\n', /config\.yaml:2:3 .*NOT_SET/],
    [
      'an empty allowlist key',
      () => `database:\n  url: ${shop.url}\nabilities:\n  allow:\n`,
      /config\.yaml:4:3 "abilities\.allow"/,
    ],
    [
      'a missing password file',
      () => shop.config({ database: { password_file: 'none' } }),
      /password_file" cannot be read/,
    ],
    ['a wrong password', () => ({ database: { url: shop.url.replace('@', 'x@') } }), /refused the user "reader"/],
    [
      'a wrong prefix',
      () => shop.config({ database: { table_prefix: 'blog_' } }),
      /no table blog_options: set "database\.table_prefix".*found: wp_/,
    ],
  ])('%s', async (_name, config, message) => {
    const { code, stdout, stderr } = await cli(project({ 'config.yaml': await config() }), ['serve']);
    expect([code, stdout, stderr.trim().split('\n')]).toEqual([1, '', [expect.stringMatching(message)]]);
    expect(stderr).not.toContain(READER_PASSWORD);
  });
});

test('wrong usage exits with 2', async () => {
  const wrong = [
    ['nonsense'],
    ['serve', '--port', 'x'],
    ['call', 'a/b', '{', '--user', 'x'],
    ['call', 'a/b'],
    ['new', 'No Slug'],
    ['connect', 'fax'],
    ['audit', '--since', 'then'],
  ];
  for (const args of wrong) expect((await cli(project(), args)).code, args.join(' ')).toBe(2);
});

test('a variable may hold any password, and paths start at the config', async () => {
  const password = 'a: b#c/@%';
  await shop.sql('CREATE USER odd IDENTIFIED BY ?; GRANT SELECT ON ??.* TO odd', [password, shop.database]);
  const folder = project({
    'etc/c.yaml': `\ufeffdatabase:\r\n  url: mysql://odd:\${PW}@127.0.0.1:\${PORT:-${shop.port}}/${shop.database}\r\nai_access: \${AI}\r\n`,
  });
  const { stdout } = await cli(folder, ['call', 'flavor/site-info', '--user', 'admin', '--config', 'etc/c.yaml'], {
    PW: password,
    AI: 'true',
    PORT: '',
  });
  expect([JSON.parse(stdout).name, readdirSync(join(folder, 'etc'))]).toEqual([
    'Olive & Thyme',
    ['.flavor-mcp', 'c.yaml'],
  ]);
});

test('an old site with UTF-8 bytes in latin1 tables reads right', async () => {
  const old = await generateShop({ orders: 1 });
  await old.sql(
    'ALTER TABLE wp_posts MODIFY post_title BLOB; ALTER TABLE wp_posts MODIFY post_title TEXT CHARACTER SET latin1',
  );
  const folder = project({ 'config.yaml': old.config({ database: { charset: 'latin1' } }) });
  const { stdout } = await cli(folder, ['call', 'flavor/products-query', '{"search":"Μαστίχα"}', '--user', 'admin']);
  expect(JSON.parse(stdout).products).toMatchObject([{ title: 'Μαστίχα Χίου' }]);
  for (const name of ['orders-query', 'customers-query'])
    expect((await cli(folder, ['call', `flavor/${name}`, '{"search":"Μυρτώ"}', '--user', 'dpo'])).code).toBe(0);
});

test('config.example.yaml shows every key of the schema, with its default', () => {
  const text = readFileSync('config.example.yaml', 'utf8');
  const check = (schema: any, shown: any) => {
    for (const [key, own] of Object.entries<any>(schema.properties ?? {})) {
      expect(text).toContain(`${key}:`);
      if (own.properties) check(own, shown?.[key]);
      else if (shown && 'default' in own) expect(shown[key], key).toEqual(own.default);
    }
  };
  check(JSON.parse(readFileSync('schemas/config.schema.json', 'utf8')), parse(text));
});

describe('init', () => {
  const account = () => `define('DB_NAME', '${shop.database}'); define("DB_USER", "reader"); $table_prefix = 'wp_';`;
  const host = () => `define('DB_HOST', '127.0.0.1:${shop.port}');`;
  const init = (folder: string, env = {}) => cli(folder, ['init', '--wp-config', 'wp-config.php'], env);

  test.each([
    [
      'comments and concatenation',
      () =>
        `\ufeff<?php\r\n// define('DB_PASSWORD', 'no');\r\n/* define('DB_HOST', 'no'); */ $part = 's3cret'; ${account()} ${host()} define('DB_PASSWORD', 'reader' . "-$part"); define('DB_PASSWORD', 'second');`,
    ],
    [
      'getenv fallbacks and a socket',
      () =>
        `<?php ${account()} define('DB_HOST', getenv('UNSET') ?: 'localhost:${shop.socket}'); if (!defined('DB_PASSWORD')) { define('DB_PASSWORD', $_ENV['PW'] ?? 'no'); }`,
    ],
    [
      "Docker's helper",
      () =>
        `<?php if (!function_exists('getenv_docker')) { function getenv_docker($e, $d) { return $d; } } ${account()} ${host()} define('DB_PASSWORD', getenv_docker('SECRET', 'example password'));`,
    ],
    [
      'an included file',
      () =>
        `<?php if (file_exists(__DIR__ . '/local.php')) { require_once dirname(__FILE__) . '/local.php'; } else { define('DB_PASSWORD', 'no'); } ${account()} ${host()} require_once ABSPATH . 'wp-settings.php';`,
    ],
  ])('reads %s, and copies no password', async (_name, php) => {
    const folder = project({
      'wp-config.php': php(),
      secret: `${READER_PASSWORD}\n`,
      'local.php': `<?php const DB_PASSWORD = '${READER_PASSWORD}';`,
    });
    const env = { PW: READER_PASSWORD, SECRET_FILE: join(folder, 'secret') };
    expect(await init(folder, env)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/ai_access: true[^]*flavor-mcp doctor/),
    });
    expect(readFileSync(join(folder, 'config.yaml'), 'utf8')).not.toContain(READER_PASSWORD);
    expect((await cli(folder, ['call', 'flavor/site-info', '--user', 'admin'], env)).code).toBe(0);
  });

  test('names what it cannot work out, and never overwrites', async () => {
    const folder = project({
      'wp-config.php': `<?php ${account()}\ndefine('DB_PASSWORD', vault('db'));\nif ($_SERVER['HTTP_HOST'] === 'a') { ${host()} }`,
    });
    expect(await init(folder)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/DB_PASSWORD.*vault\(\) \(wp-config\.php:2\)[^]*DB_HOST.*wp-config\.php:3/),
    });
    write(folder, {
      'config.yaml': 'mine',
      'wp-config.php': `<?php ${account()} ${host()} define('DB_PASSWORD', '');`,
    });
    expect([(await init(folder)).code, readFileSync(join(folder, 'config.yaml'), 'utf8')]).toEqual([1, 'mine']);
  });
});

async function doctor(config: object) {
  const { code, stdout } = await cli(project({ 'config.yaml': config, file: '' }), ['doctor', '--format', 'json']);
  return { code, ...Object.fromEntries(JSON.parse(stdout).findings.map((finding: any) => [finding.check, finding])) };
}

test('doctor gives the line that mends each finding', async () => {
  expect(await doctor(shop.config({ ai_access: true }))).toMatchObject({
    code: 0,
    account: { status: 'ok' },
    'sign-in': { message: 'These can sign in: admin, dpo.' },
    'personal data': { message: expect.stringContaining('dpo'), fix: 'wp user add-cap admin flavor_view_customer_pii' },
  });
  const bare = await generateShop({ orders: 1 });
  await bare.sql("DELETE FROM wp_usermeta WHERE meta_key = '_application_passwords'");
  expect(
    await doctor({
      database: { url: `mysql://root@localhost/${bare.database}`, socket: bare.socket },
      ai_access: false,
      license: { option: 'x' },
      state_dir: 'file/x',
    }),
  ).toMatchObject({
    code: 1,
    account: { status: 'warning', fix: expect.stringContaining(`GRANT SELECT ON \`${bare.database}\`.*`) },
    'AI access': { status: 'error' },
    licence: { status: 'error' },
    state_dir: { status: 'error' },
    'sign-in': { fix: expect.stringContaining('https://shop.example/wp-admin/profile.php') },
  });
});

test('doctor suggests an index on the paid date to a large shop, until it has one', async () => {
  const large = await generateShop({ orders: 1 });
  const advice = async () => (await doctor(large.config()))['order store'].fix;
  expect(await advice()).toBeUndefined();
  await large.sql(`INSERT INTO wp_wc_order_operational_data (order_id) SELECT seq FROM seq_10000_to_260000;
    ANALYZE TABLE wp_wc_order_operational_data`);
  const statement = await advice();
  expect(statement).toMatch(/^CREATE INDEX .*\(date_paid_gmt\);$/);
  await large.sql(statement);
  expect(await advice()).toBeUndefined();
});

test('connect prints settings that parse, with the address of the config', async () => {
  const folder = project({
    'config.yaml': { database: { url: '${NOT_NEEDED}' }, server: { public_url: 'https://shop.example' } },
  });
  const printed = async (client: string) =>
    (await cli(folder, ['connect', client, '--user', 'a'], { FLAVOR_MCP_PASSWORD: 'b' })).stdout;
  const entry = { url: 'https://shop.example/wp-json/flavor/mcp', headers: { Authorization: 'Basic YTpi' } };
  for (const client of ['claude-code', 'cursor', 'vscode'])
    expect(Object.values(JSON.parse(await printed(client)))).toMatchObject([{ flavor: entry }]);
  expect(JSON.parse(await printed('claude-desktop')).mcpServers.flavor).toMatchObject({
    args: expect.arrayContaining([entry.url]),
    env: { AUTH: 'Basic YTpi' },
  });
  expect(await printed('codex')).toContain('http_headers = { Authorization = "Basic YTpi" }');
  for (const client of ['claude.ai', 'chatgpt'])
    expect(await printed(client)).toMatch(/oauth\.enabled[^]*shop\.example/);
});

test('test shows a diff, and new overwrites nothing', async () => {
  const folder = project({ 'config.yaml': shop.config({ ai_access: true }) });
  expect([
    (await cli(folder, ['new', 'acme/one', '--sql'])).code,
    (await cli(folder, ['new', 'other/one'])).code,
    (await cli(folder, ['test'])).code,
  ]).toEqual([0, 1, 0]);
  write(folder, {
    'abilities.d/one.yaml': readFileSync(join(folder, 'abilities.d/one.yaml'), 'utf8').replace(
      '[{}]',
      '[{ email: x }]',
    ),
  });
  expect(await cli(folder, ['test'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/rows\[0\]\.email\n +- expected "x"\n +\+ actual {3}"\[redacted\]"/),
  });
});

test('the guide works as written, from an empty folder', async () => {
  const guide = 'docs/writing-abilities.md';
  const [first, ...rest] = blocksOf(guide, 'sh try').map(({ code }) => code);
  const folder = project();
  const shell = (script: string) =>
    launch('bash', ['-ec', `flavor-mcp() { node "${MAIN}" "$@"; }\n${script}`], folder).done;
  expect(await shell(first!)).toMatchObject({ code: 0, stdout: expect.stringContaining('"email": "[redacted]"') });
  write(
    folder,
    Object.fromEntries(
      [...blocksOf(guide, 'yaml abilities.d'), ...blocksOf(guide, 'ts ')].map(({ name, code }) => [name, code]),
    ),
  );
  expect(await shell(rest.join('\n'))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3 passed, 0 failed'),
  });
});

test('demo serves a masked and an unmasked user, and Ctrl-C leaves no process or folder', async () => {
  const temporary = project();
  const demo = await serve(project(), ['demo', '--port', '0'], { TMPDIR: temporary });
  await expect.poll(() => demo.output.stdout).toContain('Ctrl-C');
  const newest = [];
  for (const [, encoded] of demo.output.stdout.matchAll(/^Authorization: Basic (\S+)/gm)) {
    const [login, password] = atob(encoded!).split(':') as [string, string];
    const agent = await connect(demo.url, { login, password });
    const { today } = await agent.call('site-info');
    newest.push((await agent.call('orders-query', { date_from: today })).orders[0].customer.email.toLowerCase());
    await agent.close();
  }
  expect(newest).toEqual(['[redacted]', expect.stringContaining('@example.com')]);
  const pid = Number(readFileSync(join(temporary, readdirSync(temporary)[0]!, 'db.pid'), 'utf8'));
  expect([(await demo.stop('SIGINT')).code, readdirSync(temporary)]).toEqual([0, []]);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});
