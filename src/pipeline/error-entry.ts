import { codeOf } from '../errors.js';
import type { LogEntry } from '../state/audit-log.js';

/** A fault that we describe ourselves, in words that hold no data. Its message may be logged. */
export class ResultError extends Error {
  override readonly name = 'ResultError';

  constructor(
    readonly loggable: string,
    message = loggable,
  ) {
    super(message);
  }
}

export class ResultTooLarge extends ResultError {
  constructor(maxBytes: number) {
    super(`The result is past limits.max_result_bytes (${maxBytes}).`);
  }
}

/** A message can span lines, and can quote data that looks like a frame, so it is cut out first. */
export function framesOf(error: unknown, mapFrame: (frame: string) => string = (frame) => frame): string[] {
  if (!(error instanceof Error) || typeof error.stack !== 'string') return [];
  const at = error.stack.indexOf(error.message);
  const lines = error.stack
    .slice(at === -1 ? 0 : at + error.message.length)
    .split('\n')
    .slice(1);
  const frames = lines.filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line)).map((line) => line.trim());
  const mapped = frames.map(mapFrame);
  const lastOfHandler = mapped.findLastIndex((frame, index) => frame !== frames[index]);
  return lastOfHandler === -1 ? mapped : mapped.slice(0, lastOfHandler + 1);
}

/** Never the message, which can quote data. */
export function errorEntry(error: unknown, fields: object = {}, mapFrame?: (frame: string) => string): LogEntry {
  return {
    level: 'error',
    channel: 'core.mcp.error',
    ...fields,
    class: error instanceof Error ? error.constructor.name : typeof error,
    code: codeOf(error) ?? (error instanceof Error ? codeOf(error.cause) : undefined),
    reason: error instanceof ResultError ? error.loggable : undefined,
    frames: framesOf(error, mapFrame),
  };
}
