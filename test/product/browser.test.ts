import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { project, serve, type Server } from '../support/cli.js';
import { basic, INITIALIZE, type Account } from '../support/client.js';
import { flowOn } from '../support/oauth.js';
import { startBrowser } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';
import { freePort } from '../support/wait.js';

const CUSTOMER = { ...ADMIN, login: 'lowly' };
/** Stands for the client's own pages, and for wp-admin. */
const elsewhere = createServer((_request, response) =>
  response.setHeader('Content-Type', 'text/html').end('Elsewhere.'),
);
let shop: Shop, server: Server, browser: Browser, home: string;

beforeAll(async () => {
  await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
  home = `http://localhost:${(elsewhere.address() as AddressInfo).port}`;
  shop = await generateShop({ orders: 1 });
  await Promise.all([shop.setOption('blogname', ''), shop.setOption('siteurl', home)]);
  await shop.sql(
    `INSERT INTO wp_users (ID, user_login) VALUES (900, 'lowly');
     INSERT INTO wp_usermeta (user_id, meta_key, meta_value)
     SELECT 900, meta_key, IF(meta_key = 'wp_capabilities', ?, meta_value) FROM wp_usermeta WHERE user_id = 1`,
    [serialize({ customer: true })],
  );
  const port = await freePort();
  const own = { port, public_url: `http://127.0.0.1:${port}`, allowed_hosts: [home] };
  const folder = project({ 'config.yaml': shop.config({ server: own, oauth: { enabled: true } }) });
  [server, browser] = await Promise.all([serve(folder, ['serve']), startBrowser()]);
});
afterAll(() => Promise.all([browser.close(), server.stop(), once(elsewhere.close(), 'close')]));

const addressOfSignIn = async () =>
  (await flowOn(server).ask({ redirect_uri: `${home}/back` }, { redirect_uris: [`${home}/back`] })).url;
const textOf = (page: Page) => page.locator('main').innerText();
const button = (page: Page, name: string) => page.getByRole('button', { name });

async function open() {
  const page = await browser.newPage();
  await page.goto(await addressOfSignIn());
  return page;
}
async function fillIn(page: Page, { login, password }: Account) {
  await page.locator('summary').click();
  await page.getByLabel('Login').fill(login);
  await page.getByLabel('Application Password').fill(password);
}
/** Goes to wp-admin, and comes back as WordPress would send the browser. */
async function viaWordPress(page: Page, answer: Record<string, string>) {
  await button(page, 'Approve in WordPress').click();
  await page.waitForURL(/authorize-application/);
  await page.goto(`${new URL(page.url()).searchParams.get('success_url')}&${new URLSearchParams(answer).toString()}`);
}
const approvedBy = ({ login, password }: Account) => ({ user_login: login, password });
const backWith = (page: Page, query: string) => page.waitForURL(`${home}/back?${query}*`);

test('a page on an allowed origin can discover, register and call; a foreign one, or one with cookies, cannot', async () => {
  const page = await browser.newPage();
  const headers = { 'Content-Type': 'application/json', 'Mcp-Protocol-Version': '2025-11-25' };
  const initialize = { method: 'POST', body: JSON.stringify(INITIALIZE), headers };
  const signedIn = { ...initialize, headers: { ...headers, Authorization: basic(ADMIN) } };
  const requests: [path: string, init: RequestInit, header?: string][] = [
    ['/wp-json/flavor/mcp', initialize, 'WWW-Authenticate'],
    ['/wp-json/flavor/mcp', signedIn, 'Mcp-Session-Id'],
    ['/.well-known/oauth-protected-resource/wp-json/flavor/mcp', { headers }],
    ['/.well-known/oauth-authorization-server/wp-json/flavor/oauth', { headers }],
    ['/wp-json/flavor/oauth/register', { ...initialize, body: JSON.stringify({ redirect_uris: [home] }) }],
    ['/wp-json/flavor/oauth/token', { method: 'POST' }],
    ['/wp-json/flavor/mcp', { ...signedIn, credentials: 'include' }],
    ['/wp-json/flavor/oauth/authorize', {}],
    ['/console/api/status', { headers: signedIn.headers }],
  ];
  async function answersAt(origin: string) {
    await page.goto(origin);
    return page.evaluate(
      ([base, all]) =>
        Promise.all(
          all.map(([path, init, header = 'Content-Type']) =>
            fetch(base + (path as string), init).then(
              (reply) => reply.headers.has(header) && reply.status,
              () => 'blocked',
            ),
          ),
        ),
      [server.origin, requests] as const,
    );
  }
  expect(await answersAt(home)).toEqual([401, 200, 200, 200, 201, 400, 'blocked', 'blocked', 'blocked']);
  expect(await answersAt(home.replace('localhost', '127.0.0.1'))).toEqual(requests.map(() => 'blocked'));
});

