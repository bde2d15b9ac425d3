// Two shops with the same logins, user ids and address. Their databases even have the same name, as copies do.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startMariaDb } from '../../src/demo/mariadb.js';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { fastHash } from '../../src/wordpress/password-hash.js';
import { ability } from '../support/abilities.js';
import { endpointOf, entryOf } from '../support/agency.js';
import { project, serve, type Server } from '../support/cli.js';
import { basic, outcomeOf, rawCall, statusOf } from '../support/client.js';
import { flowOn, PUBLIC, statusWith } from '../support/oauth.js';
import { startBrowser, startRedis } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';
import { freePort } from '../support/wait.js';

const ADMIN_OF_B = { login: ADMIN.login, password: 'anotherANOTHER1234567890' };
let a: Shop, b: Shop, stopSecond: () => Promise<void>;

beforeAll(async () => {
  const port = await freePort();
  const second = await startMariaDb(join(project(), 'db'), [`--port=${port}`, '--bind-address=127.0.0.1']);
  stopSecond = () => second.stop();
  a = await generateShop({ orders: 5 });
  b = await generateShop({ orders: 5, database: a.database }, { socket: second.socket, port });
  await b.setOption('blogname', 'Shop B');
  await b.sql("UPDATE wp_usermeta SET meta_value = ? WHERE user_id = 1 AND meta_key = '_application_passwords'", [
    serialize([{ password: await fastHash(ADMIN_OF_B.password) }]),
  ]);
});
afterAll(() => stopSecond());

describe.each(['files', 'Redis'])('on %s', (kind) => {
  let server: Server, redis: Awaited<ReturnType<typeof startRedis>> | undefined;
  const at = (name: string) => ({ origin: `${server.origin}/shops/${name}`, url: endpointOf(server, name) });

  beforeAll(async () => {
    redis = kind === 'Redis' ? await startRedis() : undefined;
    const config = {
      redis_url: redis?.url,
      oauth: { enabled: true },
      server: { public_url: PUBLIC },
      hub: { shop: 'a', users: ['dpo'] },
      shops: { a: entryOf(a), b: entryOf(b) },
    };
    const once = ability('once', 'async () => ({})', { rate_limit: { per_day: 1 } });
    server = await serve(project({ 'config.yaml': config, ...once }));
  });
  afterAll(() => server.stop().then(() => redis?.stop()));

  test('a password, and the session that it began, are nothing at the other', async () => {
    expect([await statusOf(at('a').url, ADMIN), await statusOf(at('b').url, ADMIN_OF_B)]).toEqual([200, 200]);
    expect([await statusOf(at('b').url, ADMIN), await statusOf(at('a').url, ADMIN_OF_B)]).toEqual([401, 401]);
    expect(await outcomeOf(at('b').url, ADMIN, 'flavor-site-info')).toBe('invalid_credentials');
    expect(await outcomeOf(at('b').url, undefined as never, 'flavor-site-info')).toBe('missing_authorization');
  });

  test('counts, site state and guest keys are their own', async () => {
    const outcomes = [];
    for (const name of ['a', 'a', 'b', 'b']) outcomes.push(await outcomeOf(at(name).url, DPO, 't-once'));
    expect(outcomes).toEqual(['answered', 'rate_limited', 'answered', 'rate_limited']);
    const inBoth = (tool: string) => Promise.all(['a', 'b'].map((name) => rawCall(at(name).url, DPO, tool)));
    expect((await inBoth('flavor-site-info')).map(({ name }) => name)).toEqual(['Olive & Thyme', 'Shop B']);
    const keys = (await inBoth('flavor-customers-query')).map(({ customers }) =>
      customers.map((one: any) => one.customer_key),
    );
    expect(keys[0]).not.toEqual(keys[1]);
  });

  test('a token is good at one endpoint alone, though the password behind it is good at all', async () => {
    const doors = [at('a'), at('b'), server];
    for (const door of doors) {
      const tokens = await flowOn(door).grant(DPO);
      expect(await Promise.all(doors.map((other) => statusWith(other, tokens)))).toEqual(
        doors.map((other) => (other === door ? 200 : 401)),
      );
      for (const other of doors.filter((one) => one !== door))
        expect(await flowOn(other).refresh(tokens)).toHaveProperty('error');
    }
    const { state, cookie, html } = await flowOn(server).begin();
    expect(html).toContain('every other shop');
    expect((await flowOn(server).form('consent', { state, choice: 'paste', ...ADMIN }, cookie)).status).toBe(403);
    expect((await flowOn(at('a')).form('consent', { state, choice: 'paste', ...DPO }, cookie)).status).toBe(400);
  });

  test("a client finds each shop's own authorization server", async () => {
    const challenge = (await fetch(at('b').url, { method: 'POST' })).headers.get('WWW-Authenticate')!;
    const read = async (url: string): Promise<any> => (await fetch(url.replace(PUBLIC, server.origin))).json();
    const {
      resource,
      authorization_servers: [issuer],
    } = await read(/"(.+)"/.exec(challenge)![1]!);
    expect(resource).toBe(endpointOf({ origin: PUBLIC }, 'b'));
    expect(await read(`${PUBLIC}/.well-known/oauth-authorization-server${new URL(issuer).pathname}`)).toMatchObject({
      token_endpoint: `${PUBLIC}/shops/b/wp-json/flavor/oauth/token`,
    });
  });

  test.runIf(kind === 'files')("a console shows its own shop, and no other's log", async () => {
    await rawCall(at('a').url, DPO, 'flavor-coupons-query');
    await rawCall(at('b').url, DPO, 'flavor-refunds-query');
    const headers = { Authorization: basic(ADMIN_OF_B), 'Content-Type': 'application/json' };
    const ask = (path: string, body?: string) =>
      fetch(`${at('b').origin}/console/api/${path}`, { method: body ? 'POST' : 'GET', headers, body });
    for (const path of ['log', 'search']) {
      const log = await (await ask(path, '{}')).text();
      expect(log).toContain('flavor/refunds-query');
      expect(log).not.toMatch(/coupons-query|"shop":"a"|shop=a/);
    }
    const { minutes }: any = await (await ask('counts')).json();
    expect(minutes.reduce((sum: number, { success = 0 }) => sum + success, 0)).toBe(
      server.log('execute').filter(({ shop, outcome }) => shop === 'b' && outcome === 'success').length,
    );

    const browser = await startBrowser();
    try {
      const page = await browser.newPage();
      await page.goto(`${at('b').origin}/console`);
      await page.fill('#login', ADMIN_OF_B.login);
      await page.fill('#password', ADMIN_OF_B.password);
      await page.press('#password', 'Enter');
      await expect.poll(() => page.innerText('body')).toContain('Shop B');
    } finally {
      await browser.close();
    }
  });
});
