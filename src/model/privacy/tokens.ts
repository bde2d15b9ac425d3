// A token stands for a value that may not leave the database. Equal values have equal tokens, so counts, groups and
// joins stay right. Every token leaves the server as `[redacted]`.
import { hash } from 'node:crypto';
import { sql, type Sql } from '../../wordpress/sql.js';
import { REDACTED } from './redacted.js';
import type { Scope } from '../scope.js';

const PREFIX = '[redacted:';
const DIGEST_LENGTH = 20;
const TOKEN_LETTERS = 8;

/** Also one that a handler has truncated, URL-encoded, or changed the letter case of. */
const TOKEN = /(?:\[|%5B)redacted(?::|%3A)[\w.]*(?:]|%5D)?/gi;

export const replaceTokensWithMask = (text: string): string =>
  /redacted[:%]/i.test(text) ? text.replaceAll(TOKEN, REDACTED) : text;

const buildDigest = ({ secret }: Scope, value: Sql): Sql =>
  sql`LEFT(SHA2(CONCAT(${secret}, ':', ${value}), 256), ${DIGEST_LENGTH})`;

/** NULL stays NULL. With `isCaseInsensitive`, it starts with a digest that is the same in any letter case. */
export const buildTokenSql = (scope: Scope, value: Sql, isCaseInsensitive = false): Sql =>
  isCaseInsensitive
    ? sql`CONCAT(${PREFIX}, ${buildDigest(scope, sql`LOWER(${value})`)}, '.', ${buildDigest(scope, value)}, ']')`
    : sql`CONCAT(${PREFIX}, ${buildDigest(scope, value)}, ']')`;

/**
 * Returns a function that gives each value of `buildTokenSql`, or of an expression over it, a token for one call.
 * Values that differ only in letter case get tokens that do, so they are equal after the handler's `toLowerCase()`.
 */
export function createTokenizer({ secret }: Scope): (value: unknown) => string | null {
  const groups = new Map<string, { index: number; variants: string[] }>();
  let emptyDigest: string | undefined;
  return (value) => {
    if (value === null) return null;
    const text = String(value as string | number);
    const [, digest = text] = /^\[redacted:(\w+)(?:\.\w+)?]$/.exec(text) ?? [];
    if (digest === (emptyDigest ??= hash('sha256', `${secret}:`).slice(0, DIGEST_LENGTH))) return '';
    const { index, variants } = groups.getOrInsertComputed(digest, () => ({ index: groups.size, variants: [] }));
    const variant = variants.includes(text) ? variants.indexOf(text) : variants.push(text) - 1;
    const letters = Array.from({ length: TOKEN_LETTERS }, (_, bit) => ((variant >> bit) & 1 ? 'X' : 'x'));
    return `${PREFIX}${letters.join('')}${index}]`;
  };
}
