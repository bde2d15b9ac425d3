// The viewer in Chromium: framed by the extension's own host bridge, and in the console.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import Papa from 'papaparse';
import type { Browser, Locator } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { ability, object } from '../support/abilities.js';
import { basic, type Account } from '../support/client.js';
import { signInToConsole } from '../support/console.js';
import { openHost, photograph, rowsIn, WITH_VIEWER, type Host } from '../support/host.js';
import { startBrowser } from '../support/programs.js';
import { ADMIN, DPO } from '../support/shop.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const MARKUP = '<img src=x onerror="document.title=1">';
const ALL_TIME = { period: 'all_time' };

/** The tool, its arguments, the path of its rows, and what must be drawn beside the table. */
const CALLS: [string, object, string, string?][] = [
  ['sales-report', { compare: 'previous_period' }, 'rows', '.line canvas'],
  ['sales-report', { group_by: 'product', compare: 'previous_period', limit: 6 }, 'rows', '.bars'],
  ['sales-report', { group_by: 'cohort', then_by: 'month', ...ALL_TIME }, 'rows', '.heatmap'],
  ['sales-report', { group_by: 'weekday', then_by: 'hour', ...ALL_TIME }, 'rows', '.heatmap'],
  ['sales-report', { group_by: 'month', then_by: 'category', ...ALL_TIME }, 'rows', '.line canvas'],
  ['profit-report', { group_by: 'week' }, 'rows', '.line canvas'],
  ['erp-dashboard-stats', {}, 'totals', '.cards .change'],
  ['order-get', { id: 1000 }, 'order.items', '.sums'],
  ['orders-query', {}, 'orders'],
  ['products-query', { orderby: 'sold', sales_days: 30 }, 'products', '.bars'],
  ['customers-query', {}, 'customers'],
  ['refunds-query', {}, 'refunds', '.cards'],
  ['invoices-query', {}, 'invoices', '.cards'],
  ['subscriptions-query', {}, 'subscriptions', '.cards'],
  ['coupons-query', {}, 'coupons'],
  ['reviews-query', {}, 'reviews', '.cards'],
  ['content-query', {}, 'posts'],
  ['stock-query', { sku: 'APRON' }, 'variations', '.cards'],
  ['site-health', { sections: 'software' }, 'software.plugins'],
  ['site-info', {}, 'gateways'],
];

let store: Store, browser: Browser, masked: Client, unmasked: Client, html: string, host: Host;

async function connect(account: Account) {
  const client = new Client({ name: 'test', version: '1' }, WITH_VIEWER);
  const requestInit = { headers: { Authorization: basic(account) } };
  await client.connect(new StreamableHTTPClientTransport(new URL(store.server.url), { requestInit }));
  return client;
}

/** `t/NAME` gives back the rows that it is sent. */
const echo = (name: string, view?: object) =>
  ability(name, '({ result }) => result', { input_schema: object({ result: { type: 'object' } }), view });

beforeAll(async () => {
  const names = (shop: Store['shop']) =>
    shop.sql('UPDATE wp_posts SET post_title = IF(ID = 100, ?, ?) WHERE ID IN (100, 110)', [MARKUP, '=1+1']);
  const chart = { rows: 'rows', x: 'label', y: ['net'] };
  [store, browser] = await Promise.all([
    openStore(
      { orders: 500, days: 150 },
      names,
      {},
      {
        ...echo('plain'),
        ...echo('line', { ...chart, chart: 'line', series: 'currency' }),
        ...echo('lines', { ...chart, chart: 'line', series: 'kind' }),
        ...echo('bar', { ...chart, chart: 'bar' }),
      },
    ),
    startBrowser(),
  ]);
  [masked, unmasked] = await Promise.all([connect(ADMIN), connect(DPO)]);
  const { _meta } = (await masked.listTools()).tools[0] as any;
  html = ((await masked.readResource({ uri: _meta.ui.resourceUri })).contents[0] as any).text;
  host = await openHost(browser, html, { context: { theme: 'light' } });
});
afterEach(() => expect(host.trouble).toEqual([]));
afterAll(async () => {
  await Promise.all([browser.close(), masked.close(), unmasked.close()]);
  await closeStore(store);
});

const call = (name: string, input: object = {}, client = unmasked): Promise<any> =>
  client.callTool({ name: name.startsWith('t-') ? name : `flavor-${name}`, arguments: { ...input } });

async function draw(name: string, input: object = {}, client = unmasked) {
  const result = await call(name, input, client);
  await host.show(result);
  return result.structuredContent;
}
const drawRows = (name: string, rows: object[]) => draw(`t-${name}`, { result: { rows } });
const texts = (selector: string) => host.viewer.locator(selector).allTextContents();

