import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  ListToolsRequestSchema,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { Caller } from '../pipeline/pipeline.js';
import { PROMPT_METHODS } from './prompts.js';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info.js';
import { ProtocolError, type Tools } from './tools.js';
import { VIEWER_METHODS, withViewer } from './viewer.js';

export interface Asked {
  /** Undefined if the request was cancelled. */
  readonly answer: Promise<JSONRPCMessage | undefined>;
  cancel(this: void): void;
}

export type Ask = (request: JSONRPCRequest, caller: Caller) => Asked;

/** Not through the SDK, which would parse the message several times more, and refuse bad arguments before the audit. */
function callTool(tools: Tools, { id, params }: JSONRPCRequest, caller: Caller): Asked {
  const controller = new AbortController();
  const { signal } = controller;
  async function reply(): Promise<JSONRPCMessage> {
    try {
      if (typeof params?.name !== 'string')
        throw new ProtocolError(ErrorCode.InvalidParams, 'tools/call needs the name of a tool.');
      const call = { caller, toolName: params.name, input: params.arguments, via: 'http', signal } as const;
      return { result: await tools.call(call), jsonrpc: '2.0', id };
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return { jsonrpc: '2.0', id, error: { code: error.code, message: error.message } };
    }
  }
  return {
    answer: reply().then((message) => (signal.aborted ? undefined : message)),
    cancel: () => controller.abort(),
  };
}

/**
 * One SDK server for every other 2025 request, since making one for each would cost more than the call.
 * Our transport gives each request an id of its own, so that callers' ids cannot collide.
 */
export async function createSharedServer(tools: Tools): Promise<Ask> {
  const waiting = new Map<
    RequestId,
    { readonly caller: Caller; readonly settle: (message?: JSONRPCMessage) => void }
  >();
  let lastId = 0;

  function callerOf(id: RequestId): Caller {
    const found = waiting.get(id);
    if (!found) throw new ProtocolError(ErrorCode.ConnectionClosed, 'The request was cancelled.');
    return found.caller;
  }

  const server = new Server(SERVER_INFO, SERVER_OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, async (_request, { requestId }) => ({
    tools: (await tools.list(callerOf(requestId))).tools.map(withViewer),
  }));
  server.fallbackRequestHandler = async ({ method, params }, { requestId }) => {
    const aboutPrompts = PROMPT_METHODS.get(method);
    if (aboutPrompts) return aboutPrompts((await tools.list(callerOf(requestId))).prompts, params);
    const aboutViewer = VIEWER_METHODS.get(method);
    if (!aboutViewer) throw new ProtocolError(ErrorCode.MethodNotFound, 'Method not found');
    return aboutViewer(params);
  };

  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(message) {
      if ('id' in message && message.id !== undefined) waiting.get(message.id)?.settle(message);
    },
  };
  await server.connect(transport);

  return (request, caller) => {
    if (request.method === 'tools/call') return callTool(tools, request, caller);
    const id = ++lastId;
    const answer = new Promise<JSONRPCMessage | undefined>((resolve) => {
      const settle = (message?: JSONRPCMessage): void => {
        waiting.delete(id);
        resolve(message && { ...message, id: request.id });
      };
      waiting.set(id, { caller, settle });
    });
    transport.onmessage?.({ ...request, id });
    return {
      answer,
      cancel() {
        if (waiting.has(id))
          transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
        waiting.get(id)?.settle();
      },
    };
  };
}
