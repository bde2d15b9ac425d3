import { randomBytes } from 'node:crypto';
import { UnavailableError } from '../errors.js';

export interface Quota {
  readonly userId: number;
  readonly slug: string;
  readonly perMinute: number;
  readonly perDay: number;
}

export type Spent = 'minute' | 'day' | undefined;

/** Records that expire. A key is never a secret: tokens are hashed before they get here. */
export interface Records<T> {
  get(key: string): Promise<T | undefined>;
  set(key: string, value: T, seconds: number): Promise<void>;
  /** Gives a record a new lifetime. Unlike `set`, it cannot bring back one that was just taken. */
  renew(key: string, seconds: number): Promise<boolean>;
  /** Removes and returns the record. Of several callers at once, only one gets it. */
  take(key: string): Promise<T | undefined>;
  count(): Promise<number>;
}

/** What one site keeps between calls, under `state_dir` or in Redis. */
export interface Store {
  /** Counts one call, unless a window is spent; a refused call counts for nothing. */
  takeCall(site: string, quota: Quota, minute: number): Promise<Spent>;
  records<T>(site: string, kind: string): Records<T>;
  /** Random hexadecimal text that is made on first use and then kept for ever. Of several first users, one wins. */
  secret(site: string, name: string): Promise<string>;
  /** Rejects unless the store can be written to now. */
  check(site: string): Promise<void>;
  close(): void;
}

/** The process's way to the stores. `shop` is a name under `shops`. */
export interface Stores {
  of(shop: string | undefined, reports: StoreReports): Store;
  close(): void;
}

/** What a store tells the operator's side. */
export interface StoreReports {
  readonly onFailure: (error: UnavailableError) => void;
  /** A record could not be read, and counts as absent. */
  readonly onDamage: (record: string) => void;
}

export function failStore({ onFailure }: StoreReports, advice: string, cause: unknown): never {
  const message = 'The store of rate limits and grants is unavailable. Try again shortly.';
  const error = new UnavailableError(message, advice, { cause });
  onFailure(error);
  throw error;
}

export const MINUTES_A_DAY = 1440;

export const newSecret = (): string => randomBytes(32).toString('hex');
