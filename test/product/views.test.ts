// Views with no browser: the MCP App's resource on each protocol, and rows in a terminal.
import { Client as NewClient, StreamableHTTPClientTransport as NewHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import Papa from 'papaparse';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cli, ENV, MAIN, project, serve, type Server } from '../support/cli.js';
import { basic, post } from '../support/client.js';
import { WITH_VIEWER } from '../support/host.js';
import { blocksOf } from '../support/programs.js';
import { ADMIN, generateShop } from '../support/shop.js';

const URI = 'ui://flavor-mcp/viewer.html';
const TITLES = { 100: '=1+1', 110: '\u001b[2J\u001b]0;x\u0007red\rline', 120: '茶, "loose"' };
let server: Server;

beforeAll(async () => {
  const shop = await generateShop();
  for (const [id, title] of Object.entries(TITLES))
    await shop.sql('UPDATE wp_posts SET post_title = ? WHERE ID = ?', [title, id]);
  const examples = blocksOf('docs/views.md', 'yaml abilities.d').map(({ name, code }) => [name, code]);
  server = await serve(project({ 'config.yaml': shop.config(), ...Object.fromEntries(examples) }));
});
afterAll(() => server.stop());

const overHttp = () => [new URL(server.url), { requestInit: { headers: { Authorization: basic(ADMIN) } } }] as const;
const overStdio = () => ({
  command: process.execPath,
  args: [MAIN, 'serve', '--stdio'],
  cwd: server.folder,
  stderr: 'ignore' as const,
  env: { ...ENV, FLAVOR_MCP_USER: ADMIN.login, FLAVOR_MCP_PASSWORD: ADMIN.password },
});

test.each<[string, () => any]>([
  ['2025 over HTTP', () => new StreamableHTTPClientTransport(...overHttp())],
  ['2026 over HTTP', () => new NewHttp(...overHttp())],
  ['2025 over stdio', () => new StdioClientTransport(overStdio())],
  ['2026 over stdio', () => new NewStdio(overStdio())],
])('%s: a client gets the viewer, whether or not it declares the extension', async (name, transport) => {
  async function open(options: object) {
    const info = { name: 'test', version: '1' };
    const client: any = name.startsWith('2026')
      ? new NewClient(info, { ...options, versionNegotiation: { mode: { pin: '2026-07-28' } } })
      : new Client(info, options);
    await client.connect(transport());
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: 'flavor-sales-report', arguments: { group_by: 'week' } });
    return { client, tools, result, capabilities: client.getServerCapabilities() };
  }
  const [able, { client: plainClient, ...plain }] = await Promise.all([open(WITH_VIEWER), open({})]);
  expect(able).toMatchObject(plain);
  expect(new Set(plain.tools.map(({ _meta }: any) => _meta.ui.resourceUri))).toEqual(new Set([URI]));
  expect(plain.result).toMatchObject({ _meta: { 'flavor-mcp/drawing': { view: { chart: 'line' } } } });

  const mimeType = 'text/html;profile=mcp-app';
  expect((await plainClient.listResources()).resources).toMatchObject([{ uri: URI, mimeType }]);
  const [page] = (await plainClient.readResource({ uri: URI })).contents;
  expect(page).toMatchObject({ uri: URI, mimeType, text: expect.stringMatching(/^<!doctype html>/) });
  expect(Buffer.byteLength(page.text)).toBeLessThan(150_000);
  await expect(able.client.readResource({ uri: 'ui://flavor-mcp/other.html' })).rejects.toThrow('Resource not found');
  await Promise.all([able.client.close(), plainClient.close()]);
});

test('the viewer is behind the sign-in', async () => {
  const read = { jsonrpc: '2.0', id: 1, method: 'resources/read', params: { uri: URI } };
  const replies = [undefined, ADMIN].map((account) => post(server.url, account, read, { 'Mcp-Session-Id': 'any.ui' }));
  expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([401, 200]);
});

const call = (slug: string, input: object, format: string) =>
  cli(server.folder, ['call', slug, JSON.stringify(input), '--user', 'admin', '--format', format]);
const rowsOf = (csv: string) => Papa.parse<any>(csv, { header: true, skipEmptyLines: true }).data;

test("the manual's example is valid, and its CSV has the rows of its JSON", async () => {
  const [checked, json, csv] = await Promise.all([
    cli(server.folder, ['validate', '--strict']),
    ...['json', 'csv'].map((format) => call('acme/orders-by-country', {}, format)),
  ]);
  expect(checked.code, checked.stdout).toBe(0);
  const { rows } = JSON.parse(json!.stdout);
  expect(rows.length).toBeGreaterThan(1);
  expect(rowsOf(csv!.stdout)).toEqual(rows.map((row: any) => ({ ...row, orders: String(row.orders) })));
});

test('in a terminal, escape codes and formulas stay text, and negative figures stay figures', async () => {
  const [table, csv] = await Promise.all(['table', 'csv'].map((format) => call('flavor/products-query', {}, format)));
  for (const { stdout } of [table!, csv!]) {
    expect(stdout).toContain(String.raw`\u001b[2J\u001b]0;x\u0007red\u000dline`);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
  const byId = Object.fromEntries(rowsOf(csv!.stdout).map((row) => [row.id, row]));
  expect([byId[100].title, byId[120].title, byId[230].stock_quantity]).toEqual(["'=1+1", TITLES[120], '-2']);
  // The ideograph is two cells wide.
  const placeOf = (text: string) =>
    table!.stdout
      .split('\n')
      .find((line) => line.includes(text))!
      .indexOf(text);
  expect([placeOf('OIL-500'), placeOf('OIL-3000') + 1]).toEqual([placeOf('sku'), placeOf('sku')]);
});

test('the mask stays, and a cut, an empty result and a failure are told on stderr', async () => {
  const [cut, empty, failed] = await Promise.all([
    call('flavor/orders-query', { per_page: 2 }, 'csv'),
    call('flavor/orders-query', { date_to: '2001-01-01' }, 'table'),
    call('flavor/order-get', { id: 999_999 }, 'csv'),
  ]);
  expect(rowsOf(cut.stdout).map((row) => row['customer.email'])).toEqual(['[redacted]', '[redacted]']);
  expect(cut.stderr).toMatch(/This result is cut: it shows 2 of \d+ matches\./);
  expect(empty).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('No rows.') });
  expect(failed).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('(not_found)') });
});
