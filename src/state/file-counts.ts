import { closeSync, mkdirSync, openSync, readdirSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTES_A_DAY, type Quota, type Spent } from './store.js';

interface Count {
  minute: number;
  inMinute: number;
  inDay: number;
}

interface Journal {
  readonly day: number;
  readonly descriptor: number;
  readonly counts: Map<string, Count>;
  position: number;
}

const LINE = /^(\d+) (\d+ \S+);$/gm;

/**
 * A journal for each UTC day, with one appended line a call: `MINUTE USER_ID SLUG;`.
 * The counts are whatever the journal adds up to, so they survive a crash and include the calls of other processes.
 */
export function createFileCounts(folder: string): { take(quota: Quota, minute: number): Spent; close(): void } {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  let journal: Journal | undefined;

  function close(): void {
    if (journal) closeSync(journal.descriptor);
    journal = undefined;
  }

  function take({ userId, slug, perMinute, perDay }: Quota, minute: number): Spent {
    const day = Math.floor(minute / MINUTES_A_DAY);
    if (journal?.day !== day) {
      close();
      journal = openJournal(folder, day);
    }
    catchUp(journal, buffer);
    const key = `${userId} ${slug}`;
    const count = journal.counts.get(key);
    if (count && count.inDay >= perDay) return 'day';
    if (count?.minute === minute && count.inMinute >= perMinute) return 'minute';
    // The leading newline ends a line that a crash left torn.
    writeSync(journal.descriptor, `\n${minute} ${key};\n`);
    return undefined;
  }

  return { take, close };
}

function openJournal(folder: string, day: number): Journal {
  const name = `${new Date(day * MINUTES_A_DAY * 60_000).toISOString().slice(0, 10)}.log`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const older of readdirSync(folder).filter((other) => other < name)) rmSync(join(folder, older), { force: true });
  return { day, descriptor: openSync(join(folder, name), 'a+', 0o600), counts: new Map(), position: 0 };
}

function catchUp(journal: Journal, buffer: Buffer): void {
  let length: number;
  do {
    length = readSync(journal.descriptor, buffer, 0, buffer.length, journal.position);
    const text = buffer.toString('latin1', 0, length);
    const whole = text.lastIndexOf('\n') + 1 || (length === buffer.length ? length : 0);
    journal.position += whole;
    for (const [, stamp, key = ''] of text.slice(0, whole).matchAll(LINE)) {
      const minute = Number(stamp);
      const count = journal.counts.get(key) ?? { minute, inMinute: 0, inDay: 0 };
      count.inMinute = count.minute === minute ? count.inMinute + 1 : 1;
      count.minute = minute;
      count.inDay++;
      journal.counts.set(key, count);
    }
  } while (length === buffer.length);
}
