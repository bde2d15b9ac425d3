import { existsSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { isObject, tryParseJson } from '../diagnostics/json.js';
import { codeOf } from '../errors.js';
import { currentLogFile, rotatedLogFiles, type LogEntry } from './audit-log.js';

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

export type LoggedEntry = LogEntry & { readonly time: string };

/** A place in the log: an offset in each file, by inode, which a rotation keeps. */
export type LogCursor = Map<string, number>;

interface LogFile {
  readonly handle: FileHandle;
  readonly id: string;
  readonly size: number;
}

/** Whole lines of one file, from `start` on. */
export interface LogChunk {
  readonly file: string;
  readonly start: number;
  readonly bytes: number;
  /** Newest first. */
  readonly lines: readonly { readonly text: string; readonly start: number }[];
}

export function entryIn(line: string): LoggedEntry | undefined {
  const entry = line && tryParseJson(line);
  const isEntry = isObject(entry) && typeof entry.time === 'string' && typeof entry.channel === 'string';
  return isEntry ? (entry as LoggedEntry) : undefined;
}

/** Gives `read` the log's files, oldest first, and closes them after it. */
async function* withFiles<Item>(
  stateDir: string,
  read: (files: LogFile[]) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  if (!existsSync(stateDir)) return;
  // The current file is opened before the others are listed, so a rotation in between loses nothing.
  const current = await openIfThere(currentLogFile(stateDir));
  const handles: FileHandle[] = [];
  try {
    for (const file of rotatedLogFiles(stateDir)) handles.push(...(await openIfThere(file)));
    const files = await Promise.all([...handles, ...current].map(describe));
    yield* read([...new Map(files.map((file) => [file.id, file])).values()]);
  } finally {
    await Promise.all([...handles, ...current].map((handle) => handle.close()));
  }
}

async function openIfThere(file: string): Promise<FileHandle[]> {
  try {
    return [await open(file)];
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

async function describe(handle: FileHandle): Promise<LogFile> {
  const { ino, size } = await handle.stat();
  return { handle, id: String(ino), size };
}

/** A file that is shorter than the cursor says was emptied, or is a new one with an old inode. */
function offsetIn(cursor: LogCursor, { id, size }: LogFile): number {
  const known = cursor.get(id) ?? 0;
  return known > size ? 0 : known;
}

/**
 * Yields the entries past `cursor`, oldest first and across rotations, and moves it on.
 * With `lastBytes`, it skips all but about that much of what is unread.
 */
export const readLog = (stateDir: string, cursor: LogCursor, lastBytes = Infinity): AsyncGenerator<LoggedEntry> =>
  withFiles(stateDir, async function* (files) {
    for (const id of cursor.keys()) if (!files.some((file) => file.id === id)) cursor.delete(id);
    let budget = lastBytes;
    for (const file of files.toReversed()) {
      const start = Math.max(offsetIn(cursor, file), file.size - budget);
      budget -= file.size - start;
      cursor.set(file.id, start);
    }
    for (const file of files) yield* readFrom(file, cursor);
  });

async function* readFrom({ handle, id }: LogFile, cursor: LogCursor): AsyncGenerator<LoggedEntry> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    const position = cursor.get(id) ?? 0;
    const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES, position);
    const wholeLines = buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1;
    if (wholeLines === 0 && bytesRead < CHUNK_BYTES) return;
    cursor.set(id, position + (wholeLines || bytesRead));
    yield* buffer
      .toString('utf8', 0, wholeLines)
      .split('\n')
      .flatMap((line) => entryIn(line) ?? []);
  }
}

async function readUpTo({ handle }: LogFile, floor: number, end: number): Promise<{ buffer: Buffer; from: number }> {
  const from = Math.max(floor, end - CHUNK_BYTES);
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(end - from), 0, end - from, from);
  return { buffer: buffer.subarray(0, bytesRead), from };
}

/** After the last whole line: another process may be in the middle of the next. */
export async function endOfLog(stateDir: string): Promise<LogCursor> {
  const ends = withFiles(stateDir, async function* (files) {
    for (const file of files) {
      const tail = file === files.at(-1) ? await readUpTo(file, 0, file.size) : undefined;
      yield [file.id, tail ? tail.from + tail.buffer.lastIndexOf(NEWLINE) + 1 : file.size] as const;
    }
  });
  const cursor: LogCursor = new Map();
  for await (const [id, end] of ends) cursor.set(id, end);
  return cursor;
}

/** Yields what lies between two cursors, newest first, so that the cost of recent entries is not the log's size. */
export const readLogBackward = (stateDir: string, after: LogCursor, before: LogCursor): AsyncGenerator<LogChunk> =>
  withFiles(stateDir, async function* (files) {
    for (const file of files.toReversed()) {
      const floor = offsetIn(after, file);
      for (let end = offsetIn(before, file); end > floor;) {
        const { buffer, from } = await readUpTo(file, floor, end);
        const cut = from === floor ? 0 : buffer.indexOf(NEWLINE) + 1;
        // A line longer than a chunk is none of ours, and is passed over.
        const first = cut < buffer.length ? cut : 0;
        yield { file: file.id, start: from + first, bytes: end - from - first, lines: linesOf(buffer, first, from) };
        end = from + first;
      }
    }
  });

function linesOf(buffer: Buffer, first: number, offset: number): LogChunk['lines'] {
  const lines: LogChunk['lines'][number][] = [];
  for (let start = first, end; (end = buffer.indexOf(NEWLINE, start)) !== -1; start = end + 1)
    lines.push({ text: buffer.toString('utf8', start, end), start: offset + start });
  return lines.toReversed();
}

/** Shops share the file. The process's own entries can name any shop's abilities, so they are no shop's. */
export const isOfShop = (entry: LoggedEntry, shop: string | undefined): boolean => entry.shop === shop;
