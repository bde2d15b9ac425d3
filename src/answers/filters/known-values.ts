// What the filters share to tell a value that the shop has had from a slip of the pen.
import { AbilityError } from '../../errors.js';
import type { Scope } from '../../model/scope.js';
import { invalidChoice } from '../../model/values.js';
import { allOf, anyOf, sql, type Sql } from '../../wordpress/sql.js';
import type { Match } from './filter.js';

const MAX_CHOICES = 500;

export const findsAny = async (scope: Scope, select: Sql): Promise<boolean> =>
  (await scope.rows(sql`${select} LIMIT 1`)).length > 0;

/** `inUse` is a SELECT of `value`. */
export const isAmong = (scope: Scope, inUse: Sql, spellings: readonly (string | Sql)[]): Promise<boolean> =>
  findsAny(scope, sql`SELECT 1 FROM (${inUse}) used WHERE value IN (${spellings})`);

/** Lists the values of such a SELECT, and suggests the nearest. */
export async function refusalAmong(
  scope: Scope,
  name: string,
  typed: string,
  inUse: Sql,
  holder = 'order',
): Promise<AbilityError> {
  const found = await scope.rows<{ value: string }>(
    sql`SELECT DISTINCT value FROM (${inUse}) used WHERE value IS NOT NULL ORDER BY value LIMIT ${MAX_CHOICES}`,
  );
  return invalidChoice(
    `No ${holder} has that ${name}, so it`,
    found.map(({ value }) => value),
    typed,
  );
}

/** False where the answer is a refusal of the input. */
export async function unlessRefused(ask: () => Promise<boolean>): Promise<boolean> {
  try {
    return await ask();
  } catch (error) {
    if (error instanceof AbilityError && error.code === 'invalid_input') return false;
    throw error;
  }
}

export function idsIn(name: string, values: readonly string[], least = 1): number[] {
  if (values.some((value) => !/^\d{1,15}$/.test(value) || Number(value) < least))
    throw new AbilityError(
      'invalid_input',
      `${name} must be a whole number from ${least}, or several, comma-separated.`,
    );
  return values.map(Number);
}

export function pairIn(filterName: string, example: string, typed: string): [name: string, value: string] {
  const [, name, value] = /^(.+?):(.+)$/s.exec(typed) ?? [];
  if (name === undefined || value === undefined)
    throw new AbilityError('invalid_input', `${filterName} must be a name and a value, such as ${example}.`);
  return [name.trim(), value.trim()];
}

/** Each name of these pairs, with its values. */
export const valuesByName = (pairs: readonly (readonly [string, string])[]): [string, string[]][] =>
  [...Map.groupBy(pairs, ([name]) => name.toLowerCase()).values()].map((own) => [
    own[0]?.[0] ?? '',
    own.map(([, value]) => value),
  ]);

export const matching = (match: Match, tests: readonly Sql[]): Sql =>
  match === 'any' ? anyOf(tests) : allOf(...tests);
