import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { project, serve, write, type Server } from '../support/cli.js';
import { post, rawCall, statusOf } from '../support/client.js';
import { flowOn, PUBLIC, queryOf, REDIRECT, statusWith, VERIFIER } from '../support/oauth.js';
import { startRedis } from '../support/programs.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';
import { settle, sleep } from '../support/wait.js';

let shop: Shop, server: Server;

const configOf = (oauth: object = {}, more: object = {}, of = shop) =>
  of.config({
    server: { public_url: PUBLIC },
    oauth: { enabled: true, registrations_per_hour: 1000, ...oauth },
    ...more,
  });
async function another(config: object, folder = project()) {
  write(folder, { 'config.yaml': config });
  const running = await serve(folder);
  onTestFinished(() => running.stop());
  return running;
}
beforeAll(async () => {
  shop = await generateShop();
  server = await serve(project({ 'config.yaml': configOf() }));
});
afterAll(() => server.stop());

test('401 starts discovery, and Basic keeps working', async () => {
  expect((await post(server.url, undefined)).headers.get('WWW-Authenticate')).toBe(
    `Bearer resource_metadata="${PUBLIC}/.well-known/oauth-protected-resource/wp-json/flavor/mcp"`,
  );
  expect(
    await (await fetch(`${server.origin}/.well-known/oauth-authorization-server/wp-json/flavor/oauth`)).json(),
  ).toMatchObject({ issuer: `${PUBLIC}/wp-json/flavor/oauth`, authorization_response_iss_parameter_supported: true });
  expect(await statusOf(server.url, ADMIN)).toBe(200);
});

test('the metadata is at the root too, while that can mean only one endpoint', async () => {
  const { database, ...shared } = configOf();
  const [one, two] = await Promise.all([
    another({ ...shared, shops: { a: { database } } }),
    another({ ...shared, shops: { a: { database }, b: { database } } }),
  ]);
  const atRoot = async ({ origin }: Server, kind: string) =>
    (await fetch(`${origin}/.well-known/oauth-${kind}`)).json() as any;
  expect((await atRoot(server, 'protected-resource')).resource).toBe(`${PUBLIC}/wp-json/flavor/mcp`);
  expect((await atRoot(server, 'authorization-server')).token_endpoint).toBe(`${PUBLIC}/wp-json/flavor/oauth/token`);
  expect((await atRoot(one, 'authorization-server/')).issuer).toBe(`${PUBLIC}/shops/a/wp-json/flavor/oauth`);
  expect((await atRoot(two, 'protected-resource')).status).toBe(404);
});

test('of an approval and a denial at once, in two sign-ins for one request, only one reaches the client', async () => {
  const flow = flowOn(server);
  for (let lead = 0; lead < 12; lead += 2) {
    const first = await flow.begin();
    const second = await flow.begin({ client_id: first.client_id });
    const answers = await Promise.all([
      flow.form('consent', { state: first.state, choice: 'paste', ...ADMIN }, first.cookie),
      sleep(lead).then(() => flow.form('consent', { state: second.state, choice: 'deny' }, second.cookie)),
    ]);
    expect(answers.filter(({ headers }) => headers.get('Location')?.startsWith(REDIRECT))).toHaveLength(1);
  }
});

test('a bearer is masked and audited, the console takes none, and no secret is kept in the clear', async () => {
  const granted = await flowOn(server).grant();
  expect((await rawCall(server.url, undefined, 'flavor-orders-query', granted.bearer)).orders[0].customer.email).toBe(
    '[redacted]',
  );
  expect(server.log('execute').at(-1)).toMatchObject({
    user_id: 1,
    client: 'Agent <b>One</b>',
    client_id: granted.client_id,
  });
  expect((await fetch(`${server.origin}/console/api/status`, { headers: granted.bearer })).status).toBe(401);
  const files = readdirSync(join(server.folder, '.flavor-mcp'), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  );
  const kept = files.map((entry) => entry.name + readFileSync(join(entry.parentPath, entry.name), 'utf8')).join('');
  expect(
    [granted.access_token, granted.refresh_token, ADMIN.password].filter((secret) => kept.includes(secret)),
  ).toEqual([]);
});

test("the consent page shows the client's name as text, where it redirects, and the warning", async () => {
  const { html, page } = await flowOn(server).begin();
  expect(html).toMatch(/Agent &lt;b&gt;One&lt;\/b&gt;[^]*client\.example\/back[^]*personal data/);
  expect(page.headers.get('Content-Security-Policy')).toContain("frame-ancestors 'none'");
});

