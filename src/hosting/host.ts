import type { EventEmitter } from 'node:events';
import type { RefusalLog } from '../auth/refusal-log.js';
import type { Library } from '../catalog/library.js';
import type { Config } from '../config/config.js';
import type { AuditLog, LogEntry } from '../state/audit-log.js';
import type { OpenShop } from './shop.js';

/** What the ways of serving need of the process. */
export interface Host {
  /** The shops, the hub and the top-level limits follow the file. The other keys are those of the start. */
  readonly config: () => Config;
  /** In the config's order. */
  readonly shops: () => readonly OpenShop[];
  readonly log: AuditLog;
  /** For requests that reach no shop. */
  readonly refusals: RefusalLog;
  readonly events: EventEmitter<{
    entry: [LogEntry];
    refusal: [reason: string, shop: string | undefined];
    /** A shop or a library that came after the start. */
    opened: [OpenShop];
    library: [Library];
  }>;
}

export interface Serving {
  /** Lets running calls finish. */
  close(): Promise<void>;
}

export async function untilIdle({ shops }: Host): Promise<void> {
  await Promise.all(shops().map(({ pipeline }) => pipeline.idle()));
}
