import { randomBytes } from 'node:crypto';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configFrom, type Config } from '../config/config.js';
import { registerExitHook } from './exit-hook.js';
import { fillShop, grantReader } from './fill.js';
import { startMariaDb } from './mariadb.js';
import type { Staff } from './write-site.js';

export const DATABASE = 'shop';
const DEMO_PLAN = { seed: 1, orders: 2000, days: 500 };

export interface Demo extends Staff {
  readonly config: Config;
}

/** As long as WordPress's own, and new for each run. */
export const newPassword = (): string => randomBytes(12).toString('hex');

export interface PrivatePlace {
  readonly folder: string;
  readonly socket: string;
}

/** Nothing of the server or its folder is left when `work` ends. */
export async function withPrivateServer<T>(
  options: readonly string[] | undefined,
  work: (place: PrivatePlace) => Promise<T>,
): Promise<T> {
  await using resources = new AsyncDisposableStack();
  const { path: folder } = resources.use(mkdtempDisposableSync(join(tmpdir(), 'flavor-demo-')));
  // The delay lets the server's own exit hook kill it first.
  resources.use(registerExitHook('sleep 1; rm -rf "$1"', folder));
  const { socket } = resources.adopt(await startMariaDb(folder, options), (server) => server.stop('SIGKILL'));
  return await work({ folder, socket });
}

/** Reads the filled database through a SELECT-only account. `keys` go under `database`. */
export async function readerConfig(
  { folder, socket }: PrivatePlace,
  port?: number,
  keys: object = {},
): Promise<Config> {
  const password = newPassword();
  await grantReader(socket, DATABASE, password);
  const config = await configFrom({
    database: { url: `mysql://reader@localhost/${DATABASE}`, password, socket, ...keys },
    server: { port },
    // Someone who is exploring should not meet the limits of a live shop.
    limits: { per_minute: 600, per_day: 100_000 },
    state_dir: join(folder, 'state'),
  });
  const shops = config.shops.map((shop) => ({ ...shop, abilities: { ...shop.abilities, offersExplore: true } }));
  return { ...config, shops };
}

/** A generated shop on a private server. */
export const withDemo = <T>(port: number | undefined, work: (demo: Demo) => Promise<T>): Promise<T> =>
  withPrivateServer(undefined, async (place) => {
    const staff = {
      masked: { login: 'admin', password: newPassword() },
      unmasked: { login: 'dpo', password: newPassword() },
    };
    const now = Math.floor(Date.now() / 1000);
    await fillShop(place.socket, { ...DEMO_PLAN, now, database: DATABASE, storage: 'hpos', staff });
    return work({ config: await readerConfig(place, port), ...staff });
  });
