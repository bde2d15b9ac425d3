// The entries of a zip or a tar archive, with each library's errors put in our words.
import { pipeline } from 'node:stream';
import { extract } from 'tar-stream';
import yauzl from 'yauzl';
import { messageOf, SetupError } from '../errors.js';
import { cutShort, watched, withChecksum, type Bytes } from './bytes.js';

export interface Entry {
  readonly name: string;
  /** As the archive states it. */
  readonly size: number;
  readonly open: () => Bytes;
}

export interface OpenArchive {
  readonly entries: readonly Entry[];
  close(): Promise<void> | void;
}

const TAR_BLOCK_BYTES = 512;

const nameOf = (stored: string): string => stored.replaceAll('\\', '/').replace(/^(?:\.?\/)+/, '');

const asDamage = (path: string, error: unknown): unknown =>
  error instanceof SetupError || error instanceof DOMException ? error : cutShort(path, messageOf(error).toLowerCase());

export async function zipEntries(path: string, isWanted: (name: string) => boolean): Promise<OpenArchive> {
  // Names are taken as bytes, or yauzl would refuse a whole archive for one photo whose path starts with a slash.
  const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false }).catch(() => {
    throw cutShort(path, 'the list of files that ends a zip archive is missing');
  });
  async function* bytesOf(entry: yauzl.Entry): Bytes {
    if (entry.isEncrypted()) throw new SetupError(`${path} has a password: unpack it, and name the folder.`);
    if (!entry.canDecodeFileData())
      throw new SetupError(`${path} is packed by a method other than deflate: unpack it, and name the folder.`);
    try {
      yield* withChecksum(await zip.openReadStreamPromise(entry), entry.crc32, path);
    } catch (error) {
      throw asDamage(path, error);
    }
  }
  try {
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) {
      const name = nameOf(entry.fileNameRaw.toString());
      if (isWanted(name)) entries.push({ name, size: entry.uncompressedSize, open: () => bytesOf(entry) });
    }
    return { entries, close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw asDamage(path, error);
  }
}

/** A tar has no list of its files, so each can be opened only until the next is asked for. */
export async function* tarEntries(bytes: Bytes, path: string): AsyncGenerator<Entry> {
  const tar = extract();
  let tail: Buffer = Buffer.alloc(0);
  const keepTail = (chunk: Buffer): unknown =>
    (tail = Buffer.concat([tail, chunk.subarray(-TAR_BLOCK_BYTES)]).subarray(-TAR_BLOCK_BYTES));
  pipeline(watched(bytes, keepTail), tar as unknown as NodeJS.WritableStream, () => {});
  try {
    for await (const entry of tar) {
      const chunks = (entry as unknown as Bytes)[Symbol.asyncIterator]();
      // It has no `return`, since a reader that stops early must not destroy the rest of the archive.
      const next = (): Promise<IteratorResult<Buffer>> =>
        chunks.next().catch((error: unknown) => Promise.reject(asDamage(path, error)));
      const { name, size, type } = entry.header;
      if (type === 'file')
        yield { name: nameOf(name), size, open: () => ({ [Symbol.asyncIterator]: () => ({ next }) }) };
      while (!(await next()).done);
    }
  } catch (error) {
    throw asDamage(path, error);
  }
  if (tail.some((byte) => byte !== 0)) throw cutShort(path, 'the empty block that ends a tar archive is missing');
}
