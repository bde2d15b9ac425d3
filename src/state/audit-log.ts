import { appendFileSync, closeSync, fstatSync, openSync, readdirSync } from 'node:fs';
import { readSync, renameSync, rmSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../config/config.js';
import { codeOf } from '../errors.js';
import { ensureStateDirectory } from './state-directory.js';

export const CHANNELS = [
  'core.mcp.execute',
  'core.mcp.pii_unmask',
  'core.mcp.transport',
  'core.mcp.error',
  'core.mcp.register',
] as const;

export interface LogEntry {
  readonly level: 'info' | 'warn' | 'error';
  readonly channel: (typeof CHANNELS)[number];
  readonly [field: string]: unknown;
}

export interface AuditLog {
  /** Resolves once the operating system has the entries, and rejects if they could not be written. */
  write(...entries: LogEntry[]): Promise<void>;
  /** For entries that guard no data: a failure goes to stderr. */
  note(entry: LogEntry): void;
  /** Writes what is waiting, now. */
  flush(): void;
  /** Rejects unless the log can be written now. After a failure, its own line is the proof. */
  check(): Promise<void>;
}

const DAY_MS = 86_400_000;
const NEWLINE = 10;

export const currentLogFile = (stateDir: string): string => join(stateDir, 'audit.jsonl');

/** Oldest first. */
export function rotatedLogFiles(stateDir: string): string[] {
  const names = readdirSync(stateDir).filter((name) => /^audit-.+\.jsonl$/.test(name));
  return names.toSorted().map((name) => join(stateDir, name));
}

const lineOf = (entry: LogEntry, time: string): string => `${JSON.stringify({ time, ...entry })}\n`;

/** Marks the gap that lost entries have left. */
const resumedAfter = (failure: unknown): LogEntry => ({
  level: 'warn',
  channel: 'core.mcp.transport',
  event: 'log_resumed',
  code: codeOf(failure),
});

/** Entries of one turn of the event loop go out in one append, which keeps lines whole beside other processes. */
export function createAuditLog(
  stateDir: string,
  settings: Settings['audit'],
  echo?: (lines: string) => void,
): AuditLog {
  let lines = '';
  let batch: { promise: Promise<void>; flush: () => void } | undefined;
  let rotations = 0;
  let failure: unknown;
  let hasAppended = false;

  function append(text: string): void {
    const descriptor = openLog(stateDir);
    try {
      const stats = fstatSync(descriptor);
      // Whatever else writes to `state_dir` also logs, so this is where an older or a recreated one gets its .gitignore.
      if (!hasAppended || stats.size === 0) ensureStateDirectory(stateDir);
      hasAppended = true;
      if (isDue(stats, settings.max_file_bytes) && rotate(stateDir, settings.keep_days, rotations++))
        return append(text);
      appendFileSync(descriptor, endsInTornLine(descriptor, stats.size) ? `\n${text}` : text);
    } finally {
      closeSync(descriptor);
    }
  }

  function startBatch(): NonNullable<typeof batch> {
    let flush = (): void => {};
    const promise = new Promise<void>((resolve, reject) => {
      const scheduled = setImmediate(() => flush());
      flush = () => {
        clearImmediate(scheduled);
        const text = lines;
        lines = '';
        batch = undefined;
        try {
          const whole = failure ? lineOf(resumedAfter(failure), new Date().toISOString()) + text : text;
          append(whole);
          echo?.(whole);
          failure = undefined;
          resolve();
        } catch (error) {
          failure = error;
          reject(error);
        }
      };
    });
    return { promise, flush };
  }

  function write(...entries: LogEntry[]): Promise<void> {
    const time = new Date().toISOString();
    for (const entry of entries) lines += lineOf(entry, time);
    batch ??= startBatch();
    return batch.promise;
  }

  return {
    write,
    note(entry) {
      write(entry).catch((error: unknown) => console.error(`The audit log cannot be written (${codeOf(error)}).`));
    },
    flush: () => batch?.flush(),
    check: async () => (failure ? write() : closeSync(openLog(stateDir))),
  };
}

/** The same log, with each entry passed through `change` first. */
export const throughLog = (log: AuditLog, change: (entry: LogEntry) => LogEntry): AuditLog => ({
  ...log,
  write: (...entries) => log.write(...entries.map(change)),
  note: (entry) => log.note(change(entry)),
});

/** Opened for each batch, since another process may have rotated the file, or an operator removed it. */
function openLog(stateDir: string): number {
  try {
    return openSync(currentLogFile(stateDir), 'a+', 0o600);
  } catch {
    ensureStateDirectory(stateDir);
    return openSync(currentLogFile(stateDir), 'a+', 0o600);
  }
}

/** A new UTC day also starts a new file, or a quiet site would keep its entries for ever. */
function isDue({ size, mtimeMs }: Stats, maxBytes: number): boolean {
  return size >= maxBytes || (size > 0 && Math.floor(mtimeMs / DAY_MS) < Math.floor(Date.now() / DAY_MS));
}

function rotate(stateDir: string, keepDays: number, sequence: number): boolean {
  const stamp = new Date().toISOString().replaceAll(/[:.]/g, '-');
  const name = `audit-${stamp}-${process.pid}-${String(sequence).padStart(6, '0')}.jsonl`;
  try {
    renameSync(currentLogFile(stateDir), join(stateDir, name));
  } catch (error) {
    // Another process rotated it first; the open file is then the rotated one, and still part of the log.
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
  for (const file of rotatedLogFiles(stateDir)) {
    const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (modified < Date.now() - keepDays * DAY_MS) rmSync(file, { force: true });
  }
  return true;
}

function endsInTornLine(descriptor: number, size: number): boolean {
  const last = Buffer.alloc(1, NEWLINE);
  if (size > 0) readSync(descriptor, last, 0, 1, size - 1);
  return last[0] !== NEWLINE;
}
