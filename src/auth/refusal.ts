/** A request that is turned away before it reaches any tool. `code` is also the reason in the log. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** The same for an unknown user as for a wrong password. */
export const wrongCredentials = (): Refusal =>
  new Refusal(
    401,
    'invalid_credentials',
    'The login or the Application Password is wrong. The password that opens wp-admin does not work here.',
  );

export const missingCredentials = (): Refusal =>
  new Refusal(
    401,
    'missing_authorization',
    'The Authorization header is missing. Send HTTP Basic with a login and an Application Password; if you did, a proxy strips the header.',
  );
