import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';

export interface Account {
  login: string;
  password: string;
}

export const basic = ({ login, password }: Account) =>
  `Basic ${Buffer.from(`${login}:${password}`).toString('base64')}`;

/** The client gives every request one signal, and Node warns of a leak when thousands listen to it. */
const fetchWithOwnSignal = (url: string | URL, init?: RequestInit) =>
  fetch(url, { ...init, signal: init?.signal && AbortSignal.any([init.signal]) });

/** The official client. It has listed the tools, so it checks each result against its output schema. */
export const connect = (url: string, account: Account) =>
  connectOver(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { Authorization: basic(account) } },
      fetch: fetchWithOwnSignal,
    }),
  );

export async function connectOver(transport: Transport) {
  const client = new Client({ name: 'test', version: '1' });
  const heard = { listChanged: 0 };
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
    heard.listChanged++;
  });
  await client.connect(transport);
  const tools = async () => (await client.listTools()).tools.map(({ name }) => name);
  await tools();

  /** The result, or the error's `{ code, status, message }`. A bare name is a built-in's. */
  async function attempt(name: string, input: object = {}): Promise<any> {
    const result: any = await client.callTool({
      name: name.includes('/') ? name.replace('/', '-') : `flavor-${name}`,
      arguments: { ...input },
    });
    return result.isError ? JSON.parse(result.content[0].text) : result.structuredContent;
  }
  async function call(name: string, input: object = {}): Promise<any> {
    const answer = await attempt(name, input);
    if (answer.code && answer.message) throw new Error(`${name} ${JSON.stringify(input)}: ${JSON.stringify(answer)}`);
    return answer;
  }
  /** Every page of a list. */
  async function all(name: string, key: string, input: object = {}): Promise<any[]> {
    const rows = [];
    for (let page = 1; ; page++) {
      const answer = await call(name, { per_page: 100, ...input, page });
      rows.push(...answer[key]);
      if (!answer.has_more) return rows;
    }
  }
  return { client, heard, tools, attempt, call, all, close: () => client.close() };
}

export type Agent = Awaited<ReturnType<typeof connect>>;

export const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};

export function post(
  url: string,
  account: Account | undefined,
  body: unknown = INITIALIZE,
  headers: object = {},
  signal?: AbortSignal,
) {
  return fetch(url, {
    method: 'POST',
    signal,
    headers: { 'Content-Type': 'application/json', ...(account && { Authorization: basic(account) }), ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}

export const statusOf = async (url: string, account?: Account, headers: object = {}) =>
  (await post(url, account, INITIALIZE, headers)).status;

/** One call with no client around it. Gives what `attempt` gives, or the body of an HTTP refusal. */
export async function rawCall(
  url: string,
  account: Account | undefined,
  name: string,
  headers: object = {},
  signal?: AbortSignal,
): Promise<any> {
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } };
  const body: any = await (await post(url, account, request, { 'Mcp-Session-Id': 'any', ...headers }, signal)).json();
  return body.result ? JSON.parse(body.result.content[0].text) : body;
}

/** `answered`, or the code of whatever went wrong. */
export async function outcomeOf(url: string, account: Account, name: string) {
  const answer = await rawCall(url, account, name);
  return answer.code ?? answer.error?.code ?? 'answered';
}
