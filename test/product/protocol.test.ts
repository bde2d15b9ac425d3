import { request } from 'node:http';
import { resolve } from 'node:path';
import { Client as NewClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ability, slowAbility } from '../support/abilities.js';
import { cli, ENV, launch, MAIN, project, serve, write, type Server } from '../support/cli.js';
import { basic, INITIALIZE, post, statusOf, type Account } from '../support/client.js';
import { blocksOf } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const ARGUMENTS: Record<string, object> = { 'flavor-order-get': { id: 1000 }, 'flavor-stock-query': { sku: 'APRON' } };
const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
let shop: Shop, server: Server;

beforeAll(async () => {
  shop = await generateShop();
  server = await serve(
    project({
      'config.yaml': shop.config({ limits: { max_open_streams: 3 } }),
      ...slowAbility('slow', { timeout_ms: 100_000 }),
      ...ability('long', '() => new Promise((done) => setTimeout(done, 2300, { version: 1 }))'),
      ...ability('noisy', "() => { console.log('noise'); return {}; }"),
    }),
  );
});
afterAll(() => server.stop());

const headersOf = (account: Account) => ({ requestInit: { headers: { Authorization: basic(account) } } });
const overStdio = (account: Account) => ({
  command: process.execPath,
  args: [MAIN, 'serve', '--stdio'],
  cwd: server.folder,
  stderr: 'ignore' as const,
  env: { ...ENV, FLAVOR_MCP_USER: account.login, FLAVOR_MCP_PASSWORD: account.password },
});
const overRemote = (account: Account) => ({
  command: resolve('node_modules/.bin/mcp-remote'),
  args: [server.url, '--header', 'Authorization:${AUTH}'],
  stderr: 'ignore' as const,
  env: { ...ENV, AUTH: basic(account), MCP_REMOTE_CONFIG_DIR: project() },
});

const CLIENTS: Record<string, { isNew?: boolean; transport: (account: Account) => any }> = {
  '2025 over HTTP': { transport: (account) => new OldHttp(new URL(server.url), headersOf(account)) },
  '2026 over HTTP': {
    isNew: true,
    transport: (account) => new StreamableHTTPClientTransport(new URL(server.url), headersOf(account)),
  },
  '2025 over stdio': { transport: (account) => new StdioClientTransport(overStdio(account)) },
  '2026 over stdio': { isNew: true, transport: (account) => new NewStdio(overStdio(account)) },
  'mcp-remote': { transport: (account) => new StdioClientTransport(overRemote(account)) },
};

describe.each(Object.entries(CLIENTS))('%s', (name, { isNew, transport }) => {
  async function open(account: Account, onChanged = () => {}) {
    const options = { listChanged: { tools: { onChanged, debounceMs: 0 } } };
    const info = { name: 'test', version: '1' };
    const client: any = isNew
      ? new NewClient(info, { ...options, versionNegotiation: { mode: { pin: '2026-07-28' } } })
      : new Client(info, options);
    await client.connect(transport(account));
    return client;
  }

  test.each([ADMIN, DPO])(
    '$login lists and calls every built-in, and the client accepts each result',
    async (account) => {
      const client = await open(account);
      const builtIns = (await client.listTools()).tools.filter((tool: any) => tool.name.startsWith('flavor-'));
      expect(builtIns).toHaveLength(account === DPO ? 16 : 15);
      let text = '';
      for (const tool of [...builtIns, { name: 't-noisy' }]) {
        const result = await client.callTool({ name: tool.name, arguments: ARGUMENTS[tool.name] ?? {} });
        expect(result.isError, tool.name).toBeFalsy();
        text += JSON.stringify(result.structuredContent);
      }
      expect([text.includes('[redacted]'), text.includes('@example.com')]).toEqual([
        account === ADMIN,
        account === DPO,
      ]);
      expect(client.getServerVersion().name).toBe('flavor-mcp');
      await client.close();
    },
  );

  test('it hears of the progress of a long call, if it asks', async () => {
    const client = await open(ADMIN);
    const heard: number[] = [];
    const options = { onprogress: ({ progress }: any) => heard.push(progress) };
    const [asked, unasked] = await Promise.all([
      isNew ? client.callTool({ name: 't-long' }, options) : client.callTool({ name: 't-long' }, undefined, options),
      client.callTool({ name: 't-long' }),
    ]);
    expect([heard.slice(0, 1), asked.structuredContent, unasked.structuredContent]).toEqual([
      [1],
      { version: 1 },
      { version: 1 },
    ]);
    await client.close();
  });

  test('it hears of a new tool, and can cancel a call', async () => {
    let changes = 0;
    const client = await open(ADMIN, () => changes++);
    const slow = async () => (await shop.processes()).filter(({ info }) => info?.includes('wp_postmeta e'));
    const cancel = new AbortController();
    const options = { signal: cancel.signal };
    const call = (
      isNew ? client.callTool({ name: 't-slow' }, options) : client.callTool({ name: 't-slow' }, undefined, options)
    ).catch(() => 'cancelled');
    await expect.poll(slow).toHaveLength(1);
    cancel.abort();
    expect(await call).toBe('cancelled');
    await expect.poll(slow).toEqual([]);

    write(server.folder, ability(name.toLowerCase().replaceAll(' ', '-'), '() => ({})'));
    await expect.poll(() => changes).toBeGreaterThan(0);
    await client.close();
  });
});

