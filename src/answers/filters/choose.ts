// A call's filter arguments go in, each a text such as "DE,AT" or "!cod". Out come their conditions, and a check of their values.
import { AbilityError } from '../../errors.js';
import type { ModelScope } from '../../model/model.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Condition, Filter, Match } from './filter.js';
import { FILTERS, type FilterName } from './table.js';

const MAX_VALUES = 100;

/** Each takes several values, comma-separated, and a leading `!` for "none of these". */
export type FilterInput<Name extends FilterName> = { readonly [Key in Name]?: string | number } & {
  /** Whether all of the filters of whole orders must hold, or any one. Default: all. */
  readonly match?: Match;
};

export interface ChosenFilter extends Condition {
  readonly name: string;
  /** Whether it is one value that every match has, so that any match shows that the shop has had it. */
  readonly isProvedByMatch: boolean;
  /** The refusal for a value that the shop has never had. */
  findUnknown(): Promise<AbilityError | undefined>;
}

/** In "size:small,large,colour:blue", a value with no name has the name before it. */
function withNames(items: readonly string[]): string[] {
  let name = '';
  return items.map((item) => {
    const own = /^[\p{L}_][^:]*:/u.exec(item)?.[0];
    name = own ?? (name || item.slice(0, item.indexOf(':') + 1));
    return item.startsWith(name) ? item : name + item;
  });
}

/** A value that exists as it was sent is never split. */
async function parse(
  scope: ModelScope,
  { takes, has }: Filter,
  typed: string,
): Promise<{ values: string[]; isNegated: boolean }> {
  const exists = async (text: string): Promise<boolean> => takes !== undefined && (await has?.(scope, text)) === true;
  const negation = takes === 'pairs' ? /^!|(?<=^[^:,]+:)!/ : /^!/;
  const isNegated = negation.test(typed) && !(await exists(typed));
  const text = isNegated ? typed.replace(negation, '').trim() : typed;
  if (!text.includes(',') || (await exists(text))) return { values: text === '' ? [] : [text], isNegated };
  const items = text.split(',').flatMap((item) => (isNegated ? item.trim().replace(/^!/, '') : item.trim()) || []);
  return { values: [...new Set(takes === 'pairs' ? withNames(items) : items)], isNegated };
}

/** What has no value at all has none of those that were named. */
function negated({ ofOrder, ofEntry, ofLine, ofProduct }: Condition): Condition {
  const not = (test: Sql): Sql => sql`((${test}) IS NOT TRUE)`;
  return {
    ofOrder: ofOrder && ((o) => not(ofOrder(o))),
    ofLine: ofLine && ((line) => not(ofLine(line))),
    ofProduct: ofProduct && ((id) => not(ofProduct(id))),
    ofEntry:
      ofEntry &&
      ((ledger) => {
        const { join, where } = ofEntry(ledger);
        return { join, where: not(where) };
      }),
  };
}

/** `shape` may change the condition before it is negated. */
export async function chooseFilter(
  scope: ModelScope,
  [name, filter]: readonly [string, Filter],
  typed: string,
  match: Match = 'all',
  shape = (condition: Condition): Condition => condition,
): Promise<ChosenFilter> {
  const { values, isNegated } = await parse(scope, filter, typed.trim());
  if (values.length === 0 || values.length > MAX_VALUES)
    throw new AbilityError('invalid_input', `${name} takes from 1 to ${MAX_VALUES} values, comma-separated.`);
  const condition = shape(await filter.condition(scope, values, isNegated ? 'any' : match));
  const { has, refusal, allowsUnused } = filter;
  return {
    ...(isNegated ? negated(condition) : condition),
    name,
    isProvedByMatch: allowsUnused ?? (values.length === 1 && !isNegated && match === 'all'),
    async findUnknown() {
      if (!has || !refusal) return undefined;
      const unknown = [];
      for (const value of values) if (!(await has(scope, value))) unknown.push(value);
      const isExcused = allowsUnused && (isNegated || unknown.length < values.length);
      return unknown[0] === undefined || isExcused ? undefined : refusal(scope, unknown[0]);
    },
  };
}

export function chooseFilters(
  scope: ModelScope,
  input: FilterInput<FilterName>,
  shape?: (condition: Condition) => Condition,
): Promise<ChosenFilter[]> {
  return Promise.all(
    Object.entries<Filter>(FILTERS).flatMap((entry) => {
      const typed = input[entry[0] as FilterName];
      return typed === undefined ? [] : chooseFilter(scope, entry, String(typed), input.match, shape);
    }),
  );
}

/** The first value that the shop has never had. Looking can be slow, so a value is passed over where a match has proved it. */
export async function findUnknownValue(
  filters: readonly ChosenFilter[],
  hasMatches: boolean,
): Promise<AbilityError | undefined> {
  for (const filter of filters) {
    const refusal = hasMatches && filter.isProvedByMatch ? undefined : await filter.findUnknown();
    if (refusal) return refusal;
  }
  return undefined;
}
