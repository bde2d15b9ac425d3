// Plugins store credentials among their settings, in a PHP-serialized or JSON array under any name.
import { tryParseJson } from '../../diagnostics/json.js';
import { maybeUnserialize, serialize } from '../../wordpress/php-serialized.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';
import { REDACTED } from './redacted.js';
import { isPossibleSecretName, isSecretEntryName, isSecretName } from './classifier.js';
import { containsToken, redactSecretShapes } from './content.js';
import { STORE_CREDIT_TYPES } from './names.js';

/**
 * Which values of an array are secret. `named`: those whose entry name says so. `tokens`: also any that looks like a
 * token, for an option. `all`: every string, for an array that is a secret as a whole.
 */
export type SecretScope = 'named' | 'tokens' | 'all';

const MAX_DEPTH = 64;
/** A setting such as `require_password: yes` is no secret. */
const FLAG = /^(yes|no|on|off|true|false|\d{0,3})$/i;
/** The name of an entry that has a text, in either format, at any depth of quoting. */
const ENTRY_NAME = /"([\w -]{1,64})\\*"(?:;s:\d+:|\s*:\s*)\\*"(?!\\*"|\[redacted])/g;
/** A coupon line's `coupon_info` or `coupon_data` holds the code beside the coupon's type. */
const STORE_CREDIT_LINE = new RegExp(`^(\\[\\d+,"|a:\\d+:\\{s:2:"id").*"(${STORE_CREDIT_TYPES.join('|')})"`, 's');

/** ACF's field keys look random, and are no secret. */
const isToken = (text: string): boolean => !/\s|^(field|group|layout)_/.test(text) && containsToken(text);

function isSecretEntry(name: string, text: string, scope: SecretScope): boolean {
  if (FLAG.test(text)) return false;
  return scope === 'all' || ((scope === 'tokens' || isPossibleSecretName(name)) && isToken(text));
}

function redactEntry(name: string, value: unknown, outerScope: SecretScope, depth: number): unknown {
  const scope = isSecretEntryName(name) || isSecretName(name) ? 'all' : outerScope;
  if (typeof value === 'number') return scope !== outerScope && !FLAG.test(String(value)) ? REDACTED : value;
  if (typeof value === 'string') {
    if (isArrayText(value) && depth < MAX_DEPTH) return redactArrayText(value, scope, depth + 1);
    return isSecretEntry(name, value, scope) ? REDACTED : redactSecretShapes(value);
  }
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) return REDACTED;
  const entries = value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value);
  const redacted = entries.map(([key, child], index): [string, unknown] => [
    // WordPress keys `session_tokens` by the tokens' hashes.
    scope === 'all' && isToken(key) ? `${REDACTED} ${index + 1}` : key,
    redactEntry(key, child, scope, depth + 1),
  ]);
  if (redacted.every(([key, child], index) => key === entries[index]?.[0] && child === entries[index][1])) return value;
  if (Array.isArray(value)) return redacted.map(([, child]) => child);
  return value instanceof Map ? new Map(redacted) : Object.fromEntries(redacted);
}

const isArrayText = (text: string): boolean => /^\s*([aOs]:\d+:|[[{]\s*["[{\d])/.test(text);

const isJson = (text: string): boolean => /^\s*[[{]/.test(text);

/** For an array that cannot be parsed, as after `LEFT()`, `GROUP_CONCAT()` or a careless search and replace. */
function redactFragment(text: string, scope: SecretScope): string {
  const hasSecretEntry =
    text.includes('"') && text.matchAll(ENTRY_NAME).some(([, name = '']) => isSecretEntryName(name));
  return scope === 'all' || hasSecretEntry ? REDACTED : redactSecretShapes(text);
}

/** The data of a PHP-serialized or JSON array. Undefined for any other text, and for one that is damaged. */
export function parseStoredArray(text: string): unknown {
  if (!isArrayText(text)) return undefined;
  if (isJson(text)) return tryParseJson(text);
  const data = maybeUnserialize(text);
  // PHP's parser ignores what follows the first value, as the other rows of a GROUP_CONCAT do.
  return data === false || data === text || /[;}][^;}"]{1,3}[aO]:\d+:[{"]/.test(text) ? undefined : data;
}

function redactArrayText(text: string, scope: SecretScope, depth: number): string {
  if (STORE_CREDIT_LINE.test(text)) return REDACTED;
  const data = parseStoredArray(text);
  if (data === undefined) return redactFragment(text, scope);
  const redacted = redactEntry('', data, scope, depth);
  if (redacted === data) return text;
  return isJson(text) ? JSON.stringify(redacted) : serialize(redacted);
}

/** A stored text with the secrets in it redacted. An array keeps its format and its other entries. */
export function redactStoredSecrets(text: string, scope: SecretScope = 'named'): string {
  if (isArrayText(text)) return redactArrayText(text, scope, 0);
  return scope === 'tokens' && isToken(text) ? REDACTED : redactFragment(text, scope);
}

const SQL_ENTRY_SUFFIXES =
  `password pass pwd passphrase secret token salt signature credential apikey api_key secret_key private_key
  access_key license_key`.split(/\s+/);

/** Whether a stored array has a secret entry. It is not a REGEXP, which MySQL abandons in a long text. */
export function hasSecretEntry(value: Sql): Sql {
  const containsAny = (parts: readonly string[]): Sql => anyOf(parts.map((part) => sql`${value} LIKE ${`%${part}%`}`));
  const listEntries = (separator: string): string[] => SQL_ENTRY_SUFFIXES.map((name) => name + separator);
  const creditTypes = STORE_CREDIT_TYPES.map((type) => `"${type}"`);
  return sql`CASE WHEN LEFT(${value}, 2) IN ('a:', 'O:', 's:') THEN ${containsAny([...listEntries('";s:'), ...creditTypes.map((type) => `"discount_type";s:%:${type}`)])}
    WHEN LEFT(${value}, 2) IN ('{"', '[{') THEN ${containsAny(listEntries('":'))}
    WHEN LEFT(${value}, 1) = '[' THEN ${containsAny(creditTypes.map((type) => `",${type},`))} END`;
}
