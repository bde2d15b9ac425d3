import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { FieldPacket } from 'mysql2';
import type { DatabaseConfig } from '../config/database.js';
import { StatementError, type UnavailableError } from '../errors.js';
import { withConversion } from './collations.js';
import { createControl } from './control.js';
import { withHints } from './hints.js';
import { createLink } from './link.js';
import { createOversight } from './oversight.js';
import { createPool, type Patience, type Pool } from './pool.js';
import type { Query, Result } from './session.js';
import { objectionTo } from './sql-guard.js';
import { tokenize } from './sql-tokens.js';
import type { Rows, Sql } from './sql.js';
import { createStatements, type Deadline } from './statements.js';
import type { Tunnel } from './tunnel.js';

const MIN_SILENCE_MS = 1500;
const MAX_SILENCE_MS = 3000;

export interface Database {
  readonly config: DatabaseConfig;
  /** `unavailable`: a call's statement could not reach the server. */
  readonly events: EventEmitter<{ unavailable: [UnavailableError] }>;
  /** For our own short statements, on the connection that calls never get. */
  readonly control: Rows;
  /** The one way for an ability's statement to reach the server. */
  read(query: Query, deadline: Deadline): Promise<Result>;
  /** Why a call is at its time limit, unless it simply asked for too much. */
  whyLate(this: void, deadline: Deadline): Error | undefined;
  /** Prepares a read without running it, and describes its columns. */
  columnsOf(statement: string): Promise<FieldPacket[]>;
  /** Known once `control` has answered. */
  isMariaDb(): boolean;
  readonly sessions: Pool['sessions'];
  /** Gives up the connections that are not in use. The next statement makes new ones. */
  rest(): void;
  close(): Promise<void>;
}

class RefusedStatement extends StatementError {
  override readonly name = 'RefusedStatement';
}

/** The verdict depends on the text alone, and most calls repeat an earlier call's statements. */
const passed = new LRUCache<string, true>({ maxSize: 500_000, sizeCalculation: (_, text) => text.length });

function guard(statement: string): void {
  if (passed.get(statement)) return;
  const objection = objectionTo(tokenize(statement));
  if (objection) throw new RefusedStatement(`Only a single plain read may run, and ${objection.reason}.`);
  passed.set(statement, true);
}

/** Finding a link frozen takes both waits, one after the other, and that should fit into a call's time limit. */
function patienceWithin(callLimitMs: number): Patience {
  const silenceMs = Math.min(Math.max(callLimitMs, MIN_SILENCE_MS), MAX_SILENCE_MS);
  return { reuseMs: silenceMs * 0.4, connectMs: silenceMs * 0.55 };
}

export function openDatabase(config: DatabaseConfig, callLimitMs = Infinity, tunnel?: Tunnel): Database {
  const events: Database['events'] = new EventEmitter();
  const [link, patience] = [createLink(), patienceWithin(callLimitMs)];
  const pool = createPool(config, link, patience, callLimitMs, tunnel);
  const connecting = { config, link, patience, pool };
  const control = createControl(connecting);
  const oversight = createOversight(control, link);
  const statements = createStatements(connecting, oversight, (error) => events.emit('unavailable', error));
  let isMariaDb = false;

  return {
    config,
    events,
    control: <Row>({ text }: Sql) =>
      control(async (session) => {
        isMariaDb = session.isMariaDb;
        return (await session.send({ sql: text })).rows as Row[];
      }),
    read: (query, deadline) =>
      withConversion(query.sql, (text) => {
        guard(text);
        return statements.run({ ...query, sql: withHints(text) }, deadline);
      }),
    whyLate: statements.whyLate,
    columnsOf: (statement) =>
      withConversion(statement, (text) => {
        guard(text);
        return control((session) => session.describe(text));
      }),
    isMariaDb: () => isMariaDb,
    sessions: () => pool.sessions(),
    rest() {
      pool.dropIdle();
      if (pool.sessions().busy === 0) tunnel?.rest();
    },
    async close() {
      await statements.idle();
      pool.close();
      await tunnel?.close();
    },
  };
}
