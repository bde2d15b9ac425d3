import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_CONFIG_FILE, readOfflineSettings } from '../config/config.js';
import { paint, plain } from '../diagnostics/terminal.js';
import { CHANNELS } from '../state/audit-log.js';
import { readLog, type LogCursor, type LoggedEntry } from '../state/audit-reader.js';
import { checkConfig } from './folders.js';
import { note, untilStopped, UsageError, type Flags } from './output.js';

const FOLLOW_EVERY_MS = 200;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

interface AuditFlags extends Flags {
  readonly follow?: boolean;
  readonly channel?: string;
  readonly user?: string;
  readonly since?: string;
}

export async function run(flags: AuditFlags): Promise<number> {
  const channel = flags.channel === undefined ? undefined : parseChannel(flags.channel);
  const since = flags.since === undefined ? '' : parseSince(flags.since);
  const { state_dir: stateDir, shops = [] } = readOfflineSettings(flags.config ?? DEFAULT_CONFIG_FILE, checkConfig, [
    'state_dir',
  ]);
  // A shop that has left the config is still in the log, so an unknown name is no error.
  if (flags.shop !== undefined && !shops.some(({ name }) => name === flags.shop))
    note(`The config has no shop "${flags.shop}".`);
  if (flags.user !== undefined && flags.shop === undefined && shops.length > 1)
    throw new UsageError('Each shop has its own users, so --user needs --shop.');
  const userId = flags.user === undefined ? undefined : await idOf(flags.user, flags);
  const matches = (entry: LoggedEntry): boolean =>
    entry.time >= since &&
    entry.shop === (flags.shop ?? entry.shop) &&
    entry.channel === (channel ?? entry.channel) &&
    entry.user_id === (userId ?? entry.user_id);

  const stopped = flags.follow ? untilStopped().then(() => true) : Promise.resolve(true);
  const cursor: LogCursor = new Map();
  let isEmpty = true;
  do {
    for await (const entry of readLog(stateDir, cursor)) {
      if (!matches(entry)) continue;
      isEmpty = false;
      const line = flags.format === 'json' ? plain(JSON.stringify(entry)) : describe(entry);
      if (!process.stdout.write(`${line}\n`)) await new Promise((resolve) => process.stdout.once('drain', resolve));
    }
  } while (!(await Promise.race([stopped, sleep(FOLLOW_EVERY_MS, false)])));
  if (isEmpty && !flags.follow) note('The log has no such entries.');
  return 0;
}

function parseChannel(typed: string): string {
  const channel = CHANNELS.find((name) => name === typed || name === `core.mcp.${typed}`);
  if (!channel) throw new UsageError(`--channel must be one of: ${CHANNELS.join(', ')}.`);
  return channel;
}

/** A time without an offset is UTC, as the log's times are. */
function parseSince(typed: string): string {
  const [, count, unit = ''] = /^(\d{1,5})([smhdw])$/.exec(typed) ?? [];
  const stamp = /^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(typed) ? `${typed.replace(' ', 'T')}Z` : typed;
  const time = count
    ? Date.now() - Number(count) * (UNIT_MS[unit] ?? 0)
    : /^\d{4}-\d\d-\d\d/.test(typed)
      ? Date.parse(stamp)
      : NaN;
  if (Number.isNaN(time))
    throw new UsageError('--since must be an age such as 15m, 2h or 7d, or a time such as 2026-01-31T09:00Z.');
  return new Date(time).toISOString();
}

/** The log holds ids alone, so a login takes the database to look up. */
async function idOf(user: string, flags: Flags): Promise<number> {
  if (/^\d+$/.test(user)) return Number(user);
  const { callerNamed, configOf, onlyShopOf, withAppOf } = await import('./open-app.js');
  return withAppOf(await configOf(flags), async (app) => (await callerNamed(onlyShopOf(app), user)).user.id);
}

function describe({ time, level, channel, ...fields }: LoggedEntry): string {
  const details = Object.entries(fields).map(
    ([name, value]) => `${name}=${typeof value === 'string' && !/\s/.test(value) ? value : JSON.stringify(value)}`,
  );
  const head = plain(`${level} ${channel}`).padEnd(25);
  return `${paint('dim', plain(time))} ${level === 'info' ? head : paint(level === 'warn' ? 'yellow' : 'red', head)} ${plain(details.join(' '))}`;
}
