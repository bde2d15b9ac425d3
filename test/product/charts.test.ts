// What a chart could make an owner believe, and what they can see of it on a phone.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { basic } from '../support/client.js';
import { openHost, photograph, rowsIn, type Host } from '../support/host.js';
import { startBrowser } from '../support/programs.js';
import { DPO } from '../support/shop.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const ALL_TIME = { period: 'all_time' };
let store: Store, browser: Browser, client: Client, host: Host;

beforeAll(async () => {
  [store, browser] = await Promise.all([openStore({ orders: 300, days: 100 }), startBrowser()]);
  client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: basic(DPO) } };
  await client.connect(new StreamableHTTPClientTransport(new URL(store.server.url), { requestInit }));
  const [page] = (await client.readResource({ uri: 'ui://flavor-mcp/viewer.html' })).contents;
  host = await openHost(browser, (page as any).text, { context: { theme: 'light' } });
});
afterEach(() => expect(host.trouble).toEqual([]));
afterAll(async () => {
  await Promise.all([browser.close(), client.close()]);
  await closeStore(store);
});

/** `instead` takes the place of the shop's own answer, which is then drawn as that call's. */
async function draw(input: object, instead?: object, name = 'sales-report') {
  const result: any = await client.callTool({ name: `flavor-${name}`, arguments: { ...input } });
  await host.show({ ...result, structuredContent: instead ?? result.structuredContent });
  return result.structuredContent;
}
const texts = (selector: string) => host.viewer.locator(selector).allTextContents();
const period = (date_from: string, date_to: string) => ({ date_from, date_to });
const sale = (key: string, product: string, net_sales: string, currency = 'EUR') => ({
  key,
  label: key,
  then_key: product,
  then_label: product,
  currency,
  net_sales,
});

/** What the legend says at each of the first steps of the line. */
async function readLine(steps: number) {
  await host.viewer.locator('canvas').first().waitFor();
  await host.viewer.locator('.line').first().press('Home');
  const read: string[] = [];
  for (let step = 0; step < steps; step++) {
    read.push((await texts('.legend > span')).join(' '));
    await host.page.keyboard.press('ArrowRight');
  }
  return read;
}

/** The share of the canvas's width in which the first line's colour is painted. */
const paintedShare = () =>
  host.viewer.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
    const { data, width } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
    const columns = new Set<number>();
    for (let at = 0; at < data.length; at += 4) if (data[at + 2]! - data[at + 1]! > 100) columns.add((at / 4) % width);
    return columns.size / width;
  });

test('a product that sold on three days is three points in its period, and no line', async () => {
  const rows = ['2026-03-02', '2026-03-09', '2026-03-23'].map((day) => sale(day, 'Tea', '5.00'));
  await draw({ group_by: 'day', then_by: 'product' }, { period: period('2026-03-01', '2026-03-31'), rows });
  expect(await readLine(3)).toEqual(['2026-03-01 Tea –', '2026-03-02 Tea 5.00', '2026-03-03 Tea –']);
  expect(await paintedShare()).toSatisfy((share: number) => share > 0 && share < 0.05);
  await photograph(host.page, 'chart-gaps');
});

test.each([
  ['month', '2024-01-31', '2024-04-01', ['2024-01 (1 of 31 days)', '2024-02', '2024-03', '2024-04 (1 of 30 days)']],
  ['week', '2024-01-03', '2024-01-15', ['2024-01-01 (5 of 7 days)', '2024-01-08', '2024-01-15 (1 of 7 days)']],
  ['quarter', '2024-01-01', '2024-04-02', ['2024-Q1', '2024-Q2 (2 of 91 days)']],
  ['year', '2023-12-31', '2024-12-31', ['2023 (1 of 365 days)', '2024']],
])('a %s that the period covers in part says so, on a line and on a bar', async (group_by, from, to, names) => {
  const rows = names.map((name) => name.split(' ')[0]).map((key, n) => ({ key, label: key, net_sales: `${n + 1}.00` }));
  await draw({ group_by }, { period: period(from, to), rows });
  expect(await readLine(names.length)).toEqual(names.map((name, n) => `${name} Net sales ${n + 1}.00`));
  expect((await texts('figure .faint')).join()).toContain(`Only part of a ${group_by}`);
  await photograph(host.page, `chart-partial-${group_by}`);
  await draw({ group_by, rank: true }, { period: period(from, to), rows });
  expect(await texts('.bars .name')).toEqual(names);
});

