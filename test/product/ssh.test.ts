import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bedrock } from '../support/bedrock.js';
import { cli, ENV, project, serve, stopLater } from '../support/cli.js';
import { codeOf, counting } from '../support/faults.js';
import { startProxy } from '../support/proxy.js';
import { generateShop, READER_PASSWORD, type Shop } from '../support/shop.js';
import { makeKey, processesWith, startSshd } from '../support/sshd.js';

const AWKWARD = '-a b\'c"$(touch ran)`touch ran`;%h\\';
const CALL = ['call', 'flavor/site-info', '--user', 'admin'];
let shop: Shop, sshd: Awaited<ReturnType<typeof startSshd>>, far: string, wpConfig: string;

beforeAll(async () => {
  [shop, sshd] = await Promise.all([generateShop({ orders: 5 }), startSshd()]);
  far = project({
    [`${AWKWARD}/wp-config.php`]: "<?php\r\nrequire __DIR__ . '/secrets.php';\r\n$table_prefix = 'wp_';",
  });
  wpConfig = join(far, AWKWARD, 'wp-config.php');
  symlinkSync(shop.socket, join(far, 'far.sock'));
  const constants = {
    NAME: shop.database,
    USER: 'reader',
    PASSWORD: READER_PASSWORD,
    HOST: `localhost:${far}/far.sock`,
  };
  const lines = Object.entries(constants).map(([name, value]) => `define('DB_${name}', '${value}');`);
  writeFileSync(join(far, AWKWARD, 'secrets.php'), `<?php ${lines.join('\n')}`);
});
afterAll(() => sshd.stop());

const projectOver = (ssh: object, database: object = { wp_config: wpConfig }) =>
  project({
    'config.yaml': { database: { ssh, ...database }, limits: { per_minute: 10_000, per_day: 10_000 } },
    ...counting('one', 'terms'),
  });

const initFlags = ({ user, host, port, key_file, known_hosts }: any) => [
  'init',
  `--ssh=${user}@${host}:${port}`,
  `--key-file=${key_file}`,
  `--known-hosts=${known_hosts}`,
];

test('two commands lead from nothing to an answer, and nothing is run, written or left', async () => {
  const [folder, ssh, before] = [project(), sshd.reachedAt(), readdirSync(far, { recursive: true })];
  expect(await cli(folder, [...initFlags(ssh), '--wp-config', wpConfig])).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse((await cli(folder, CALL)).stdout)).toMatchObject({ name: 'Olive & Thyme' });
  expect(readFileSync(join(folder, 'config.yaml'), 'utf8')).not.toMatch(/s3cret|far\.sock/);
  expect(sshd.logins()).toBe(2);
  expect([readdirSync(far, { recursive: true }), existsSync(join(folder, 'ran'))]).toEqual([before, false]);
  await expect.poll(() => processesWith(ssh.known_hosts)).toEqual([]);
});

test('a Bedrock site is read in one login', async () => {
  const [ssh, before] = [sshd.reachedAt(), sshd.logins()];
  const site = project(bedrock(`DATABASE_URL='${shop.url}'`));
  const { stdout } = await cli(projectOver(ssh, { wp_config: join(site, 'web/wp-config.php') }), CALL);
  expect([JSON.parse(stdout).name, sshd.logins() - before]).toEqual(['Olive & Thyme', 1]);
});