test('the callback needs consent, the same browser and an unused state, and always redirects', async () => {
  const flow = flowOn(server);
  const [{ state, cookie, client_id }, stranger] = [await flow.begin(), await flow.begin()];
  const callback = async (Cookie: string) =>
    (
      await flow.send(`callback?state=${state}&user_login=admin&password=${ADMIN.password}`, { headers: { Cookie } })
    ).headers.get('Location');
  const failed = '/wp-json/flavor/oauth/failed';
  expect(await callback(cookie)).toBe(failed);
  const toWordPress = await flow.form('consent', { state, choice: 'wordpress' }, cookie);
  expect(queryOf(toWordPress).success_url).toBe(`${PUBLIC}/wp-json/flavor/oauth/callback?state=${state}`);
  const answers = [await callback(''), await callback(stranger.cookie), await callback(cookie)];
  expect(answers).toEqual([failed, failed, expect.stringMatching(/back\?code=.+&state=mine$/)]);
  const code = new URL(answers[2]!).searchParams.get('code')!;
  await flow.token({ client_id, code, code_verifier: VERIFIER, grant_type: 'authorization_code' });
  expect(await callback(cookie)).toBe(`/wp-json/flavor/oauth/sign-in?state=${state}`);
});

test('a wrong verifier, another client, another resource and a reused code are refused', async () => {
  const flow = flowOn(server);
  const [exchange, other] = [await flow.approve(), await flow.approve()];
  const wrongs = [
    { code_verifier: 'w'.repeat(50) },
    { client_id: other.client_id },
    { resource: 'https://other.example/mcp' },
  ];
  for (const wrong of wrongs)
    expect((await flow.token({ ...exchange, ...wrong })).error).toMatch(/invalid_(grant|target)/);
  const { access_token: access } = await flow.token(exchange);
  const status = () => statusOf(server.url, undefined, { Authorization: `Bearer ${access}` });
  expect([await status(), (await flow.token(exchange)).error, await status()]).toEqual([200, 'invalid_grant', 401]);
});

test('an unregistered or unsafe redirect is refused, and registration is bounded', async () => {
  const flow = flowOn(await another(configOf({ max_clients: 2, registrations_per_hour: 6 })));
  expect((await flow.begin({ redirect_uri: 'https://other.example/' })).page.status).toBe(400);
  const errors = [];
  for (const uri of ['http://other.example/', 'javascript:alert(1)', 'cursor://app/cb', REDIRECT, REDIRECT, REDIRECT]) {
    const reply = await flow.register({ redirect_uris: [uri] });
    errors.push(reply.status === 429 ? 429 : ((await reply.json()) as any).error);
  }
  expect(errors).toEqual([
    'invalid_client_metadata',
    'invalid_client_metadata',
    undefined,
    'too_many_requests',
    'too_many_requests',
    429,
  ]);
});

test.each(['files', 'Redis'])(
  'on %s, racing refreshes all work, and a reuse after the grace ends the grant',
  async (kind) => {
    const redis = kind === 'Redis' ? await startRedis() : undefined;
    onTestFinished(() => redis?.stop());
    const [folder, more] = [project(), redis && { redis_url: redis.url }];
    const patient = await another(configOf({}, more), folder);
    const strict = await another(configOf({ refresh_grace_seconds: 1 }, more), redis ? project() : folder);
    const [flow, late] = [flowOn(patient), flowOn(strict)];
    const first = await flow.grant();
    const raced = await Promise.all([flow, late, flow, flow, flow, flow].map((each) => each.refresh(first)));
    raced.push(await flow.refresh(first));
    const next = await Promise.all(raced.map((tokens) => late.refresh({ ...first, ...tokens })));
    for (const tokens of [...raced, ...next]) expect(await statusWith(strict, tokens)).toBe(200);

    await sleep(1100);
    expect([
      (await late.refresh(first)).error,
      (await flow.refresh({ ...first, ...next[0] })).error,
      await statusWith(patient, next[1]),
    ]).toEqual(['invalid_grant', 'invalid_grant', 401]);
  },
);

test('the grace is only for the same client and a live grant, and no refresh undoes a revocation', async () => {
  const flow = flowOn(server);
  const [first, other] = [await flow.grant(), await flow.grant()];
  await flow.refresh(first);
  expect((await flow.refresh({ ...first, client_id: other.client_id })).error).toBe('invalid_grant');
  for (let lead = 0; lead < 8; lead++) {
    const granted = await flow.grant();
    const revoking = sleep(lead).then(() =>
      flow.form('revoke', { client_id: granted.client_id, token: granted.access_token }),
    );
    await Promise.all([flow.refresh(granted), flow.refresh(granted), revoking]);
    expect([await statusWith(server, granted), (await flow.refresh(granted)).error]).toEqual([401, 'invalid_grant']);
  }
});

test('a forgotten client gets 401 for a token, and its person a page', async () => {
  const flow = flowOn(server);
  const reply = await flow.form('token', { client_id: 'gone', grant_type: 'refresh_token', refresh_token: 'x' });
  expect([reply.status, await reply.json()]).toMatchObject([401, { error: 'invalid_client' }]);
  const { page, html } = await flow.begin({ client_id: 'gone' });
  expect([page.status, html]).toEqual([400, expect.stringMatching(/^<!doctype[^]*add it again/)]);
});

