import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { Knex, knex } from 'knex';
import mysql, { type QueryOptions } from 'mysql2';
import type { Database } from './database.js';
import type { Query, Result } from './session.js';
import type { Rows, Sql } from './sql.js';
import type { Deadline } from './statements.js';

type Done = (error: unknown, rows?: unknown, fields?: unknown) => void;

/** What Knex takes for a connection. It holds none: each statement borrows one through `Database.read`. */
interface CallConnection {
  query(query: QueryOptions, bindings: unknown[] | undefined, done?: Done): void;
}

/** Stands between a handler's statement and the database. */
export type Middle = (query: Query, read: (text: string) => Promise<Result>) => Promise<Result>;

export interface Readers {
  /** A Knex whose every statement is guarded and ends with the call. */
  knexFor(deadline: Deadline, middle: Middle): Knex;
  read(statement: Sql, deadline: Deadline, bound?: Query['bound']): Promise<Result>;
  rowsFor(deadline: Deadline): Rows;
}

const ignore = (): void => {};

/** It has no connection. Knex is slow to load, so it waits for the first handler that needs it. */
let prototypeKnex: Knex | undefined;

const createPrototypeKnex = (): Knex =>
  (createRequire(import.meta.url)('knex') as typeof knex)({
    client: 'mysql2',
    version: '8.0',
    asyncStackTraces: true,
    // Knex's own messages would quote bound values, in errors and on the console.
    compileSqlOnError: false,
    log: { warn: ignore, error: ignore, debug: ignore, deprecate: ignore },
  });

const LISTENER_METHODS = ['on', 'once', 'off', 'addListener', 'removeListener'] as const;

/**
 * A Knex with its own connection and listeners. Creating a whole one takes a quarter of a short call, so it inherits
 * the rest. Knex's methods reach their client through `this.context`.
 */
function deriveKnex(connection: CallConnection): Knex {
  const prototype = (prototypeKnex ??= createPrototypeKnex()) as Knex & { context: object };
  const client = Object.assign(Object.create(prototype.client as object) as EventEmitter, new EventEmitter(), {
    acquireConnection: () => Promise.resolve(connection),
    releaseConnection: () => Promise.resolve(),
  });
  const createBuilder = (table?: string, options?: object): Knex.QueryBuilder =>
    table === undefined ? db.queryBuilder() : db.queryBuilder().table(table, options);
  const db = Object.setPrototypeOf(createBuilder, prototype) as Knex;
  const context = Object.assign(Object.create(prototype.context) as object, { client });
  const listenerMethods = LISTENER_METHODS.map((name) => [name, client[name].bind(client)]);
  return Object.assign(db, { context }, Object.fromEntries(listenerMethods) as object);
}

export function createReaders(database: Database): Readers {
  const connectionFor = (deadline: Deadline, middle: Middle): CallConnection => ({
    query(query, bindings, done) {
      if (!done) throw new Error('Streams are not supported: await the query.');
      // Values are put in first, so that the guard sees what the server will.
      const text = bindings?.length ? mysql.format(query.sql, bindings as string[], true, 'Z') : query.sql;
      const { nestTables, rowsAsArray } = query;
      middle({ sql: text, nestTables, rowsAsArray }, (final) =>
        database.read({ sql: final, nestTables, rowsAsArray }, deadline),
      ).then(
        ({ rows, fields }) => done(null, rows, fields),
        (error: unknown) => done(detach(error)),
      );
    },
  });

  async function read(statement: Sql, deadline: Deadline, bound?: Query['bound']): Promise<Result> {
    try {
      return await database.read({ sql: statement.text, bound }, deadline);
    } catch (error) {
      // The driver's own frames end at the socket; these lead back to the handler.
      if (error instanceof Error) Error.captureStackTrace(error);
      throw error;
    }
  }

  return {
    knexFor: (deadline, middle) => deriveKnex(connectionFor(deadline, middle)),
    read,
    rowsFor:
      (deadline) =>
      async <Row>(statement: Sql) =>
        (await read(statement, deadline)).rows as Row[],
  };
}

/** Knex writes the statement into the message of any error that it is given, so it gets a stand-in. */
class QueryError extends Error {
  override readonly name = 'QueryError';
}

function detach(error: unknown): QueryError {
  const { message, code, errno } = error as NodeJS.ErrnoException;
  return Object.assign(new QueryError(message, { cause: error }), { code, errno });
}

/** The failure behind an error that passed through Knex. */
export const original = (error: unknown): unknown => (error instanceof QueryError ? error.cause : error);
