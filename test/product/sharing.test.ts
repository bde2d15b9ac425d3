import mysql from 'mysql2/promise';
import { expect, onTestFinished, test } from 'vitest';
import { slowAbility } from '../support/abilities.js';
import type { Server } from '../support/cli.js';
import { basic, post, rawCall, statusOf } from '../support/client.js';
import { behindProxy, codeOf, counting, outagesOf, slowOnes } from '../support/faults.js';
import { isOfCall } from '../support/proxy.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';
import { settle, sleep } from '../support/wait.js';

async function rootOf({ socket, database }: Shop) {
  const root = await mysql.createConnection({ socketPath: socket, user: 'root', database });
  root.on('error', () => {});
  onTestFinished(() => root.destroy());
  return root;
}

/** Calls that run until the test ends. */
function hog(server: Server, names: string[], account = ADMIN) {
  const leave = new AbortController();
  const refusals: any[] = [];
  const call = (name: string) => rawCall(server.url, account, name, {}, AbortSignal.any([leave.signal]));
  for (const name of names)
    call(name).then(
      (answer) => refusals.push(answer),
      () => {},
    );
  onTestFinished(() => leave.abort());
  return refusals;
}

test.each([2, 3])(
  'with MAX_USER_CONNECTIONS of %i, dashboards answer and a slow call is still killed',
  async (most) => {
    const shop = await generateShop();
    const user = shop.database;
    await shop.sql(
      `CREATE USER ${user} IDENTIFIED BY 'x' WITH MAX_USER_CONNECTIONS ${most}; GRANT SELECT ON ${user}.* TO ${user}`,
    );
    const database = { url: `mysql://${user}:x@127.0.0.1:${shop.port}/${user}` };
    const { proxy, start } = await behindProxy(
      { database, abilities: {} },
      slowAbility('slow', { timeout_ms: 100_000 }),
      shop,
    );
    const server = await start();
    const dashboards = () =>
      Promise.all([ADMIN, DPO, ADMIN].map((account) => codeOf(server, 'flavor-erp-dashboard-stats', account)));
    expect(await dashboards()).toEqual(['answered', 'answered', 'answered']);
    proxy.cut((lastSent) => !isOfCall(lastSent));

    const running = () =>
      shop.sql("SELECT id FROM information_schema.processlist WHERE user = ? AND info LIKE '%postmeta e%'", [user]);
    const leave = new AbortController();
    const slow = rawCall(server.url, ADMIN, 't-slow', {}, leave.signal).catch(() => {});
    await expect.poll(running).toHaveLength(1);
    leave.abort();
    await slow;
    await expect.poll(running).toEqual([]);
    expect(await dashboards()).toEqual(['answered', 'answered', 'answered']);
  },
);

test.each([5, 2])(
  'with a pool of %i, a locked table holds up only those who need it, and they are told',
  async (size) => {
    const names = ['a', 'b', 'c', 'd'];
    const files = Object.assign(
      counting('brief', 'posts', { timeout_ms: 1500 }),
      ...names.map((name) => counting(name, 'posts', { timeout_ms: 100_000 })),
    );
    const { shop, start } = await behindProxy({ database: { pool_size: size } }, files);
    const [server, root] = await Promise.all([start(), rootOf(shop)]);
    await root.query('LOCK TABLES wp_posts WRITE');
    const lockedOut = { code: 'database_unavailable', message: expect.stringContaining('is locked') };
    expect(await rawCall(server.url, ADMIN, 't-brief')).toMatchObject(lockedOut);
    const waiting = Promise.all([...names, ...names, ...names].map((name) => codeOf(server, `t-${name}`)));
    await sleep(300);
    expect([await codeOf(server), await codeOf(server, 't-one', DPO)]).toEqual(['answered', 'answered']);
    await root.query('UNLOCK TABLES');
    expect(new Set(await waiting)).toEqual(new Set(['answered']));
  },
);

