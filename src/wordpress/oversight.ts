// What the control session does for a call's statement: find out why it is silent, and stop it.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '../errors.js';
import { batched } from './batch.js';
import { NoAnswer } from './connection-errors.js';
import type { Control } from './control.js';
import type { Link } from './link.js';
import { NODE, type Session } from './session.js';
import { sql, Sql } from './sql.js';

const FIRST_LOOK_MS = 500;
const LOOK_EVERY_MS = 1000;
/** For an answer that left the server just before we looked. */
const IN_FLIGHT_MS = 250;

export interface Oversight {
  /** Until the returned function is called, drops the session if its statement proves to be lost on the way. */
  watch(session: Session, limitMs: number, onLooked: (isLocked: boolean) => void): () => void;
  /** Ends the session on the server, if its statement is found there. It never rejects. */
  kill(session: Session): Promise<boolean>;
}

interface Thread {
  readonly node: string;
  readonly id: number | null;
  readonly command: string | null;
  readonly state: string | null;
}

type Progress = 'running' | 'locked' | 'absent' | 'unknown';

function progressOf({ thread }: Session, threads: readonly Thread[]): Progress {
  if (!thread || thread.node !== threads[0]?.node) return 'unknown';
  const own = threads.find(({ id }) => id === thread.id);
  if (!own || own.command === 'Sleep') return 'absent';
  return /^Waiting for .*(lock|flush)/i.test(own.state ?? '') ? 'locked' : 'running';
}

export function createOversight(control: Control, link: Link): Oversight {
  const look = batched(async (sessions: readonly Session[]) => {
    const { text } = sql`
      SELECT ${new Sql(NODE)} AS node, p.id AS id, p.command AS command, p.state AS state FROM (SELECT 1) always
      LEFT JOIN information_schema.processlist p ON p.id IN (${sessions.flatMap(({ thread }) => thread?.id ?? [])})`;
    const { rows } = await control((session) => session.send({ sql: text }));
    return sessions.map((session) => progressOf(session, rows as Thread[]));
  });

  function watch(session: Session, limitMs: number, onLooked: (isLocked: boolean) => void): () => void {
    let isStopped = false;
    let timer: NodeJS.Timeout;
    const lookIn = (ms: number): void => void (timer = setTimeout(() => void check(), ms + 2 * link.roundTripMs()));

    async function check(): Promise<void> {
      const before = session.received();
      const isStillSilent = (): boolean => !isStopped && session.received() === before;
      try {
        const progress = await look(session);
        if (progress === 'locked' || progress === 'running') onLooked(progress === 'locked');
        if (progress === 'absent') {
          await sleep(IN_FLIGHT_MS + link.roundTripMs()).then(nextTurn);
          if (isStillSilent()) session.drop(new NoAnswer());
        }
      } catch (error) {
        const isFrozen = error instanceof UnavailableError && error.cause instanceof NoAnswer;
        if (isFrozen && isStillSilent()) session.drop(error);
      }
      if (!isStopped) lookIn(LOOK_EVERY_MS);
    }

    lookIn(Math.min(FIRST_LOOK_MS, limitMs / 4));
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }

  /**
   * An id means nothing on another server behind the same address, where it may be a checkout. So the server that gets
   * the KILL finds the id itself, by our tag, and keeps it in a variable that no other session has. If it finds none,
   * the KILL fails. The whole connection is killed, since KILL QUERY could hit its next statement.
   */
  async function kill({ tag }: Session): Promise<boolean> {
    const find = sql`SET @ours = (
      SELECT MAX(id) FROM information_schema.processlist WHERE LEFT(info, ${tag.length}) = ${tag})`;
    const job = async (session: Session): Promise<unknown> => {
      await session.send({ sql: find.text });
      return session.send({ sql: 'KILL CONNECTION @ours' });
    };
    return control(job, 2).then(Boolean, () => false);
  }

  return { watch, kill };
}
