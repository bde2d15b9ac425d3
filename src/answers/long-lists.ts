// A record can hold a list that no size limit has room for, as an order holds its lines. It then comes in pages, each as
// full as the limit allows, so that a record which fits is never cut.
import { REDACTED } from '../model/privacy/redacted.js';
import type { Scope } from '../model/scope.js';

/** For the built-ins. Without `fit`, a handler gets the whole list, and can sum it. */
export interface Fitting {
  readonly fit?: boolean;
  readonly page?: number;
}

/** Both are absent where nothing was cut. */
export interface Cut {
  has_more?: boolean;
  notice?: string;
}

/** For the notice, and the keys around the record. */
const SPARE_BYTES = 400;

/** As this call's caller will get it. */
export function bytesOf({ access }: Scope, value: unknown, personalKeys: readonly string[] = []): number {
  const masked = (key: string, own: unknown): unknown => (personalKeys.includes(key) ? REDACTED : own);
  return Buffer.byteLength(JSON.stringify(value, access.seesPii ? undefined : masked)) + 1;
}

export const roomBeside = (scope: Scope, rest: unknown, personalKeys?: readonly string[]): number =>
  scope.maxBytes - bytesOf(scope, rest, personalKeys) - SPARE_BYTES;

/** It reads no further than the page, and keeps nothing of those before it. */
export async function pageOf<Entry>(
  entries: AsyncIterable<Entry> | Iterable<Entry>,
  sizeOf: (entry: Entry) => number,
  room: number,
  page: number,
): Promise<{ entries: Entry[]; hasMore: boolean }> {
  let [kept, used, current]: [Entry[], number, number] = [[], 0, 1];
  for await (const entry of entries) {
    const size = sizeOf(entry);
    if (kept.length > 0 && used + size > room) {
      if (current === page) return { entries: kept, hasMore: true };
      [kept, used, current] = [[], 0, current + 1];
    }
    kept.push(entry);
    used += size;
  }
  return { entries: current === page ? kept : [], hasMore: false };
}

/** `held` says what this page has of the lists. */
export function cutOf(page: number, hasMore: boolean, held: string): Cut {
  if (page === 1 && !hasMore) return {};
  const next = hasMore ? `Send page: ${page + 1} for more.` : 'No page follows.';
  return { has_more: hasMore, notice: `This is cut to fit the size limit: page ${page} has ${held}. ${next}` };
}
