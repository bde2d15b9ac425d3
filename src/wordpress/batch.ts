import { UnavailableError } from '../errors.js';

const MAX_KEYS = 100;

interface Asked<Key, Value> {
  readonly key: Key;
  readonly resolve: (value: Value) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Answers with one read all who ask in the same turn of the event loop, or while the read before is running.
 * `read` gives a value for each key, in their order.
 */
export function batched<Key, Value>(read: (keys: readonly Key[]) => Promise<Value[]>): (key: Key) => Promise<Value> {
  const waiting: Asked<Key, Value>[] = [];
  let isRunning = false;

  async function answer(batch: readonly Asked<Key, Value>[]): Promise<void> {
    try {
      const values = await read(batch.map(({ key }) => key));
      for (const [index, { resolve }] of batch.entries()) resolve(values[index] as Value);
    } catch (error) {
      if (error instanceof UnavailableError) for (const { reject } of [...batch, ...waiting.splice(0)]) reject(error);
      else if (batch.length === 1) batch[0]?.reject(error);
      // A key that the server refuses must not fail the others.
      else for (const asked of batch) await answer([asked]);
    }
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) await answer(waiting.splice(0, MAX_KEYS));
    isRunning = false;
  }

  return (key) =>
    new Promise((resolve, reject) => {
      waiting.push({ key, resolve, reject });
      if (!isRunning) setImmediate(() => void drain());
      isRunning = true;
    });
}
