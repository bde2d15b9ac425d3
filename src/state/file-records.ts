import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isObject, tryParseJson } from '../diagnostics/json.js';
import { codeOf } from '../errors.js';
import type { Records } from './store.js';

const SWEEP_EVERY_MS = 3_600_000;

interface Surroundings {
  /** By folder. */
  readonly sweptAt: Map<string, number>;
  readonly fail: (error: unknown) => never;
  readonly onDamage: (file: string) => void;
}

export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

const encode = (value: unknown, seconds: number): string =>
  JSON.stringify({ expires: Date.now() + seconds * 1000, value });

/** One file a record, replaced by rename, so that no reader and no crash sees half of one. */
export function fileRecords<T>(folder: string, { sweptAt, fail, onDamage }: Surroundings): Records<T> {
  const fileOf = (key: string): string => join(folder, `${hash('sha256', key)}.json`);

  /** Reading a record removes it if it has expired or is damaged. */
  async function read(file: string): Promise<T | undefined> {
    const text = await readFile(file, 'utf8').catch(unlessMissing);
    if (text === undefined) return undefined;
    const record = tryParseJson(text);
    if (!isObject(record) || typeof record.expires !== 'number' || !isObject(record.value)) onDamage(file);
    else if (record.expires > Date.now()) return record.value as T;
    await rm(file, { force: true });
    return undefined;
  }

  /** A crash leaves its draft behind. */
  async function removeIfOld(draft: string): Promise<void> {
    if ((await stat(draft)).mtimeMs < Date.now() - SWEEP_EVERY_MS) await unlink(draft);
  }

  /** One file that cannot be read holds up no other. */
  async function count(): Promise<number> {
    sweptAt.set(folder, Date.now());
    let live = 0;
    for (const name of (await readdir(folder).catch(unlessMissing)) ?? []) {
      const file = join(folder, name);
      if (name.endsWith('.tmp')) await removeIfOld(file).catch(() => {});
      if (name.endsWith('.json') && (await read(file).catch(() => onDamage(file))) !== undefined) live++;
    }
    return live;
  }

  async function set(key: string, value: T, seconds: number): Promise<void> {
    const draft = join(folder, `${randomUUID()}.tmp`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    try {
      await writeFile(draft, encode(value, seconds), { mode: 0o600, flush: true });
      await rename(draft, fileOf(key));
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
    if (Date.now() - (sweptAt.get(folder) ?? 0) > SWEEP_EVERY_MS) await count();
  }

  /** In place, where only the digits of the expiry change: a rename could bring back a file that was just removed. */
  async function renew(key: string, seconds: number): Promise<boolean> {
    const value = await read(fileOf(key));
    if (value === undefined) return false;
    const written = writeFile(fileOf(key), encode(value, seconds), { flag: 'r+' });
    return (await written.then(() => true, unlessMissing)) ?? false;
  }

  async function take(key: string): Promise<T | undefined> {
    const value = await read(fileOf(key));
    return unlink(fileOf(key)).then(() => value, unlessMissing);
  }

  return {
    get: (key) => read(fileOf(key)).catch(fail),
    set: (key, value, seconds) => set(key, value, seconds).catch(fail),
    renew: (key, seconds) => renew(key, seconds).catch(fail),
    take: (key) => take(key).catch(fail),
    count: () => count().catch(fail),
  };
}
