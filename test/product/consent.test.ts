// Consent in Chromium as a new user meets it, with a database that is 20 ms away and a client that is slow.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { cli, project, serve, stopLater } from '../support/cli.js';
import type { Account } from '../support/client.js';
import { photograph } from '../support/host.js';
import { flowOn, statusWith, VERIFIER } from '../support/oauth.js';
import { startBrowser } from '../support/programs.js';
import { startProxy } from '../support/proxy.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';
import { freePort, settle, sleep } from '../support/wait.js';

const CLIENT_MS = 300;
let browser: Browser;
beforeAll(async () => {
  browser = await startBrowser();
});
afterAll(() => browser.close());

const textOf = (page: Page) => page.locator('main').innerText();
const button = (page: Page, name: string) => page.getByRole('button', { name });
const shows = (page: Page, text: RegExp) => expect.poll(() => textOf(page).catch(() => '')).toMatch(text);

async function setUp() {
  const [shop, port] = await Promise.all([generateShop({ orders: 1 }), freePort()]);
  const link = Object.assign(await startProxy(shop.port), { delayMs: 10 });
  /** What the client was told, and the tokens that it got for each code. */
  const told: { error?: string; tokens?: any }[] = [];
  let client_id = '';
  // It stands for wp-admin too.
  const client = createServer(async ({ url = '' }, response) => {
    const { code, error } = Object.fromEntries(new URL(url, 'http://localhost').searchParams);
    if (url.startsWith('/back')) {
      const entry: (typeof told)[number] = { error };
      told.push(entry);
      await sleep(CLIENT_MS);
      if (code)
        entry.tokens = await flow.token({ client_id, code, code_verifier: VERIFIER, grant_type: 'authorization_code' });
    }
    response.setHeader('Content-Type', 'text/html').end(`<main>${url.startsWith('/back') ? 'Client' : 'WordPress'}`);
  });
  await once(client.listen(0, '127.0.0.1'), 'listening');
  const home = `http://localhost:${(client.address() as AddressInfo).port}`;
  await shop.setOption('siteurl', home);
  const config = shop.config({
    database: { url: shop.url.replace(`:${shop.port}/`, `:${link.port}/`) },
    server: { port, public_url: `http://127.0.0.1:${port}` },
    oauth: { enabled: true },
  });
  const server = stopLater(await serve(project({ 'config.yaml': config }), ['serve']));
  const [flow, context] = [flowOn(server), await browser.newContext()];
  onTestFinished(async () => void (await context.close(), client.close()));

  /** A new request of the client's, in a new tab. */
  async function open(options?: object) {
    const asked = await flow.ask({ redirect_uri: `${home}/back` }, { redirect_uris: [`${home}/back`] });
    client_id = asked.client_id;
    told.length = 0;
    const page = await (options ? browser.newPage(options) : context.newPage());
    await page.goto(asked.url);
    return page;
  }
  const hasOneWorkingGrant = async () => {
    await expect.poll(() => told[0]?.tokens).toBeDefined();
    expect([told.length, await statusWith(server, told[0]!.tokens)]).toEqual([1, 200]);
  };
  return { shop, link, server, context, told, open, hasOneWorkingGrant };
}

/** Goes to wp-admin, and gives what its two buttons do. */
async function toWordPress(page: Page, name = 'Approve in WordPress') {
  await button(page, name).click();
  await page.waitForURL(/authorize-application/);
  const { success_url: success, reject_url: reject } = Object.fromEntries(new URL(page.url()).searchParams);
  return {
    yes: ({ login, password }: Account) => page.goto(`${success}&user_login=${login}&password=${password}`),
    no: () => page.goto(reject!),
  };
}

async function fillIn(page: Page, { login, password }: Account) {
  if (!(await page.getByLabel('Login').isVisible())) await page.locator('summary').click();
  await page.getByLabel('Login').fill(login);
  await page.getByLabel('Application Password').fill(password);
}

test("a site's very first Application Password is taken at once", async () => {
  const { shop, open, hasOneWorkingGrant } = await setUp();
  await shop.sql("DELETE FROM wp_options WHERE option_name = 'using_application_passwords'");
  await settle();
  const wordpress = await toWordPress(await open());
  await shop.setOption('using_application_passwords', '1');
  await wordpress.yes(ADMIN);
  await hasOneWorkingGrant();
});

test('after an approval, Back, a second tab and a late No all tell of it, and the client hears no more', async () => {
  const { shop, context, open, hasOneWorkingGrant } = await setUp();
  const APPROVED = /was approved, and .* has access[^]*revoke its Application Password/;
  const [page, tab] = [await open(), await context.newPage()];
  const first = page.url();
  await tab.goto(first);
  const wordpress = await toWordPress(page);
  await wordpress.yes(ADMIN);

  await button(tab, 'Deny').click();
  await shows(tab, APPROVED);
  await photograph(tab, 'consent-approved');
  await page.goBack();
  await wordpress.no();
  await shows(page, APPROVED);
  await page.goto(first);
  await shows(page, APPROVED);
  await hasOneWorkingGrant();

  await shop.sql("DELETE FROM wp_usermeta WHERE meta_key = '_application_passwords'");
  await settle();
  await page.reload();
  await shows(page, /that access has ended/);
});

