import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { exploring } from '../support/abilities.js';
import { cli, project, serve, write, type Server } from '../support/cli.js';
import { basic, connect, type Account } from '../support/client.js';
import { signInToConsole } from '../support/console.js';
import { startBrowser } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const MARKUP = '<img src=x onerror="document.title=1">';
let shop: Shop, server: Server, browser: Browser;

beforeAll(async () => {
  shop = await generateShop();
  const folder = project({
    'config.yaml': shop.config({ abilities: { allow: ['flavor/*', 't/explore'] } }),
    ...exploring(),
  });
  await cli(folder, ['new', 'acme/new-accounts', '--sql']);
  [server, browser] = await Promise.all([serve(folder), startBrowser()]);
});
afterAll(() => Promise.all([browser.close(), server.stop()]));

const signIn = (account: Account, width?: number) => signInToConsole(browser, server.origin, account, width);

test('an operator signs in by keyboard, makes an audited call, and sees it in the log and the chart', async () => {
  const agent = await connect(server.url, ADMIN);
  for (const name of ['site-info', 'sales-report', 'order-get', 'refunds-query']) await agent.attempt(name);
  await agent.close();
  const { page, trouble, text } = await signIn(DPO);
  await text('#abilities').toMatch(/off\s+acme\/new-accounts\s+Its slug matches no pattern/);
  await page.getByLabel('Tool').selectOption('flavor-order-get');
  await page.locator('[name=id]').fill('1000');
  await page.keyboard.press('Enter');
  await text('#answer').toContain('@example.com');
  await text('#log').toContain('UNMASKED');
  await text('#legend').toMatch(/4\s*success\s+1\s*invalid_input/);
  expect(server.log('execute').at(-1)).toMatchObject({ via: 'console', user_id: 2 });
  if (process.env.FLAVOR_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.FLAVOR_SCREENSHOTS}/console.png`, fullPage: true });

  await page.getByLabel('Channel').selectOption('core.mcp.pii_unmask');
  expect(await page.locator('#log li').count()).toBe(1);
  expect([trouble, await page.context().storageState(), await page.evaluate('sessionStorage.length')]).toEqual([
    [],
    { cookies: [], origins: [] },
    0,
  ]);
  await page.reload();
  expect(await page.locator('#panels').isHidden()).toBe(true);
});

test('on a phone, shop text stays text and a failed reload shows', async () => {
  await shop.sql('UPDATE wp_posts SET post_title = ? WHERE ID = 100', [MARKUP]);
  const { page, trouble, text } = await signIn(ADMIN, 375);
  await page.getByLabel('Tool').selectOption('flavor-stock-query');
  await page.locator('[name=product_id]').fill('100');
  await page.getByRole('button', { name: 'Call' }).click();
  await text('#answer').toContain('<img src=x');
  write(server.folder, { 'abilities.d/broken.yaml': { [MARKUP]: 1 } });
  await text('#abilities').toContain(MARKUP);
  if (process.env.FLAVOR_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.FLAVOR_SCREENSHOTS}/phone.png`, fullPage: true });
  expect([
    trouble,
    await page.locator('img').count(),
    await page.evaluate('document.documentElement.scrollWidth'),
  ]).toEqual([[], 0, 375]);
});

test('a wrong password, a missing capability and another origin get nothing', async () => {
  const { text } = await signIn({ ...ADMIN, password: 'wrong' });
  await text('#notice').toContain('is wrong');
  const strict = await serve(
    project({ 'config.yaml': shop.config({ console: { capability: 'flavor_view_customer_pii' } }) }),
  );
  const status = async (headers: Record<string, string>) =>
    (await fetch(`${strict.origin}/console/api/status`, { headers })).status;
  const asDpo = { Authorization: basic(DPO) };
  expect([
    await status({}),
    await status({ Authorization: basic(ADMIN) }),
    await status({ ...asDpo, Origin: 'https://other.example' }),
    await status(asDpo),
  ]).toEqual([401, 403, 403, 200]);
  await strict.stop();
});

test("explore's form takes lists as text or JSON, and its groups are drawn", async () => {
  const { page, trouble, call } = await signIn(ADMIN);
  const shot = async (name: string) => {
    if (process.env.FLAVOR_SCREENSHOTS)
      await page.locator('#answer').screenshot({ path: `${process.env.FLAVOR_SCREENSHOTS}/explore-${name}.png` });
  };
  const where = '[{"column":"order.status","is":"=","value":"completed"}]';
  const lines = { from: 'order_lines', where, measures: 'count, sum:total' };
  const { rows } = await call('t-explore', { ...lines, group_by: 'order.country', order_by: '-count' });
  const [most] = await shop.sql(`SELECT country, COUNT(*) AS count FROM wp_woocommerce_order_items line
    JOIN wp_wc_orders o ON o.id = line.order_id AND o.status = 'wc-completed' AND o.type = 'shop_order' AND currency = 'EUR'
    JOIN wp_wc_order_addresses billing ON billing.order_id = o.id AND address_type = 'billing'
    WHERE order_item_type = 'line_item' GROUP BY country ORDER BY count DESC LIMIT 1`);
  expect(rows[0]).toMatchObject({ 'order.country': most.country, count: most.count });
  expect(await page.locator('#answer .bars').first().innerText()).toMatch(
    new RegExp(`${most.country}\\s+${most.count}`),
  );
  expect(await page.locator('#answer tbody tr').count()).toBe(rows.length);
  expect(await page.locator('#answer thead').innerText()).toMatch(/Order country\s+Currency\s+Count\s+Sum of total/);
  await shot('bars');

  await call('t-explore', { ...lines, measures: 'sum:total', group_by: 'order.created_at:week' });
  await page.locator('#answer canvas').first().waitFor();
  await shot('line');
  await call('t-explore', { from: 'orders', describe: true });
  expect(await page.locator('#answer tbody tr').first().innerText()).toMatch(/^id\s+integer\s+plain/);
  await shot('describe');
  expect(trouble).toEqual([]);
});