test('by tax rate the tax is drawn, whichever group that is', async () => {
  const { rows } = await draw({ group_by: 'tax_rate', currency: 'EUR' });
  const rates = rows.filter(({ key }: any) => key !== null);
  expect([rates.length > 0, await texts('.bars .figure')]).toEqual([true, rates.map(({ tax }: any) => tax)]);
  for (const groups of [
    { group_by: 'month', then_by: 'tax_rate' },
    { group_by: 'tax_rate', then_by: 'month' },
    { group_by: 'country', then_by: 'tax_rate' },
  ]) {
    await draw({ ...groups, currency: 'EUR' });
    expect(await texts('figcaption')).toEqual(['Tax · EUR']);
  }
});

test('of more products than colours, each has one colour in every currency, and no two share one', async () => {
  const names = Array.from({ length: 12 }, (_, index) => `p${index}`);
  const rows = [
    ...names.map((name, index) => sale('2026-03-01', name, `${index + 1}.00`)),
    ...names.toReversed().map((name) => sale('2026-03-01', name, name === 'p11' ? '90.00' : '1.00', 'USD')),
  ];
  await draw({ group_by: 'day', then_by: 'product' }, { rows });
  const pairs = await host.viewer
    .locator('.legend i')
    .evaluateAll((all) => all.map((swatch) => [swatch.nextSibling!.textContent, swatch.className]));
  const distinct = (values: unknown[]) => new Set(values).size;
  expect([pairs.length, distinct(pairs.map(String)), distinct(pairs.map(([, colour]) => colour))]).toEqual([16, 8, 8]);
});

test('"No product" is named under the bars and the lines, and is in the table, but is not drawn', async () => {
  const { rows } = await draw({ group_by: 'product', currency: 'EUR', ...ALL_TIME });
  const { label, net_sales: net } = rows.find(({ key }: any) => key === null);
  expect(await texts('.bars .name')).not.toContain(label);
  expect((await texts('figure .faint')).join()).toContain(`${label} (${net})`);
  expect((await rowsIn(host.viewer)).at(-1)).toMatchObject({ Product: label, 'Net sales': net });
  await draw({ group_by: 'month', then_by: 'product', currency: 'EUR', ...ALL_TIME });
  expect([(await texts('.legend')).join().includes(label), (await texts('figure .faint')).join()]).toEqual([
    false,
    expect.stringContaining(label),
  ]);
  await photograph(host.page, 'chart-products');
});

test('headings name the groups, and so does the CSV, with its period', async () => {
  await draw({ group_by: 'payment_method', then_by: 'product', date_from: '2020-01-01', date_to: '2039-12-31' });
  const headings = Object.keys((await rowsIn(host.viewer))[0]!);
  expect([headings.slice(0, 2), headings.filter((one) => /label|key|then/i.test(one))]).toEqual([
    ['Payment method', 'Product'],
    [],
  ]);
  await host.viewer.getByText('Save CSV').first().click();
  await expect
    .poll(async () => (await host.saved())[0]?.resource.uri)
    .toMatch(/sales-report-by-payment-method-by-product-2020-01-01-to-2039-12-31-saved-\d{8}-\d{6}\.csv$/);
});

test('on a phone each table shows a whole amount, and a heatmap says that it goes on', async () => {
  await host.page.setViewportSize({ width: 360, height: 800 });
  const calls: [string, object][] = [
    ['sales-report', { group_by: 'variation', then_by: 'payment_method' }],
    ['order-get', { id: 1000 }],
    ...['orders', 'products', 'refunds', 'coupons'].map((name): [string, object] => [`${name}-query`, {}]),
  ];
  for (const [name, input] of calls) {
    await draw(input, undefined, name);
    const firstRow = host.viewer.locator('.rows tbody tr').first();
    await firstRow.scrollIntoViewIfNeeded();
    const inSight = await firstRow.evaluate((row) =>
      [...row.children].flatMap((cell) => {
        const { left, right, top } = cell.getBoundingClientRect();
        return [left + 2, right - 2].every((x) => document.elementFromPoint(x, top + 4) === cell)
          ? cell.textContent!
          : [];
      }),
    );
    expect(inSight, name).toContainEqual(expect.stringMatching(/^-?\d+\.\d\d$/));
    await photograph(host.page, `phone-${name}`);
  }
  await draw({ group_by: 'weekday', then_by: 'hour', currency: 'EUR', ...ALL_TIME });
  const hint = () => expect.poll(() => texts('figure .more'));
  await hint().toEqual(['Scroll for more columns →']);
  await photograph(host.page, 'phone-heatmap');
  await host.viewer.getByLabel('Heatmap').evaluate((frame) => (frame.scrollLeft = 9999));
  await hint().toEqual(['← Scroll for more columns']);
});
