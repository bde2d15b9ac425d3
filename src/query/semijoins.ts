// On MySQL, a relation's meta values come from a LATERAL table. Where it runs `IN (SELECT …)` or `EXISTS` as a join, and the value
// is an expression over such a table, it can lose the comparison and keep every row. A statement's analysis goes in, and out come
// the replacements that keep its subqueries from being run so.
import { columnOf } from '../model/relation.js';
import { NO_SEMIJOIN } from '../wordpress/hints.js';
import { isKeyword, type Token } from '../wordpress/sql-tokens.js';
import { relationsIn, type Analysis } from './analysis.js';
import { spelt } from './frame.js';

/** Whether what ends at `end` is the column `id` alone. A stored id is safe, and a join may then start from the subquery. */
function isBareId(tokens: readonly Token[], end: number): boolean {
  const [name, before] = [tokens[end], tokens[tokens[end - 1]?.text === '.' ? end - 3 : end - 1]];
  return name !== undefined && spelt(name).toLowerCase() === 'id' && isKeyword(before, 'WHERE', 'AND', 'ON');
}

export function withoutSemijoins(analysis: Analysis): [Token, string][] {
  const { tokens } = analysis;
  const ids = relationsIn(analysis).flatMap(({ relation }) => (relation && columnOf(relation, 'id')) ?? []);
  const areIdsStored = ids.length > 0 && ids.every(({ notNull }) => notNull);
  return tokens.flatMap((token, index): [Token, string][] => {
    if (!isKeyword(token, 'SELECT') || tokens[index - 1]?.text !== '(') return [];
    if (!isKeyword(tokens[index - 2], 'IN', 'EXISTS', 'ANY', 'SOME')) return [];
    return areIdsStored && isBareId(tokens, index - 3) ? [] : [[token, `SELECT ${NO_SEMIJOIN} `]];
  });
}
