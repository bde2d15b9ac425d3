import { setTimeout as sleep } from 'node:timers/promises';
import type { DatabaseConfig } from '../config/database.js';
import { isConnectionLost, isHostLimit, isLockTimeout, isStatementTimeout, unavailable } from './connection-errors.js';
import type { Link } from './link.js';
import type { Loan, Patience, Pool } from './pool.js';
import type { Session } from './session.js';

const LIMIT_MS = 3000;
/** A little longer, so that the server can say itself that the limit has passed. */
const ANSWER_MS = LIMIT_MS + 500;
const RETRY_MS = 100;

export interface Connecting {
  readonly config: DatabaseConfig;
  readonly link: Link;
  readonly pool: Pool;
  readonly patience: Patience;
}

/** Runs one short job on the control session, after those before it. A job may be repeated. */
export type Control = <T>(job: (session: Session) => Promise<T>, roundTrips?: number) => Promise<T>;

export function createControl({ config, link, pool, patience }: Connecting): Control {
  let queue: Promise<unknown> = Promise.resolve();
  let lastLoss: { readonly at: number; readonly error: Error } | undefined;

  function lose(cause: unknown): never {
    lastLoss = { at: performance.now(), error: unavailable(cause, config) };
    throw lastLoss.error;
  }

  /** At the host's limit, a connection that was just closed or a call that ends soon makes room. */
  async function borrow(until = performance.now() + patience.connectMs): Promise<Loan> {
    try {
      return await pool.borrow('control', LIMIT_MS);
    } catch (error) {
      if (!isHostLimit(error) || performance.now() > until) lose(error);
      await sleep(RETRY_MS);
      return borrow(until);
    }
  }

  async function run<T>(job: (session: Session) => Promise<T>, roundTrips: number): Promise<T> {
    const { session, wasIdle, giveBack } = await borrow();
    try {
      await session.limit(LIMIT_MS, patience.reuseMs);
      return await link.inTime(job(session), wasIdle ? patience.reuseMs : ANSWER_MS, roundTrips);
    } catch (error) {
      if (isLockTimeout(error) || isStatementTimeout(error) || isHostLimit(error)) throw unavailable(error, config);
      if (!isConnectionLost(error)) throw error;
      session.drop();
      pool.dropIdle();
      if (!wasIdle) lose(error);
    } finally {
      giveBack();
    }
    return run(job, roundTrips);
  }

  return (job, roundTrips = 1) => {
    const askedAt = performance.now();
    // Those who waited behind a job that found the database away need not each find that out again.
    const result = queue.then(() =>
      lastLoss && lastLoss.at > askedAt ? Promise.reject(lastLoss.error) : run(job, roundTrips),
    );
    queue = result.catch(() => {});
    return result;
  };
}
