import express, { type Request, type RequestHandler, type Response } from 'express';
import { Refusal } from '../auth/refusal.js';
import { isDeeperThan, isObject, valueAt } from '../diagnostics/json.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { Exchange } from './exchange.js';
import type { AdapterParts } from './http-2025.js';

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_BODY_NESTING = 64;

const tooLarge = (): Refusal => new Refusal(413, 'body_too_large', 'The body is past the limit of 1 MB.');

const parseJson = express.json({ limit: MAX_BODY_BYTES, type: () => true, strict: false, inflate: false });

/** Requiring the JSON type also means that no plain form on another site can send this. */
export function readBody(request: Request, response: Response): Promise<unknown> {
  if (!/^application\/json *(;|$)/i.test(request.headers['content-type'] ?? '')) {
    return Promise.reject(
      new Refusal(415, 'unsupported_media_type', 'Send the body as Content-Type: application/json.'),
    );
  }
  return new Promise((resolve, reject) => {
    parseJson(request, response, (error: unknown) => {
      if (error)
        reject(
          valueAt(error, ['type']) === 'entity.too.large'
            ? tooLarge()
            : new Refusal(400, 'parse_error', 'The body is not valid JSON.'),
        );
      else if (isDeeperThan(request.body, MAX_BODY_NESTING))
        reject(new Refusal(400, 'body_too_deep', `The body is nested past the limit of ${MAX_BODY_NESTING} levels.`));
      else resolve(request.body);
    });
  });
}

/** Most requests show at a glance that they are not of 2026, and the newer SDK then need not even be loaded. */
function mayBe2026({ request, body }: Exchange, is2025Version: (version?: string) => boolean): boolean {
  const meta = valueAt(body, ['params', '_meta']);
  const hasEnvelope = isObject(meta) && Object.keys(meta).some((key) => key.startsWith('io.modelcontextprotocol/'));
  return (
    request.method === 'POST' &&
    (hasEnvelope || Array.isArray(body) || !is2025Version(request.get('mcp-protocol-version')))
  );
}

/** Signs the caller in, reads the body, and hands the request to its protocol generation. */
export function createEndpoint(
  parts: AdapterParts,
  signInBy: (request: Request) => () => Promise<Caller>,
): RequestHandler {
  // The SDK is a fifth of the start, so the server listens while it loads. A request that comes sooner waits for it.
  const loading = import('./http-2025.js').then(async ({ createHttp2025, is2025Version }) => ({
    is2025Version,
    serve2025: await createHttp2025(parts),
  }));

  return async (request, response) => {
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
    const signIn = signInBy(request);
    // The body is read first: one that trickled in for minutes would otherwise run under a stale sign-in.
    const reading = request.method === 'POST' ? readBody(request, response) : Promise.resolve(undefined);
    await reading.catch(() => {});
    const { is2025Version, serve2025 } = await loading;
    const caller = await signIn();
    const exchange = { request, response, caller, signIn, body: await reading };
    if (response.destroyed) return;
    const modern = mayBe2026(exchange, is2025Version) ? await import('./http-2026.js') : undefined;
    await (modern && (await modern.is2026Request(exchange)) ? modern.serve2026(parts, exchange) : serve2025(exchange));
  };
}
