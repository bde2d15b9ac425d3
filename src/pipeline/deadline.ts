import { AbilityError } from '../errors.js';
import type { Deadline } from '../wordpress/statements.js';
import type { Party } from '../wordpress/turns.js';

export class DeadlineError extends AbilityError {
  constructor(message: string) {
    super('timeout', message);
  }
}

export class Cancelled extends DeadlineError {
  constructor() {
    super('The call was cancelled.');
  }
}

export const timedOut = (limitMs: number): AbilityError =>
  new DeadlineError(
    `The call did not finish within ${limitMs} ms. Narrow it with a shorter date range or another filter, or leave out a sort or search.`,
  );

export interface CallDeadline extends Deadline {
  readonly signal: AbortSignal;
}

export interface Bounds {
  readonly party: Party;
  readonly limitMs: number;
  readonly cancel?: AbortSignal;
  /** The reason to give at the limit, if it is not the call's own size. */
  readonly whyLate: (deadline: Deadline) => Error | undefined;
}

/** Runs `work` until it settles, the limit passes or the caller cancels. Statements that are still running then are stopped. */
export function withDeadline<T>(
  { party, limitMs, cancel, whyLate }: Bounds,
  work: (deadline: CallDeadline) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    if (cancel?.aborted) return reject(new Cancelled());
    const deadline = new RunningDeadline(party, limitMs);
    const finish = (reason: Error): void => {
      clearTimeout(timer);
      cancel?.removeEventListener('abort', onCancel);
      deadline.end(reason);
    };
    const abort = (reason: Error): void => {
      reject(reason);
      finish(reason);
      deadline.controller.abort(reason);
    };
    const onCancel = (): void => abort(new Cancelled());
    const timer = setTimeout(() => abort(whyLate(deadline) ?? timedOut(limitMs)), limitMs);
    cancel?.addEventListener('abort', onCancel);
    void work(deadline)
      .then(resolve, reject)
      .finally(() => finish(ALREADY_ANSWERED));
  });
}

const ALREADY_ANSWERED = Object.freeze(new Error('The call was answered before this query was: await every query.'));

class RunningDeadline implements CallDeadline {
  ended: Error | undefined;
  readonly #stops = new Set<() => void>();
  #controller: AbortController | undefined;

  constructor(
    readonly party: Party,
    readonly limitMs: number,
  ) {}

  /** Made on first use: it is costly, and few handlers ask for it. */
  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  onEnd(stop: () => void): () => void {
    this.#stops.add(stop);
    return () => this.#stops.delete(stop);
  }

  end(reason: Error): void {
    if (this.ended) return;
    this.ended = reason;
    for (const stop of this.#stops) stop();
  }
}
