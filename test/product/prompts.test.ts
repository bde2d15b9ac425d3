import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client as NewClient, StreamableHTTPClientTransport as NewHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { cli, ENV, MAIN, project, serve, stopLater, write, type Server } from '../support/cli.js';
import { basic } from '../support/client.js';
import { blocksOf } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const OURS = ['flavor-month-close', 'flavor-revenue-change', 'flavor-site-check-up', 'flavor-weekly-review'];
const EXAMPLE = Object.fromEntries(
  blocksOf('docs/prompts.md', 'yaml abilities.d').map(({ name, code }) => [name, code]),
);
let shop: Shop;
beforeAll(async () => {
  shop = await generateShop({ orders: 5 });
});

const prompt = (slug: string, more: object = {}) => ({
  [`abilities.d/${slug.replace('/', '-')}.yaml`]: {
    prompt: slug,
    label: 'A',
    description: 'B',
    text: 'Mine.',
    ...more,
  },
});
const start = async (files: object, config: object = shop.config()) =>
  stopLater(await serve(project({ 'config.yaml': config, ...files })));

/** `changes` counts the times that it was told of another list. */
async function open({ url, folder }: Server, way = '2025 over HTTP', account = ADMIN) {
  const changes = { count: 0 };
  const listChanged = { prompts: { debounceMs: 0, onChanged: () => changes.count++ } };
  const [info, isNew] = [{ name: 'test', version: '1' }, way.startsWith('2026')];
  const client: any = isNew
    ? new NewClient(info, { listChanged, versionNegotiation: { mode: { pin: '2026-07-28' } } })
    : new Client(info, { listChanged });
  const env = { ...ENV, FLAVOR_MCP_USER: account.login, FLAVOR_MCP_PASSWORD: account.password };
  const stdio = {
    command: process.execPath,
    args: [MAIN, 'serve', '--stdio'],
    cwd: folder,
    stderr: 'ignore' as const,
    env,
  };
  const requestInit = { headers: { Authorization: basic(account) } };
  await client.connect(
    way.endsWith('stdio')
      ? new (isNew ? NewStdio : StdioClientTransport)(stdio)
      : new (isNew ? NewHttp : StreamableHTTPClientTransport)(new URL(url), { requestInit }),
  );
  onTestFinished(() => client.close());
  const names = async (): Promise<string[]> => (await client.listPrompts()).prompts.map(({ name }: any) => name);
  const textOf = async (name: string, given?: object): Promise<string> =>
    (await client.getPrompt({ name, arguments: given })).messages[0].content.text;
  return { client, changes, names, textOf };
}

test.each(['2025 over HTTP', '2026 over HTTP', '2025 over stdio', '2026 over stdio'])(
  '%s: prompts are listed, filled in, and announced when they change',
  async (way) => {
    const server = await start(EXAMPLE);
    const { client, changes, names, textOf } = await open(server, way);
    expect(await names()).toEqual(['acme-reorder-list', ...OURS]);
    expect((await client.listPrompts()).prompts[0]).toEqual({
      name: 'acme-reorder-list',
      title: 'Reorder list',
      description: 'What to order from the suppliers this week.',
      arguments: [
        { name: 'days', description: 'How many days the stock should last.', required: true },
        { name: 'category', description: 'Only this category.', required: false },
      ],
    });
    expect(await textOf('acme-reorder-list', { days: '$& {category}' })).toMatch(
      /if any: ""\.\n.* within \$& \{category\} days/,
    );
    for (const [name, given, message] of [
      ['acme-reorder-list', { days: ' ' }, 'needs the argument "days"'],
      ['acme-reorder-list', { days: '1', categroy: 'tea' }, 'Did you mean "category"'],
      ['acme/reorder-list', {}, 'No such prompt'],
    ] as const)
      await expect(textOf(name, given)).rejects.toMatchObject({
        code: -32_602,
        message: expect.stringContaining(message),
      });

    write(server.folder, prompt('acme/new'));
    await expect.poll(() => changes.count).toBeGreaterThan(0);
    expect(await textOf('acme-new')).toBe('Mine.');
  },
);

