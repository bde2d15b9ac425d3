import { once } from 'node:events';
import { Redis } from 'ioredis';
import { isObject, tryParseJson } from '../diagnostics/json.js';
import { messageOf } from '../errors.js';
import {
  failStore,
  MINUTES_A_DAY,
  newSecret,
  type Records,
  type Spent,
  type Store,
  type StoreReports,
  type Stores,
} from './store.js';

const TAKE_CALL = `
if tonumber(redis.call('GET', KEYS[2]) or 0) >= tonumber(ARGV[2]) then return 'day' end
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then return 'minute' end
redis.call('INCR', KEYS[1]); redis.call('EXPIRE', KEYS[1], 120)
redis.call('INCR', KEYS[2]); redis.call('EXPIRE', KEYS[2], 90000)`;

const KEEP_SECRET = `redis.call('SETNX', KEYS[1], ARGV[1]); return redis.call('GET', KEYS[1])`;

const ANSWER_MS = 2000;
const RECONNECT_MS = 250;

/** Runs a command, and turns its failure into ours. */
type Ask = <T>(command: (redis: Redis) => Promise<T>) => Promise<T>;

/** A failover leaves our connection with the old primary, now a replica. The address leads to the new one. */
const isDemoted = (error: unknown): boolean => /\b(READONLY|MASTERDOWN)\b/.test(messageOf(error));

function adviceOn(error: unknown): string {
  if (isDemoted(error)) return 'Redis is a read-only replica: "redis_url" must lead to the primary.';
  const [, refusal] = /\b(OOM|MISCONF|NOREPLICAS|NOPERM|NOAUTH|WRONGPASS|LOADING)\b/.exec(messageOf(error)) ?? [];
  return refusal
    ? `Redis refuses us (${refusal}): its own log says more.`
    : 'Redis does not answer: start it, or correct "redis_url".';
}

/** Commands fail at once while Redis is away, so calls are refused and never go uncounted. */
export async function connectRedis(url: string): Promise<Stores> {
  const redis = new Redis(url, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    connectTimeout: ANSWER_MS,
    commandTimeout: ANSWER_MS,
    // Without these two, a connection that a firewall forgot would be kept for ever.
    socketTimeout: ANSWER_MS,
    keepAlive: 15_000,
    reconnectOnError: isDemoted,
    retryStrategy: (attempts) => (attempts === 1 ? 0 : RECONNECT_MS),
  }).setMaxListeners(0);
  // The client reconnects by itself; a caller learns of the outage from the command that fails.
  let connectionError: unknown;
  redis.on('error', (error) => (connectionError = error)).on('ready', () => (connectionError = undefined));
  const ready = (): Promise<unknown> => once(redis, 'ready', { signal: AbortSignal.timeout(ANSWER_MS) });
  await ready().catch(() => {});

  const askFor =
    (reports: StoreReports): Ask =>
    (command) =>
      command(redis)
        .catch(async (error: unknown) => {
          // A replica has changed nothing, so the command can be sent again.
          if (!isDemoted(error)) throw error;
          await ready();
          return command(redis);
        })
        .catch((error: unknown) => failStore(reports, adviceOn(connectionError ?? error), connectionError ?? error));

  return { of: (shop, reports) => redisStore(askFor(reports), shop, reports), close: () => redis.disconnect() };
}

function redisStore(ask: Ask, shop: string | undefined, reports: StoreReports): Store {
  // A site's key comes from its own database, so a copy of a shop has the same one.
  const prefixOf = (site: string): string => `flavor-mcp:{${shop === undefined ? site : `${shop}:${site}`}}`;
  return {
    async takeCall(site, { userId, slug, perMinute, perDay }, minute) {
      const key = `${prefixOf(site)}:calls:${userId}:${slug}`;
      const keys = [`${key}:minute:${minute}`, `${key}:day:${Math.floor(minute / MINUTES_A_DAY)}`];
      return ((await ask((to) => to.eval(TAKE_CALL, 2, ...keys, perMinute, perDay))) ?? undefined) as Spent;
    },
    records: (site, kind) => redisRecords(ask, `${prefixOf(site)}:${kind}`, reports),
    secret: (site, name) =>
      ask((to) => to.eval(KEEP_SECRET, 1, `${prefixOf(site)}:secret:${name}`, newSecret())).then(String),
    async check(site) {
      await ask((to) => to.set(`${prefixOf(site)}:ready`, 1, 'EX', 10));
    },
    close: () => {},
  };
}

/** A sorted set of expiry times stands beside the records, so that counting them needs no scan. */
function redisRecords<T>(ask: Ask, index: string, { onDamage }: StoreReports): Records<T> {
  const expiryIn = (seconds: number): number => Date.now() + seconds * 1000;

  async function decode(key: string, text: string | null): Promise<T | undefined> {
    const value = text === null ? undefined : tryParseJson(text);
    if (text === null || isObject(value)) return value as T | undefined;
    onDamage(index);
    await ask((redis) => redis.del(`${index}:${key}`));
    return undefined;
  }

  return {
    get: async (key) => decode(key, await ask((redis) => redis.get(`${index}:${key}`))),
    async set(key, value, seconds) {
      await ask((redis) =>
        Promise.all([
          redis.set(`${index}:${key}`, JSON.stringify(value), 'EX', seconds),
          redis.zadd(index, expiryIn(seconds), key),
          redis.zremrangebyscore(index, 0, Date.now()),
        ]),
      );
    },
    async renew(key, seconds) {
      const [renewed] = await ask((redis) =>
        Promise.all([redis.expire(`${index}:${key}`, seconds), redis.zadd(index, 'XX', expiryIn(seconds), key)]),
      );
      return renewed === 1;
    },
    async take(key) {
      const [text] = await ask((redis) => Promise.all([redis.getdel(`${index}:${key}`), redis.zrem(index, key)]));
      return decode(key, text);
    },
    count: () => ask((redis) => redis.zcount(index, Date.now(), '+inf')),
  };
}
