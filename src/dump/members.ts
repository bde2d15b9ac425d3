// A backup's path goes in. Out come its files that may hold a database, each as a stream, whether the backup is one
// dump, an archive or a folder. No member is written to disk, so its name is only ever a label.
import { createReadStream, type Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, SetupError } from '../errors.js';
import { tarEntries, zipEntries, type Entry } from './archives.js';
import { CHUNK_BYTES, discard, unpacked, watched, type Bytes } from './bytes.js';
import { wpressEntries } from './wpress.js';

export interface Backup {
  readonly path: string;
  /** Is told how much has been read, from 0 to 1. */
  readonly onProgress: (share: number) => void;
  readonly signal: AbortSignal;
}

export interface Member {
  /** Its path in the archive or folder. It is empty where the backup is one dump. */
  readonly name: string;
  /** For messages. */
  readonly label: string;
  /** Unpacked. They can be read once, and only until the next member is asked for. */
  readonly bytes: Bytes;
}

/** The backup as a whole is refused, whichever member was being read. */
export class TooLargeError extends SetupError {}

const GB = 2 ** 30;
/** Real dumps pack to between a fifth and a thirtieth of their size. */
const MAX_RATIO = 100;
const ALWAYS_ALLOWED_BYTES = 2 * GB;

/** UpdraftPlus ends its dump's name in `-db.gz`. All-in-One WP Migration keeps the active plugins in `package.json`. */
const WANTED = /(?:\.(?:my)?sql|\.dump|-db\d*)(?:\.(?:gz|zst|bz2|xz))?$|(?:^|\/)package\.json$/i;
/** Code comes with SQL files of its own, and macOS adds a `._` file for each file. */
const PASSED_OVER = /(?:^|\/)(?:(?:(?:mu-)?plugins|themes|vendor|node_modules|__MACOSX|\.git)\/|\._)/;
const isWanted = (name: string): boolean => WANTED.test(name) && !PASSED_OVER.test(name);

export async function* membersOf({ path, onProgress, signal }: Backup): AsyncGenerator<Member> {
  const stats = await statOf(path);
  const files = stats.isDirectory() ? await filesIn(path).catch(cannotRead(path)) : undefined;
  const limit = Math.max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * (files ? sizeOf(files) : stats.size));
  function checkSize(bytes: number): void {
    signal.throwIfAborted();
    if (bytes > limit)
      throw new TooLargeError(
        `${path} unpacks to more than the limit, which is ${ALWAYS_ALLOWED_BYTES / GB} GB or ${MAX_RATIO} times its size. If it is a real backup, unpack it yourself and name what comes out.`,
      );
  }
  let unpackedBytes = 0;
  const count = (chunk: Buffer): void => checkSize((unpackedBytes += chunk.length));

  async function* contentOf(bytes: () => Bytes, label: string): Bytes {
    const content = await unpacked(bytes(), label);
    if (content.format === 'text') return yield* watched(content.bytes, count);
    await discard(content.bytes);
    throw new SetupError(`${label} is an archive within the backup: take it out, and name it.`);
  }
  function memberOf(name: string, bytes: () => Bytes): Member {
    const label = files ? join(path, name) : `${path} (${name})`;
    return { name, label, bytes: contentOf(bytes, label) };
  }
  async function* listed(entries: readonly Entry[]): AsyncGenerator<Member> {
    const total = sizeOf(entries);
    checkSize(total);
    let read = 0;
    const advance = (chunk: Buffer): void => onProgress(Math.min(1, (read += chunk.length) / total));
    // The parts of a split dump are numbered.
    const inOrder = entries.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    for (const { name, open } of inOrder) yield memberOf(name, () => watched(open(), advance));
  }
  if (files) return yield* listed(files);

  let read = 0;
  const packed = watched(fileBytes(path), (chunk) => onProgress((read += chunk.length) / stats.size));
  const { format, bytes } = await unpacked(packed, path);
  if (format === 'text') return yield { name: '', label: path, bytes: watched(bytes, count) };
  if (format === 'tar') {
    let position = 0;
    const whole = watched(bytes, (chunk) => checkSize((position += chunk.length)));
    for await (const { name, size, open } of tarEntries(whole, path)) {
      checkSize(size);
      if (isWanted(name)) yield memberOf(name, open);
    }
    return;
  }
  await discard(bytes);
  const archive = await (format === 'zip' ? zipEntries(path, isWanted) : wpressEntries(path, signal));
  try {
    yield* listed(archive.entries);
  } finally {
    await archive.close();
  }
}

const sizeOf = (entries: readonly Entry[]): number => entries.reduce((sum, { size }) => sum + size, 0);

const cannotRead =
  (path: string) =>
  (error: unknown): never => {
    throw new SetupError(
      `${path} ${codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${codeOf(error)})`}.`,
    );
  };

async function statOf(path: string): Promise<Stats> {
  const stats = await stat(path).catch(cannotRead(path));
  if (stats.isFile() || stats.isDirectory()) return stats;
  throw new SetupError(`${path} is not a file or a folder. A backup is read twice, so it cannot be a pipe.`);
}

async function* fileBytes(path: string): Bytes {
  try {
    yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    cannotRead(path)(error);
  }
}

/** Links are not followed: one could lead out of the folder, or in a circle. */
async function filesIn(root: string, folder = ''): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const found of await readdir(join(root, folder), { withFileTypes: true })) {
    const name = folder + found.name;
    const path = join(root, name);
    if (found.isDirectory() && !PASSED_OVER.test(`${name}/`)) entries.push(...(await filesIn(root, `${name}/`)));
    if (found.isFile() && isWanted(name))
      entries.push({ name, size: (await stat(path)).size, open: () => fileBytes(path) });
  }
  return entries;
}
