import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';

/** Runs the MySQL server `mysqld` with all its files in `folder`. The tests and the benchmark both use it. */
export async function startMySql(mysqld, folder, options) {
  const [data, socket] = [join(folder, 'data'), join(folder, 'db.sock')];
  const common = ['--no-defaults', `--datadir=${data}`, ...(process.getuid?.() === 0 ? ['--user=root'] : [])];
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(data)) execFileSync(mysqld, [...common, '--initialize-insecure'], { stdio: 'ignore' });
  const server = spawn(mysqld, [...common, `--socket=${socket}`, '--mysqlx=OFF', '--skip-log-bin', ...options], {
    stdio: 'ignore',
  });
  const exited = once(server, 'exit');
  const answers = () =>
    mysql.createConnection({ socketPath: socket, user: 'root' }).then(
      (connection) => connection.end().then(() => true),
      () => false,
    );
  while (!(await answers())) {
    if (server.exitCode !== null) throw new Error(`${mysqld} did not start.`);
    await sleep(50);
  }
  return { socket, stop: () => server.kill() && exited };
}
