import {
  endOfLog,
  entryIn,
  isOfShop,
  readLogBackward,
  type LogCursor,
  type LoggedEntry,
} from '../state/audit-reader.js';
import type { Counts } from './api.js';

const MINUTES = 30;

const kindOf = ({ channel, outcome }: LoggedEntry): string | undefined =>
  channel === 'core.mcp.execute' ? String(outcome) : channel === 'core.mcp.pii_unmask' ? 'unmasked' : undefined;

/** Counts from the log, since other processes write to it too. Each line is read once, however often this is asked. */
export function createCounts(stateDir: string, shop: string | undefined): () => Promise<Counts> {
  const bySecond = new Map<number, Map<string, number>>();
  let counted: LogCursor = new Map();
  let running: Promise<Counts> | undefined;

  async function catchUp(since: number): Promise<void> {
    const end = await endOfLog(stateDir);
    for await (const { lines } of readLogBackward(stateDir, counted, end)) {
      const entries = lines.flatMap(({ text }) => entryIn(text) ?? []);
      let isRecent = entries.length === 0;
      for (const entry of entries) {
        const [second, kind] = [Math.floor(Date.parse(entry.time) / 1000), kindOf(entry)];
        if (!(second > since)) continue;
        isRecent = true;
        const kinds = bySecond.get(second) ?? new Map<string, number>();
        if (kind && isOfShop(entry, shop)) bySecond.set(second, kinds.set(kind, (kinds.get(kind) ?? 0) + 1));
      }
      // Writers' lines are not in strict order, so one old entry is not yet the end.
      if (!isRecent) break;
    }
    counted = end;
  }

  async function count(): Promise<Counts> {
    const now = Math.floor(Date.now() / 1000);
    await catchUp(now - MINUTES * 60).catch((error: unknown) => {
      // What was counted of a broken read would be counted twice.
      bySecond.clear();
      counted = new Map();
      throw error;
    });
    const minutes = Array.from({ length: MINUTES }, (): Record<string, number> => ({}));
    for (const [second, kinds] of bySecond) {
      const minute = minutes[MINUTES - 1 - Math.max(Math.floor((now - second) / 60), 0)];
      if (!minute) bySecond.delete(second);
      else for (const [kind, calls] of kinds) minute[kind] = (minute[kind] ?? 0) + calls;
    }
    return { minutes };
  }

  return () => (running ??= count().finally(() => (running = undefined)));
}
