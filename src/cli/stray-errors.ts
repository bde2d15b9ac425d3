import type { App } from '../app.js';
import { BUNDLE_SUFFIX } from '../catalog/load-handler.js';
import { TimerError } from '../catalog/timers.js';
import { errorEntry, framesOf } from '../pipeline/error-entry.js';
import type { LogEntry } from '../state/audit-log.js';
import { note } from './output.js';

const WINDOW_MS = 60_000;
const MAX_KINDS = 10;

/**
 * An exception is ours if its stack shows code, and none of it a handler's. One with only Node's own frames is an
 * error event that nobody listens to, and all our streams have a listener.
 */
function isOurs(error: unknown): boolean {
  const frames = error instanceof TimerError ? [] : framesOf(error).filter((frame) => !/[ (]node:/.test(frame));
  return frames.length > 0 && !frames.some((frame) => frame.includes(`${BUNDLE_SUFFIX}:`));
}

/**
 * A promise or timer that a handler left behind fails outside any call, and must not end the others. Each kind is
 * logged at once, and its repeats as one counted line a minute. After an exception of our own nothing can be trusted.
 */
export function handleStrayErrors({ libraries, events, log }: App): { flush(): void } {
  const repeats = new Map<string, { readonly entry: LogEntry; count: number }>();

  function entryOf(error: unknown, event: string): LogEntry {
    const abilities = libraries().flatMap((library) => [...library.snapshot().abilities.values()]);
    const handlers = abilities.flatMap(({ handler }) => handler ?? []);
    const map = (frame: string): string =>
      handlers.map(({ mapFrame }) => mapFrame(frame)).find((mapped) => mapped !== frame) ?? frame;
    return errorEntry(error, { event }, map);
  }

  function record(thrown: unknown): void {
    const error = thrown instanceof TimerError ? thrown.cause : thrown;
    const kind = framesOf(error)[0] ?? typeof error;
    const key = repeats.has(kind) || repeats.size < MAX_KINDS ? kind : 'others';
    const known = repeats.get(key);
    if (known) {
      known.count++;
    } else {
      const entry = entryOf(error, 'stray');
      repeats.set(key, { entry, count: 0 });
      log.note(entry);
    }
  }

  function flush(): void {
    for (const [key, { entry, count }] of repeats) {
      if (count === 0) repeats.delete(key);
      else {
        log.note({ ...entry, count });
        repeats.set(key, { entry, count: 0 });
      }
    }
  }

  function crash(error: unknown): never {
    const entry = entryOf(error, 'crash');
    log.note(entry);
    log.flush();
    note([`Stopping after an uncaught ${String(entry.class)}.`, ...framesOf(error)].join('\n  '));
    process.exit(1);
  }

  setInterval(flush, WINDOW_MS).unref();
  process
    .on('unhandledRejection', record)
    .on('uncaughtException', (error) => (isOurs(error) ? crash(error) : record(error)));
  // With nobody reading stderr, each report of a failed write would fail in turn.
  process.stderr.on('error', () => {});
  for (const library of libraries()) library.events.on('error', record);
  events.on('library', (library) => library.events.on('error', record));
  return { flush };
}
