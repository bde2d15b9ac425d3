// What a call costs the database, in round trips, statements and rows. Nothing here is timed.
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, statusOf } from '../support/client.js';
import { behindProxy } from '../support/faults.js';
import { isOfCall, type startProxy } from '../support/proxy.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';
import { STORAGES } from '../support/stores.js';
import { settle, sleep } from '../support/wait.js';

type Proxy = Awaited<ReturnType<typeof startProxy>>;

const ORDERS = 1500;
const QUIET_MS = 120;

/** Answers are let through together, once nothing more is being asked. Each time is one round trip. */
async function roundTripsOf(proxy: Proxy, call: Promise<unknown>) {
  let [trips, isDone] = [0, false];
  const done = call.finally(() => (isDone = true));
  proxy.held = [];
  for (let seen = ''; !isDone; await sleep(QUIET_MS)) {
    const state = `${proxy.sent.filter(isOfCall).length} ${proxy.held.length}`;
    if (state === seen && proxy.held.length > 0 && proxy.waiting() === 0) {
      trips++;
      for (const release of proxy.held.splice(0)) release();
    }
    seen = state;
  }
  proxy.held = undefined;
  await done;
  return trips;
}

describe.each(STORAGES)('%s', (storage) => {
  async function open() {
    const shop = await generateShop({ storage, orders: ORDERS, days: 720 });
    const { proxy, start } = await behindProxy({ abilities: { builtin: true } }, {}, shop);
    const agent = await connect((await start()).url, DPO);
    onTestFinished(() => agent.close());
    return { shop, proxy, agent };
  }

  test('each default call takes at most three round trips, and a month of sales reads only that month', async () => {
    const { shop, proxy, agent } = await open();
    const [{ id }] = (await agent.call('orders-query')).orders;
    const INPUTS: Record<string, object[]> = {
      'order-get': [{ id }],
      'stock-query': [{ sku: 'APRON' }],
      'customers-query': [{}, { source: 'woocommerce' }],
    };
    const names = (await agent.client.listTools()).tools.flatMap(({ name }) => /^flavor-(.+)/.exec(name)?.[1] ?? []);
    expect(names).toHaveLength(16);
    for (const [name, input] of names.flatMap((one) => (INPUTS[one] ?? [{}]).map((own) => [one, own] as const))) {
      // This opens the connections, whose handshakes are not the call's.
      await agent.call(name, input);
      proxy.sent.length = 0;
      expect([1, 2, 3], name).toContain(await roundTripsOf(proxy, agent.call(name, input)));
      expect(proxy.sent.filter(isOfCall).length, name).toBeLessThan(12);
    }

    await shop.sql('SET GLOBAL userstat = 1');
    const rowsRead = async (): Promise<number> => {
      const sum =
        'SELECT COALESCE(SUM(rows_read), 0) AS n FROM information_schema.table_statistics WHERE table_schema = ?';
      return Number((await shop.sql(sum, [shop.database]))[0].n);
    };
    // Each of about 60 orders has some 25 meta rows and three lines. Reading every order would take several times this.
    for (const [group, most] of Object.entries({ day: 100, customer: 100, product: 200 })) {
      const before = await rowsRead();
      const { totals } = await agent.call('sales-report', { group_by: group, date_basis: 'created' });
      const each = ((await rowsRead()) - before) / totals[0].orders;
      expect(each, group).toBeGreaterThan(1);
      expect(each, group).toBeLessThan(most * (storage === 'posts' ? 2 : 1));
    }
  });
});

test('a far database is asked about the caller ahead of need, only for a while, and a revoked password still ends', async () => {
  const { shop, proxy, start } = await behindProxy();
  proxy.delayMs = 30;
  const { url } = await start();
  const lookUps = () =>
    proxy.sent.filter((text) => text.includes('_application_passwords') && text.includes('wp_users')).length;
  // One is for sign-in, and the others are opened for calls.
  await expect.poll(() => shop.processes()).toHaveLength(5);

  expect(await statusOf(url, ADMIN)).toBe(200);
  const asked = lookUps();
  await expect.poll(lookUps).toBeGreaterThan(asked + 2);
  await shop.sql("DELETE FROM wp_usermeta WHERE user_id = 1 AND meta_key = '_application_passwords'");
  await settle();
  expect(await statusOf(url, ADMIN)).toBe(401);

  await sleep(10_000);
  const sent = proxy.sent.length;
  await sleep(1500);
  expect(proxy.sent).toHaveLength(sent);
});