test('where the host sets the account, init offers --wp-cli, which asks for it at each start', async () => {
  const site = project({ 'wp-config.php': "<?php $table_prefix = 'wp_';" });
  // As on such a host, `wp config list` sees only what the file itself sets, and PHP may warn first.
  const wp = `#!/usr/bin/env php\n<?php echo "Deprecated: something\\n"; require './wp-config.php'; require '${far}/secrets.php';
    if ($argv[1] === 'eval') eval($argv[2]); else echo '[{"name":"table_prefix","value":"wp_","type":"variable"}]';`;
  writeFileSync(join(far, 'secrets.php'), readFileSync(join(far, AWKWARD, 'secrets.php')));
  writeFileSync(join(site, 'wp'), wp, { mode: 0o755 });
  const host = stopLater(await startSshd(`SetEnv PATH=${site}:${ENV.PATH}`));
  const [folder, flags] = [project(), ['--wp-config', join(site, 'wp-config.php')]];
  const init = (...more: string[]) => cli(folder, [...initFlags(host.reachedAt()), ...more]);
  expect(await init(...flags)).toMatchObject({ code: 1, stderr: expect.stringMatching(/DB_NAME.*--wp-cli/) });
  expect(await init('--wp-cli')).toMatchObject({ code: 1, stderr: expect.stringContaining('WP-CLI did not tell') });
  expect(readdirSync(folder)).toEqual([]);
  expect(await init(...flags, '--wp-cli')).toMatchObject({ code: 0, stderr: '' });
  expect(readFileSync(join(folder, 'config.yaml'), 'utf8')).toMatch(/^(?![^]*s3cret)[^]*wp_cli: true/);
  expect([JSON.parse((await cli(folder, CALL)).stdout).name, host.logins()]).toEqual(['Olive & Thyme', 4]);
});

test("an alias and a jump host of ssh's own config work", async () => {
  const { user, port, key_file: key, known_hosts: known } = sshd.reachedAt();
  const shared = `HostName 127.0.0.1\nPort ${port}\nUser ${user}\nIdentityFile "${key.replace('%', '%%')}"\nUserKnownHostsFile "${known}"`;
  const folder = project({ ssh_config: `Host shop\nProxyJump gate\nHost shop gate\n${shared}\n` });
  // ssh finds its config by the account and not by HOME, so this one stands in for it.
  const real = execFileSync('which', ['ssh'], { encoding: 'utf8' }).trim();
  writeFileSync(join(folder, 'ssh'), `#!/bin/sh\nexec ${real} -F ${folder}/ssh_config "$@"\n`, { mode: 0o755 });
  const env = { PATH: `${folder}:${ENV.PATH}` };
  expect((await cli(folder, ['init', '--ssh', 'shop', '--url', shop.url], env)).code).toBe(0);
  expect((await cli(folder, ['doctor'], env)).stdout).toMatch(/over SSH to shop[^]*0 errors/);
  await expect.poll(() => processesWith(`${folder}/ssh_config`)).toEqual([]);
});

test('a link that is killed, cut, frozen or led elsewhere gives 503 and comes back, and no ssh outlives a kill -9', async () => {
  const proxy = await startProxy(sshd.port);
  const ssh = sshd.reachedAt(proxy.port);
  const server = stopLater(await serve(projectOver(ssh)));
  const becomes = (code: string) => expect.poll(() => codeOf(server), { timeout: 60_000 }).toBe(code);
  expect(await codeOf(server)).toBe('answered');

  const ours = processesWith(ssh.known_hosts);
  expect(ours.map(({ line }) => line).join()).not.toContain(READER_PASSWORD);
  proxy.isDown = true;
  process.kill(ours.find(({ line }) => /^ *\d+ ssh /.test(line))!.pid, 'SIGKILL');
  expect(await codeOf(server)).toBe('database_unavailable');
  proxy.isDown = false;
  await becomes('answered');

  proxy.cut();
  await becomes('answered');

  proxy.isFrozen = true;
  for (const _ of [1, 2]) expect(await codeOf(server)).toBe('database_unavailable');
  proxy.isFrozen = false;
  await becomes('answered');

  const impostor = stopLater(await startSshd());
  proxy.isDown = true;
  proxy.cut();
  await becomes('database_unavailable');
  Object.assign(proxy, { isDown: false, target: impostor.port });
  await expect.poll(() => server.output.stderr, { timeout: 60_000 }).toContain('has changed, so it was refused');
  expect(await codeOf(server)).toBe('database_unavailable');
  proxy.target = sshd.port;
  await becomes('answered');

  expect(JSON.stringify([server.output, server.logText()])).not.toContain(READER_PASSWORD);
  await server.stop('SIGKILL');
  await expect.poll(() => processesWith(ssh.known_hosts)).toEqual([]);
});

