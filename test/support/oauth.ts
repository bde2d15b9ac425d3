import { hash } from 'node:crypto';
import { statusOf } from './client.js';
import { ADMIN } from './shop.js';

export const PUBLIC = 'https://shop.example';
export const REDIRECT = 'https://client.example/back';
export const VERIFIER = 'v'.repeat(50);

export const statusWith = ({ url }: { url: string }, { access_token: access }: any) =>
  statusOf(url, undefined, { Authorization: `Bearer ${access}` });

/** A client and a browser, one step at a time. No redirect is followed. */
export function flowOn({ origin }: { origin: string }) {
  const send = (path: string, init: RequestInit = {}) =>
    fetch(`${origin}/wp-json/flavor/oauth/${path}`, { redirect: 'manual', ...init });
  const form = (path: string, fields: Record<string, string>, Cookie = '') =>
    send(path, { method: 'POST', body: new URLSearchParams(fields), headers: { Cookie } });
  const register = (more: object = {}) =>
    send('register', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ client_name: 'Agent <b>One</b>', redirect_uris: [REDIRECT], ...more }),
    });
  const token = async (fields: Record<string, string>): Promise<any> => (await form('token', fields)).json();

  /** Registers a client, and gives the address that it would open. */
  async function ask(more: object = {}, metadata: object = {}) {
    const { client_id }: any = await (await register(metadata)).json();
    const query = {
      client_id,
      redirect_uri: REDIRECT,
      response_type: 'code',
      code_challenge: hash('sha256', VERIFIER, 'base64url'),
      code_challenge_method: 'S256',
      state: 'mine',
      ...more,
    };
    return { client_id, url: `${origin}/wp-json/flavor/oauth/authorize?${new URLSearchParams(query).toString()}` };
  }
  async function begin(more: object = {}, metadata: object = {}) {
    const { client_id, url } = await ask(more, metadata);
    const page = await fetch(url, { redirect: 'manual' });
    const html = await page.text();
    return {
      client_id,
      page,
      html,
      state: /name="state" value="(.*?)"/.exec(html)?.[1] ?? '',
      cookie: page.headers.getSetCookie()[0]?.split(';')[0] ?? '',
    };
  }
  async function approve(account = ADMIN) {
    const { client_id, state, cookie } = await begin();
    const code = queryOf(await form('consent', { state, choice: 'paste', ...account }, cookie)).code!;
    return { client_id, code, code_verifier: VERIFIER, grant_type: 'authorization_code' };
  }
  async function grant(account = ADMIN) {
    const exchange = await approve(account);
    const tokens = await token(exchange);
    return { ...tokens, client_id: exchange.client_id, bearer: { Authorization: `Bearer ${tokens.access_token}` } };
  }
  const refresh = ({ client_id, refresh_token }: any) =>
    token({ client_id, refresh_token, grant_type: 'refresh_token' });
  return { send, form, register, token, ask, begin, approve, grant, refresh };
}
export const queryOf = (response: Response) =>
  Object.fromEntries(new URL(response.headers.get('Location')!, PUBLIC).searchParams);
