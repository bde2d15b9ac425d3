import { join } from 'node:path';
import type { Settings } from '../config/config.js';
import { UnavailableError } from '../errors.js';
import type { AuditLog } from './audit-log.js';
import { adviceOnDisk, checkDisk, createFileStore } from './file-store.js';
import type { Store, Stores } from './store.js';

export async function openStores({ redis_url: url, state_dir: folder }: Settings): Promise<Stores> {
  if (url) return (await import('./redis-store.js')).connectRedis(url);
  return {
    of: (shop, reports) => createFileStore(shop === undefined ? folder : join(folder, 'shops', shop), reports),
    close: () => {},
  };
}

/** Rejects unless a call could be counted and logged. The log is on disk with Redis too. */
export async function checkState(settings: Settings, store: Store, log: AuditLog, site: string): Promise<void> {
  await store.check(site);
  try {
    if (settings.redis_url) await checkDisk(settings.state_dir);
    await log.check();
  } catch (cause) {
    throw new UnavailableError('The audit log is unavailable.', adviceOnDisk(settings.state_dir, cause), { cause });
  }
}
