import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { cli, project, serve, stopLater, write, type Server } from '../support/cli.js';
import { outcomeOf } from '../support/client.js';
import { flowOn, PUBLIC, queryOf, statusWith } from '../support/oauth.js';
import { startRedis } from '../support/programs.js';
import { startProxy } from '../support/proxy.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

const stateOf = (release: string) => JSON.parse(readFileSync(`test/fixtures/state-${release}.json`, 'utf8'));

let shop: Shop;
beforeAll(async () => void (shop = await generateShop({ orders: 1, database: stateOf('0.1.0').database })));

/** With no grace, so that it is not the grace that saves a grant. */
const projectWith = (more: object = {}) =>
  project({
    'config.yaml': shop.config({
      server: { public_url: PUBLIC },
      oauth: { enabled: true, refresh_grace_seconds: 0 },
      ...more,
    }),
  });
const codeOf = ({ url }: Server) => outcomeOf(url, ADMIN, 'flavor-site-info');
const readiness = ({ origin }: Server) => expect.poll(async () => (await fetch(`${origin}/readyz`)).status);
const outagesOf = (server: Server) => server.log('transport').filter(({ event }) => event.startsWith('store_'));

async function redisWithClient() {
  const server = stopLater(await startRedis());
  const client = new Redis(server.url).on('error', () => {});
  onTestFinished(() => client.disconnect());
  return { ...server, client };
}

test('we follow a Redis failover, and are not ready while Redis is a replica, frozen or down', async () => {
  const [first, second] = [await redisWithClient(), await redisWithClient()];
  const proxy = await startProxy(first.port);
  const server = stopLater(await serve(projectWith({ redis_url: `redis://127.0.0.1:${proxy.port}` })));
  expect(await codeOf(server)).toBe('answered');
  await first.client.replicaof('127.0.0.1', second.port);
  proxy.target = second.port;
  expect([await codeOf(server), outagesOf(server)]).toEqual(['answered', []]);

  const faults = [
    () => Object.assign(proxy, { target: first.port }).cut(),
    () => (proxy.isFrozen = true),
    () => Object.assign(proxy, { isDown: true }).cut(),
  ];
  for (const fault of faults) {
    fault();
    await readiness(server).toBe(503);
    expect(await codeOf(server)).toBe('database_unavailable');
    Object.assign(proxy, { target: second.port, isFrozen: false, isDown: false });
    await readiness(server).toBe(200);
    await expect.poll(() => codeOf(server)).toBe('answered');
  }
  expect(outagesOf(server).map(({ event }) => event)).toEqual(faults.flatMap(() => ['store_down', 'store_up']));
});

test('on a full disk we are not ready, and a refresh that fails there can be made again', async () => {
  const server = stopLater(await serve(projectWith()));
  const flow = flowOn(server);
  const granted = await flow.grant();
  const allowFilesOf = (bytes: string) => execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  allowFilesOf('0');
  await readiness(server).toBe(503);
  expect([(await flow.refresh(granted)).error, await codeOf(server)]).toEqual([
    'temporarily_unavailable',
    'internal_error',
  ]);
  expect(server.output.stderr).toMatch(/store is down.*make room/);

  allowFilesOf('unlimited');
  await readiness(server).toBe(200);
  expect([await statusWith(server, await flow.refresh(granted)), await codeOf(server)]).toEqual([200, 'answered']);
  expect(server.log('transport').filter(({ event }) => event === 'log_resumed')).toMatchObject([{ code: 'EFBIG' }]);
  expect(readdirSync(server.folder, { recursive: true }).filter((name) => String(name).endsWith('.tmp'))).toEqual([]);
});

test('a refresh that kill -9 cuts short, at its first write or its last, can be made again', async () => {
  const proxy = await startProxy(stopLater(await startRedis()).port);
  const folder = projectWith({ redis_url: `redis://127.0.0.1:${proxy.port}` });
  let server = stopLater(await serve(folder));
  const granted = await flowOn(server).grant();
  for (const command of [/\bset\r\n.*\r\n.*:access-tokens:/i, /\bexpire\r\n.*\r\n.*:grants:/i]) {
    proxy.delayMs = 20;
    proxy.onSent = (text) => void (command.test(text) && server.stop('SIGKILL'));
    await expect(flowOn(server).refresh(granted)).rejects.toThrow('fetch failed');
    Object.assign(proxy, { delayMs: 0, onSent: () => {} });
    server = stopLater(await serve(folder));
  }
  expect(await statusWith(server, await flowOn(server).refresh(granted))).toBe(200);
});

test('a damaged record is logged and counts as absent', async () => {
  const folder = projectWith();
  const damaged = { 'empty.json': '', 'torn.json': '{"expires":', 'null.json': 'null', 'folder.json/x': '' };
  for (const kind of ['new-clients', 'grants']) write(join(folder, '.flavor-mcp/records', kind), damaged);
  const server = stopLater(await serve(folder));
  expect(await statusWith(server, await flowOn(server).grant())).toBe(200);
  expect(server.log('error')).toContainEqual(
    expect.objectContaining({ event: 'damaged_record', record: expect.stringMatching(/new-clients.empty\.json$/) }),
  );
});

test.each(['0.1.0', '0.2.0'].flatMap((release) => ['files', 'redis'].map((kind) => [release, kind])))(
  'the grants, counts and log that release %s kept in %s still open',
  async (release, kind) => {
    const { writtenAt, files, keys, granted, rotated, begun } = stateOf(release)[kind];
    const redis = keys && (await redisWithClient());
    for (const command of keys ?? []) await redis.client.call(...command);
    const folder = projectWith({ limits: { per_day: 3 }, redis_url: redis?.url });
    write(join(folder, '.flavor-mcp'), files);
    // The clock is set back to when they were written, so that they are used as they are.
    write(folder, {
      'clock.cjs': `const shift = ${writtenAt} - Date.now(), Real = Date;
      globalThis.Date = class extends Real {
        constructor(...given) { super(...(given.length ? given : [Real.now() + shift])); }
        static now() { return Real.now() + shift; }
        static [Symbol.hasInstance](value) { return value instanceof Real; }
      };`,
    });
    const server = stopLater(await serve(folder, undefined, { NODE_OPTIONS: '--require ./clock.cjs' }));
    const flow = flowOn(server);

    expect([await codeOf(server), await codeOf(server)]).toEqual(['answered', 'rate_limited']);
    expect([await statusWith(server, granted), await statusWith(server, await flow.refresh(granted))]).toEqual([
      200, 200,
    ]);
    expect([
      await statusWith(server, rotated.next),
      (await flow.refresh(rotated.spent)).error,
      await statusWith(server, rotated.next),
    ]).toEqual([200, 'invalid_grant', 401]);
    const consent = await flow.form('consent', { state: begun.state, choice: 'paste', ...ADMIN }, begun.cookie);
    expect(queryOf(consent)).toMatchObject({ code: expect.any(String), state: 'mine' });
    const { stdout } = await cli(folder, ['audit', '--channel', 'execute']);
    expect(stdout.match(/flavor\/site-info/g)).toHaveLength(4);
  },
);