test('ours name only tools that their caller has, unless they say "if you have"', async () => {
  const { client, textOf } = await open(await start({}));
  const tools = (await client.listTools()).tools.map(({ name }: any) => name);
  for (const name of OURS) {
    const named = (await textOf(name)).match(/(?<!If you have )\bflavor-[a-z-]+/g)!;
    expect(tools).toEqual(expect.arrayContaining(named));
  }
});

test('one is offered to those who can call all that it needs, and only within abilities.allow', async () => {
  const files = {
    ...prompt('acme/profit', { needs: ['flavor/site-info', 'flavor/profit-report'] }),
    ...prompt('acme/absent', { needs: ['acme/none'] }),
  };
  const allow = ['*', '!flavor/month-close', '!flavor/products-query'];
  const server = await start(files, shop.config({ abilities: { allow } }));
  const [masked, unmasked] = [await open(server), await open(server, undefined, DPO)];
  const shared = ['flavor-revenue-change', 'flavor-site-check-up'];
  expect([await masked.names(), await unmasked.names()]).toEqual([shared, ['acme-profit', ...shared]]);
  await expect(masked.textOf('acme-profit')).rejects.toThrow('No such prompt');
  expect((await cli(server.folder, ['list'])).stdout).toMatch(
    /off +flavor\/weekly-review +It needs flavor\/products-query/,
  );
});

test("a user's prompt wins over ours with a notice, outlives a broken edit, and gives the name back", async () => {
  const server = await start(prompt('flavor/weekly-review'));
  const { textOf } = await open(server);
  const text = () => textOf('flavor-weekly-review');
  expect([await text(), server.output.stderr]).toEqual([
    'Mine.',
    expect.stringContaining('flavor/weekly-review is not served'),
  ]);
  const file = 'abilities.d/flavor-weekly-review.yaml';
  for (const [edit, complaint] of [
    [prompt('flavor/weekly-review', { text: 'For {nobody}.' }), 'which is not an argument'],
    [{ [file]: 'prompt: [flavor' }, 'yaml did not load'],
  ] as const) {
    write(server.folder, edit);
    await expect.poll(() => server.output.stderr).toContain(complaint);
    expect(await text()).toBe('Mine.');
  }
  rmSync(join(server.folder, file));
  await expect.poll(text).toContain('Review one week');
});

test('the hub offers what its shops do, and asks which shop', async () => {
  const own = { database: { url: shop.url }, sign_in: { user: ADMIN.login, password: ADMIN.password } };
  const { names, textOf } = await open(await start({}, { shops: { a: own }, hub: { shop: 'a', users: ['admin'] } }));
  expect(await names()).toEqual(OURS);
  expect(await textOf('flavor-month-close', { month: '2026-03', shop: 'a' })).toMatch(/"2026-03"[^]*Send "a" as each/);
});

test('validate checks prompts, alone or beside a manifest', async () => {
  const rulesOf = async (files: object) => {
    const { code, stdout } = await cli(project({ ...files }), ['validate', 'abilities.d', '--format', 'json']);
    return [code, ...JSON.parse(stdout).diagnostics.map(({ rule, line }: any) => `${rule}:${line}`)];
  };
  expect(
    await rulesOf({ ...EXAMPLE, ...prompt('acme/json', { text: 'Send {"a": 1} of {{shop.orders}} and {{x}}.' }) }),
  ).toEqual([0]);
  const slips = { text: '{typo}', arguments: { unused: { description: 'C' } } };
  expect(await rulesOf(prompt('acme/a', slips))).toEqual([1, 'unknown-argument:4', 'unused-argument:6']);
  expect(await rulesOf(prompt('acme/a', { needs: ['flavor/sales'] }))).toEqual([0, 'unknown-need:6']);
  expect(await rulesOf(prompt('acme/a', { need: [] }))).toEqual([1, 'unknown-key:5']);
  expect(
    await rulesOf({
      ...prompt('acme/a-b'),
      'abilities.d/z.yaml': 'prompt: acme-a/b\nlabel: A\ndescription: B\ntext: C',
    }),
  ).toEqual([1, 'duplicate-tool-name:1']);
});