test('a site with no title is named by its address, and a wrong paste leaves the form open', async () => {
  const page = await open();
  expect(await textOf(page)).toMatch(/asks to read shop\.example as you[^]*will not see[^]*history/);
  await fillIn(page, { login: '"admin<', password: 'wrong' });
  await button(page, 'Approve with this password').click();
  expect(await page.getByRole('alert').innerText()).toContain('is wrong');
  expect([await page.getByLabel('Login').isVisible(), await page.getByLabel('Login').inputValue()]).toEqual([
    true,
    '"admin<',
  ]);
});

test.each([
  ['Approve with this password', 'code='],
  ['Deny', 'error=access_denied'],
])('a double click on "%s" reaches the client', async (name, query) => {
  const page = await open();
  await fillIn(page, ADMIN);
  // The first click has reached the server, and the browser drops its answer for the second's.
  await page.route(/\/consent$/, async (route) => {
    await route.fetch({ maxRedirects: 0 });
    await route.continue();
  });
  await button(page, name).click();
  await backWith(page, query);
});

test('two sign-ins that begin at once in one browser both finish', async () => {
  const context = await browser.newContext();
  const pages = [await context.newPage(), await context.newPage()];
  // Neither request carries the cookie that the other is about to get.
  const cookies = [];
  for (const page of pages) {
    await context.clearCookies();
    await page.goto(await addressOfSignIn());
    cookies.push(...(await context.cookies()));
  }
  await context.addCookies(cookies);
  for (const page of pages) {
    await viaWordPress(page, approvedBy(ADMIN));
    await backWith(page, 'code=');
  }
});

test('a user who may see personal data is told that their agent will, and asked again', async () => {
  for (const [choice, query] of [
    ['Share personal data', 'code='],
    ['Deny', 'error=access_denied'],
  ] as const) {
    const page = await open();
    await viaWordPress(page, approvedBy(DPO));
    expect(await textOf(page)).toMatch(/as dpo[^]*will see your customers' personal data/);
    await button(page, choice).click();
    await backWith(page, query);
  }
});

test('a user without the capability is told so, and that the password can be revoked, at an address without it', async () => {
  const page = await open();
  await viaWordPress(page, approvedBy(CUSTOMER));
  expect(await textOf(page)).toMatch(/lacks the WordPress capability manage_options[^]*revoke it/);
  expect(page.url()).not.toContain(CUSTOMER.password);
  await page.getByRole('link', { name: 'Return to' }).click();
  await backWith(page, 'error=access_denied');
});

test('where WordPress has Application Passwords disabled, the page says so and the sign-in stays open', async () => {
  const page = await open();
  await viaWordPress(page, { success: 'false', error: 'disabled' });
  expect(await page.getByRole('alert').innerText()).toContain('Application Passwords are disabled');
  await page.getByLabel('Login').fill(ADMIN.login);
  await page.getByLabel('Application Password').fill(ADMIN.password);
  await button(page, 'Approve with this password').click();
  await backWith(page, 'code=');
});
