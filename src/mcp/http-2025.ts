import { randomUUID } from 'node:crypto';
import {
  ErrorCode,
  isJSONRPCRequest,
  JSONRPCMessageSchema,
  SUPPORTED_PROTOCOL_VERSIONS,
  type JSONRPCMessage,
  type JSONRPCRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type { Response } from 'express';
import { valueAt } from '../diagnostics/json.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { AuditLog } from '../state/audit-log.js';
import { sendJson, type Exchange, type Streams } from './exchange.js';
import type { WatchList } from './list-watch.js';
import { withProgress, type Progress } from './progress.js';
import { createSharedServer } from './shared-server.js';
import type { Tools } from './tools.js';

const MAX_BATCH = 20;
const KEEP_ALIVE_MS = 15_000;

const eventOf = (message: object): string =>
  `event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;

/** The first text makes the response a stream. */
function sendOnStream(response: Response, text: string): void {
  if (!response.headersSent)
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      'Cache-Control': 'no-store',
      'X-Accel-Buffering': 'no',
    });
  if (!response.writableEnded) response.write(text);
}

export interface AdapterParts<Who = Caller> {
  readonly tools: Tools<Who>;
  readonly watchList: WatchList<Who>;
  readonly streams: Streams;
  readonly log: AuditLog;
}

export const is2025Version = (version: string | undefined): boolean =>
  version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);

function refuse(response: Response, status: number, message: string): void {
  sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code: ErrorCode.InvalidRequest, message } });
}

/** Streamable HTTP for the revisions up to 2025-11-25. A session id is issued and required, and never stored. */
export async function createHttp2025({
  tools,
  watchList,
  streams,
  log,
}: AdapterParts): Promise<(exchange: Exchange) => Promise<void>> {
  const ask = await createSharedServer(tools);
  /** A cancellation is a request of its own, and finds its call here. */
  const cancellers = new Map<string, () => void>();

  async function handle(
    message: unknown,
    { request, response, caller }: Exchange,
  ): Promise<JSONRPCMessage | undefined> {
    const keyOf = (id: unknown): string =>
      `${caller.user.id} ${String(request.headers['mcp-session-id'])} ${JSON.stringify(id)}`;
    if (!isRequest(message)) {
      if (valueAt(message, ['method']) === 'notifications/cancelled')
        cancellers.get(keyOf(valueAt(message, ['params', 'requestId'])))?.();
      return undefined;
    }
    const { answer, cancel } = ask(message, caller);
    const key = keyOf(message.id);
    cancellers.set(key, cancel);
    response.once('close', cancel);
    const notify = (progress: Progress): void => {
      if (request.accepts('text/event-stream')) sendOnStream(response, eventOf(progress));
    };
    const reply = await (message.method === 'tools/call' ? withProgress(message.params, notify, answer) : answer);
    response.off('close', cancel);
    if (cancellers.get(key) === cancel) cancellers.delete(key);

    const protocol = message.method === 'initialize' ? valueAt(reply, ['result', 'protocolVersion']) : undefined;
    if (protocol && !response.headersSent) {
      response.setHeader('Mcp-Session-Id', randomUUID());
      log.note({
        level: 'info',
        channel: 'core.mcp.transport',
        event: 'initialize',
        via: 'http',
        user_id: caller.user.id,
        protocol,
        client: caller.client?.name,
      });
    }
    return reply;
  }

  async function post(exchange: Exchange): Promise<void> {
    const { body, response } = exchange;
    const messages: unknown[] = Array.isArray(body) ? body : [body];
    if (messages.length > MAX_BATCH)
      return refuse(response, 400, `A batch is past the limit of ${MAX_BATCH} messages.`);
    if (messages.length === 0 || !messages.every(isMessage))
      return refuse(response, 400, 'The body is not a JSON-RPC 2.0 message.');
    response.setMaxListeners(MAX_BATCH * 2);
    const replies = (await Promise.all(messages.map((message) => handle(message, exchange)))).filter(
      (reply) => reply !== undefined,
    );
    if (response.headersSent) response.end(replies.map(eventOf).join(''));
    else if (replies.length === 0) response.writeHead(202).end();
    else sendJson(response, 200, Array.isArray(body) ? replies : replies[0]);
  }

  function listen({ response, caller, signIn }: Exchange): void {
    streams.open(response);
    const send = (text: string): void => sendOnStream(response, text);
    send(': open\n\n');
    const keepAlive = setInterval(() => send(': alive\n\n'), KEEP_ALIVE_MS);
    const stop = watchList({
      caller,
      signIn,
      onChange: (list) => send(eventOf({ method: `notifications/${list}/list_changed` })),
      onRefused: () => response.end(),
    });
    response.on('close', () => {
      clearInterval(keepAlive);
      stop();
    });
  }

  return async (exchange) => {
    const { request, response, body } = exchange;
    if (request.method !== 'POST' && request.method !== 'GET') {
      return refuse(
        response.setHeader('Allow', 'GET, POST'),
        405,
        'Use POST or GET. A session is not stored, so it needs no ending.',
      );
    }
    if (valueAt(body, ['method']) !== 'initialize') {
      if (!request.headers['mcp-session-id'])
        return refuse(
          response,
          400,
          'The Mcp-Session-Id header is missing. Send the session id that initialize returned.',
        );
      if (!is2025Version(request.get('mcp-protocol-version')))
        return refuse(response, 400, 'That MCP-Protocol-Version is not supported.');
    }
    return request.method === 'GET' ? listen(exchange) : post(exchange);
  };
}

const isMessage = (message: unknown): boolean =>
  isJSONRPCRequest(message) || JSONRPCMessageSchema.safeParse(message).success;

/** For a message that `isMessage` has passed. */
const isRequest = (message: unknown): message is JSONRPCRequest =>
  valueAt(message, ['method']) !== undefined && valueAt(message, ['id']) !== undefined;
