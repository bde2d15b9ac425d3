import { randomBytes } from 'node:crypto';
import mysql from 'mysql2/promise';
import { inject } from 'vitest';
import { fillShop, grantReader } from '../../src/demo/fill.js';
import { mixCollations } from './collations.js';

export const ADMIN = { login: 'admin', password: 'maskedMASKED123456789012' };
export const DPO = { login: 'dpo', password: 'unmaskedUNMASKED12345678' };
export const READER_PASSWORD = 'reader-s3cret';
const ROOMY = { per_minute: 1_000_000, per_day: 1_000_000 };

/** A guest's `customer_key` is made with this file, so servers that have it give the same keys. */
export const SHARED_SECRET = { '.flavor-mcp/secrets/customer-key': 'abc123' };

export const newDatabaseName = () => `shop${randomBytes(5).toString('hex')}`;

/** A database that is already filled, as a SELECT-only account reaches it. */
export async function openShop(database: string, { socket, port } = inject('database')) {
  await grantReader(socket, database, READER_PASSWORD);
  const url = `mysql://reader:${READER_PASSWORD}@127.0.0.1:${port}/${database}`;
  /** As root, to change what WordPress would. */
  async function sql(statement: string, values: unknown[] = []): Promise<any> {
    const root = await mysql.createConnection({
      socketPath: socket,
      user: 'root',
      database,
      multipleStatements: true,
      dateStrings: true,
    });
    try {
      await root.query("SET sql_mode = ''");
      return (await root.query(statement, values))[0];
    } finally {
      await root.end();
    }
  }
  if (process.env.FLAVOR_MIXED_COLLATIONS) await mixCollations({ sql });
  return {
    database,
    port,
    socket,
    url,
    sql,
    setOption: (name: string, value: string) =>
      sql('REPLACE INTO wp_options (option_name, option_value) VALUES (?, ?)', [name, value]),
    config: (more: any = {}) => ({
      ...more,
      database: { url, ...more.database },
      limits: { ...ROOMY, ...more.limits },
    }),
    /** What the reader's connections to this database are running. */
    processes: async (): Promise<any[]> =>
      sql("SELECT id, info FROM information_schema.processlist WHERE db = ? AND user = 'reader'", [database]),
  };
}

export async function generateShop(given: any = {}, server = inject('database')) {
  const plan = {
    seed: 1,
    orders: 60,
    days: 60,
    now: Math.floor(Date.now() / 1000),
    storage: 'hpos' as const,
    ...given,
  };
  const database = given.database ?? newDatabaseName();
  await fillShop(server.socket, { ...plan, database, staff: { masked: ADMIN, unmasked: DPO } });
  return { ...(await openShop(database, server)), plan };
}

export type Shop = Awaited<ReturnType<typeof generateShop>>;