test('every authorization response names the issuer and repeats the state, also after the sign-in has expired', async () => {
  const flow = flowOn(server);
  const choose = ({ state, cookie }: any, choice: string) => flow.form('consent', { state, choice, ...ADMIN }, cookie);
  const answers = [
    await choose(await flow.begin(), 'paste'),
    await choose(await flow.begin(), 'deny'),
    (await flow.begin({ code_challenge_method: 'plain' })).page,
    (await flow.begin({ resource: 'https://other.example/' })).page,
  ];
  const [denied, rejected, approved] = [await flow.begin(), await flow.begin(), await flow.begin()];
  await choose(rejected, 'wordpress');
  rmSync(join(server.folder, '.flavor-mcp/records/pending'), { recursive: true });
  answers.push(
    await choose(denied, 'deny'),
    await flow.send(`callback?state=${rejected.state}&success=false`, { headers: { Cookie: rejected.cookie } }),
  );
  const errors = [undefined, 'access_denied', 'invalid_request', 'invalid_target', 'access_denied', 'access_denied'];
  expect(answers.map(queryOf).map(({ error, iss, state }) => [error, iss, state])).toEqual(
    errors.map((error) => [error, `${PUBLIC}/wp-json/flavor/oauth`, 'mine']),
  );
  expect(await (await choose(approved, 'paste')).text()).toMatch(/expired[^]*back\?error=access_denied/);
});

test("a client with its own URL scheme signs in and refreshes, and a second click gets the first one's code", async () => {
  const [flow, uri] = [flowOn(server), 'cursor://anysphere.cursor-mcp/oauth/callback'];
  const { client_id, state, cookie } = await flow.begin({ redirect_uri: uri }, { redirect_uris: [uri] });
  const click = () => flow.form('consent', { state, choice: 'paste', ...ADMIN }, cookie);
  const clicks = [...(await Promise.all([click(), click()])), await click()];
  const { code } = queryOf(clicks[0]!);
  for (const { headers } of clicks) expect(headers.get('Location')).toContain(`${uri}?code=${code}&iss=`);
  const proof = { code: code!, code_verifier: VERIFIER, redirect_uri: uri };
  const tokens = await flow.token({ client_id, grant_type: 'authorization_code', ...proof });
  expect(await (await click()).text()).toContain('You can close this page');
  expect(await statusWith(server, await flow.refresh({ client_id, ...tokens }))).toBe(200);
});

test('an error at an address that a person sees is a page', async () => {
  const flow = flowOn(server);
  const replies = [
    await flow.send('authorize'),
    (await flow.begin({ redirect_uri: 'https://other.example/' })).page,
    await flow.send('consent'),
    await flow.form('consent', { state: 'x'.repeat(20_000) }),
    await flow.send('consent', { method: 'POST', headers: { Origin: 'https://other.example' } }),
    await flow.send('nothing'),
  ];
  expect(replies.map(({ status, headers }) => [status, headers.get('Content-Type')])).toEqual(
    [400, 400, 400, 413, 403, 404].map((status) => [status, 'text/html; charset=utf-8']),
  );
});

test('a grant outlives a restart, but not its time or a change of resource', async () => {
  const first = await another(configOf());
  const granted = await flowOn(first).grant();
  await first.stop();
  const restarted = await another(configOf({ access_token_seconds: 1 }), first.folder);
  const brief = await flowOn(restarted).grant();
  await sleep(1100);
  const moved = await another(configOf({}, { server: { public_url: 'https://moved.example' } }), first.folder);
  expect([
    await statusOf(restarted.url, undefined, granted.bearer),
    await statusOf(restarted.url, undefined, brief.bearer),
    await statusOf(moved.url, undefined, granted.bearer),
  ]).toEqual([200, 401, 401]);
});

test('grants are shared through Redis, end with their Application Password, and need the capability', async () => {
  const [redis, own] = await Promise.all([startRedis(), generateShop({ orders: 1 })]);
  onTestFinished(() => redis.stop());
  const [a, b] = await Promise.all([1, 2].map(() => another(configOf({}, { redis_url: redis.url }, own))));
  const granted = await flowOn(a!).grant();
  expect(await statusOf(b!.url, undefined, granted.bearer)).toBe(200);

  await own.sql(
    "UPDATE wp_usermeta SET meta_value = ? WHERE (user_id, meta_key) IN ((1, '_application_passwords'), (2, 'wp_capabilities'))",
    [serialize([])],
  );
  await settle();
  const flow = flowOn(b!);
  expect([await statusOf(b!.url, undefined, granted.bearer), (await flow.refresh(granted)).error]).toEqual([
    401,
    'invalid_grant',
  ]);
  const { state, cookie } = await flow.begin();
  expect((await flow.form('consent', { state, choice: 'paste', ...DPO }, cookie)).status).toBe(403);
});
