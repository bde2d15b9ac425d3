import type { Request, Response } from 'express';
import { Refusal } from '../auth/refusal.js';
import type { Caller } from '../pipeline/pipeline.js';

/** One admitted HTTP request, as each protocol generation gets it. */
export interface Exchange {
  readonly request: Request;
  readonly response: Response;
  readonly body: unknown;
  readonly caller: Caller;
  readonly signIn: () => Promise<Caller>;
}

export function sendJson(response: Response, status: number, body: unknown): void {
  const bytes = Buffer.from(JSON.stringify(body));
  response
    .writeHead(status, {
      'Content-Type': 'application/json; charset=utf-8',
      'Content-Length': bytes.length,
      'Cache-Control': 'no-store',
    })
    .end(bytes);
}

export interface Streams {
  /** Counts a notification stream until its response closes. Past the limit it throws. */
  open(response: Response): void;
  /** They would hold a shutdown up for ever. */
  closeAll(): void;
}

export function createStreams(max: number): Streams {
  const open = new Set<Response>();
  return {
    open(response) {
      if (open.size >= max)
        throw new Refusal(
          429,
          'too_many_streams',
          `The server is at its limit of ${max} open streams. Calls work without one.`,
          30,
        );
      open.add(response.on('close', () => open.delete(response)));
    },
    closeAll() {
      for (const response of open) response.end();
    },
  };
}
