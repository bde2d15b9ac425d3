import { toNodeHandler, toWebRequest } from '@modelcontextprotocol/node';
import { createMcpHandler, isLegacyRequest } from '@modelcontextprotocol/server';
import { valueAt } from '../diagnostics/json.js';
import type { Exchange } from './exchange.js';
import type { AdapterParts } from './http-2025.js';
import { createServer2026 } from './server-2026.js';

export async function is2026Request({ request, body }: Exchange): Promise<boolean> {
  return !(await isLegacyRequest(await toWebRequest(request, body), body));
}

/** Revision 2026-07-28, which has no sessions. A handler is made for each request, so that a change reaches only its own stream. */
export async function serve2026({ tools, watchList, streams, log }: AdapterParts, exchange: Exchange): Promise<void> {
  const { request, response, body, caller, signIn } = exchange;
  const method = valueAt(body, ['method']);
  const server = (): ReturnType<typeof createServer2026> =>
    createServer2026({
      list: () => tools.list(caller),
      call: (toolName, input, signal) => tools.call({ caller, toolName, input, via: 'http', signal }),
    });
  const handler = createMcpHandler(server, { legacy: 'reject' });
  if (response.destroyed) return;

  if (method === 'subscriptions/listen') {
    const close = (): void => void handler.close();
    streams.open(response);
    response.setHeader('X-Accel-Buffering', 'no');
    response.on(
      'close',
      watchList({ caller, signIn, onChange: (list) => handler.notify[`${list}Changed`](), onRefused: close }),
    );
  }
  if (method === 'server/discover') {
    log.note({
      level: 'info',
      channel: 'core.mcp.transport',
      event: 'discover',
      via: 'http',
      user_id: caller.user.id,
      client: caller.client?.name,
    });
  }
  await toNodeHandler(handler)(request, response, body);
}