describe('the endpoint', () => {
  test('401 tells a missing header apart, and a wrong user from a wrong password not', async () => {
    const replies = await Promise.all(
      [undefined, { login: 'nobody', password: 'x' }, { login: 'admin', password: 'x' }].map((account) =>
        post(server.url, account),
      ),
    );
    const [missing, unknown, wrong] = await Promise.all(replies.map((reply) => reply.text()));
    expect(replies.map((reply) => [reply.status, reply.headers.get('WWW-Authenticate')])).toEqual([
      [401, null],
      [401, null],
      [401, null],
    ]);
    expect([missing, unknown]).toEqual([expect.stringContaining('header is missing'), wrong]);
  });

  test('a session id is issued and required, and any will do', async () => {
    expect((await post(server.url, ADMIN)).headers.get('Mcp-Session-Id')).toBeTruthy();
    const without = await post(server.url, ADMIN, LIST);
    expect([without.status, await without.text()]).toEqual([400, expect.stringContaining('Mcp-Session-Id')]);
    const batch = await post(server.url, ADMIN, [LIST, { jsonrpc: '2.0', id: 0, method: 'ping' }], {
      'Mcp-Session-Id': 'from-another-replica',
    });
    expect(await batch.json()).toMatchObject([
      { id: 1, result: { tools: expect.any(Array) } },
      { id: 0, result: {} },
    ]);
  });

  test.each([
    ['over 1 MB', JSON.stringify({ ...INITIALIZE, pad: 'x'.repeat(1_100_000) }), {}, 413],
    ['that is not JSON', '{', {}, 400],
    ['that is not JSON-RPC', '{"id":1}', {}, 400],
    ['nested too deep', '['.repeat(5000) + ']'.repeat(5000), {}, 400],
    ['of another type', '{}', { 'Content-Type': 'text/plain' }, 415],
  ])('a body %s is refused in JSON', async (_name, body, headers, status) => {
    const reply = await post(server.url, ADMIN, body, { 'Mcp-Session-Id': 'x', ...headers });
    expect([reply.status, await reply.json()]).toEqual([status, expect.any(Object)]);
  });

  test('a foreign Host or Origin is refused', async () => {
    const foreignHost = await new Promise((done) =>
      request(server.url, { headers: { Host: 'other.example', Authorization: basic(ADMIN) } }, (reply) =>
        done(reply.resume().statusCode),
      ).end(),
    );
    const origins = ['https://other.example', 'http://localhost:1', 'null', server.origin];
    expect([
      foreignHost,
      ...(await Promise.all(origins.map((Origin) => statusOf(server.url, ADMIN, { Origin })))),
    ]).toEqual([403, 403, 403, 403, 200]);
  });

  test('streams past the limit are refused', async () => {
    const close = new AbortController();
    const streams = await Promise.all(
      [1, 2, 3, 4].map(() =>
        fetch(server.url, { signal: close.signal, headers: { Authorization: basic(ADMIN), 'Mcp-Session-Id': 'x' } }),
      ),
    );
    expect(streams.map(({ status }) => status).toSorted()).toEqual([200, 200, 200, 429]);
    close.abort();
  });

  test('the handshake of the docs works with curl', async () => {
    const script = blocksOf('docs/connecting.md', 'sh handshake')[0]!.code;
    const { stdout } = await launch('bash', ['-ec', script], server.folder, {
      URL: server.url,
      ACCOUNT: `admin:${ADMIN.password}`,
      no_proxy: '*',
    }).done;
    expect(JSON.parse(stdout).result.structuredContent.orders).toHaveLength(1);
  });

  test('health needs no sign-in, and OAuth is not offered', async () => {
    const paths = ['/healthz', '/readyz', '/.well-known/oauth-protected-resource/wp-json/flavor/mcp'];
    expect(await Promise.all(paths.map(async (path) => (await fetch(server.origin + path)).status))).toEqual([
      200, 200, 404,
    ]);
  });

  test('stdio with a wrong password does not start', async () => {
    const result = await cli(server.folder, ['serve', '--stdio'], {
      FLAVOR_MCP_USER: 'admin',
      FLAVOR_MCP_PASSWORD: 'wrong',
    });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('was refused') });
  });
});
