// A report's groups and the room that its result has go in. Out come those that fit.
import { REDACTED } from '../../model/privacy/redacted.js';
import type { ReportRow } from './report-row.js';

export interface Placed<First> {
  readonly first: First;
  readonly rows: readonly ReportRow<object>[];
}

/** A name may yet become the mask, which can be longer. */
const bytesOf = (row: ReportRow<object>): number =>
  Buffer.byteLength(JSON.stringify(row)) + 1 + (row.full_name === undefined ? 0 : REDACTED.length);

/** The leading groups whose rows fit in `room` bytes of JSON. */
export function fitted<First>(groups: readonly Placed<First>[], room: number): Map<First, Placed<First>['rows']> {
  const kept = new Map<First, Placed<First>['rows']>();
  let left = room;
  for (const { first, rows } of groups) {
    left -= rows.reduce((sum, row) => sum + bytesOf(row), 0);
    if (left < 0) break;
    kept.set(first, rows);
  }
  return kept;
}
