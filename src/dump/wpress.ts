// All-in-One WP Migration's archive, and what its dump leaves out.
// Each file follows a header of padded text fields, and a header with no name ends the archive.
import { open, type FileHandle } from 'node:fs/promises';
import { inflateSync } from 'node:zlib';
import { SetupError } from '../errors.js';
import type { Entry, OpenArchive } from './archives.js';
import { CHUNK_BYTES, cutShort, unpack, withChecksum, type Bytes } from './bytes.js';

/** It stands for the table prefix in the names of tables, options and user meta. A network's tables have one more word. */
export const PLACEHOLDER = 'SERVMASK_PREFIX_';
export const ANY_PLACEHOLDER = /SERVMASK_PREFIX_(?:mainsite_|basesite_)?/g;

const HEADER_BYTES = 4377;
const FIELDS = { name: [0, 255], size: [255, 269], folder: [281, 4369], checksum: [4369, 4377] } as const;
const MAX_PACKAGE_BYTES = 4 * 1024 * 1024;
/** The plugin compresses 512 kB at a time. */
const MAX_PIECE_BYTES = 8 * 1024 * 1024;

/** What we use of `package.json`. */
export interface WpressPackage {
  readonly prefix?: string;
  readonly plugins?: readonly string[];
  readonly template?: string;
  readonly stylesheet?: string;
  readonly isEncrypted?: boolean;
  readonly compression?: string;
}

/** Any other program's `package.json` gives none of these. */
export async function readPackage(bytes: Bytes): Promise<WpressPackage> {
  let text = '';
  for await (const chunk of bytes) if ((text += chunk.toString()).length > MAX_PACKAGE_BYTES) return {};
  const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  try {
    const { Database, Plugins, Template, Stylesheet, Encrypted, Compression } = JSON.parse(text);
    return {
      prefix: textOf(Database?.Prefix)?.match(/^\w+$/)?.[0],
      plugins: Plugins ? Object.values(Plugins).flatMap((file) => textOf(file) ?? []) : undefined,
      template: textOf(Template),
      stylesheet: textOf(Stylesheet),
      isEncrypted: Boolean(Encrypted),
      compression: Compression?.Enabled ? textOf(Compression.Type) : undefined,
    };
  } catch {
    return {};
  }
}

interface Stored {
  readonly start: number;
  readonly size: number;
  /** Older versions write none. */
  readonly checksum: string;
}

export async function wpressEntries(path: string, signal: AbortSignal): Promise<OpenArchive> {
  const file = await open(path);
  try {
    const stored = await filesAtTop(file, path, signal);
    const [packageFile, dump] = [stored.get('package.json'), stored.get('database.sql')];
    const { isEncrypted, compression } = packageFile ? await readPackage(plainBytes(file, packageFile)) : {};
    if (isEncrypted) throw new SetupError(`${path} has a password: export the site again without one.`);
    const entries: Entry[] = [];
    if (packageFile) entries.push({ name: 'package.json', ...packageFile, open: () => plainBytes(file, packageFile) });
    if (dump) entries.push({ name: 'database.sql', ...dump, open: () => dumpBytes(file, dump, compression, path) });
    return { entries, close: () => file.close() };
  } catch (error) {
    await file.close();
    throw error;
  }
}

const readAt = async (file: FileHandle, position: number, length: number): Promise<Buffer> => {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
};

async function filesAtTop(file: FileHandle, path: string, signal: AbortSignal): Promise<Map<string, Stored>> {
  const found = new Map<string, Stored>();
  for (let position = 0; ;) {
    signal.throwIfAborted();
    const header = await readAt(file, position, HEADER_BYTES);
    if (header.length < HEADER_BYTES) throw cutShort(path, 'the block that ends a .wpress archive is missing');
    const field = (name: keyof typeof FIELDS): string =>
      header.toString('utf8', ...FIELDS[name]).split('\0', 1)[0] ?? '';
    if (field('name') === '') return found;
    if (!/^\d+$/.test(field('size'))) throw cutShort(path, `there is no file's header at byte ${position}`);
    const [start, size] = [position + HEADER_BYTES, Number(field('size'))];
    if (['', '.'].includes(field('folder'))) found.set(field('name'), { start, size, checksum: field('checksum') });
    position = start + size;
  }
}

async function* plainBytes(file: FileHandle, { start, size }: Stored): Bytes {
  for (let at = 0; at < size; at += CHUNK_BYTES) yield await readAt(file, start + at, Math.min(CHUNK_BYTES, size - at));
}

function dumpBytes(file: FileHandle, dump: Stored, compression: string | undefined, path: string): Bytes {
  const damaged = (): SetupError => cutShort(path, 'its database cannot be unpacked');
  /** Each compressed piece follows its length. */
  async function* pieces(): Bytes {
    for (let at = dump.start; at < dump.start + dump.size;) {
      const length = (await readAt(file, at, 4)).readUInt32BE();
      if (length > MAX_PIECE_BYTES) throw damaged();
      yield await readAt(file, at + 4, length);
      at += 4 + length;
    }
  }
  async function* inflated(): Bytes {
    for await (const piece of pieces()) {
      try {
        yield inflateSync(piece, { maxOutputLength: MAX_PIECE_BYTES });
      } catch {
        throw damaged();
      }
    }
  }
  const bytes = !compression
    ? plainBytes(file, dump)
    : compression === 'bzip2'
      ? unpack('bzip2', pieces(), path)
      : inflated();
  return /^[\da-f]{8}$/i.test(dump.checksum) ? withChecksum(bytes, parseInt(dump.checksum, 16), path) : bytes;
}
