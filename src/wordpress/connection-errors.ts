import type { DatabaseConfig } from '../config/database.js';
import { valueAt } from '../diagnostics/json.js';
import { codeOf, messageOf, SetupError, UnavailableError } from '../errors.js';

const numbered =
  (...numbers: readonly number[]) =>
  (error: unknown): boolean =>
    numbers.includes(Number(valueAt(error, ['errno'])));

/** MariaDB's and MySQL's numbers for a statement that ran past its limit. */
export const isStatementTimeout = numbered(1969, 3024);

export const isLockTimeout = numbered(1205);

/** The server's, or the account's, limit on connections or on statements an hour. */
export const isHostLimit = numbered(1040, 1203, 1226);

/** A cluster node that is not ready, a shutdown, and a statement or connection that the server ended. */
const isEndedByServer = numbered(1047, 1053, 1317, 1927, 4031);

/** We gave up waiting, where the network reported nothing. */
export class NoAnswer extends Error {
  override readonly name = 'NoAnswer';
  readonly code = 'ETIMEDOUT';
}

export const isConnectionLost = (error: unknown): boolean =>
  error instanceof NoAnswer || valueAt(error, ['fatal']) === true || isEndedByServer(error);

export const isAccountRefused = (error: unknown): boolean =>
  /^ER_(ACCESS_DENIED|HOST_NOT_PRIVILEGED|ACCOUNT|MUST_CHANGE_PASSWORD)/.test(codeOf(error) ?? '');

export function locked(cause?: unknown): UnavailableError {
  return new UnavailableError(
    "A table in the shop's database is locked, perhaps by a backup or an update. Try again shortly.",
    'Another connection has locked a table that is needed: SHOW PROCESSLIST on the database names it.',
    { cause },
  );
}

export function unavailable(cause: unknown, config: DatabaseConfig): UnavailableError {
  if (cause instanceof UnavailableError) return cause;
  if (isLockTimeout(cause)) return locked(cause);
  const isSilent = cause instanceof NoAnswer || isStatementTimeout(cause);
  const state = isSilent ? 'does not answer' : isHostLimit(cause) ? "is at its host's limit" : 'is unavailable';
  const setupAdvice = adviseOnSetup(cause, config);
  return new UnavailableError(
    `The shop's database ${state}. Try again shortly.`,
    setupAdvice ?? adviseOnOutage(cause, config),
    { cause, needsRestart: setupAdvice !== undefined },
  );
}

const addressOf = ({ socket, host, port }: DatabaseConfig): string => socket ?? `${host}:${port}`;

/** For what only a change of the config can mend. */
function adviseOnSetup(error: unknown, config: DatabaseConfig): string | undefined {
  const code = codeOf(error) ?? '';
  const address = addressOf(config);
  if (isAccountRefused(error) && config.passwordFile === undefined) {
    return `The database at ${address} refused the user "${config.user}": correct the user and password under "database" in the config, or allow that user from this host${config.tls ? '' : ' or without TLS'}.`;
  }
  if (code === 'ER_BAD_DB_ERROR' || code === 'ER_DBACCESS_DENIED_ERROR') {
    return `The database "${config.name}" does not exist or is closed to the user "${config.user}": correct its name under "database" in the config, or grant SELECT on it.`;
  }
  if (/SSL|TLS|CERT|SECURE_TRANSPORT/.test(code)) {
    return `TLS with the database at ${address} failed (${code}): check "database.tls", its CA file and the host name.`;
  }
  if (/public ?key/i.test(messageOf(error))) {
    return `MySQL at ${address} takes no password in the clear: set "database.tls", "database.server_public_key" or "database.allow_public_key_retrieval".`;
  }
  return undefined;
}

function adviseOnOutage(error: unknown, config: DatabaseConfig): string {
  const address = addressOf(config);
  if (error instanceof SetupError) return error.message;
  if (isAccountRefused(error))
    return `The database at ${address} refused the user "${config.user}": correct the password in ${config.passwordFile}, or allow that user from this host.`;
  if (isHostLimit(error))
    return `The database at ${address} allows no more connections or statements (${codeOf(error)}): we need two connections, so raise the host's limit or use an account of our own.`;
  if (error instanceof NoAnswer || isStatementTimeout(error))
    return `The database at ${address} does not answer: check its load, and any firewall or tunnel on the way.`;
  return `The database at ${address} cannot be reached (${codeOf(error) ?? 'no answer'}): start it, or correct its host, port or socket under "database" in the config.`;
}