test('after a denial, an approval in another tab gives no code', async () => {
  const { context, open, told } = await setUp();
  const [page, tab] = [await open(), await context.newPage()];
  await tab.goto(page.url());
  const wordpress = await toWordPress(tab);
  await button(page, 'Deny').click();
  await shows(page, /Client/);
  await wordpress.yes(ADMIN);
  await shows(tab, /was denied[^]*revoke it/);
  expect(told).toEqual([{ error: 'access_denied' }]);
});

test.each([true, false])(
  'a double click on Approve or Share sends one code (JavaScript: %s)',
  async (javaScriptEnabled) => {
    const { open, hasOneWorkingGrant } = await setUp();
    for (const [account, name] of [
      [ADMIN, 'Approve with this password'],
      [DPO, 'Share personal data'],
    ] as const) {
      const page = await open({ javaScriptEnabled });
      await fillIn(page, account);
      if (account === DPO) await button(page, 'Approve with this password').click();
      await button(page, name).scrollIntoViewIfNeeded();
      const { x, y } = (await button(page, name).boundingBox())!;
      await page.mouse.click(x + 5, y + 5);
      await sleep(CLIENT_MS * 0.8);
      await page.mouse.click(x + 5, y + 5);
      await shows(page, /Client|was approved/);
      await sleep(CLIENT_MS * 2);
      await hasOneWorkingGrant();
      await page.close();
    }
  },
);

test('Back after a wrong paste shows a page, and an e-mail with a space after it signs in', async () => {
  const { shop, open, hasOneWorkingGrant } = await setUp();
  const [{ email }] = await shop.sql('SELECT user_email AS email FROM wp_users WHERE ID = 1');
  const page = await open();
  await fillIn(page, { ...ADMIN, password: 'wrong' });
  await button(page, 'Approve with this password').click();
  await shows(page, /is wrong/);
  await fillIn(page, { ...ADMIN, login: `${email} ` });
  await button(page, 'Approve with this password').click();
  await shows(page, /Client/);
  await page.goBack();
  await shows(page, /was approved/);
  await hasOneWorkingGrant();
});

test('an account without the capability is named, and its person can sign out and try another', async () => {
  const { shop, open, hasOneWorkingGrant } = await setUp();
  const customer = serialize({ customer: true });
  await shop.sql("UPDATE wp_usermeta SET meta_value = ? WHERE user_id = 2 AND meta_key = 'wp_capabilities'", [
    customer,
  ]);
  const page = await open();
  await (await toWordPress(page)).yes(DPO);
  await shows(page, /signed in as dpo\. .*lacks .* manage_options/);
  expect(await page.getByRole('link', { name: 'sign out' }).getAttribute('href')).toMatch(
    /wp-login.php\?action=logout/,
  );
  await photograph(page, 'consent-account');
  await (await toWordPress(page, 'Try again')).yes(ADMIN);
  await hasOneWorkingGrant();
});

test('the first page and doctor both tell of an http address, and of AI access that is off', async () => {
  const { shop, server, open, told } = await setUp();
  const page = await open();
  expect(await page.getByRole('note').innerText()).toMatch(/is not https.*paste a password/);
  await photograph(page, 'consent-first');
  await shop.setOption('flavor_core_ai_mcp_enabled', '0');
  await settle();
  await page.reload();
  expect([await textOf(page), await page.getByRole('button').count()]).toEqual([
    expect.stringContaining('AI access is off'),
    0,
  ]);
  await page.getByRole('link', { name: 'Return to' }).click();
  await expect.poll(() => told).toEqual([{ error: 'access_denied' }]);
  expect((await cli(server.folder, ['doctor'])).stdout).toMatch(/error +AI access[^]*warning +OAuth .*is not https/);
});

test('with the database down at the return, the page leads on, and back to the client', async () => {
  const { link, open, hasOneWorkingGrant } = await setUp();
  const page = await open();
  const [first, wordpress] = [page.url(), await toWordPress(page)];
  link.isDown = true;
  link.cut();
  await settle();
  await wordpress.yes(ADMIN);
  await shows(page, /database[^]*revoke it[^]*Try again[^]*Return to/);
  expect(page.url()).not.toContain(ADMIN.password);
  await page.goto(first);
  link.isDown = false;
  await settle();
  await page.getByRole('link', { name: 'Try again' }).click();
  await (await toWordPress(page)).yes(ADMIN);
  await hasOneWorkingGrant();
});