const isFigure = (value: unknown) => typeof value === 'number' || /^-?\d+\.\d+$/.test(String(value));
const figuresIn = (value: any): string[] =>
  typeof value === 'object' && value ? Object.values(value).flatMap(figuresIn) : isFigure(value) ? [String(value)] : [];

async function expectFigures(viewer: Locator, data: any, path: string) {
  const wanted = path.split('.').reduce((value, key) => value[key], data);
  const drawn = (await rowsIn(viewer)).map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, text]) => [name.toLowerCase().replaceAll(' ', '_'), text])),
  );
  const ownFigures = (row: object) =>
    Object.fromEntries(Object.entries(row).flatMap(([key, value]) => (isFigure(value) ? [[key, String(value)]] : [])));
  if (wanted.length > 0) expect(drawn, path).toMatchObject(wanted.map(ownFigures));
  const words = new Set((await viewer.innerText()).split(/[\s,;]+/));
  expect(
    figuresIn(data).filter((figure) => !words.has(figure)),
    path,
  ).toEqual([]);
}

const brightnessOf = (viewer: Locator) =>
  viewer.evaluate((root) => Number(/\d+/.exec(getComputedStyle(root).color)![0]));

test.each([
  ['light', 760],
  ['dark', 360],
])("a chat draws each built-in with its result's figures: %s, %i pixels wide", async (theme, width) => {
  const builtIns = (await unmasked.listTools()).tools.flatMap(({ name }) => /^flavor-(.*)/.exec(name)?.[1] ?? []);
  expect(new Set(CALLS.map(([name]) => name))).toEqual(new Set(builtIns));
  await host.page.setViewportSize({ width, height: 900 });
  await host.tell('setHostContext', { theme });
  for (const [index, [name, input, path, chart = 'h3']] of CALLS.entries()) {
    await expectFigures(host.viewer, await draw(name, input), path);
    await host.viewer.locator(chart).first().waitFor();
    expect(await host.frame.evaluate('document.body.scrollWidth'), name).toBe(width);
    await photograph(host.page, `chat-${theme}-${index}-${name}`);
  }
  expect((await brightnessOf(host.viewer)) > 128).toBe(theme === 'dark');
  await host.page.setViewportSize({ width: 760, height: 900 });
  await host.tell('setHostContext', { theme: 'light' });
});

