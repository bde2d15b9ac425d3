import { LRUCache } from 'lru-cache';

/** Half of the two seconds within which a change in WordPress must take effect; the rest is for reading it. */
const FRESH_MS = 1000;
/** A read that took long still serves those who ask up to this age, or a far database would never catch up. */
const OLDEST_MS = 1900;
/** And for this long after it ends, so that the steps of one request share it. */
const JUST_ENDED_MS = 250;
/** A read that takes longer than this is worth starting before anyone asks. */
const SLOW_MS = 20;
/** For so long after the last question: an agent that is at work asks again within seconds. */
const AHEAD_MS = 8000;
/** A timer can fire late, and the next read should be under way before this one is too old. */
const EARLY_MS = 50;

interface Read<T> {
  readonly startedAt: number;
  readonly value: Promise<T>;
  /** When it, or the one that it follows, was last asked for. */
  askedAt: number;
  /** While a read that nobody asked for is running: the one that it follows. */
  before?: Read<T>;
  endedAt?: number;
  hasFailed?: boolean;
  /** For those who came too late for this read, while it was running. */
  next?: Promise<T>;
}

function serves({ startedAt, endedAt, hasFailed }: Read<unknown>, now: number): boolean {
  if (now - startedAt < FRESH_MS) return true;
  return now - (endedAt ?? now) < JUST_ENDED_MS && (hasFailed === true || now - startedAt < OLDEST_MS);
}

/**
 * Shares one read among all who ask within the window, and never runs two for a key at once. Age counts from when the
 * read began, and a failure is shared too: what was known before is never used in its place.
 * With `readsAhead`, a slow read that is in use is repeated before it is too old, so that nobody waits for it.
 */
export function keepFresh<T, Means = void>(
  read: (key: string, means: Means) => Promise<T>,
  { max = 1, readsAhead = false } = {},
): (key: string, means: Means) => Promise<T> {
  const reads = new LRUCache<string, Read<T>>({ max });
  /** These are repeated in one round, and only while no read is running, so that those which can share a statement do. */
  let ahead: { readonly key: string; readonly means: Means; readonly last: Read<T> }[] = [];
  let running = 0;
  let round: NodeJS.Timeout | undefined;

  function planRound(): void {
    ahead = ahead.filter(({ key, last }) => reads.peek(key) === last && performance.now() - last.askedAt < AHEAD_MS);
    if (!ahead[0]) return;
    const dueIn = ahead[0].last.startedAt + FRESH_MS - EARLY_MS - performance.now();
    const startAll = (): void => ahead.splice(0).forEach(({ key, means, last }) => void start(key, means, last));
    round = setTimeout(startAll, Math.max(dueIn, 0)).unref();
  }

  function start(key: string, means: Means, before?: Read<T>): Promise<T> {
    clearTimeout(round);
    running++;
    const startedAt = performance.now();
    const started: Read<T> = { startedAt, askedAt: before?.askedAt ?? startedAt, before, value: read(key, means) };
    const end = (hasFailed: boolean) => (): void => {
      const endedAt = performance.now();
      Object.assign(started, { endedAt, hasFailed, before: undefined });
      if (readsAhead && !hasFailed && endedAt - startedAt > SLOW_MS) ahead.push({ key, means, last: started });
      if (--running === 0) planRound();
    };
    started.value.then(end(false), end(true));
    reads.set(key, started);
    return started.value;
  }

  return (key, means) => {
    const [known, now] = [reads.get(key), performance.now()];
    if (!known) return start(key, means);
    known.askedAt = now;
    if (known.before && now - known.before.startedAt < OLDEST_MS) return known.before.value;
    if (serves(known, now)) return known.value;
    if (known.endedAt !== undefined) return start(key, means);
    return (known.next ??= known.value.then(() => start(key, means)));
  };
}
