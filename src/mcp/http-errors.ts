import { randomUUID } from 'node:crypto';
import type { ErrorRequestHandler } from 'express';
import type { OAuth } from '../auth/oauth/oauth.js';
import type { RefusalLog } from '../auth/refusal-log.js';
import { Refusal } from '../auth/refusal.js';
import { valueAt } from '../diagnostics/json.js';
import { errorEntry } from '../pipeline/error-entry.js';
import { failureOf, isForCaller } from '../pipeline/outcome.js';
import type { AuditLog } from '../state/audit-log.js';
import { sendJson } from './exchange.js';
import { ENDPOINT_PATH } from './server-info.js';

const SIGN_IN_STATUSES = [401, 403, 429];
const JSON_RPC_CODES: Record<string, number> = { parse_error: -32_700, body_too_deep: -32_600 };

/** What Express and its parsers throw at a request that they cannot read. */
function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  const status = error instanceof Error && 'status' in error ? Number(error.status) : 500;
  return status < 500
    ? new Refusal(
        status,
        'bad_request',
        `The request cannot be read${valueAt(error, ['limit']) ? ': its body is too large' : ''}.`,
      )
    : undefined;
}

/** No reply carries a Basic challenge: a browser would then send that password to the whole site. */
export function answerErrors(log: AuditLog, refusals: RefusalLog, oauth: OAuth | undefined): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const refusal = asRefusal(error);
    const requestId = randomUUID();
    if (!refusal && !isForCaller(error)) log.note(errorEntry(error, { request_id: requestId }));
    if (response.headersSent) return void response.destroy();
    if (!refusal) {
      const failure = failureOf(error, requestId);
      if (failure.status === 503) response.setHeader('Retry-After', 2);
      if (oauth?.showError(request, response, failure.status, failure.message)) return;
      return sendJson(response, failure.status, failure);
    }

    const { status, code, message, retryAfter } = refusal;
    if (SIGN_IN_STATUSES.includes(status)) refusals.record(code);
    if (retryAfter) response.setHeader('Retry-After', retryAfter);
    if (oauth?.showError(request, response, status, message)) return;
    if (status === 401 && oauth && request.path.includes(ENDPOINT_PATH)) {
      response.setHeader(
        'WWW-Authenticate',
        code === 'invalid_token' ? `${oauth.challenge}, error="invalid_token"` : oauth.challenge,
      );
    }
    const rpcCode = JSON_RPC_CODES[code];
    return sendJson(
      response,
      status,
      rpcCode
        ? { jsonrpc: '2.0', id: null, error: { code: rpcCode, message } }
        : { code, status, message, retry_after: retryAfter },
    );
  };
}
