import { appendFileSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startMariaDb } from '../../src/demo/mariadb.js';
import { ability, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, start, stopLater, write, type Files } from '../support/cli.js';
import { connect, rawCall } from '../support/client.js';
import { makeCertificate, startNginx, startRedis } from '../support/programs.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';
import { freePort } from '../support/wait.js';

const one = (more: object = {}) =>
  sqlAbility('one', 'SELECT COUNT(*) AS n FROM {{terms}}', { n: { type: 'integer' } }, more);
const codeOf = async (url: string, account = ADMIN) => (await rawCall(url, account, 't-one')).code ?? 'answered';
const audit = async (folder: string, ...flags: string[]) =>
  (await cli(folder, ['audit', '--format', 'json', ...flags])).stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

async function setUp(config: object = {}, files: Files = one()) {
  const shop = await generateShop({ orders: 1 });
  const folder = project({ 'config.yaml': shop.config(config), ...files });
  return { shop, folder, server: stopLater(await serve(folder)) };
}

test('kill -9 under load loses no entry of an answered call, and a restart keeps the daily count', async () => {
  const { folder, server } = await setUp({}, one({ rate_limit: { per_day: 600 } }));
  let answered = 0;
  const load = async (url: string) => {
    while ((await codeOf(url)) === 'answered') if (++answered === 300) void server.stop('SIGKILL');
  };
  await Promise.allSettled(Array.from({ length: 8 }, () => load(server.url)));
  await server.done;
  appendFileSync(join(folder, '.flavor-mcp/audit.jsonl'), '{"time":"torn');
  await load(stopLater(await serve(folder)).url);
  // The eight calls that the kill cut short may have been counted.
  expect(answered).toBeGreaterThanOrEqual(592);
  expect(answered).toBeLessThanOrEqual(600);
  expect(
    (await audit(folder, '--channel', 'execute')).filter(({ outcome }) => outcome === 'success').length,
  ).toBeGreaterThanOrEqual(answered);
  expect((await audit(folder, '--channel', 'transport')).filter(({ event }) => event === 'start')).toHaveLength(2);
});

test('the log rotates, drops old files, and is read and followed across rotations beside another process', async () => {
  const { folder, server } = await setUp({ audit: { max_file_bytes: 2000, keep_days: 1 } });
  write(folder, { '.flavor-mcp/audit-2020.jsonl': '' });
  utimesSync(join(folder, '.flavor-mcp/audit-2020.jsonl'), 0, 0);
  const following = stopLater(start(folder, ['audit', '--follow', '--channel', 'core.mcp.execute']));
  const beside = cli(folder, ['call', 't/one', '--user', 'dpo']);
  for (let call = 0; call < 60; call++) await codeOf(server.url);
  await beside;

  await expect.poll(() => following.output.stdout.split('\n').length - 1).toBe(61);
  const files = readdirSync(join(folder, '.flavor-mcp'));
  expect([files.length > 6, files.includes('audit-2020.jsonl')]).toEqual([true, false]);
  expect(await audit(folder, '--user', '1', '--since', '1h')).toHaveLength(60);
  expect(await audit(folder, '--user', 'dpo')).toMatchObject([{ via: 'cli' }]);
  expect(await audit(folder, '--since', '2999-01-01')).toEqual([]);
});

test('SIGTERM lets a running call finish, with a stream open', async () => {
  const { server } = await setUp(
    {},
    ability(
      'one',
      "async (_, { db }) => { process.kill(process.pid, 'SIGTERM'); await new Promise((go) => setTimeout(go, 1500)); return (await db.raw('SELECT 1 AS n'))[0][0]; }",
    ),
  );
  const agent = await connect(server.url, ADMIN);
  expect(await agent.call('t/one')).toEqual({ n: 1 });
  expect([(await server.done).code, server.log('transport').at(-1).event]).toEqual([0, 'stop']);
  await agent.close();
});