test('a locked options or users table gives 503', async () => {
  const { shop, start } = await behindProxy();
  const [server, root] = await Promise.all([start(), rootOf(shop)]);
  for (const table of ['wp_options', 'wp_users']) {
    await root.query(`LOCK TABLES ${table} WRITE`);
    await settle();
    expect(await rawCall(server.url, ADMIN, 't-one')).toMatchObject({
      status: 503,
      message: expect.stringContaining('locked'),
    });
    await root.query('UNLOCK TABLES');
    await expect.poll(() => statusOf(server.url, ADMIN)).toBe(200);
  }
  expect(outagesOf(server).map(({ event }) => event)).toEqual(['database_down', 'database_up']);
});

test("one user's flood of slow calls shuts out neither another user nor another ability", async () => {
  const { shop, start } = await behindProxy(
    { limits: { max_open_calls: 16 } },
    slowAbility('slow', { timeout_ms: 100_000 }),
  );
  const server = await start();
  const refusals = hog(server, Array(20).fill('t-slow'));
  await expect.poll(() => refusals).toHaveLength(8);
  expect(refusals[0]).toMatchObject({ status: 503, message: expect.stringContaining('share') });
  for (const account of [DPO, ADMIN]) {
    await expect.poll(() => slowOnes(shop)).toHaveLength(4);
    expect(await codeOf(server, 't-one', account)).toBe('answered');
  }
  expect(refusals, 'a statement that made way is run again').toHaveLength(8);
});

test('a flood on several abilities leaves room for the same user on another, and for other users', async () => {
  const files = {
    ...counting('a', 'posts', { timeout_ms: 100_000 }),
    ...counting('b', 'posts', { timeout_ms: 100_000 }),
  };
  const { shop, start } = await behindProxy({ limits: { max_open_calls: 16 } }, files);
  const [server, root] = await Promise.all([start(), rootOf(shop)]);
  await root.query('LOCK TABLES wp_posts WRITE');
  const refusals = hog(server, [...Array(10).fill('t-a'), ...Array(10).fill('t-b')]);
  await expect.poll(() => refusals).toHaveLength(6);
  expect([await codeOf(server), await codeOf(server, 't-one', DPO)]).toEqual(['answered', 'answered']);
});

test('a call that only waited for a connection is not told to narrow itself', async () => {
  const files = { ...slowAbility('slow', { timeout_ms: 100_000 }), ...counting('one', 'terms', { timeout_ms: 500 }) };
  const { shop, start } = await behindProxy({ database: { pool_size: 2 } }, files);
  const server = await start();
  hog(server, ['t-slow']);
  await expect.poll(() => slowOnes(shop)).toHaveLength(1);
  expect((await rawCall(server.url, DPO, 't-one')).message).toContain('waited for a connection');
});

test('far from the database, the streams of 20 users share their checks, and tools/list and SIGTERM get through', async () => {
  const { shop, proxy, start } = await behindProxy();
  const accounts = Array.from({ length: 20 }, (_, index) => ({ ...ADMIN, login: `agent${index}` }));
  for (const { login } of accounts) {
    await shop.sql(
      `INSERT INTO wp_users (user_login) VALUES (?);
       INSERT INTO wp_usermeta (user_id, meta_key, meta_value)
       SELECT (SELECT MAX(ID) FROM wp_users), meta_key, meta_value FROM wp_usermeta WHERE user_id = 1`,
      [login],
    );
  }
  const server = await start();
  proxy.delayMs = 200;
  const session = { 'Mcp-Session-Id': 'any' };
  const streams = await Promise.all(
    accounts.map((account) => fetch(server.url, { headers: { ...session, Authorization: basic(account) } })),
  );
  expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]));

  proxy.sent.length = 0;
  const checks = () => proxy.sent.filter((text) => text.includes('user_login ='));
  await expect.poll(() => checks().length).toBeGreaterThanOrEqual(3);
  expect(
    checks()
      .at(-1)!
      .match(/user_login =/g),
  ).toHaveLength(20);
  const listed = await post(server.url, DPO, { jsonrpc: '2.0', id: 1, method: 'tools/list' }, session);
  expect(await listed.text()).toContain('t-one');
  expect((await server.stop()).code).toBe(0);
  await Promise.all(streams.map((stream) => stream.text()));
});
