import { EventEmitter } from 'node:events';
import type { ShopConfig } from '../config/config.js';
import { SetupError, UnavailableError } from '../errors.js';
import { openDatabase, type Database } from '../wordpress/database.js';

/** The share of a call's time limit that it may wait for ssh, so that it is told in time that the shop is away. */
const SSH_SHARE = 0.7;
const SSH_WAIT_MS = { least: 1500, most: 10_000 };

/** A database whose settings may first have to be fetched. `open` must have succeeded before a statement is sent. */
export interface Reached extends Database {
  open(): Promise<Database>;
}

export function reach({ source, limits: { timeout_ms: limitMs } }: ShopConfig): Reached {
  const events: Database['events'] = new EventEmitter();
  let opener: Promise<() => Promise<Database>> | undefined;
  let database: Database | undefined;
  let isClosed = false;

  function keep(opened: Database): Database {
    opened.events.on('unavailable', (error) => events.emit('unavailable', error));
    if (isClosed) void opened.close();
    return (database = opened);
  }

  async function createOpener(): Promise<() => Promise<Database>> {
    const { ssh } = source;
    if (!ssh) return () => source.resolve().then((config) => database ?? keep(openDatabase(config, limitMs)));
    const [{ paced }, { farMachine }, { createTunnel }] = await Promise.all([
      import('../ssh/failures.js'),
      import('../ssh/far-machine.js'),
      import('../ssh/tunnel.js'),
    ]);
    const waitMs = Math.min(Math.max(limitMs * SSH_SHARE, SSH_WAIT_MS.least), SSH_WAIT_MS.most);
    return paced(ssh, waitMs, async () => {
      const far = farMachine(ssh);
      try {
        const config = await source.resolve(far);
        return keep(openDatabase(config, limitMs, createTunnel(ssh, config, waitMs, await far.openedShell())));
      } catch (error) {
        const shell = await far.openedShell();
        shell?.process.stop();
        await shell?.process.ended;
        throw error;
      }
    });
  }

  async function open(): Promise<Database> {
    try {
      return database ?? (await (await (opener ??= createOpener()))());
    } catch (cause) {
      if (!(cause instanceof SetupError)) throw cause;
      throw new UnavailableError("The shop's settings need mending by its operator.", cause.message, {
        needsRestart: true,
      });
    }
  }

  function opened(): Database {
    if (!database) throw new Error('The site must be read before the database is used.');
    return database;
  }

  return {
    open,
    events,
    get config() {
      return opened().config;
    },
    control: (statement) => opened().control(statement),
    read: (query, deadline) => opened().read(query, deadline),
    whyLate: (deadline) => opened().whyLate(deadline),
    columnsOf: (statement) => opened().columnsOf(statement),
    isMariaDb: () => opened().isMariaDb(),
    sessions: () => database?.sessions() ?? { busy: 0, idle: 0 },
    rest: () => database?.rest(),
    async close() {
      isClosed = true;
      await database?.close();
    },
  };
}
