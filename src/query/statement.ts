// An author's statement goes in. Out comes a function that fills in its tables, inputs and row limit for one call.
import { depthsOf, isKeyword, nameOf, type Token } from '../wordpress/sql-tokens.js';
import { identifier, sql, Sql, type SqlValue } from '../wordpress/sql.js';

export interface Bindings {
  readonly table: (name: string) => string;
  readonly inputs: Readonly<Record<string, unknown>>;
  /** Text that stands in for some of the tokens, as a relation's SELECT does for its name. */
  readonly replaced: ReadonlyMap<Token, string>;
}

/** A statement that is ready to be filled in. */
export type Statement = (bindings: Bindings) => Sql;

type Part = (bindings: Bindings) => string;

/** What `IN` takes in place of a list with no items. Unlike NULL, it can be negated. */
const NO_ITEMS = 'SELECT NULL FROM DUAL WHERE FALSE';
/** SQL has no word for "no limit". GROUP_CONCAT takes no larger number. */
const NO_LIMIT = 2 ** 31 - 1;

/** The `(` of the `IN` in whose list this token stands by itself. */
function listAround(tokens: readonly Token[], index: number): number | undefined {
  if (!/^[(,]$/.test(tokens[index - 1]?.text ?? '') || !/^[),]$/.test(tokens[index + 1]?.text ?? '')) return undefined;
  const depths = depthsOf(tokens);
  const open = depths.findLastIndex((depth, at) => at < index && depth < (depths[index] ?? 0));
  return isKeyword(tokens[open - 1], 'IN') && !isKeyword(tokens[open + 1], 'SELECT', 'WITH') ? open : undefined;
}

export const isInList = (tokens: readonly Token[], index: number): boolean => listAround(tokens, index) !== undefined;

/** Whether the token stands where a LIMIT or FETCH has its number of rows. */
function isRowCount(tokens: readonly Token[], index: number): boolean {
  if (isKeyword(tokens[index - 1], 'LIMIT')) return tokens[index + 1]?.text !== ',';
  return (
    isKeyword(tokens[index - 2], 'FETCH') || (tokens[index - 1]?.text === ',' && isKeyword(tokens[index - 3], 'LIMIT'))
  );
}

const isOffset = (tokens: readonly Token[], index: number): boolean => isKeyword(tokens[index - 1], 'OFFSET', 'LIMIT');

function toSqlValue(value: unknown): SqlValue {
  if (Array.isArray(value)) return value.map((item) => (Array.isArray(item) ? JSON.stringify(item) : toSqlValue(item)));
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : ((value ?? null) as SqlValue);
}

/**
 * With `maxRows` it asks for one row past that, which tells `has_more`: the statement's own LIMIT is lowered, or one is
 * added. Wrapped in a subquery, it would lose its ORDER BY.
 */
export function compileStatement(tokens: readonly Token[], maxRows = Infinity): Statement {
  const depths = depthsOf(tokens);
  const rowCountAt = tokens.findLastIndex((_, index) => depths[index] === 0 && isRowCount(tokens, index));
  const given = ({ inputs }: Bindings, token: Token): SqlValue =>
    toSqlValue(Object.hasOwn(inputs, nameOf(token)) ? inputs[nameOf(token)] : undefined);
  const isEmpty = (bindings: Bindings, token: Token | undefined): boolean =>
    token?.kind === 'input' && [given(bindings, token) ?? []].flat().length === 0;

  /** An empty input leaves its list, along with one comma. */
  function listItem(index: number, open: number): Part {
    const token = tokens[index] as Token;
    const isFirstLeft = (bindings: Bindings): boolean =>
      tokens.slice(open + 1, index).every((own) => own.text === ',' || isEmpty(bindings, own));
    return (bindings) => {
      if (!isEmpty(bindings, token)) return sql`${given(bindings, token)}`.text;
      return tokens[index + 1]?.text === ')' && isFirstLeft(bindings) ? NO_ITEMS : '';
    };
  }

  const partOf = (token: Token, index: number): Part => {
    const name = nameOf(token);
    const most = index === rowCountAt ? Math.min(maxRows + 1, NO_LIMIT) : NO_LIMIT;
    const count = (value: unknown): string => String(Math.min(Math.max(Math.trunc(Number(value)) || 0, 0), most));
    if (token.kind === 'table') return ({ table, replaced }) => replaced.get(token) ?? identifier(table(name)).text;
    if (token.kind === 'relation') return ({ replaced }) => replaced.get(token) ?? identifier(name).text;
    if (token.kind === 'number' && index === rowCountAt) return () => count(name);
    if (token.kind !== 'input') return ({ replaced }) => replaced.get(token) ?? token.text;
    if (isRowCount(tokens, index)) return (bindings) => count(given(bindings, token) ?? NO_LIMIT);
    if (isOffset(tokens, index)) return (bindings) => count(given(bindings, token));
    const open = listAround(tokens, index);
    if (open !== undefined) return listItem(index, open);
    return (bindings) => sql`${[given(bindings, token)].flat().slice(0, 1)}`.text;
  };

  const parts = tokens.map(partOf);
  const gaps = tokens.map((token, index) => {
    const previous = tokens[index - 1];
    return previous && (previous.offset + previous.text.length < token.offset || token.kind === 'input') ? ' ' : '';
  });
  // `OFFSET 2 ROWS` goes with FETCH, and not with LIMIT.
  const endsInOffset = isKeyword(tokens.at(-1), 'ROW', 'ROWS') && isKeyword(tokens.at(-3), 'OFFSET');
  const limit = endsInOffset ? ` FETCH FIRST ${maxRows + 1} ROWS ONLY` : ` LIMIT ${maxRows + 1}`;
  const end = rowCountAt === -1 && maxRows < Infinity ? limit : '';

  return (bindings) => {
    const texts = parts.map((part) => part(bindings));
    for (const [index, token] of tokens.entries()) {
      if (token.kind !== 'input' || texts[index] !== '') continue;
      // The comma after it, or for the last item the nearest that is left before it.
      texts[tokens[index + 1]?.text === ',' ? index + 1 : texts.lastIndexOf(',', index)] = '';
    }
    return new Sql(texts.map((text, index) => gaps[index] + text).join('') + end);
  };
}
