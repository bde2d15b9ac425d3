import type { Problem } from '../../diagnostics/diagnostic.js';
import type { JsonObject } from '../../diagnostics/json.js';
import type { Model } from '../../model/model.js';
import type { Fields } from '../../model/scope.js';
import type { Analysis } from '../../query/analysis.js';
import type { Shape } from '../shape.js';

/** A manifest that may be wrong anywhere. A shape is there only if its schema is valid. */
export interface Draft {
  readonly data: JsonObject;
  readonly input?: Shape;
  readonly output?: Shape;
  readonly piiFields: readonly string[];
  readonly non_pii_fields: readonly string[];
  /** The output keys for which it waives a rule on PII. */
  readonly waived: readonly string[];
  /** The config's, and the manifest's own if they are valid. */
  readonly fields: Fields;
  /** With those fields. */
  readonly model: Model;
  /** Of `sql`, if it is one plain read. */
  readonly analysis?: Analysis;
}

export interface Violation extends Problem {
  /** What a `waive` entry must name to silence it. */
  readonly key?: string;
  /** For a rule that is otherwise an error. */
  readonly isWarning?: boolean;
}

export type Rule = (draft: Draft) => Violation[];

export const WARNINGS = [
  'weak-capability',
  'open-output',
  'sql-personal-like',
  'undescribed-input',
  'unbounded-page',
  'unknown-keyword',
  'sql-personal-likely',
  'sql-open-key',
  'sql-unknown-origin',
  'sql-unproved-text',
  'sql-secret-key',
  'sql-unread',
  'personal-copy',
  'mixed-currencies',
  'local-time',
  'fixed-prefix',
  'analytics-table',
  'status-prefix',
];

export const WAIVABLE = [...WARNINGS, 'undeclared-pii', 'sql-personal-column', 'unknown-pii-field'];

/** A waiver of any of these says that its output key holds nothing personal, and so stands for all of them. */
export const PERSONAL_RULES = [
  'undeclared-pii',
  'sql-personal-column',
  'sql-personal-likely',
  'sql-open-key',
  'sql-unknown-origin',
  'sql-unproved-text',
  'personal-copy',
];

export const inSql = (
  { offset }: { offset: number },
  rule: string,
  message: string,
  fix: string,
  key?: string,
): Violation => ({
  rule,
  path: ['sql'],
  offset,
  message,
  fix,
  key,
});
