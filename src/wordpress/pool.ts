import type { DatabaseConfig } from '../config/database.js';
import { isAccountRefused, isHostLimit } from './connection-errors.js';
import type { Link } from './link.js';
import { IDLE_MS, openSession, type Session } from './session.js';
import type { Tunnel } from './tunnel.js';

/** How long the host's limit is believed. The account may be shared with the shop, whose own use comes and goes. */
const HOST_LIMIT_MS = 5000;
const SWEEP_MS = 5000;
/** Until the distance to the server is known. */
const FIRST_CONNECT_MS = 3000;
/** A new session costs five round trips. From this distance, those of calls are opened together and before they are needed. */
const FAR_MS = 10;

/** `control` is for our own short statements, on a session that calls never get. */
export type Lane = 'control' | 'calls';

export interface Patience {
  /** For a prompt answer on a session that has been idle, and that a firewall may have forgotten. */
  readonly reuseMs: number;
  readonly connectMs: number;
}

export interface Loan {
  readonly session: Session;
  readonly wasIdle: boolean;
  /** Must follow each loan, also if the session was dropped. */
  giveBack(this: void): void;
}

/** Keeps sessions. Who may have one, and how many at once, is its callers' business. */
export interface Pool {
  borrow(lane: Lane, limitMs: number): Promise<Loan>;
  /** How many sessions calls may hold: what the config allows, or what the host lately gave. */
  room(): number;
  /** Whether calls have a session that a refused one could wait for. */
  hasCallSession(): boolean;
  /** Closes the idle sessions, since what befell one has probably befallen them all. */
  dropIdle(): void;
  sessions(): { readonly busy: number; readonly idle: number };
  close(): void;
}

interface Idle {
  readonly session: Session;
  readonly since: number;
}

export function createPool(
  config: DatabaseConfig,
  link: Link,
  patience: Patience,
  callLimitMs: number,
  tunnel?: Tunnel,
): Pool {
  const idle: Record<Lane, Idle[]> = { control: [], calls: [] };
  const lent: Record<Lane, number> = { control: 0, calls: 0 };
  /** Sessions for calls that are being opened ahead, and that nobody has claimed. */
  const opening: Promise<Session>[] = [];
  const callSessions = (): number => lent.calls + idle.calls.length + opening.length;
  let hostLimit = { room: 0, until: 0 };
  let isControlRefused = false;
  let refusedAt = 0;
  let isClosed = false;

  function endIdle(before: number): void {
    for (const lane of Object.values(idle)) while (lane[0] && lane[0].since <= before) lane.shift()?.session.end();
  }
  const sweep = setInterval(() => endIdle(performance.now() - IDLE_MS), SWEEP_MS).unref();

  function takeIdle(lane: Lane): Session | undefined {
    const session = idle[lane].pop()?.session;
    return session?.isOpen() === false ? takeIdle(lane) : session;
  }

  function learnFrom(error: unknown, lane: Lane): void {
    if (isHostLimit(error) && lane === 'control') isControlRefused = true;
    if (isHostLimit(error) && lane === 'calls')
      hostLimit = { room: Math.max(callSessions(), 1), until: performance.now() + HOST_LIMIT_MS };
    // A session that outlived the old password would have us look ready while calls fail.
    if (isAccountRefused(error)) endIdle((refusedAt = performance.now()));
  }

  const room = (): number => (performance.now() < hostLimit.until ? hostLimit.room : config.poolSize - 1);

  function open(limitMs: number): Promise<Session> {
    if (isClosed) return Promise.reject(new Error('The pool is closed.'));
    return openSession(config, link, limitMs, link.roundTripMs() === 0 ? FIRST_CONNECT_MS : patience.connectMs, tunnel);
  }

  function keep(session: Session, lane: Lane, takenAt: number): void {
    if (isClosed || takenAt < refusedAt || !session.isOpen()) return session.end();
    const home = isControlRefused && idle.control.length === 0 ? 'control' : lane;
    idle[home].push({ session, since: performance.now() });
  }

  function openAhead(): void {
    while (link.roundTripMs() > FAR_MS && callLimitMs < Infinity && !isControlRefused && callSessions() < room()) {
      const [session, askedAt] = [open(callLimitMs), performance.now()];
      const isUnclaimed = (): boolean =>
        opening.includes(session) && opening.splice(opening.indexOf(session), 1).length > 0;
      opening.push(session);
      session.then(
        (opened) => isUnclaimed() && keep(opened, 'calls', askedAt),
        (error: unknown) => isUnclaimed() && learnFrom(error, 'calls'),
      );
    }
  }

  async function connect(lane: Lane, limitMs: number): Promise<Session> {
    const session = (lane === 'calls' ? opening.shift() : undefined) ?? open(limitMs);
    // At the host's limit, control must get its session first.
    if (lane === 'control') await session;
    openAhead();
    return session;
  }

  async function borrow(lane: Lane, limitMs: number): Promise<Loan> {
    const lentAt = performance.now();
    // At the host's limit, sign-in and KILL come first.
    const reused = takeIdle(lane) ?? (lane === 'control' && isControlRefused ? takeIdle('calls') : undefined);
    lent[lane]++;
    try {
      const session = reused ?? (await connect(lane, limitMs));
      if (lane === 'control') isControlRefused = false;
      const giveBack = (): void => {
        lent[lane]--;
        keep(session, lane, lentAt);
      };
      return { session, wasIdle: reused !== undefined, giveBack };
    } catch (error) {
      lent[lane]--;
      learnFrom(error, lane);
      throw error;
    }
  }

  return {
    borrow,
    room,
    hasCallSession: () => callSessions() > 0,
    sessions: () => ({
      busy: lent.control + lent.calls + opening.length,
      idle: idle.control.length + idle.calls.length,
    }),
    dropIdle: () => endIdle(Infinity),
    close() {
      isClosed = true;
      clearInterval(sweep);
      endIdle(Infinity);
    },
  };
}
