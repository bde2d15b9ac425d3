import { performance } from 'node:perf_hooks';
import { NoAnswer } from './connection-errors.js';

const MAX_ROUND_TRIP_MS = 1000;
const SAMPLES = 4;
const MAX_WAITS = 3;
/** Past this, an answer that should be prompt is overdue. */
const OVERDUE_MS = 300;

/** What is known of the way to the database. A frozen link reports nothing, so only the clock can tell. */
export interface Link {
  roundTripMs(): number;
  /** Waits for a prompt answer for `patienceMs`, plus the time that its round trips take, and then throws `NoAnswer`. */
  inTime<T>(answer: Promise<T>, patienceMs: number, roundTrips?: number): Promise<T>;
  /** Whether a prompt answer is overdue, and nothing has been heard since it was asked for. */
  isSilent(): boolean;
}

export function createLink(): Link {
  let samples: readonly number[] = [];
  let overdueAt: number | undefined;
  // The fastest, since the others hold the server's own time too.
  const roundTripMs = (): number => (samples.length === 0 ? 0 : Math.min(MAX_ROUND_TRIP_MS, ...samples));

  function inTime<T>(answer: Promise<T>, patienceMs: number, roundTrips = 1): Promise<T> {
    const askedAt = performance.now();
    const travelMs = (roundTrips + 1) * roundTripMs();
    overdueAt ??= askedAt + OVERDUE_MS + travelMs;
    return new Promise((resolve, reject) => {
      let [isLate, isHeard] = [false, false];
      const [waitMs, atStart] = [patienceMs + travelMs, performance.eventLoopUtilization()];
      // If it was this process that stalled, the answer is read before the immediate runs.
      const wait = (): NodeJS.Timeout => setTimeout(() => setImmediate(giveUp), waitMs);
      let [timer, waits] = [wait(), 1];
      function giveUp(): void {
        if (isHeard) return;
        // A handshake needs us at each step, and while we are busy, as at the start, the silence is our own.
        const wasBusy = performance.eventLoopUtilization(atStart).idle < waitMs / 4;
        if (wasBusy && waits++ < MAX_WAITS) return void (timer = wait());
        isLate = true;
        reject(new NoAnswer());
      }
      const heard = (): void => {
        isHeard = true;
        clearTimeout(timer);
        if (!isLate) overdueAt = undefined;
      };
      answer.finally(heard).then((value) => {
        samples = [...samples.slice(1 - SAMPLES), (performance.now() - askedAt) / roundTrips];
        resolve(value);
      }, reject);
    });
  }

  return { roundTripMs, inTime, isSilent: () => performance.now() > (overdueAt ?? Infinity) };
}
