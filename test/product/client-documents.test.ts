// Every name here is resolved by test/support/loopback-names.js, to servers that this file starts on loopback.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { project, serve, stopLater, type Server } from '../support/cli.js';
import { flowOn, PUBLIC, queryOf, REDIRECT, statusWith, VERIFIER } from '../support/oauth.js';
import { makeCertificate } from '../support/programs.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';
import { freePort } from '../support/wait.js';

const requests: string[] = [];
const privateHost = createTcpServer((socket) => (requests.push('private'), socket.destroy()));
let shop: Shop, server: Server, host: ReturnType<typeof createServer>, port: number, env: object;

const idOf = (path: string, name = 'public.agent.test') => `https://${name}:${port}${path}`;
const documentOf = (client_id: string, more: object = {}) =>
  JSON.stringify({ client_id, client_name: 'Described <b>agent</b>', redirect_uris: [REDIRECT], ...more });

const ANSWERS: Record<string, (response: ServerResponse, id: string) => unknown> = {
  '/moved': (response) => response.writeHead(302, { Location: idOf('/target') }).end(),
  '/large': (response, id) => response.end(documentOf(id, { logo_uri: 'x'.repeat(17_000) })),
  '/slow': (response) => response.write('{'),
  '/page': (response) => response.end('<html>'),
  '/borrowed': (response) => response.end(documentOf(idOf('/another'))),
  '/secret': (response, id) => response.end(documentOf(id, { token_endpoint_auth_method: 'client_secret_post' })),
  '/unsafe': (response, id) => response.end(documentOf(id, { redirect_uris: ['javascript:alert(1)', 7] })),
};

const start = (oauth: object = {}) => {
  const config = shop.config({ server: { public_url: PUBLIC }, oauth: { enabled: true, ...oauth } });
  return serve(project({ 'config.yaml': config }), undefined, env);
};

beforeAll(async () => {
  const { key, cert } = makeCertificate('*.agent.test');
  [shop, port] = await Promise.all([generateShop({ orders: 1 }), freePort()]);
  host = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url = '', headers }, response) => {
    requests.push(url);
    const id = `https://${headers.host}${url}`;
    (ANSWERS[url] ?? (() => response.end(documentOf(id))))(response, id);
  });
  await once(host.listen(port, '127.0.0.1'), 'listening');
  await once(privateHost.listen(port, '127.0.0.2'), 'listening');
  env = { NODE_EXTRA_CA_CERTS: cert, NODE_OPTIONS: `--import=${pathToFileURL('test/support/loopback-names.js').href}` };
  server = await start();
});
afterAll(async () => {
  host.closeAllConnections();
  for (const own of [host, privateHost]) own.close();
  await server.stop();
});

const metadataOf = async ({ origin }: Server): Promise<any> =>
  (await fetch(`${origin}/.well-known/oauth-authorization-server`)).json();

test('a client that describes itself signs in and refreshes, and its document is fetched once', async () => {
  const [flow, client_id] = [flowOn(server), idOf('/client.json')];
  expect(await metadataOf(server)).toMatchObject({ client_id_metadata_document_supported: true });
  const { html, state, cookie } = await flow.begin({ client_id });
  expect(html).toMatch(/Described &lt;b&gt;agent[^]*describes itself at <strong>public\.agent\.test/);
  expect((await flow.begin({ client_id, redirect_uri: 'https://other.example/' })).page.status).toBe(400);

  const { code } = queryOf(await flow.form('consent', { state, choice: 'paste', ...ADMIN }, cookie));
  const proof = { code: code!, code_verifier: VERIFIER, grant_type: 'authorization_code' };
  expect((await flow.token({ ...proof, client_id: idOf('/another') })).error).toBe('invalid_grant');
  const tokens = await flow.token({ ...proof, client_id });
  expect(await statusWith(server, await flow.refresh({ client_id, ...tokens }))).toBe(200);
  expect(requests.splice(0)).toEqual(['/client.json']);
});

test('a document that is moved, large, slow or wrong is refused with the cause', async () => {
  const causes = [/status 302/, /16 kB/, /5 seconds/, /not a JSON/, /own address/, /hold no secret/, /redirect URI/];
  const pages = await Promise.all(Object.keys(ANSWERS).map((path) => flowOn(server).begin({ client_id: idOf(path) })));
  expect(pages.map(({ page, html }) => [page.status, html])).toEqual(
    causes.map((cause) => [400, expect.stringMatching(cause)]),
  );
  expect(requests.splice(0).sort()).toEqual(Object.keys(ANSWERS).sort());
});

test('nothing is asked of a private address, a bare address, a wrong certificate or an address that is not plain', async () => {
  const ids = [
    ...['private.agent.test', 'both.agent.test', 'unknown.agent.test', 'other-name.test', '127.0.0.2'].map((name) =>
      idOf('/client.json', name),
    ),
    ...['/', '/a/../client.json', '/client.json#part'].map((path) => idOf(path)),
    idOf('/client.json', 'someone@public.agent.test'),
    idOf('/client.json').replace('https', 'http'),
  ];
  for (const client_id of ids) expect((await flowOn(server).begin({ client_id })).page.status, client_id).toBe(400);
  expect(requests).toEqual([]);
  // This name is public when it is checked, and private if it is looked up again.
  expect((await flowOn(server).begin({ client_id: idOf('/once', 'changing.agent.test') })).page.status).toBe(200);
  expect(requests.splice(0)).toEqual(['/once']);
});

test('with oauth.client_documents off, none is offered or fetched', async () => {
  const closed = stopLater(await start({ client_documents: false }));
  const { page } = await flowOn(closed).begin({ client_id: idOf('/client.json') });
  const offered = (await metadataOf(closed)).client_id_metadata_document_supported;
  expect([offered, page.status, requests]).toEqual([false, 400, []]);
});
