// One cell from a raw table: its secrets are redacted at once, and a handler's PII is recorded.
import { tryParseJson } from '../diagnostics/json.js';
import { reveals } from '../model/access.js';
import { REDACTED } from '../model/privacy/redacted.js';
import { classifyKey, isPersonName, isSettingsKey, type Classification } from '../model/privacy/classifier.js';
import type { Sensitivity } from '../model/privacy/sensitive-values.js';
import { parseStoredArray, redactStoredSecrets, type SecretScope } from '../model/privacy/stored-secrets.js';
import type { Scope } from '../model/scope.js';

/** The driver gives a BLOB as a Buffer, and JSON as an object. Each keeps its type. */
export function redactSecretsInCell(cell: unknown, scope: SecretScope): unknown {
  if (typeof cell === 'string') return redactStoredSecrets(cell, scope);
  if (typeof cell !== 'object' || cell === null) return cell;
  const text = Buffer.isBuffer(cell) ? cell.toString() : JSON.stringify(cell);
  const redacted = redactStoredSecrets(text, scope);
  if (redacted === text) return cell;
  return Buffer.isBuffer(cell) ? Buffer.from(redacted) : (tryParseJson(redacted) ?? redacted);
}

/** How the cells of one column, or of one meta key, reach a handler. */
export interface CellRule extends Sensitivity {
  /** The handler gets the mask in place of the cell. */
  readonly isRedacted?: boolean;
  readonly secretScope?: SecretScope;
  /** Whether it is secret unless it is an array, whose secrets `secretScope` then covers. */
  readonly mustBeArray?: boolean;
}

/** `names` are the columns or the keys that the value was read under. */
export function toCellRule(
  { access }: Scope,
  { dataClass, cost }: Classification,
  names: readonly string[],
  secretScope: SecretScope | undefined,
): CellRule {
  if (cost && !access.seesCost) return { dataClass: 'non-pii', isRedacted: true };
  if (dataClass !== 'secret') return { dataClass, secretScope, isPersonName: names.some(isPersonName) };
  const isSettings = names.length > 0 && names.every(isSettingsKey);
  return { dataClass: 'unproved', secretScope: isSettings ? 'tokens' : 'all', mustBeArray: true };
}

export function getRuleOfKey(scope: Scope, table: string, key: string): CellRule {
  const classification = classifyKey(table, key, scope.fields);
  const secretScope = classification.dataClass === 'non-pii' ? undefined : table === 'options' ? 'tokens' : 'named';
  return toCellRule(scope, classification, [key], secretScope);
}

/** Returns the cell as the handler may have it, and records it. */
export function guardCell({ access }: Scope, holder: object, name: string, cell: unknown, rule: CellRule): unknown {
  if (cell === null || cell === '') return cell;
  const isArray = (): boolean => typeof cell === 'string' && parseStoredArray(cell) !== undefined;
  if (rule.isRedacted || (rule.mustBeArray && !isArray())) return REDACTED;
  const guarded = rule.secretScope ? redactSecretsInCell(cell, rule.secretScope) : cell;
  if (rule.dataClass !== 'non-pii') reveals(access, name);
  access.readLog?.recordField(holder, name, guarded, rule);
  return guarded;
}
