// The console as an operator meets it on a bad day: slow answers, mistakes in SQL, and things that are down.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ability, object, SLOW_QUERY, sqlAbility } from '../support/abilities.js';
import { project, serve, type Server } from '../support/cli.js';
import { openConsole, signInToConsole } from '../support/console.js';
import { behindProxy, slowOnes } from '../support/faults.js';
import { photograph } from '../support/host.js';
import { startBrowser } from '../support/programs.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

const N = { n: { type: 'integer' } };
const withEmail = (body: string) =>
  `async (_, { db, shop }) => { const [{ e }] = await db('wp_users').select('user_email as e').where('ID', 1); ${body}; return {}; }`;

/** A handler's body or a statement, and what the console says of it. `e` is an e-mail address from the shop. */
const MISTAKES: Record<string, [string, RegExp]> = {
  column: ['SELECT term_id AS n FROM {{terms}} JOIN {{term_taxonomy}}', /Column 'term_id' in .* is ambiguous/],
  subquery: ['SELECT (SELECT term_id FROM {{terms}}) AS n', /Subquery returns more than 1 row/],
  table: ["await db('wp_tersm')", /wp_tersm' doesn't exist/],
  builder: ["await db('wp_terms').select('nmae')", /Unknown column 'nmae'[^]*builder\.ts:2/],
  relation: ["await shop.from('orders').select('totl')", /called totl\. Did you mean total\?/],
  write: ["await db.raw('DELETE FROM wp_terms')", /Only a single plain read may run/],
  syntax: ["await db.raw('SELECT 1 FROM wp_terms WHERE AND name = ?', [e])", /SQL syntax.* near 'AND name = …'/],
  'name-from-data': ["await db('wp_terms').select(e.replace('.', ''))", /ER_BAD_FIELD_ERROR\. .*flavor-mcp call/],
  'relation-from-data': ["await shop.from('orders').select(e.replace('.', ''))", /flavor-mcp call/],
  thrown: ['throw new RangeError(e)', /RangeError\. .*flavor-mcp call[^]*thrown\.ts:2/],
};

let shop: Shop, server: Server, browser: Browser;

beforeAll(async () => {
  shop = await generateShop({ orders: 5 });
  const mistakes = Object.entries(MISTAKES).map(([name, [text]]) =>
    text.startsWith('SELECT') ? sqlAbility(name, text, N) : ability(name, withEmail(text)),
  );
  const folder = project({
    'config.yaml': shop.config({ abilities: { builtin: false } }),
    ...Object.assign({}, ...mistakes),
    ...ability('wait', `async ({ slow }, { db }) => { if (slow) await db.raw('${SLOW_QUERY}'); return { slow }; }`, {
      input_schema: object({ slow: { type: 'boolean', default: false } }),
      timeout_ms: 100_000,
    }),
  });
  [server, browser] = await Promise.all([serve(folder), startBrowser()]);
});
afterAll(() => Promise.all([browser.close(), server.stop()]));

test('a double click on Sign in starts one session, so a call goes once', async () => {
  const { page, call, text } = await openConsole(browser, server.origin, ADMIN);
  // The first click is still unanswered at the second.
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route(/api\/status$/, (route) => held.then(() => route.continue()));
  await page.getByRole('button', { name: 'Sign in' }).dblclick();
  release();
  expect(await call('t-wait')).toEqual({ slow: false });
  await text('#log').toContain('t/wait');
  expect(server.log('execute')).toHaveLength(1);
  await page.close();
});

test('a later call or another tool ends a slow call, and no answer stays under the wrong form', async () => {
  const { page, send, call } = await signInToConsole(browser, server.origin, ADMIN);
  const startSlow = async () => {
    await send('t-wait', { slow: true });
    await expect.poll(() => slowOnes(shop)).toHaveLength(1);
  };
  const answer = async () => {
    await expect.poll(() => slowOnes(shop)).toHaveLength(0);
    return [await page.locator('#answer').textContent(), await page.locator('#json').textContent()].join('');
  };
  await startSlow();
  await call('t-wait');
  expect(await answer()).toContain('"slow": false');
  await page.locator('#tool').selectOption('t-column');
  expect(await answer()).toBe('');
  await startSlow();
  await page.locator('#tool').selectOption('t-column');
  expect(await answer()).toBe('');
  await page.close();
});

test("an operator's own mistake is explained, but never in words that came from the shop", async () => {
  const [{ user_email: email }] = await shop.sql('SELECT user_email FROM wp_users WHERE ID = 1');
  const { page, call } = await signInToConsole(browser, server.origin, ADMIN);
  for (const [name, [, explanation]] of Object.entries(MISTAKES)) {
    expect((await call(`t-${name}`)).code, name).toBe('internal_error');
    const shown = await page.locator('#answer').innerText();
    expect(shown).toMatch(explanation);
    expect(shown).not.toContain(email.slice(0, email.indexOf('@') + 2));
    if (name === 'builder') await photograph(page, 'console-mistake');
  }
  await page.close();
});

test('it works under a prefix, with or without a closing slash', async () => {
  const proxy = createServer(({ url = '', method, headers }, response) => {
    if (!url.startsWith('/shops/a/')) return void response.writeHead(404).end();
    const own = { method, headers: { authorization: headers.authorization ?? '' } };
    request(server.origin + url.slice('/shops/a'.length), own, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    ).end();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  for (const path of ['console', 'console/']) {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/shops/a/${path}`);
    await page.getByLabel('WordPress login').fill(ADMIN.login);
    await page.getByLabel('Application Password').fill(ADMIN.password);
    await page.keyboard.press('Enter');
    await page.getByText('Connected, read-only').waitFor();
    expect(await page.evaluate('[...document.styleSheets].map(({ cssRules }) => cssRules.length > 9)')).toEqual([
      true,
      true,
    ]);
    await page.close();
  }
});

test('a stopped database, a revoked password and a stopped server each say what they are', async () => {
  const { shop: own, proxy, start } = await behindProxy();
  const running = await start();
  const { page, text, call } = await signInToConsole(browser, running.origin, ADMIN);
  await text('#facts').toContain('Connected');
  proxy.isDown = true;
  proxy.cut();
  await text('#facts').toMatch(/^Database\s+Does not answer$/);
  await photograph(page, 'console-database-down');
  proxy.isDown = false;
  await text('#facts').toContain('Connected');
  await text('#notice').toBe('');

  const rename = (from: string, to: string) =>
    own.sql('UPDATE wp_usermeta SET meta_key = ? WHERE meta_key = ?', [to, from]);
  await rename('_application_passwords', 'revoked');
  await page.getByText('It may have been revoked.').waitFor();
  expect([await page.locator('#sign-in').isVisible(), await page.locator('#log li').count()]).toEqual([true, 0]);
  await rename('revoked', '_application_passwords');
  await page.getByLabel('WordPress login').fill(ADMIN.login);
  await page.getByLabel('Application Password').fill(ADMIN.password);
  await page.keyboard.press('Enter');
  await text('#facts').toContain('Connected');

  await running.stop();
  await text('#facts').toMatch(/^Server\s+Does not answer$/);
  await text('#notice').toContain('Check that flavor-mcp is running.');
  expect(await call('t-one')).toEqual({ message: expect.stringContaining('The server does not answer.') });
  await page.close();
});
