// Streams of bytes: what they are, and unpacking them. The first bytes tell, since backup plugins name files as they like.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline, type Transform } from 'node:stream';
import { constants, crc32, createGunzip, createZstdDecompress } from 'node:zlib';
import { SetupError } from '../errors.js';

export type Bytes = AsyncIterable<Buffer>;
export const CHUNK_BYTES = 256 * 1024;

/** The message starts with the name of the file. */
export const cutShort = (name: string, sign: string): SetupError =>
  new SetupError(`${name} is cut short or damaged: ${sign}. Make or download the backup again.`);

/** Each is matched against the first bytes, read as latin1. */
/* oxlint-disable no-control-regex */
const SIGNATURES = {
  gzip: /^\x1f\x8b/,
  zstd: /^(?:\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/,
  bzip2: /^BZh[1-9]/,
  xz: /^\xfd7zXZ\0/,
  zip: /^PK(?:\x03\x04|\x05\x06|\x07\x08)/,
  tar: /^.{257}ustar[ \0]/s,
  wpress: /^(?=[^\0]+\0).{254}\0(?=\d+\0).{14}\d+\0/s,
  '7z': /^7z\xbc\xaf/,
  rar: /^Rar!\x1a/,
  daf: /^<A><V>/,
  utf16: /^(?:\xff\xfe|\xfe\xff)/,
  encrypted: /^Salted__/,
} as const;
/* oxlint-enable no-control-regex */
const HEAD_BYTES = 512;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export type Format = keyof typeof SIGNATURES | 'text';
const PACKINGS = ['gzip', 'zstd', 'bzip2', 'xz'] as const;
type Packing = (typeof PACKINGS)[number];
const isPacking = (format: Format): format is Packing => PACKINGS.includes(format as Packing);

const UNREADABLE: Partial<Record<Format, string>> = {
  '7z': 'is a 7z archive: unpack it, and name the folder',
  rar: 'is a RAR archive: unpack it, and name the folder',
  daf: "is in Duplicator's own format: set its archive engine to ZipArchive, and make the backup again",
  utf16: 'is saved as UTF-16, as ">" in PowerShell does: dump it again with --result-file, or convert it to UTF-8',
  encrypted: 'is encrypted: decrypt it first',
};

export interface Content {
  readonly format: Format;
  readonly bytes: Bytes;
}

/** What is inside one layer of packing, or the bytes themselves where there is none. */
export async function unpacked(packed: Bytes, name: string): Promise<Content> {
  const outer = await identify(packed);
  const inner = isPacking(outer.format) ? await identify(unpack(outer.format, outer.bytes, name)) : outer;
  // A zip or a .wpress is read by jumping about in the file, which cannot be done through a packing.
  const isTwice = inner !== outer && (isPacking(inner.format) || ['zip', 'wpress'].includes(inner.format));
  const problem = isTwice
    ? `is packed twice, with ${inner.format} and then with ${outer.format}: unpack it once, and name what comes out`
    : UNREADABLE[inner.format];
  if (problem === undefined) return inner;
  await discard(inner.bytes);
  throw new SetupError(`${name} ${problem}.`);
}

/** Closes whatever the bytes come from. */
export async function discard(bytes: Bytes): Promise<void> {
  for await (const _ of bytes) break;
}

/** The bytes come back without the byte order mark that an editor may have added. */
async function identify(bytes: Bytes): Promise<Content> {
  const iterator = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const { done, value } = await iterator.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  const start = head.toString('latin1', 0, HEAD_BYTES);
  const [format = 'text'] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  async function* whole(): Bytes {
    try {
      yield head.subarray(head.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0);
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { format: format as Format, bytes: whole() };
}

/** The formats that `node:zlib` reads. `zstd --long` writes windows of up to 2^31 bytes. */
const DECOMPRESSORS: Partial<Record<Packing, () => Transform>> = {
  gzip: () => createGunzip({ chunkSize: CHUNK_BYTES }),
  zstd: () => createZstdDecompress({ chunkSize: CHUNK_BYTES, params: { [constants.ZSTD_d_windowLogMax]: 31 } }),
};

export async function* unpack(packing: Packing, packed: Bytes, name: string): Bytes {
  const decompressor = DECOMPRESSORS[packing]?.();
  if (!decompressor) return yield* throughProgram(packing, packed, name);
  try {
    yield* pipeline(packed, decompressor, () => {});
  } catch (error) {
    const isZlibError = /^Z(STD)?_/.test(String((error as NodeJS.ErrnoException).code));
    throw isZlibError ? cutShort(name, `${packing} cannot unpack it to its end`) : error;
  }
}

async function* throughProgram(program: Packing, packed: Bytes, name: string): Bytes {
  const child = spawn(program, ['-dc'], { stdio: ['pipe', 'pipe', 'ignore'], detached: true });
  await once(child, 'spawn').catch(() => {
    const debianPackage = program === 'xz' ? 'xz-utils' : program;
    const install = process.platform === 'darwin' ? `brew install ${program}` : `sudo apt-get install ${debianPackage}`;
    throw new SetupError(`${name} needs ${program}, which is not installed. Run: ${install}`);
  });
  const closed = once(child, 'close');
  let cause: unknown;
  pipeline(packed, child.stdin, (error) => (cause = error));
  try {
    yield* child.stdout;
    if ((await closed)[0] === 0) return;
    throw cause instanceof SetupError ? cause : cutShort(name, `${program} cannot unpack it to its end`);
  } finally {
    child.kill();
  }
}

export async function* withChecksum(bytes: Bytes, expected: number, name: string): Bytes {
  let checksum = 0;
  for await (const chunk of bytes) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== expected) throw cutShort(name, 'its checksum is wrong');
}

/** `onChunk` may throw, which ends the reading. */
export async function* watched(bytes: Bytes, onChunk: (chunk: Buffer) => void): Bytes {
  for await (const chunk of bytes) {
    onChunk(chunk);
    yield chunk;
  }
}
