// In: a statement's tokens. Out: a spelling of each that the parser knows, which reads the same columns and binds as
// the server does. The server always gets the author's own text.
import { depthsOf, isKeyword, type Token } from '../wordpress/sql-tokens.js';

/** Words that other databases reserve, and the parser with them. */
const FOREIGN_KEYWORDS = new Set(
  `TOP SORT MINUS QUALIFY PIVOT UNPIVOT CLUSTER DISTRIBUTE CONNECT START SAMPLE TABLESAMPLE SETTINGS FORMAT PREWHERE GLOBAL
  EXCLUDE VIEW ARRAY STRUCT MAP PRIOR SEMI ANTI ASOF OPEN FULL APPLY OUTPUT AT ILIKE SIMILAR NOTNULL OPERATOR`.split(
    /\s+/,
  ),
);

const BEFORE_VALUES = 'SELECT DISTINCT WHERE ON AND OR NOT BY HAVING CASE WHEN THEN ELSE BETWEEN INTERVAL'.split(' ');
const CLAUSES = 'SELECT WHERE GROUP HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT VALUES WITH TABLE'.split(' ');
const SELECT_OPTIONS = /^(SQL_((SMALL|BIG|BUFFER)_RESULT|(NO_)?CACHE|CALC_FOUND_ROWS)|HIGH_PRIORITY)$/;
const CHARACTER_SETS = /^_(utf(8|16|32)\w*|latin\d|binary|ascii|ucs2|cp\d+|greek|hebrew)$/i;
/** Columns to the server, and values or types to the parser. */
const MISTAKEN = /^(SESSION_USER|CURRENT_(CATALOG|SCHEMA)|CONNECT_BY_ROOT|TEXT|JSON|UUID|DATETIME|STRING|BYTES)$/;

/** What starts the last part of a call's arguments, which names no column, and what the parser gets in its place. */
const TAILS: Readonly<Record<string, readonly [start: RegExp, spelling: string]>> = {
  CAST: [/^AS$/, 'AS CHAR'],
  CONVERT: [/^(,|USING)$/, ', CHAR'],
  CHAR: [/^USING$/, ''],
  COLUMN_GET: [/^AS$/, ''],
  WEIGHT_STRING: [/^AS$/, ''],
  GROUP_CONCAT: [/^(SEPARATOR|LIMIT)$/, ''],
  JSON_ARRAYAGG: [/^LIMIT$/, ''],
  JSON_VALUE: [/^RETURNING$/, ''],
};

/** What is known at a token of the parentheses that it stands in. A parenthesis stands in itself. */
interface Place {
  readonly open: number;
  /** The word before them. */
  readonly call: string;
  readonly clause: string;
  /** Whether they hold tables, as in `LEFT JOIN (a, b)`. */
  readonly holdsTables: boolean;
  /** Where one of `TAILS` began. */
  readonly tail?: number;
}

const wordOf = (token: Token | undefined): string =>
  token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';

