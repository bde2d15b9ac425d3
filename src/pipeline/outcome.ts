import type { JsonObject } from '../diagnostics/json.js';
import { AbilityError, ERROR_STATUS, type ErrorCode } from '../errors.js';
import type { Drawing } from '../manifest/drawing.js';
import { ResultTooLarge } from './error-entry.js';

export interface Failure {
  readonly code: ErrorCode;
  readonly status: number;
  readonly message: string;
  readonly retry_after?: number;
  readonly request_id?: string;
}

export type Outcome =
  | {
      readonly kind: 'result';
      readonly data: JsonObject;
      readonly text: string;
      readonly drawing: Drawing;
      /** For the operator, and never for a client. */
      readonly warning?: string;
    }
  /** `cause` is for the operator's own terminal, and never for a client. */
  | { readonly kind: 'failure'; readonly failure: Failure; readonly cause?: unknown }
  | { readonly kind: 'unknown-tool'; readonly message: string };

export const NOT_AVAILABLE = 'This tool is not available. List the tools again: they may have changed.';

export class RateLimited extends AbilityError {
  constructor(
    message: string,
    readonly retryAfter: number,
  ) {
    super('rate_limited', message);
  }
}

/** An error that was written for the caller. A JavaScript handler can make up a code, which is then a fault. */
export const isForCaller = (error: unknown): error is AbilityError =>
  error instanceof AbilityError && error.code !== 'internal_error' && Object.hasOwn(ERROR_STATUS, error.code);

export function failureOf(error: unknown, requestId: string): Failure {
  if (!isForCaller(error)) {
    // The one fault that an agent can get round.
    const what = error instanceof ResultTooLarge ? 'The result is too large: ask for fewer rows.' : 'Internal error.';
    return {
      code: 'internal_error',
      status: 500,
      message: `${what} The request id is ${requestId}.`,
      request_id: requestId,
    };
  }
  const { code, message } = error;
  const retryAfter = error instanceof RateLimited ? error.retryAfter : 60;
  return { code, status: ERROR_STATUS[code], message, ...(code === 'rate_limited' && { retry_after: retryAfter }) };
}