test.each([
  ['light', 1280],
  ['dark', 375],
] as const)('the console draws each built-in, with its JSON a click away: %s, %i pixels wide', async (theme, width) => {
  const { page, trouble, call: callInConsole } = await signInToConsole(browser, store.server.origin, DPO, width);
  await page.emulateMedia({ colorScheme: theme });
  const viewer = page.locator('#answer');
  for (const [index, [name, input, path, chart = 'h3']] of CALLS.entries()) {
    const data = await callInConsole(`flavor-${name}`, input);
    expect(data).toEqual((await call(name, input)).structuredContent);
    await expectFigures(viewer, data, path);
    await viewer.locator(chart).first().waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(width);
    if (index === 0 || name === 'order-get') await photograph(page, `console-${theme}-${name}`);
  }
  expect((await brightnessOf(viewer)) > 128).toBe(theme === 'dark');
  expect(await page.locator('#json').isVisible()).toBe(false);
  await page.getByText('JSON, as an agent gets it').click();
  expect(await page.locator('#json').innerText()).toContain('"order_storage"');

  const [download] = await Promise.all([page.waitForEvent('download'), viewer.getByText('Save CSV').first().click()]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(/^\uFEFFid,title\n/);
  expect([trouble, await page.locator('img').count()]).toEqual([[], 0]);
  await page.close();
});

test('the keyboard alone reads the line and the period behind it, sorts the table and saves it', async () => {
  const { rows } = await draw('sales-report', { compare: 'previous_period', currency: 'EUR' });
  await host.viewer.locator('canvas').waitFor();
  const press = async (...keys: string[]) => {
    for (const key of keys) await host.page.keyboard.press(key);
  };
  await host.viewer.getByLabel('Figure to draw').focus();
  await press('Tab', 'Home', 'ArrowRight');
  const { key, net_sales: net, previous } = rows[1];
  expect(await texts('.legend > span')).toEqual([key, `Net sales ${net}`, `Previous period ${previous.net_sales}`]);

  // Past the button and the table's frame, to the fifth heading.
  await press(...Array(7).fill('Tab'), 'Enter');
  expect(await texts('[aria-sort=descending]')).toEqual(['Orders']);
  const most = rows.map(({ orders }: any) => orders).toSorted((a: number, b: number) => b - a);
  expect((await rowsIn(host.viewer)).map((row) => Number(row.Orders))).toEqual(most);
  await press(...Array(6).fill('Shift+Tab'), 'Enter');
  await expect.poll(async () => (await host.saved()).length).toBe(1);
  const { data } = Papa.parse<any>((await host.saved())[0].resource.text, { header: true, skipEmptyLines: true });
  expect(data.map(({ orders }) => Number(orders))).toEqual(most);
});

test('the arguments choose the chart and its figure', async () => {
  const { rows } = await draw('sales-report', { rank: true, orderby: 'Orders', limit: 3, currency: 'EUR' });
  expect(await texts('figcaption')).toEqual(['Orders · EUR']);
  expect(await texts('.bars .figure')).toEqual(rows.map(({ orders }: any) => String(orders)));
  await host.viewer.getByLabel('Figure to draw').selectOption('Tax');
  expect(await texts('.bars .figure')).toEqual(rows.map(({ tax }: any) => tax));
  await draw('sales-report', { group_by: 'MONTH', columns: 'items', currency: 'EUR' });
  expect([await texts('figcaption'), await host.viewer.locator('.line').count()]).toEqual([['Items · EUR'], 1]);
});

test('a heatmap has each figure in its cell, with the days and hours in order', async () => {
  const { rows } = await draw('sales-report', { group_by: 'weekday', then_by: 'hour', currency: 'EUR', ...ALL_TIME });
  const [days, ...hours] = await host.viewer
    .locator('.heatmap tr')
    .evaluateAll((lines) => lines.map((line) => [...line.children].map((cell) => cell.textContent)));
  const names = hours.map(([name]) => name);
  expect([days![1], days![7], names]).toEqual(['Monday', 'Sunday', names.toSorted()]);
  for (const { key, then_label: hour, net_sales: net } of rows) expect(hours[names.indexOf(hour)]![key]).toBe(net);
});

test("the dashboard's cards compare each currency with itself", async () => {
  const result = await call('erp-dashboard-stats');
  await host.show({
    ...result,
    structuredContent: {
      totals: [{ currency: 'USD', orders: 3, net_sales: '-50.00', tax: '1.00' }],
      previous_totals: [
        { currency: 'EUR', orders: 9, net_sales: '7.00', tax: '2.00' },
        { currency: 'USD', orders: 4, net_sales: '-100.00', tax: '0.00' },
      ],
    },
  });
  expect(await texts('.cards dd')).toEqual(
    ['3', '▼ 25.0% from 4', '-50.00', '▲ 50.0% from -100.00', '1.00', 'was 0.00'].concat(
      ['9', '7.00', '2.00'].flatMap((was) => ['–', `was ${was}`]),
    ),
  );
});

test('markup stays text in the page, a formula stays text in the CSV, and the mask stays in both', async () => {
  const savedCsv = async () => {
    const before = (await host.saved()).length;
    await host.viewer.getByText('Save CSV').first().click();
    await expect.poll(async () => (await host.saved()).length).toBe(before + 1);
    return (await host.saved()).at(-1).resource.text as string;
  };
  await draw('sales-report', { group_by: 'product', include_unsold: true, ...ALL_TIME });
  expect(await texts('.bars .name')).toEqual(expect.arrayContaining([MARKUP, '=1+1']));
  expect(await savedCsv()).toContain(`\n"'=1+1",`);
  await drawRows('line', [{ label: MARKUP, net: 1, [MARKUP]: MARKUP }]);
  await host.viewer.locator('canvas').waitFor();
  expect([await host.viewer.locator('img').count(), await host.frame.title()]).toEqual([0, 'flavor-mcp']);

  await draw('orders-query', {}, masked);
  expect(new Set((await rowsIn(host.viewer)).map((row) => row['Customer email']))).toEqual(new Set(['[redacted]']));
  expect(await savedCsv()).toMatch(/^[^@]*\[redacted\][^@]*$/);
  await draw('order-get', { id: 1000 }, masked);
  expect(await host.viewer.innerText()).toMatch(/^[^@]*Email\s+\[redacted\][^@]*$/);
});

test('two currencies get an axis each, and sort apart', async () => {
  const rows = ['JPY', 'EUR'].flatMap((currency) =>
    [1, 2].map((day) => ({ label: `2026-01-0${day}`, currency, net: currency === 'JPY' ? `${day}000` : `${day}.50` })),
  );
  for (const chart of ['line', 'bar']) {
    await drawRows(chart, rows);
    expect(await texts('figcaption')).toEqual(['Net · JPY', 'Net · EUR']);
  }
  expect(await host.viewer.locator('.track i').evaluateAll((bars) => bars.map(({ style }) => style.width))).toEqual([
    '50%',
    '100%',
    '60%',
    '100%',
  ]);
  await host.viewer.getByRole('button', { name: 'Net' }).click();
  await host.viewer.getByRole('button', { name: 'Net' }).click();
  expect((await rowsIn(host.viewer)).map((row) => row.Net)).toEqual(['1000', '2000', '1.50', '2.50']);
});

test("a series has the same colour in each currency's chart", async () => {
  const names = { EUR: ['tea', 'oil'], USD: ['oil', 'salt', 'tea'] };
  const rows = Object.entries(names).flatMap(([currency, own]) =>
    own.map((kind) => ({ label: 'x', currency, kind, net: 1 })),
  );
  await drawRows('lines', rows);
  const colours = await host.viewer.locator('.legend i').evaluateAll((all) => all.map(({ className }) => className));
  expect(colours).toEqual([0, 1, 1, 2, 0].map((index) => `colour-${index}`));
});

test('no rows, one row, negative values, 1,000 rows and an error', async () => {
  await draw('orders-query', { date_to: '2001-01-01' });
  expect(await texts('.empty')).toEqual(['No rows.']);
  await photograph(host.page, 'edge-empty');

  await drawRows('line', [{ label: '2026-01-01', net: '5.00' }]);
  await host.viewer.locator('canvas').waitFor();
  expect(await texts('.legend b')).toEqual(['5.00']);
  await photograph(host.page, 'edge-one');

  const mixed = [
    { label: 'a', net: '30.00' },
    { label: 'b', net: '-10.00' },
    { label: 'c', net: null },
  ];
  await drawRows('bar', mixed);
  const bars = await host.viewer
    .locator('.track i')
    .evaluateAll((all) => all.map(({ style }) => [style.marginLeft, style.width]));
  expect(bars).toEqual([
    ['25%', '75%'],
    ['0%', '25%'],
    ['25%', '0%'],
  ]);
  await photograph(host.page, 'edge-negative');

  const day = (index: number) => new Date(Date.UTC(2024, 0, 1 + index)).toISOString().slice(0, 10);
  await drawRows(
    'line',
    Array.from({ length: 1000 }, (_, index) => ({ label: day(index), net: (index % 90) - 30 })),
  );
  expect(await rowsIn(host.viewer)).toHaveLength(1000);
  expect((await host.viewer.boundingBox())!.height).toBeLessThan(900);
  await photograph(host.page, 'edge-thousand');

  await drawRows('line', [mixed[0]!, mixed[0]!]);
  expect(await texts('figure .empty')).toEqual(['Several rows fall on one point, so there is no chart.']);

  await draw('order-get', { id: 999_999 });
  expect(await texts('[role=alert]')).toEqual([expect.stringMatching(/order.*\(not_found\)$/i)]);
  await photograph(host.page, 'edge-error');
});

test('a cut result says so at the top, and with no view the first list is a table', async () => {
  const { total } = await draw('orders-query', { per_page: 3 });
  expect(await texts('h3 + .notice')).toEqual([`This result is cut: it shows 3 of ${total} matches.`]);
  await draw('sales-report', { group_by: 'product', limit: 2, currency: 'EUR' });
  expect(await texts('h3 + .notice')).toEqual(['This result is cut: there are more rows than the 2 here.']);
  await draw('t-plain', {
    result: { tags: ['a'], found: { people: [{ id: 1, pet: { name: 'Rex' } }] }, more: [{ n: 2 }] },
  });
  expect(await rowsIn(host.viewer)).toEqual([{ ID: '1', 'Pet name': 'Rex' }]);
});

test("a hub's result shows each shop by the tool's view", async () => {
  const result = await call('sales-report', { group_by: 'category', currency: 'EUR', limit: 3 });
  const error = { code: 'database_unavailable', status: 503, message: 'The database does not answer.' };
  const shops = [
    { shop: 'lindenhof', result: result.structuredContent },
    { shop: 'prairie', error },
  ];
  await host.show({ ...result, structuredContent: { shops } });
  expect(await texts('h3')).toEqual(['lindenhof · Sales report', 'prairie']);
  expect(await texts('.bars .figure')).toEqual(result.structuredContent.rows.map((row: any) => row.net_sales));
  expect(await texts('[role=alert]')).toEqual(['The database does not answer. (database_unavailable)']);
  await photograph(host.page, 'hub');
});

test("it takes the host's colours and height, and offers the CSV as text where the host saves no files", async () => {
  const styles = { variables: { '--color-text-primary': 'rgb(1, 2, 3)' } };
  const context = { styles, containerDimensions: { maxHeight: 300 } };
  const small = await openHost(browser, html, { context, canSave: false });
  await small.show(await call('sales-report'));
  await expect.poll(async () => (await small.page.locator('iframe').boundingBox())!.height).toBe(300);
  expect(await brightnessOf(small.viewer)).toBe(1);
  await small.viewer.getByText('Save CSV').first().click();
  expect(await small.viewer.locator('textarea').inputValue()).toMatch(/^label,currency,net_sales,orders/);
  await small.tell('sendToolCancelled', {});
  await small.viewer.getByText('The call was cancelled.').waitFor();
  expect([await small.tell('teardownResource', {}), small.trouble]).toEqual([{}, []]);
});
