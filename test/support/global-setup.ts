import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { startMariaDb } from '../../src/demo/mariadb.js';
import { startMySql } from './mysql.js';
import { freePort } from './wait.js';

declare module 'vitest' {
  interface ProvidedContext {
    database: { socket: string; port: number };
    scratch: string;
  }
}

/** One database server for the run: MariaDB, or the MySQL that FLAVOR_MYSQLD names. Its time zone is nobody's. */
export default async function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'flavor-test-'));
  const port = await freePort();
  const options = [`--port=${port}`, '--bind-address=127.0.0.1', '--default-time-zone=-03:30'];
  const mysqld = process.env.FLAVOR_MYSQLD;
  const server = await (mysqld ? startMySql(mysqld, folder, options) : startMariaDb(folder, options));
  project.provide('database', { socket: server.socket, port });
  project.provide('scratch', folder);
  return async () => {
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  };
}
