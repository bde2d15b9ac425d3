import { randomBytes } from 'node:crypto';
import { connect } from 'node:net';
import mysql, { type ConnectionOptions, type FieldPacket, type QueryOptions } from 'mysql2';
import { currentPassword, type DatabaseConfig } from '../config/database.js';
import { NoAnswer } from './connection-errors.js';
import type { Link } from './link.js';
import type { Tunnel } from './tunnel.js';

const TEXT_TYPES = /^(VAR_STRING|STRING|VARCHAR|\w*BLOB)$/;
const HANDSHAKE_ROUND_TRIPS = 3;
const GOODBYE_MS = 1000;
/** We close an idle session before firewalls tend to forget it. */
export const IDLE_MS = 45_000;
/** And the server closes it soon after, in case we cannot: it would count against the account's limit for hours. */
const SERVER_IDLE_SECONDS = 60;

/** A temporary table that outgrows this moves to disk, where a look-up in it takes several times as long. The default is 16 MB. */
const TEMPORARY_TABLE_BYTES = 64 * 2 ** 20;

/** Tells apart the servers behind one address. */
export const NODE = "CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir)";

export interface Result {
  readonly rows: unknown[];
  readonly fields: FieldPacket[];
}

export interface Query extends QueryOptions {
  /** Once its answer passes `bytes`, the connection is dropped and the statement fails with `error()`. */
  readonly bound?: { readonly bytes: number; error(): Error };
}

interface Wire {
  send(query: Query): Promise<Result>;
  /** Prepares a read without running it, and describes its columns. */
  describe(statement: string): Promise<FieldPacket[]>;
  /** Bytes so far. */
  received(): number;
  isOpen(): boolean;
  /** Hangs up at once. What was waiting for an answer fails with `reason`. */
  drop(reason?: Error): void;
  /** Says goodbye first, which spares the server's log a warning. */
  end(): void;
}

/** One read-only connection. */
export interface Session extends Wire {
  readonly isMariaDb: boolean;
  /** Where the server lists it. Unknown behind a proxy that shares its own connections among clients. */
  readonly thread?: { readonly node: string; readonly id: number };
  /** A comment that no other client sends. A statement that starts with it is provably ours. */
  readonly tag: string;
  /** Has the server end each statement after `limitMs`. It costs nothing if that is so already. */
  limit(limitMs: number, patienceMs: number): Promise<void>;
}

export async function openSession(
  config: DatabaseConfig,
  link: Link,
  firstLimitMs: number,
  patienceMs: number,
  tunnel?: Tunnel,
): Promise<Session> {
  const mouth = await tunnel?.open();
  const { wire, handshake } = dial(config, mouth?.socket);
  const ask = (text: string, withinMs = patienceMs): Promise<Result> => link.inTime(wire.send({ sql: text }), withinMs);
  try {
    const greetedAs = await link.inTime(handshake, patienceMs, HANDSHAKE_ROUND_TRIPS);
    await ask('SET SESSION TRANSACTION READ ONLY');
    const { rows } = await ask(`SELECT VERSION() AS version, CONNECTION_ID() AS id, ${NODE} AS node`);
    const { version, id, node } = rows[0] as { version: string; id: number; node: string };
    const isMariaDb = version.includes('MariaDB');
    const settings = [settingsOf(config), limitSetting(firstLimitMs, isMariaDb), ...(isMariaDb ? [] : [NO_WEEDOUT])];
    await ask(`SET ${settings.join(', ')}`);
    let currentLimitMs = firstLimitMs;
    return {
      ...wire,
      isMariaDb,
      thread: id === greetedAs ? { node, id } : undefined,
      tag: `/* flavor-mcp ${randomBytes(12).toString('hex')} */`,
      async limit(limitMs, withinMs) {
        if (limitMs !== currentLimitMs) await ask(`SET ${limitSetting(limitMs, isMariaDb)}`, withinMs);
        currentLimitMs = limitMs;
      },
    };
  } catch (error) {
    wire.drop();
    throw mouth && wire.received() === 0 ? await mouth.explain(error) : error;
  }
}

/**
 * The fixed `sql_mode` makes quoting mean what the guard takes it to mean, and admits WordPress's zero dates.
 * A statement waits only a second for a locked table, so that its connection can serve others between tries.
 */