test('a changed or unknown host key, or a refused key of ours, stops with what to do', async () => {
  const cases = [
    [sshd.reachedAt(sshd.port, makeKey().line), /has changed, so it was refused.*ssh-keygen -R/],
    [sshd.reachedAt(sshd.port, ''), /is unknown, so it was refused.*accept it, with: ssh -p/],
    [{ ...sshd.reachedAt(), key_file: makeKey().file }, /refused our SSH key/],
  ] as const;
  for (const [ssh, message] of cases) {
    const [folder, known] = [project(), readFileSync(ssh.known_hosts, 'utf8')];
    const results = await Promise.all([
      cli(folder, [...initFlags(ssh), '--wp-config', wpConfig]),
      cli(projectOver(ssh, { url: shop.url }), ['serve', '--port', '0']),
    ]);
    for (const result of results) expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect([readdirSync(folder), readFileSync(ssh.known_hosts, 'utf8')]).toEqual([[], known]);
  }
});

test('doctor says when the host forbids forwarding, and when the file is not there', async () => {
  const closed = stopLater(await startSshd('DisableForwarding yes'));
  const [overTcp, overSocket, missing] = await Promise.all(
    [
      projectOver(closed.reachedAt(), { url: shop.url }),
      projectOver(closed.reachedAt()),
      projectOver(sshd.reachedAt(), { wp_config: join(far, 'nope.php') }),
    ].map((folder) => cli(folder, ['doctor'])),
  );
  for (const result of [overTcp, overSocket])
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('forbids SSH forwarding') });
  expect(missing).toMatchObject({ code: 1, stdout: expect.stringContaining('nope.php does not exist on 127.0.0.1') });
});

test('a host or user that looks like an option or a command never reaches ssh', async () => {
  const folder = project();
  writeFileSync(join(folder, 'ssh'), `#!/bin/sh\ntouch ${folder}/ran\n`, { mode: 0o755 });
  const destinations = ['-oProxyCommand=touch ran', '-F@127.0.0.1', 'a;touch ran', '$(touch ran)@127.0.0.1', 'a\nb'];
  for (const result of await Promise.all(
    destinations.map((to) =>
      cli(folder, ['init', `--ssh=${to}`, '--wp-config', wpConfig], { PATH: `${folder}:${ENV.PATH}` }),
    ),
  ))
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/"database\.ssh\.(host|user)"/) });
  expect(readdirSync(folder)).toEqual(['ssh']);
});

test("a far wp-config.php cannot read this machine's variables", async () => {
  const text =
    "<?php define('DB_NAME', 'a'); define('DB_USER', 'a'); define('DB_HOST', 'localhost'); $table_prefix = 'wp_';";
  const file = join(project({ 'wp-config.php': `${text} define('DB_PASSWORD', getenv('OURS'));` }), 'wp-config.php');
  expect(
    await cli(project(), [...initFlags(sshd.reachedAt()), '--wp-config', file], { OURS: 'private' }),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('OURS'),
  });
});

test('init --url finds the prefix, and keeps a password private or leaves it in its variable', async () => {
  const own = await generateShop({ orders: 1 });
  const tables = (await own.sql('SHOW TABLES')).flatMap(Object.values);
  await own.sql(`RENAME TABLE ${tables.map((name: string) => `${name} TO ${name.replace('wp_', 'old7_')}`).join()}`);
  const [plain, byVariable] = [project(), project()];
  const configOf = (folder: string) => join(folder, 'config.yaml');
  expect((await cli(plain, ['init', '--url', own.url])).stdout).toMatch(/^(?![^]*s3cret)[^]*only you can read it/);
  expect(statSync(join(plain, '.flavor-mcp/secrets/config.yaml.password')).mode & 0o777).toBe(0o600);
  await cli(byVariable, ['init', '--url', own.url.replace(READER_PASSWORD, '${DB}')], { DB: READER_PASSWORD });
  expect(readFileSync(configOf(byVariable), 'utf8')).toMatch(/reader:\$\{DB\}@.*\n +table_prefix: old7_\n/);
  for (const args of [[], ['--url', 'shop.example'], ['--url', own.url, '--key-file', 'key']])
    expect((await cli(project(), ['init', ...args])).code).toBe(2);
});
