// The life of a call's statement: wait for a turn, run, and try again where a read can safely be repeated.
import { setTimeout as sleep } from 'node:timers/promises';
import { AbilityError, UnavailableError } from '../errors.js';
import { isConnectionLost, isHostLimit, isLockTimeout, locked, NoAnswer, unavailable } from './connection-errors.js';
import type { Connecting } from './control.js';
import type { Oversight } from './oversight.js';
import type { Loan } from './pool.js';
import type { Query, Result, Session } from './session.js';
import { createTurns, type Party } from './turns.js';

const MAX_LOSSES = 2;
const RETRY_MS = 200;
const AGAIN = Symbol('again');

/** The bounds of one call. */
export interface Deadline {
  readonly party: Party;
  readonly limitMs: number;
  /** Why the call ended, once it has. */
  readonly ended: Error | undefined;
  /** Runs `stop` when the call ends, unless the returned function is called first. */
  onEnd(stop: () => void): () => void;
}

export interface Statements {
  run(query: Query, deadline: Deadline): Promise<Result>;
  /** Why a call is at its time limit, unless it simply asked for too much. */
  whyLate(this: void, deadline: Deadline): Error | undefined;
  /** Resolves once no statement is running or being stopped. */
  idle(): Promise<unknown>;
}

interface Statement {
  readonly query: Query;
  readonly deadline: Deadline;
  readonly spent: { waiting: number; running: number };
  phase: 'waiting' | 'running';
  since: number;
  losses: number;
  isLocked: boolean;
  /** The host's refusal of a connection, while there is no other to wait for. */
  refusal?: unknown;
  session?: Session;
  killing?: Promise<boolean>;
}

function enter(statement: Statement, phase: Statement['phase']): void {
  const now = performance.now();
  statement.spent[statement.phase] += now - statement.since;
  statement.phase = phase;
  statement.since = now;
}

export function createStatements(
  { config, link, pool, patience }: Connecting,
  oversight: Oversight,
  onUnavailable: (error: UnavailableError) => void,
): Statements {
  const turns = createTurns(() => pool.room());
  const open = new Map<Statement, Promise<Result>>();
  const spentBy = new WeakMap<Deadline, Statement['spent']>();

  function fail(cause: unknown): never {
    const error = unavailable(cause, config);
    onUnavailable(error);
    throw error;
  }

  /** A statement that has only just been sent may not be listed yet. What is not found is left to the server's limit. */
  async function stop(statement: Statement, session: Session): Promise<void> {
    if (!(await (statement.killing = oversight.kill(session))) && !link.isSilent()) {
      await sleep(RETRY_MS);
      if (statement.session) await oversight.kill(session);
    }
    session.drop();
  }

  async function send(statement: Statement, session: Session): Promise<Result> {
    const { query, deadline } = statement;
    await session.limit(deadline.limitMs, patience.reuseMs);
    if (deadline.ended) throw deadline.ended;
    statement.session = session;
    enter(statement, 'running');
    const stopWatching = oversight.watch(session, deadline.limitMs, (isLocked) => (statement.isLocked = isLocked));
    const forget = deadline.onEnd(() => void stop(statement, session));
    try {
      return await session.send({ ...query, sql: `${session.tag} ${query.sql}` });
    } finally {
      forget();
      stopWatching();
      statement.session = undefined;
      enter(statement, 'waiting');
      // The KILL may still be on its way, and must find no other call's statement there.
      if (statement.killing) session.drop();
    }
  }

  async function runOn(statement: Statement, { session, giveBack }: Loan): Promise<Result | typeof AGAIN> {
    const { deadline } = statement;
    try {
      const result = await send(statement, session);
      if (statement.isLocked) turns.setLockedOut(deadline.party, false);
      return result;
    } catch (error) {
      if (isLockTimeout(error)) {
        turns.setLockedOut(deadline.party, (statement.isLocked = true));
        return AGAIN;
      }
      if (error instanceof UnavailableError || isHostLimit(error)) fail(error);
      if (!isConnectionLost(error)) throw error;
      session.drop();
      if (statement.killing) return AGAIN;
      pool.dropIdle();
      return ++statement.losses > MAX_LOSSES ? fail(error) : AGAIN;
    } finally {
      statement.killing = undefined;
      giveBack();
    }
  }

  async function attempt(statement: Statement): Promise<Result | typeof AGAIN> {
    const { deadline } = statement;
    const turn = turns.take(deadline.party, () => {
      if (statement.session) statement.killing ??= oversight.kill(statement.session);
    });
    let forget = (): void => {};
    await Promise.race([turn.granted, new Promise<void>((resolve) => (forget = deadline.onEnd(resolve)))]);
    forget();
    try {
      if (deadline.ended) return AGAIN;
      const loan = await pool.borrow('calls', deadline.limitMs).catch((error: unknown) => {
        if (!isHostLimit(error)) fail(error);
        statement.refusal = pool.hasCallSession() ? undefined : error;
      });
      if (!loan) return statement.refusal ? await sleep(RETRY_MS, AGAIN) : AGAIN;
      statement.refusal = undefined;
      return await runOn(statement, loan);
    } finally {
      turn.leave();
    }
  }

  async function persist(statement: Statement): Promise<Result> {
    const { deadline } = statement;
    while (!deadline.ended) {
      const result = await attempt(statement);
      if (result !== AGAIN && !deadline.ended) return result;
    }
    throw deadline.ended;
  }

  return {
    run(query, deadline) {
      const spent = spentBy.get(deadline) ?? { waiting: 0, running: 0 };
      spentBy.set(deadline, spent);
      const since = performance.now();
      const statement: Statement = { query, deadline, spent, since, phase: 'waiting', losses: 0, isLocked: false };
      const result = persist(statement).finally(() => open.delete(statement));
      open.set(statement, result);
      return result;
    },
    whyLate(deadline) {
      const own = [...open.keys()].filter((statement) => statement.deadline === deadline);
      if (own.length === 0) return undefined;
      if (link.isSilent()) return unavailable(new NoAnswer(), config);
      if (own.some(({ isLocked }) => isLocked) || turns.wasLockedOut(deadline.party, deadline.limitMs / 2))
        return locked();
      const { refusal } = [...open.keys()].find((statement) => statement.refusal) ?? {};
      if (refusal) return unavailable(refusal, config);
      for (const statement of own) enter(statement, statement.phase);
      const { waiting = 0, running = 0 } = spentBy.get(deadline) ?? {};
      if (waiting < deadline.limitMs / 2 || running > deadline.limitMs / 2) return undefined;
      return new AbilityError(
        'timeout',
        `The call did not finish within ${deadline.limitMs} ms, most of which it waited for a connection to the database. Try again shortly, with fewer calls at once.`,
      );
    },
    idle: () => Promise.allSettled(open.values()),
  };
}
