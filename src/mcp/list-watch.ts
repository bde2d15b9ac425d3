import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../auth/refusal.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { Offer } from './tools.js';

const CHECK_EVERY_MS = 500;
const NOTHING: Offer = { tools: [], prompts: [] };

export interface Listener<Who> {
  /** Who was admitted when the stream opened. Absent if the database was away then. */
  readonly caller?: Who;
  /** Checks the same credentials again. */
  readonly signIn: () => Promise<Who>;
  readonly onChange: (list: keyof Offer) => void;
  /** The caller may no longer enter. */
  readonly onRefused: () => void;
}

/** Starts watching one caller's tools and prompts, and returns the function that stops it. */
export type WatchList<Who = Caller> = (listener: Listener<Who>) => () => void;

/**
 * A list changes with the files and with WordPress, and each caller is told only of a change to their own.
 * All are checked in one round, so that they share its queries, and a round starts only after the last has ended.
 */
export function createListWatch<Who>(listOf: (caller: Who) => Offer, changes?: Catalog['events']): WatchList<Who> {
  const lists = new Map<Listener<Who>, Offer>();
  let timer: NodeJS.Timeout | undefined;
  let isChecking = false;
  let isOutdated = false;

  async function check(listener: Listener<Who>): Promise<void> {
    const current = await listener.signIn().catch((error: unknown) => (error instanceof Refusal ? error : undefined));
    const known = lists.get(listener);
    // While the database is away nothing is known, so nothing has changed.
    if (!known || !current) return;
    const list = current instanceof Refusal ? NOTHING : listOf(current);
    lists.set(listener, list);
    for (const kind of ['tools', 'prompts'] as const)
      if (!isDeepStrictEqual(list[kind], known[kind])) listener.onChange(kind);
    if (current instanceof Refusal) listener.onRefused();
  }

  async function round(): Promise<void> {
    timer = undefined;
    isChecking = true;
    isOutdated = false;
    await Promise.allSettled([...lists.keys()].map(check));
    isChecking = false;
    schedule();
  }

  function schedule(): void {
    if (isChecking || lists.size === 0) return;
    if (isOutdated) clearTimeout(timer);
    if (isOutdated || !timer) timer = setTimeout(() => void round(), isOutdated ? 0 : CHECK_EVERY_MS).unref();
  }

  changes?.on('change', () => {
    isOutdated = true;
    schedule();
  });

  return (listener) => {
    lists.set(listener, listener.caller ? listOf(listener.caller) : NOTHING);
    schedule();
    return () => void lists.delete(listener);
  };
}