function placesOf(tokens: readonly Token[]): Place[] {
  const enclosing: Place[] = [];
  let place: Place = { open: -1, call: '', clause: '', holdsTables: false };
  return tokens.map((token, index) => {
    const [word, before] = [wordOf(token), wordOf(tokens[index - 1])];
    if (word === '(') {
      const isHint = isKeyword(tokens[index - 2], 'FOR');
      const startsTable = /^(FROM|(STRAIGHT_)?JOIN|,|\()$/.test(before) && place.clause === 'FROM' && !isHint;
      const holdsTables = startsTable && !isKeyword(tokens[index + 1], ...CLAUSES);
      enclosing.push(place);
      place = { open: index, call: before, clause: holdsTables ? 'FROM' : '', holdsTables, tail: place.tail };
    } else if (word === ')') {
      const inner = place;
      place = enclosing.pop() ?? place;
      return { ...inner, tail: place.tail };
    } else if (before !== '.' && before !== 'FOR') {
      if (CLAUSES.includes(word) || (word === 'FROM' && place.clause === 'SELECT')) place = { ...place, clause: word };
      if (place.tail === undefined && TAILS[place.call]?.[0].test(word)) place = { ...place, tail: index };
    }
    return place;
  });
}

/** As in `x'41'` or `_latin1 'a'`. */
function introduces(token: Token | undefined, next: Token | undefined): boolean {
  if (token?.kind !== 'word' || !next) return false;
  const touches = next.kind === 'string' && next.offset === token.offset + token.text.length;
  const isLiteral = next.kind === 'string' || /^(0[xb]\w+|[xb])$/i.test(next.text);
  return (touches && /^[bnx]$/i.test(token.text)) || (isLiteral && CHARACTER_SETS.test(token.text));
}

/** An introducer changes what a string means, `'a' 'b'` is one string, and `\N` is NULL. */
export const isExact = (tokens: readonly Token[], index: number): boolean =>
  !introduces(tokens[index - 1], tokens[index]) &&
  tokens[index + 1]?.kind !== 'string' &&
  tokens[index]?.text !== '\\N';

/** A token in the parser's words. Our tokens say what the text was. */
function respell(tokens: readonly Token[], index: number, { clause }: Place): string {
  const [before, token, after] = [tokens[index - 1], tokens[index] as Token, tokens[index + 1]];
  if (token.kind === 'string') return "''";
  if (token.kind === 'number') return '0';
  if (token.kind === 'input') return ':input';
  if (token.kind === 'symbol') return token.text === '!' && after?.text !== '=' ? '~' : token.text;
  if (token.kind !== 'word') return '`name`';

  const word = token.text.toUpperCase();
  const isCalled = after?.text === '(';
  const isAfterValue = before?.kind !== 'symbol' ? !isKeyword(before, ...BEFORE_VALUES) : before.text === ')';
  if (before?.text === '.' || after?.text === '.') return '`name`';
  if (/^0(X[\dA-F]+|B[01]+)$/.test(word)) return '0';
  if (introduces(token, after)) return '';
  if (/^(UTC_(DATE|TIME|TIMESTAMP)|CURRENT_(USER|ROLE))$/.test(word) && !isCalled) return 'NULL';
  if (/^(YEAR_MONTH|(DAY|HOUR|MINUTE|SECOND)_(HOUR|MINUTE|SECOND|MICROSECOND))$/.test(word)) return 'DAY';
  if (word === 'MOD' && isAfterValue) return '%';
  if (word === 'INTERVAL' && isCalled && ownTokens(tokens, index + 1).some(({ text }) => text === ','))
    return 'GREATEST';
  if (word === 'SOUNDS' && isKeyword(after, 'LIKE')) return '';
  if (/^(BOTH|LEADING|TRAILING)$/.test(word) && isKeyword(after, 'FROM')) return `${word} ''`;
  if (/^(ASC|DESC)$/.test(word) && clause === 'GROUP') return '';
  if (isInCharacterSet(tokens, index)) return '';
  return !/^[A-Z_]\w*$/.test(word) || (FOREIGN_KEYWORDS.has(word) && !isCalled) ? '`name`' : word;
}

/** What the parser would refuse or bind otherwise than the server, as something plainer. Undefined for the rest. */
function simplify(tokens: readonly Token[], index: number, place: Place): string | undefined {
  const [before, word, after] = [wordOf(tokens[index - 1]), wordOf(tokens[index]), wordOf(tokens[index + 1])];
  if (place.tail !== undefined) return place.tail === index ? TAILS[place.call]?.[1] : '';
  if (before === '.' || after === '.') return undefined;
  // All that we conclude from OR holds for XOR too: where it is true, so is one of its sides.
  if (word === 'XOR') return 'OR';
  if (word === '|' || word === '&') return after === word ? (word === '|' ? 'OR' : 'AND') : before === word ? '' : word;
  // The parser's BINARY takes in all that follows it, OR included.
  if (word === 'BINARY' && before !== 'COLLATE' && after !== 'PATH') return '-';
  if (word === 'DISTINCTROW') return 'DISTINCT';
  if (SELECT_OPTIONS.test(word) || (word === 'STRAIGHT_JOIN' && place.clause === 'SELECT')) return '';
  if (MISTAKEN.test(word) && place.clause !== '' && after !== '(') return '`name`';
  if (!place.holdsTables) return undefined;
  if (word === ',' && place.clause === 'FROM') return 'CROSS JOIN';
  if (word !== '(' && word !== ')') return undefined;
  const isOneTable = !ownTokens(tokens, place.open).some(
    (token) => token.text === ',' || isKeyword(token, 'JOIN', 'STRAIGHT_JOIN', ...CLAUSES),
  );
  return isOneTable ? '' : undefined;
}

/** The tokens in the parentheses that open here, and in none of their own. */
function ownTokens(tokens: readonly Token[], open: number): Token[] {
  const rest = tokens.slice(open);
  const depths = depthsOf(rest);
  return rest.slice(0, depths.indexOf(0, 1)).filter((_, index) => depths[index] === 1);
}

/** `CHARACTER SET name` or `CHARSET name` after a type, and `USING name` in `CHAR(…)`. */
function isInCharacterSet(tokens: readonly Token[], index: number): boolean {
  const startsAt = (at: number): number => {
    if (isKeyword(tokens[at], 'CHARACTER') && isKeyword(tokens[at + 1], 'SET')) return 3;
    const isOfChar = isKeyword(tokens[at], 'USING') && tokens[at - 1]?.kind === 'number';
    return (isKeyword(tokens[at], 'CHARSET') || isOfChar) && tokens[at + 2]?.text === ')' ? 2 : 0;
  };
  return [0, 1, 2].some((back) => startsAt(index - back) > back);
}

/** For each token, its spelling word for word, and the one that is read. */
export function spellingsOf(tokens: readonly Token[]): { respelt: string[]; simplified: string[] } {
  const places = placesOf(tokens);
  const respelt = places.map((place, index) => respell(tokens, index, place));
  return { respelt, simplified: places.map((place, index) => simplify(tokens, index, place) ?? respelt[index] ?? '') };
}
