import timers from 'node:timers';
import promised from 'node:timers/promises';

type Callback = (...values: unknown[]) => unknown;

/** The timers of one version of a handler. */
export interface Timers {
  /** What it gets for `node:timers`, and in place of the globals. */
  readonly plain: typeof timers;
  /** And for `node:timers/promises`. */
  readonly promised: typeof promised;
  /** Cancels every timer, and any that is set before `resume`. */
  stop(): void;
  resume(): void;
}

/** A throw in a callback is marked as the handler's, so that it is not taken for a fault of ours. */
export class TimerError extends Error {
  override readonly name = 'TimerError';
}

const never = (): Promise<never> => new Promise(() => {});

export function createTimers(): Timers {
  // A pending timer holds only a key, so that one set for next week does not keep a replaced handler in memory.
  let callbacks: WeakMap<object, Callback> | undefined = new WeakMap();

  function firing(key: object): Callback {
    return function (this: NodeJS.Timeout | NodeJS.Immediate, ...values) {
      const callback = callbacks?.get(key);
      if (!callback) return 'refresh' in this && clearInterval(this);
      try {
        return callback.apply(this, values);
      } catch (cause) {
        throw new TimerError('A timer of a handler threw.', { cause });
      }
    };
  }

  /** The original's properties are kept, since `util.promisify` reads one. */
  function cancellable<Start extends (callback: Callback, ...rest: never[]) => unknown>(start: Start): Start {
    const wrapped = (callback: Callback, ...rest: never[]): unknown => {
      if (typeof callback !== 'function') return start(callback);
      const key = {};
      callbacks?.set(key, callback);
      return start(firing(key), ...rest);
    };
    return Object.defineProperties(wrapped, Object.getOwnPropertyDescriptors(start)) as Start;
  }

  /** A rejection would only be one more stray error, so what waits for a cancelled timer just never goes on. */
  function unlessCancelled<T>(waiting: Promise<T>): Promise<T> {
    const own = callbacks;
    return waiting.then((value) => (own && own === callbacks ? value : never()));
  }

  async function* ticks<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
    const own = callbacks;
    for await (const value of source) {
      if (!own || own !== callbacks) break;
      yield value;
    }
    await never();
  }

  return {
    plain: {
      ...timers,
      setTimeout: cancellable(timers.setTimeout),
      setInterval: cancellable(timers.setInterval),
      setImmediate: cancellable(timers.setImmediate),
    },
    promised: {
      ...promised,
      setTimeout: (...given) => unlessCancelled(promised.setTimeout(...given)),
      setImmediate: (...given) => unlessCancelled(promised.setImmediate(...given)),
      setInterval: (...given) => ticks(promised.setInterval(...given)),
    },
    stop: () => void (callbacks = undefined),
    resume: () => void (callbacks ??= new WeakMap()),
  };
}
