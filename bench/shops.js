// The benchmark's database server and its generated shops. They are kept between runs, since they take long to make.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { fillShop, grantReader } from '../dist/demo/fill.js';
import { startMariaDb } from '../dist/demo/mariadb.js';
import { startMySql } from '../test/support/mysql.js';

/** The same at every size, so that a larger shop has a longer history and not a busier month. */
const ORDERS_A_DAY = 250;
const FEWEST_DAYS = 60;
/** An older shop is made anew: calls that default to this month would find few orders in it. */
const KEPT_MS = 3 * 86_400_000;

export const FOLDER = process.env.BENCH_DIR ?? join(tmpdir(), 'flavor-mcp-bench');
export const SCRATCH = join(FOLDER, 'scratch');
export const DATABASE_PORT = Number(process.env.BENCH_PORT ?? 23_990);
export const STORES = (process.env.BENCH_STORES ?? 'hpos,posts').split(',');
export const STAFF = {
  masked: { login: 'admin', password: 'benchmarkmasked000000000' },
  unmasked: { login: 'dpo', password: 'benchmarkunmasked0000000' },
};

const OPTIONS = [
  `--port=${DATABASE_PORT}`,
  '--bind-address=127.0.0.1',
  `--innodb-buffer-pool-size=${process.env.BENCH_BUFFER_POOL ?? '4G'}`,
  '--innodb-doublewrite=0',
  '--innodb-buffer-pool-load-at-startup=0',
];

const SERVERS = {
  MariaDB: { folder: FOLDER, start: (folder) => startMariaDb(folder, [...OPTIONS, '--innodb-log-file-size=2G']) },
  MySQL: {
    folder: join(FOLDER, 'mysql'),
    start: (folder) =>
      startMySql(process.env.FLAVOR_MYSQLD, folder, [
        ...OPTIONS,
        '--innodb-redo-log-capacity=2G',
        '--innodb-flush-log-at-trx-commit=0',
      ]),
  },
};

/** Of the MariaDB that `withShop` has started. */
export const databasePid = () => Number(readFileSync(join(FOLDER, 'db.pid'), 'utf8'));

/**
 * Gives `work` the name of a shop's database, on a server that has just started.
 * InnoDB does not let a scan push hot pages out, so another shop's would keep this one on disk.
 */
export async function withShop(storage, orders, work, kind = 'MariaDB') {
  const { folder, start } = SERVERS[kind];
  const server = await start(folder);
  try {
    return await work(await ensureShop(server, folder, storage, orders));
  } finally {
    await server.stop();
  }
}

async function ensureShop({ socket }, folder, storage, orders) {
  const database = `${storage}${orders}`;
  const marker = join(folder, `${database}.done`);
  const madeAt = statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - madeAt < KEPT_MS) return database;

  console.error(`Generating ${orders} orders in the ${storage} store…`);
  const root = await mysql.createConnection({ socketPath: socket, user: 'root' });
  await root.query('DROP DATABASE IF EXISTS ??', [database]);
  await root.end();
  const plan = {
    seed: 1,
    orders,
    days: Math.max(orders / ORDERS_A_DAY, FEWEST_DAYS),
    now: Math.floor(Date.now() / 1000),
  };
  await fillShop(socket, { ...plan, database, storage, staff: STAFF });
  await grantReader(socket, database, 'reader');
  writeFileSync(marker, '');
  return database;
}
