export const ERROR_STATUS = {
  invalid_input: 400,
  forbidden: 403,
  not_found: 404,
  rate_limited: 429,
  internal_error: 500,
  database_unavailable: 503,
  timeout: 504,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/**
 * A failure that the agent can act on. Its message reaches the caller, masked as a result is.
 *
 * @example throw new AbilityError('not_found', 'No coupon has that code.');
 */
export class AbilityError extends Error {
  override readonly name: string = 'AbilityError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A failure that the operator can mend. Commands print its message alone, with no stack. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

/** A mistake in a handler's statement. Its message is in our own words, but for the one name that is `quoted`. */
export class StatementError extends Error {
  constructor(
    message: string,
    readonly quoted?: string,
  ) {
    super(message);
  }
}

/** The database or the store is out of reach. Callers get the plain message, and only the operator gets `advice`. */
export class UnavailableError extends AbilityError {
  /** The config is at fault, so waiting will not help. */
  readonly needsRestart: boolean;

  constructor(
    message: string,
    readonly advice: string,
    options?: ErrorOptions & { readonly needsRestart?: boolean },
  ) {
    super('database_unavailable', message, options);
    this.needsRestart = options?.needsRestart ?? false;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof UnavailableError) return error.advice;
  return error instanceof Error ? error.message : String(error);
}

/** The system's or the driver's code, such as `ENOENT` or `ER_BAD_FIELD_ERROR`. */
export function codeOf(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  return typeof code === 'string' && /^[A-Z][A-Z0-9_]{1,63}$/.test(code) ? code : undefined;
}
