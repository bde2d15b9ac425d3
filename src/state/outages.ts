import { EventEmitter } from 'node:events';
import { UnavailableError } from '../errors.js';

const RECHECK_MS = 1000;

/** Says once that something we depend on is down, and once that it is up again. */
export interface Outages {
  readonly events: EventEmitter<{ down: [cause: unknown]; up: [downMs: number] }>;
  failed(this: void, cause: unknown): void;
  /** Passes a check's outcome on, and learns from it. */
  observe<T>(check: Promise<T>): Promise<T>;
  /** Whether it has answered, and has not failed since. */
  isUp(): boolean;
  close(): void;
}

/** While it is down, `recheck` is called now and then, so that its return is noticed without a caller. */
export function watchOutages(recheck: () => Promise<unknown>): Outages {
  const events: Outages['events'] = new EventEmitter();
  let downSince: number | undefined;
  let failedAt = 0;
  let timer: NodeJS.Timeout | undefined;
  let toldAdvice: string | undefined;
  let hasAnswered = false;
  let isClosed = false;

  function failed(cause: unknown): void {
    failedAt = performance.now();
    // A host that went away and came back with another key would otherwise just seem to stay away.
    const advice = cause instanceof UnavailableError && cause.needsRestart ? cause.advice : undefined;
    if (isClosed || (downSince !== undefined && (advice ?? toldAdvice) === toldAdvice)) return;
    toldAdvice = advice;
    if (downSince === undefined) timer = setInterval(() => void recheck().catch(() => {}), RECHECK_MS).unref();
    downSince ??= failedAt;
    events.emit('down', cause);
  }

  return {
    events,
    failed,
    observe(check) {
      const startedAt = performance.now();
      check.then(() => {
        hasAnswered = true;
        if (downSince === undefined || startedAt < failedAt) return;
        clearInterval(timer);
        events.emit('up', Math.round(performance.now() - downSince));
        downSince = undefined;
      }, failed);
      return check;
    },
    isUp: () => hasAnswered && downSince === undefined,
    close() {
      isClosed = true;
      clearInterval(timer);
    },
  };
}
