import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import { codeOf, SetupError } from '../errors.js';

const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than a proxy's usual 60 seconds, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const MAX_SOCKETS = 4096;
/** For the last replies to leave, once no call is running. */
const LAST_REPLIES_MS = 1000;

export interface Listening {
  readonly origin: string;
  /** Takes no more requests, waits for `drained`, and closes what is left. */
  close(drained: () => Promise<void>): Promise<void>;
}

/** Express gives each request and response its own prototype, which V8 makes slow. These are born with it. */
function serverFor(app: Express): Server {
  class Request extends IncomingMessage {}
  class Response extends ServerResponse<Request> {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(Response.prototype, app.response) as Express['response'];
  const timeouts = {
    requestTimeout: REQUEST_TIMEOUT_MS,
    headersTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
    connectionsCheckingInterval: 5000,
  };
  return createServer({ IncomingMessage: Request, ServerResponse: Response, ...timeouts }, app);
}

export async function listen(app: Express, host: string, port: number, advice: string): Promise<Listening> {
  const server = serverFor(app);
  server.maxConnections = MAX_SOCKETS;
  try {
    await once(server.listen({ host, port, backlog: 1024 }), 'listening');
  } catch (error) {
    throw new SetupError(`Cannot listen on ${host}:${port} (${codeOf(error)}): ${advice}.`);
  }
  const shownHost = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;

  return {
    origin: `http://${shownHost}:${(server.address() as AddressInfo).port}`,
    async close(drained) {
      const closed = once(server.close(), 'close');
      // A busy client would otherwise keep its connection, and us, going.
      server.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      await drained();
      const force = setTimeout(
        () => void drained().then(() => setImmediate(() => server.closeAllConnections())),
        LAST_REPLIES_MS,
      );
      await closed;
      clearInterval(sweep);
      clearTimeout(force);
    },
  };
}
