import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statfsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { codeOf, SetupError } from '../errors.js';
import { registerExitHook } from './exit-hook.js';

const START_LIMIT_MS = 60_000;
const NEARLY_FULL_BYTES = 4 * 1024 * 1024;
const NO_SPACE =
  /No space left on device|Disk quota exceeded|Disk (?:is )?full|\berr(?:or|no|code)(?: number)?:? (?:28|122)\b/i;
/** Debian puts the server where only root's PATH looks. */
const PATH = [process.env.PATH, '/usr/sbin', '/usr/local/sbin'].join(delimiter);

export interface PrivateServer {
  /** Its root has no password, so the folder around this socket is all that guards it. */
  readonly socket: string;
  /** Where its files are about to be removed, SIGKILL spares the wait for them to be written. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Runs a MariaDB whose files are all in `folder`. It listens on no port unless `options` say so. */
export async function startMariaDb(
  folder: string,
  options: readonly string[] = ['--skip-networking'],
): Promise<PrivateServer> {
  const [data, socket, log] = ['data', 'db.sock', 'db.log'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const common = [
    '--no-defaults',
    `--datadir=${data}`,
    `--tmpdir=${folder}`,
    '--innodb-log-file-size=32M',
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
  ];
  // In a group of their own, or Ctrl-C would reach them before we have closed our connections.
  const spawning = { env: { ...process.env, PATH }, detached: true };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(data)) {
    const flags = [...common, '--auth-root-authentication-method=normal', '--skip-test-db'];
    const installer = spawn('mariadb-install-db', flags, { ...spawning, stdio: ['ignore', 'ignore', 'pipe'] });
    const [complaint, [code]] = await Promise.all([text(installer.stderr), once(installer, 'close')]).catch(
      cannotStart,
    );
    if (code !== 0) throw fullDisk(folder, complaint) ?? new SetupError(`MariaDB could not be set up: ${complaint}`);
  }

  const own = [
    `--socket=${socket}`,
    `--pid-file=${join(folder, 'db.pid')}`,
    `--log-error=${log}`,
    '--innodb-flush-log-at-trx-commit=0',
    '--skip-name-resolve',
  ];
  const server = spawn('mariadbd', [...common, ...own, ...options], { ...spawning, stdio: 'ignore' });
  await once(server, 'spawn').catch(cannotStart);
  const exited = once(server, 'exit');
  const exitHook = registerExitHook('kill -KILL "$1"', String(server.pid));
  server.once('exit', () => exitHook[Symbol.dispose]());
  const stop = async (signal: NodeJS.Signals = 'SIGTERM'): Promise<void> => {
    server.kill(signal);
    await exited;
  };

  for (const deadline = Date.now() + START_LIMIT_MS; !(await answers(socket)); await sleep(25)) {
    if (server.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw fullDisk(folder) ?? new SetupError(`mariadbd did not start. Its log ends:\n${logOf(folder).slice(-600)}`);
  }
  return { socket, stop };
}

function logOf(folder: string): string {
  const log = join(folder, 'db.log');
  return existsSync(log) ? readFileSync(log, 'utf8') : '';
}

/** The error to give for a failure of the server in `folder`, if a full disk is behind it. MariaDB has many words for that. */
export function fullDisk(folder: string, message = ''): SetupError | undefined {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize > NEARLY_FULL_BYTES && !NO_SPACE.test(message + logOf(folder))) return undefined;
  return new SetupError(
    `The disk that holds ${dirname(folder)} is full, and the database needs more space. Free some, or set TMPDIR to a folder on a larger disk.`,
  );
}

function cannotStart(error: Error): never {
  if (codeOf(error) !== 'ENOENT') throw new SetupError(`MariaDB could not be set up: ${error.message}`);
  const install =
    process.platform === 'darwin'
      ? 'brew install mariadb'
      : 'sudo apt-get install mariadb-server-core mariadb-client-core';
  throw new SetupError(`A private database server needs mariadbd, which is not installed. Run: ${install}`);
}

const answers = (socketPath: string): Promise<boolean> =>
  mysql.createConnection({ socketPath, user: 'root' }).then(
    (connection) => connection.end().then(() => true),
    () => false,
  );
