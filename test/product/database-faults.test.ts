import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import mysql from 'mysql2/promise';
import { expect, onTestFinished, test } from 'vitest';
import { startMariaDb } from '../../src/demo/mariadb.js';
import { SLOW_QUERY, slowAbility } from '../support/abilities.js';
import { ENV, MAIN, project, stopLater, write } from '../support/cli.js';
import { connect, rawCall, statusOf } from '../support/client.js';
import { behindProxy, codeOf, outagesOf, readiness, slowOnes } from '../support/faults.js';
import { isOfCall } from '../support/proxy.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';
import { freePort, settle, sleep } from '../support/wait.js';

test("behind one address with two nodes, we kill nothing on the other, and the server's limit ends ours", async () => {
  const startNode = async () => {
    const port = await freePort();
    const { socket } = stopLater(await startMariaDb(project(), [`--port=${port}`, '--bind-address=127.0.0.1']));
    return generateShop({ orders: 5, database: 'twin' }, { socket, port });
  };
  const [first, second] = await Promise.all([startNode(), startNode()]);
  const { proxy, start } = await behindProxy({}, slowAbility('slow', { timeout_ms: 1500 }), first);
  const server = await start();
  expect(await codeOf(server)).toBe('answered');
  const highest = Math.max(...(await first.processes()).map(({ id }) => id));
  // The shop's own connections, under our account, take every id that we have on the first node.
  const checkouts: mysql.Connection[] = [];
  do checkouts.push((await mysql.createConnection(second.url)).on('error', () => {}));
  while (checkouts.at(-1)!.threadId < highest);
  onTestFinished(() => checkouts.forEach((checkout) => checkout.destroy()));

  proxy.target = second.port;
  proxy.cut((lastSent) => !isOfCall(lastSent));
  const answer = codeOf(server, 't-slow');
  await expect.poll(() => slowOnes(first)).toHaveLength(1);
  expect(checkouts.map(({ threadId }) => threadId)).toContain((await slowOnes(first))[0].id);
  expect(await answer).toBe('timeout');
  await expect.poll(() => slowOnes(first)).toEqual([]);
  await server.stop();
  expect(proxy.sent.some((text) => text.includes('KILL'))).toBe(true);
  for (const checkout of checkouts) await checkout.query('SELECT 1');
});

test('after a firewall has forgotten idle connections, the first call works', async () => {
  const { proxy, start } = await behindProxy();
  const server = await start();
  const several = () => Promise.all(Array.from({ length: 6 }, () => codeOf(server)));
  // With a stream open, the sign-in connection stays in use, and only the others are forgotten.
  for (const [which, quietMs] of [
    [undefined, 1100],
    [undefined, 0],
    [isOfCall, 0],
  ] as const) {
    expect(new Set(await several())).toEqual(new Set(['answered']));
    proxy.forget(which);
    await sleep(quietMs);
    expect(await codeOf(server)).toBe('answered');
  }
  expect(outagesOf(server)).toEqual([]);
});

test('on a frozen link, calls and /readyz say that the database does not answer, and we can still stop', async () => {
  const { proxy, start } = await behindProxy({ limits: { timeout_ms: 1500 } });
  const server = await start();
  expect(await codeOf(server)).toBe('answered');
  const silent = { code: 'database_unavailable', message: expect.stringContaining('does not answer') };
  proxy.isFrozen = true;
  const strangers = Array.from({ length: 50 }, (_, index) => ({ login: `user${index}`, password: 'x' }));
  for (const accounts of [[ADMIN], [ADMIN, DPO, ...strangers]]) {
    const answers = await Promise.all(accounts.map((account) => rawCall(server.url, account, 't-one')));
    expect(answers).toMatchObject(accounts.map(() => silent));
  }
  expect(await readiness(server)).toBe(503);

  proxy.isFrozen = false;
  await expect.poll(() => codeOf(server)).toBe('answered');
  expect(outagesOf(server)).toMatchObject([{ event: 'database_down', code: 'ETIMEDOUT' }, { event: 'database_up' }]);
  proxy.isFrozen = true;
  expect((await server.stop()).code).toBe(0);
});

test('a link that freezes under a running statement is named as the reason', async () => {
  const { proxy, start } = await behindProxy({}, slowAbility('slow', { timeout_ms: 1500 }));
  const server = await start();
  proxy.onSent = (text) => void (proxy.isFrozen ||= text.includes(SLOW_QUERY));
  expect(await rawCall(server.url, ADMIN, 't-slow')).toMatchObject({
    code: 'database_unavailable',
    message: expect.stringContaining('does not answer'),
  });
});

test('with the database down, serve starts and recovers, on HTTP and on stdio, and outlasts SIGHUP', async () => {
  const { proxy, folder, start } = await behindProxy({ state_dir: '${STATE:-.flavor-mcp}' });
  proxy.isDown = true;
  const server = await start();
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...ENV, FLAVOR_MCP_USER: ADMIN.login, FLAVOR_MCP_PASSWORD: ADMIN.password, STATE: 'other' };
  const args = [MAIN, 'serve', '--stdio'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: folder, env, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  await expect(client.listTools()).rejects.toThrow('database is unavailable');
  expect([await readiness(server), await statusOf(server.url, ADMIN)]).toEqual([503, 503]);

  proxy.isDown = false;
  await expect
    .poll(() => outagesOf(server))
    .toMatchObject([
      { event: 'database_down', reason: expect.stringContaining('cannot be reached') },
      { event: 'database_up' },
    ]);
  await expect.poll(async () => (await client.listTools()).tools).toHaveLength(1);
  server.child.kill('SIGHUP');
  await sleep(300);
  const agent = await connect(server.url, ADMIN);
  expect([await readiness(server), await agent.tools()]).toEqual([200, ['t-one']]);
  await agent.close();
  expect(server.output.stderr.match(/database is (down|up)/g)).toEqual(['database is down', 'database is up']);
});

test('a changed password is logged once, and the password file is read again', async () => {
  const shop = await generateShop({ orders: 1 });
  const user = shop.database;
  await shop.sql(`CREATE USER ${user} IDENTIFIED BY ' first s3cret'; GRANT SELECT ON ${user}.* TO ${user}`);
  const database = { url: `mysql://${user}@127.0.0.1:${shop.port}/${user}`, password_file: 'secret' };
  const { proxy, folder, start } = await behindProxy({ database }, { secret: '\ufeff first s3cret\r\n' }, shop);
  const server = await start();
  expect(await codeOf(server)).toBe('answered');

  await shop.sql(`ALTER USER ${user} IDENTIFIED BY 'second s3cret'`);
  proxy.cut(isOfCall);
  expect(await codeOf(server)).toBe('database_unavailable');
  await settle();
  expect([await readiness(server), await codeOf(server)]).toEqual([503, 'database_unavailable']);
  write(folder, { secret: 'second s3cret\n' });
  await expect.poll(() => codeOf(server)).toBe('answered');
  expect(outagesOf(server)).toMatchObject([{ code: 'ER_ACCESS_DENIED_ERROR' }, { event: 'database_up' }]);
  expect(server.logText() + server.output.stderr).not.toContain('s3cret');
});
