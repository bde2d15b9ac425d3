import { Server } from '@modelcontextprotocol/server';
import { withProgress } from './progress.js';
import { PROMPT_METHODS } from './prompts.js';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info.js';
import type { Offer, ToolResult } from './tools.js';
import { VIEWER_METHODS, withViewer } from './viewer.js';

export interface CallerTools {
  list(): Offer | Promise<Offer>;
  call(toolName: string, input: unknown, signal: AbortSignal): Promise<ToolResult>;
}

/** The newer SDK's server, for one caller. */
export function createServer2026(tools: CallerTools): Server {
  const server = new Server(SERVER_INFO, SERVER_OPTIONS);
  server.setRequestHandler('tools/list', async () => ({
    tools: (await tools.list()).tools.map(withViewer) as never[],
  }));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    withProgress(
      mcpReq,
      // A client that has left is noticed by the signal.
      (progress) => mcpReq.notify(progress).catch(() => {}),
      tools.call(params.name, params.arguments, mcpReq.signal),
    ),
  );
  for (const [method, answer] of PROMPT_METHODS)
    server.setRequestHandler(
      method as 'prompts/get',
      async ({ params }) => answer((await tools.list()).prompts, params) as never,
    );
  for (const [method, answer] of VIEWER_METHODS) {
    server.setRequestHandler(method as 'resources/read', async ({ params }) => {
      // On stdio it is the list that checks the credentials again.
      await tools.list();
      return (await answer(params)) as never;
    });
  }
  return server;
}
