import type { AuditLog } from '../state/audit-log.js';

const WINDOW_MS = 60_000;

export interface RefusalLog {
  record(reason: string): void;
  close(): void;
}

/** The first refusal is logged at once. Those that follow are counted, and logged as one line a minute. */
export function createRefusalLog(log: AuditLog, onEach?: (reason: string) => void): RefusalLog {
  const reasons = new Map<string, number>();
  let window: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(window);
    window = undefined;
    if (reasons.size === 0) return;
    const count = [...reasons.values()].reduce((sum, one) => sum + one);
    log.note({
      level: 'warn',
      channel: 'core.mcp.transport',
      event: 'sign_in_refused',
      count,
      reasons: Object.fromEntries(reasons),
    });
    reasons.clear();
    window = setTimeout(flush, WINDOW_MS).unref();
  }

  return {
    record(reason) {
      onEach?.(reason);
      reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
      if (!window) flush();
    },
    close: flush,
  };
}
