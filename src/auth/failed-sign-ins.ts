import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { UnavailableError } from '../errors.js';
import { Refusal } from './refusal.js';

const WINDOW_MS = 60_000;
const MAX_ADDRESSES = 50_000;

interface Tally {
  failures: number;
  since: number;
  running: number;
  readonly waiting: { readonly resolve: () => void; readonly reject: (error: unknown) => void }[];
}

export type LimitedAttempt = <T>(address: string, attempt: () => Promise<T>) => Promise<T>;

/** One IPv6 subscriber holds a whole /64. */
function subscriberOf(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const bytes = ipaddr.process(address).toByteArray();
  return bytes.slice(0, 8).join('.');
}

/** An address runs only as many attempts at once as it may still fail, so that a burst cannot get past the limit. */
export function limitFailedSignIns(perMinute: number): LimitedAttempt {
  const tallies = new LRUCache<string, Tally>({ max: MAX_ADDRESSES });

  function admitWaiting(tally: Tally): void {
    const now = Date.now();
    if (tally.failures === 0 || now - tally.since >= WINDOW_MS) Object.assign(tally, { failures: 0, since: now });
    for (const { resolve } of tally.waiting.splice(0, perMinute - tally.failures - tally.running)) {
      tally.running++;
      resolve();
    }
    if (tally.failures < perMinute) return;
    const wait = Math.ceil((tally.since + WINDOW_MS - now) / 1000);
    const message = `This address is at its limit of ${perMinute} failed sign-ins a minute. Try again in ${wait} seconds.`;
    refuseWaiting(tally, new Refusal(429, 'too_many_failed_logins', message, wait));
  }

  return async (address, attempt) => {
    const key = subscriberOf(address);
    const tally = tallies.get(key) ?? { failures: 0, since: 0, running: 0, waiting: [] };
    tallies.set(key, tally);
    await new Promise<void>((resolve, reject) => {
      tally.waiting.push({ resolve, reject });
      admitWaiting(tally);
    });
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal) tally.failures++;
      if (error instanceof UnavailableError) refuseWaiting(tally, error);
      throw error;
    } finally {
      tally.running--;
      admitWaiting(tally);
    }
  };
}

function refuseWaiting({ waiting }: Tally, error: Error): void {
  for (const { reject } of waiting.splice(0)) reject(error);
}
