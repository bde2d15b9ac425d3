import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

// The library resets the signals that it handles. Without a listener, a file size limit would then kill the process.
process.on('SIGXFSZ', () => {});

/** Writes all of `content`, or throws and leaves `file` as it was. An existing file keeps its mode, owner and symlink. */
export function writeFileAtomically(file: string, content: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  // The library ignores a short write, which is how a nearly full disk fails. `writeFileSync` throws on one.
  writeFileAtomic.sync(file, '', { mode, tmpfileCreated: (temporaryFile) => writeFileSync(temporaryFile, content) });
}