test('500 callers at once stay within the pool, and each gets an answer or a clear refusal', async () => {
  const busy = sqlAbility('one', 'SELECT COUNT(*) AS n FROM {{postmeta}} a, {{postmeta}} b', {
    n: { type: 'integer' },
  });
  const { shop, server } = await setUp({ database: { pool_size: 3 }, limits: { max_open_calls: 100 } }, busy);
  const seen = new Set<number>();
  const calls = { isDone: false, codes: Promise.all(Array.from({ length: 500 }, () => codeOf(server.url))) };
  void calls.codes.finally(() => (calls.isDone = true));
  while (!calls.isDone) for (const { id } of await shop.processes()) seen.add(id);
  expect((await calls.codes).filter((code) => !['answered', 'database_unavailable'].includes(code))).toEqual([]);
  expect([seen.size, server.log('execute').length]).toEqual([3, 500]);
});

test('over TLS, we outlast dropped connections and a restart of the database', async () => {
  const [folder, port, { key, cert }] = [project(), await freePort(), makeCertificate()];
  const options = [
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    `--ssl-cert=${cert}`,
    `--ssl-key=${key}`,
    '--require-secure-transport',
  ];
  const database = stopLater(await startMariaDb(folder, options));
  const shop = await generateShop({ orders: 1 }, { socket: database.socket, port });
  const trusting = (ca: string) =>
    project({
      'config.yaml': shop.config({ database: { url: shop.url.replace('127.0.0.1', 'localhost'), tls: { ca } } }),
      ...one(),
    });
  expect(await cli(trusting(makeCertificate().cert), ['serve'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('database.tls'),
  });

  const server = stopLater(await serve(trusting(cert)));
  expect(await codeOf(server.url)).toBe('answered');
  for (const { id } of await shop.processes()) await shop.sql(`KILL ${id}`);
  expect(await codeOf(server.url)).toBe('answered');

  await database.stop();
  expect([await codeOf(server.url), await codeOf(server.url, DPO)]).toEqual([
    'database_unavailable',
    'database_unavailable',
  ]);
  await expect.poll(async () => (await fetch(`${server.origin}/readyz`)).status).toBe(503);
  stopLater(await startMariaDb(folder, options));
  await expect.poll(() => codeOf(server.url)).toBe('answered');
});

test('two replicas behind nginx share a session and an exact limit, and refuse calls without Redis', async () => {
  const redis = stopLater(await startRedis());
  const [shop, neighbour] = await Promise.all([generateShop({ orders: 1 }), generateShop({ orders: 1 })]);
  const replicaOf = async ({ config }: typeof shop) =>
    stopLater(
      await serve(project({ 'config.yaml': config({ redis_url: redis.url }), ...one({ rate_limit: { per_day: 7 } }) })),
    );
  const [a, b, other] = await Promise.all([replicaOf(shop), replicaOf(shop), replicaOf(neighbour)]);
  const port = await freePort();
  const upstream = `upstream both { ${[a, b].map(({ url }) => `server ${new URL(url).host};`).join(' ')} }`;
  stopLater(
    await startNginx(
      port,
      `${upstream} server { listen 127.0.0.1:${port}; location / { proxy_pass http://both; proxy_set_header Host $http_host; } }`,
    ),
  );

  const agent = await connect(`http://127.0.0.1:${port}/wp-json/flavor/mcp`, ADMIN);
  const answers = await Promise.all(Array.from({ length: 40 }, () => agent.attempt('t/one')));
  await agent.close();
  expect([
    answers.filter(({ rows }) => rows).length,
    a.log('execute').length > 10,
    b.log('execute').length > 10,
  ]).toEqual([7, true, true]);
  expect(await codeOf(other.url)).toBe('answered');

  await redis.stop();
  expect(await codeOf(a.url, DPO)).toBe('database_unavailable');
  stopLater(await startRedis(redis.port));
  await expect.poll(() => codeOf(a.url, DPO)).toBe('answered');
});
