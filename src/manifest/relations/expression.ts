// A column's `sql`, a `where` or a `currency`. Its text goes in, and its lineage and its value over a row come out.
import { didYouMean } from '../../diagnostics/diagnostic.js';
import { baseOf, convertibleIfText } from '../../model/column.js';
import type { LayerValue } from '../../model/layer.js';
import type { Origin } from '../../query/analysis.js';
import { spelt } from '../../query/frame.js';
import { depthsOf, isKeyword, significantTokens, tokenize, type Token } from '../../wordpress/sql-tokens.js';
import { marked, sql, Sql } from '../../wordpress/sql.js';
import { checkIsRead, readAuthorSql, type Surroundings } from './author-sql.js';
import { refuse } from './declaration.js';
import { combined, type Lineage } from './lineage.js';
import type { Place } from './raw-lineage.js';

/** What a name in an expression stands for. */
export interface Named {
  readonly lineage: Lineage;
  readonly value: LayerValue;
  /** The source's column, if it is one. */
  readonly sourceColumn?: string;
}

export interface Names {
  find(name: string, place: Place): Promise<Named | undefined>;
  known(): readonly string[];
}

const AGGREGATES =
  /^(COUNT|SUM|AVG|MIN|MAX|GROUP_CONCAT|BIT_(AND|OR|XOR)|STD(DEV(_POP|_SAMP)?)?|VAR(IANCE|_POP|_SAMP)|JSON_(ARRAY|OBJECT)AGG)$/i;
const CONSTANTS = [
  'NULL',
  'TRUE',
  'FALSE',
  'CURRENT_DATE',
  'CURRENT_TIME',
  'CURRENT_TIMESTAMP',
  'UTC_DATE',
  'UTC_TIMESTAMP',
];

/** Its offset is far before the text's own, so that a space is written after it. */
const madeUp = (text: string, kind: Token['kind'], offset = -100): Token => ({ kind, text, offset });

const isName = (token: Token | undefined): token is Token => token?.kind === 'name' || token?.kind === 'word';

export async function findName(names: Names, place: Place, name: string, offset?: number): Promise<Named> {
  const found = await names.find(name.toLowerCase(), place);
  if (found) return found;
  const known = names.known();
  const fix = `${didYouMean(name, known)} The columns are: ${known.join(', ')}.`.trim();
  return refuse(place.path, 'unknown-column', `There is no column ${name} here.`, fix, offset);
}

/** A sum or a window over the relation's own rows would change with each statement that reads them. */
function checkIsOfOneRow({ path }: Place, tokens: readonly Token[]): void {
  const depths = depthsOf(tokens);
  let subqueryDepth = Infinity;
  for (const [index, token] of tokens.entries()) {
    const depth = depths[index] ?? 0;
    if (depth < subqueryDepth) subqueryDepth = depth > 0 && isKeyword(token, 'SELECT', 'WITH') ? depth : Infinity;
    if (depth < 0 || (depth === 0 && (token.text === ',' || isKeyword(token, 'SELECT'))))
      refuse(
        path,
        'sql-syntax',
        'This is not one expression.',
        'Write one value. A subquery goes in parentheses.',
        token.offset,
      );
    const isAggregate = isKeyword(token, 'OVER') || (AGGREGATES.test(token.text) && tokens[index + 1]?.text === '(');
    if (isAggregate && subqueryDepth === Infinity)
      refuse(
        path,
        'sql-aggregate',
        `An expression is about one row, and ${token.text} is about many.`,
        'Put it in a subquery, or give the relation an "sql" source.',
        token.offset,
      );
  }
}

/** Each `this.NAME` becomes one token, which reads as an unknown value. */
function withoutThis(tokens: readonly Token[]): { tokens: Token[]; named: Map<Token, Token> } {
  const named = new Map<Token, Token>();
  const startsAt = (index: number): boolean =>
    isKeyword(tokens[index], 'THIS') && tokens[index + 1]?.text === '.' && isName(tokens[index + 2]);
  const kept = tokens.flatMap((token, index): Token[] => {
    if (!startsAt(index)) return startsAt(index - 1) || startsAt(index - 2) ? [] : [token];
    const standIn = madeUp('NULL', 'word', token.offset);
    named.set(standIn, tokens[index + 2] as Token);
    return [standIn];
  });
  return { tokens: kept, named };
}

export async function readExpression(around: Surroundings, names: Names, place: Place, text: string): Promise<Named> {
  const select = madeUp('SELECT', 'word');
  checkIsRead(place, [select, ...tokenize(text)]);
  const { tokens, named } = withoutThis(significantTokens(text));
  const [first] = tokens;
  const only = first && tokens.length === 1 ? (named.get(first) ?? first) : undefined;
  if (isName(only) && !isKeyword(only, ...CONSTANTS)) return findName(names, place, spelt(only), only.offset);
  checkIsOfOneRow(place, tokens);

  // With no FROM, each name that no table of a subquery may have is one of the row's.
  const statement = [select, madeUp('(', 'symbol'), ...tokens, madeUp(')', 'symbol', text.length)];
  const author = await readAuthorSql(around, place, statement);
  const { references, result, uses } = author.analysis;
  for (const { token, tables } of references) if (tables.length === 0) named.set(token, token);
  const parts = new Map<Token, Named>();
  for (const [token, name] of named) {
    if (statement[statement.indexOf(token) + 1]?.text === '.')
      refuse(
        place.path,
        'unknown-column',
        `Nothing here is called ${token.text}.`,
        "Write this.NAME for the row's own column.",
        token.offset,
      );
    parts.set(token, await findName(names, place, spelt(name), name.offset));
  }

  const value = result.columns[0]?.value;
  const inSubqueries = (origins: readonly Origin[]): Origin[] => origins.filter(({ token }) => !named.has(token));
  const origins = inSubqueries(value?.origins ?? []);
  const ofValue = author.lineageOf(origins);
  const lineage = combined([author.whole, ofValue, ...[...parts.values()].map((part) => part.lineage)]);
  // A raw column that only picks the rows does not make the value raw, but one that is personal or a cost marks it.
  const { personal, isCost, looksPersonal, looksLikeCost } = author.lineageOf(inSubqueries(uses));
  const isBare = value?.isBare === true && origins.length === 1;
  return {
    lineage: {
      ...combined([lineage, { personal, isCost, looksPersonal, looksLikeCost, size: 0 }]),
      column: isBare && ofValue.column ? { ...ofValue.column, notNull: undefined } : undefined,
      given: (site) => (isBare ? ofValue.given?.(site) : value?.type && baseOf(value.type)),
    },
    async value(row) {
      const values = await Promise.all(
        [...parts.values()].map(async (part) =>
          convertibleIfText(part.lineage.given?.(row.scope.site), await part.value(row)),
        ),
      );
      const replaced = new Map([...parts.keys()].map((token, index) => [token, ` (${values[index]?.text}) `]));
      const written = await author.write(row.scope, { isClear: true, replaced: replaced.set(select, '') });
      const whole = new Sql(written.text, sql`${values}`.marks);
      return tokens.some((token) => isKeyword(token, 'SELECT')) ? marked('subquery', whole) : whole;
    },
  };
}
