import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../errors.js';
import { createFileCounts } from './file-counts.js';
import { fileRecords, unlessMissing } from './file-records.js';
import { failStore, newSecret, type Store, type StoreReports } from './store.js';

/** A `state_dir` belongs to one site, so nothing in it is keyed by site. */
export function createFileStore(stateDir: string, reports: StoreReports): Store {
  const counts = createFileCounts(join(stateDir, 'counts'));
  const sweptAt = new Map<string, number>();
  const fail = (error: unknown): never => {
    if (codeOf(error) === undefined) throw error;
    return failStore(reports, adviceOnDisk(stateDir, error), error);
  };
  return {
    async takeCall(_site, quota, minute) {
      try {
        return counts.take(quota, minute);
      } catch (error) {
        return fail(error);
      }
    },
    records: (_site, kind) =>
      fileRecords(join(stateDir, 'records', kind), { sweptAt, fail, onDamage: reports.onDamage }),
    secret: (_site, name) => fileSecret(join(stateDir, 'secrets', name)).catch(fail),
    check: () => checkDisk(stateDir).catch(fail),
    close: () => counts.close(),
  };
}

export const adviceOnDisk = (stateDir: string, error: unknown): string =>
  `${stateDir} cannot be used (${codeOf(error)}): make room on its disk, or make it writable.`;

/** Only a write tells: a quota or a read-only mount does not show in the free space. */
export async function checkDisk(folder: string): Promise<void> {
  const probe = join(folder, `.${randomUUID()}.tmp`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  try {
    await writeFile(probe, Buffer.alloc(4096), { mode: 0o600 });
  } finally {
    await rm(probe, { force: true });
  }
}

/** A link, unlike a rename, fails if another process was first. */
async function fileSecret(file: string): Promise<string> {
  const kept = (await readFile(file, 'utf8').catch(unlessMissing))?.trim();
  if (kept) return kept;
  if (kept === '') throw new Error(`${file} is empty: restore it, or remove it to have a new secret made.`);
  const draft = `${file}.${randomUUID()}.tmp`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, newSecret(), { mode: 0o600, flush: true });
    await link(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
  return fileSecret(file);
}
