import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { UnauthorizedError, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Page } from 'playwright-core';
import { Agent, fetch as fetchWith } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { project, serve } from '../support/cli.js';
import { statusOf } from '../support/client.js';
import { flowOn, statusWith, VERIFIER } from '../support/oauth.js';
import { blocksOf, makeCertificate, startBrowser, startNginx } from '../support/programs.js';
import { freePort, settle } from '../support/wait.js';
import { OWNER, startWordPress, SUBSCRIBER } from './site.js';

async function logIn(page: Page, { login, password }: typeof OWNER) {
  // The login page moves the focus by itself, a moment after it loads.
  await page.waitForSelector('#user_login:focus');
  await page.fill('#user_login', login);
  await page.fill('#user_pass', password);
  await page.click('#wp-submit');
  await page.waitForURL(/authorize-application/);
}

/** WordPress and our server behind the documented nginx recipe, and a browser. */
async function setUp() {
  const [port, clientPort, { key, cert }] = [await freePort(), await freePort(), makeCertificate()];
  const site = `https://localhost:${port}`;
  const wordpress = await startWordPress(site);
  onTestFinished(() => wordpress.stop());
  const server = await serve(
    project({
      'config.yaml': {
        database: { wp_config: wordpress.wpConfig },
        ai_access: true,
        oauth: { enabled: true },
        server: { public_url: site, trust_proxy: 1 },
      },
    }),
  );
  const recipe = blocksOf('docs/deployment.md', 'nginx')[0]!.code.replaceAll('http://127.0.0.1:8787', server.origin);
  const nginx = await startNginx(
    port,
    `server { listen 127.0.0.1:${port} ssl; ssl_certificate ${cert}; ssl_certificate_key ${key}; ${recipe} location / { proxy_pass http://127.0.0.1:${wordpress.port}; } }`,
  );
  const landing = createServer((_request, response) => response.end('Signed in.'));
  await once(landing.listen(clientPort, '127.0.0.1'), 'listening');
  const browser = await startBrowser();
  onTestFinished(async () => {
    landing.close();
    await Promise.all([browser.close(), nginx.stop(), server.stop()]);
  });

  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  return { site, cert, server, nginx, page, redirectUrl: `http://127.0.0.1:${clientPort}/back` };
}

test('log in to WordPress, approve, call a tool, revoke in wp-admin, get 401', { timeout: 300_000 }, async () => {
  const { site, cert, server, nginx, page, redirectUrl } = await setUp();
  const callbacks: string[] = [];
  page.on('request', (request) => request.url().includes('oauth/callback?') && callbacks.push(request.url()));
  const kept: any = {};
  const authProvider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: { client_name: '<i>Agent</i>', redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    redirectToAuthorization: async (url) => {
      await page.goto(url.href);
    },
  };
  const dispatcher = new Agent({ connect: { ca: readFileSync(cert) } });
  const trusting: any = (url: string, init: any) => fetchWith(url, { ...init, dispatcher });
  const transport = () =>
    new StreamableHTTPClientTransport(new URL(`${site}/wp-json/flavor/mcp`), { authProvider, fetch: trusting });

  const first = transport();
  await expect(new Client({ name: 'test', version: '1' }).connect(first)).rejects.toThrow(UnauthorizedError);
  expect(await page.locator('main').innerText()).toContain('<i>Agent</i> asks to read A real site');
  if (process.env.FLAVOR_SCREENSHOTS) await page.screenshot({ path: `${process.env.FLAVOR_SCREENSHOTS}/consent.png` });
  await page.getByRole('button', { name: 'Approve in WordPress' }).click();
  await logIn(page, OWNER);
  await page.click('#approve');
  await page.waitForURL(`${redirectUrl}*`);
  await first.finishAuth(new URL(page.url()).searchParams.get('code')!);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport());
  expect((await client.callTool({ name: 'flavor-site-info' })).structuredContent).toMatchObject({
    name: 'A real site',
    url: site,
  });
  await client.close();
  const password = new URL(callbacks[0]!).searchParams.get('password')!;
  expect(nginx.logs()).toContain('/oauth/consent');
  expect(nginx.logs() + server.logText() + server.output.stderr).not.toMatch(
    new RegExp(`password=|${password}|${kept.tokens.access_token}`),
  );

  await page.goto(`${site}/wp-admin/profile.php`);
  page.on('dialog', (dialog) => void dialog.accept());
  await page.click('.application-passwords-list-table-wrapper .delete');
  await page.getByText('Application password revoked').waitFor();
  await settle();
  expect(await statusOf(server.url, undefined, { Authorization: `Bearer ${kept.tokens.access_token}` })).toBe(401);
});

test('a subscriber comes back from WordPress to a page that says what is missing', { timeout: 300_000 }, async () => {
  const { site, server, page, redirectUrl } = await setUp();
  const metadata = { client_name: `Bob's "agent"`, redirect_uris: [redirectUrl] };
  const { url } = await flowOn(server).ask({ redirect_uri: redirectUrl }, metadata);
  await page.goto(url.replace(server.origin, site));
  await page.getByRole('button', { name: 'Approve in WordPress' }).click();
  await logIn(page, SUBSCRIBER);
  expect(await page.inputValue('#app_name')).toMatch(/^Bob’s “agent” \(/);
  await page.click('#approve');
  await page.waitForURL(/oauth\/sign-in/);
  expect(await page.locator('main').innerText()).toMatch(/lacks the WordPress capability manage_options[^]*revoke it/);
  await page.getByRole('link', { name: 'Return to' }).click();
  await page.waitForURL(`${redirectUrl}?error=access_denied*`);
});

test("an app's own scheme gets its code, by a password that no address ever held", { timeout: 300_000 }, async () => {
  const { site, server, page } = await setUp();
  const [flow, uri] = [flowOn(server), 'com.example.agent://oauth/back'];
  const { url, client_id } = await flow.ask({ redirect_uri: uri }, { redirect_uris: [uri] });
  const addresses: string[] = [];
  page.context().on('request', (request) => addresses.push(request.url()));
  await page.goto(url.replace(server.origin, site));
  await page.getByText('Paste an Application Password instead').click();
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByText('Have WordPress show you').click()]);
  await logIn(tab, OWNER);
  await tab.click('#approve');
  const password = await tab.inputValue('#new-application-password-value');

  await page.getByLabel('Login').fill(OWNER.login);
  await page.getByLabel('Application Password').fill(password);
  const leaving = page.waitForRequest((request) => request.url().startsWith(uri));
  await page.getByRole('button', { name: 'Approve with this password' }).click({ noWaitAfter: true });
  const code = new URL((await leaving).url()).searchParams.get('code')!;
  const tokens = await flow.token({ client_id, code, code_verifier: VERIFIER, grant_type: 'authorization_code' });
  expect(await statusWith(server, tokens)).toBe(200);
  expect(addresses.filter((address) => /[?&#]password=/.test(address))).toEqual([]);
});