function settingsOf({ charset }: DatabaseConfig): string {
  const names = charset === 'latin1' ? 'latin1' : 'utf8mb4 COLLATE utf8mb4_unicode_520_ci';
  const room = ['tmp_table_size', 'max_heap_table_size'].map(
    (name) => `${name} = CAST(GREATEST(@@${name}, ${TEMPORARY_TABLE_BYTES}) AS UNSIGNED)`,
  );
  return `NAMES ${names}, sql_mode = '', autocommit = 1, sql_big_selects = 1, lock_wait_timeout = 1, wait_timeout = ${SERVER_IDLE_SECONDS}, ${room.join(', ')}`;
}

/**
 * To run an IN or EXISTS, MySQL may join and then weed the repeated rows out by their ids. A LATERAL table's row gets a
 * new id each time, so beside one the repeats stay, and are counted. Its other strategies are right.
 */
const NO_WEEDOUT = "optimizer_switch = 'duplicateweedout=off'";

/** Each server refuses the other's variable. */
const limitSetting = (limitMs: number, isMariaDb: boolean): string =>
  isMariaDb ? `max_statement_time = ${limitMs / 1000}` : `max_execution_time = ${limitMs}`;

/** The socket is our own, since the driver only half closes one, which on a frozen link never ends. */
function dial(config: DatabaseConfig, path = config.socket): { wire: Wire; handshake: Promise<number> } {
  const options = driverOptions(config);
  const socket = path ? connect(path) : connect({ ...addressOf(config), noDelay: true });
  const connection = mysql.createConnection({ ...options, stream: socket });
  const waiting = new Set<(reason: Error) => void>();
  let failure: Error | undefined;

  function drop(reason: Error = new NoAnswer()): void {
    failure ??= reason;
    for (const reject of waiting) reject(failure);
    waiting.clear();
    connection.destroy();
    socket.destroy();
  }
  connection.on('error', drop);

  const exchange = <T>(start: (done: (error: Error | null, value: T) => void) => void): Promise<T> =>
    new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      waiting.add(reject);
      start((error, value) => {
        waiting.delete(reject);
        if (error) reject(error);
        else resolve(value);
      });
    });

  const wire: Wire = {
    send({ bound, ...query }) {
      const answer = exchange<Result>((done) =>
        connection.query(query, (error, rows, fields) => done(error, { rows: rows as [], fields })),
      );
      if (!bound) return answer;
      // With TLS, the driver's stream is not our socket. Its typings leave it out.
      const { stream } = connection as unknown as { stream: NodeJS.EventEmitter };
      let bytes = 0;
      const count = (chunk: Buffer): void => {
        if ((bytes += chunk.length) > bound.bytes) drop(bound.error());
      };
      stream.on('data', count);
      return answer.finally(() => stream.off('data', count));
    },
    describe: (statement) =>
      exchange((done) =>
        connection.prepare(statement, (error, prepared) => {
          // The driver's typings leave `columns` out.
          done(error, error ? [] : (prepared as unknown as { columns: FieldPacket[] }).columns);
          if (!error) connection.unprepare(statement);
        }),
      ),
    received: () => socket.bytesRead,
    isOpen: () => !failure && socket.readyState === 'open',
    drop,
    end() {
      if (wire.isOpen()) connection.end(() => {});
      setTimeout(() => drop(), GOODBYE_MS).unref();
    },
  };
  return { wire, handshake: exchange((done) => connection.once('connect', () => done(null, connection.threadId))) };
}

const addressOf = ({ host, port }: DatabaseConfig): { host: string; port: number } => ({ host, port });

function driverOptions(config: DatabaseConfig): ConnectionOptions {
  const { tls } = config;
  return {
    ...addressOf(config),
    socketPath: config.socket,
    user: config.user,
    password: currentPassword(config),
    database: config.name,
    ssl: tls && { ca: tls.ca, rejectUnauthorized: tls.verify, verifyIdentity: tls.verify },
    serverPublicKey: config.serverPublicKey,
    allowPublicKeyRetrieval: config.allowPublicKeyRetrieval,
    connectTimeout: 0,
    charset: 'UTF8MB4_UNICODE_CI',
    timezone: 'Z',
    dateStrings: true,
    supportBigNumbers: true,
    trace: false,
    flags: ['-LOCAL_FILES'],
    // PHP sends and reads UTF-8 bytes over such a site's latin1 connection, and so must we.
    ...(config.charset === 'latin1' && {
      queryFormat: (text) => Buffer.from(text).toString('latin1'),
      typeCast: (field, next) => (TEXT_TYPES.test(field.type) ? field.string('utf8') : next()),
    }),
  };
}
