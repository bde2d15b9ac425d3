export interface Token {
  /** `name` is a backquoted identifier. `input` is `:name`, `table` is `{{name}}` and `relation` is `{{namespace.name}}`. */
  readonly kind:
    'word' | 'name' | 'string' | 'number' | 'input' | 'table' | 'relation' | 'symbol' | 'comment' | 'unclosed';
  readonly text: string;
  readonly offset: number;
}

const WORD = /[\w$\u0080-\uffff]+/y;
// The server ends a number where its digits end, so `1.0INTO` and `1e1INTO` hide a keyword.
const NUMBER = /(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+|\d+(?![\w$\u0080-\uffff])/iy;
const INPUT = /:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*/y;
const TABLE = /\{\{ *\w+ *\}\}/y;
const RELATION = /\{\{ *[\w-]+\.[\w.-]* *\}\}/y;

/** Splits a statement as the server does with backslash escapes on and ANSI_QUOTES off. White space is left out. */
export function tokenize(statement: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < statement.length) {
    const code = statement.charCodeAt(offset);
    if (code === 32 || (code >= 9 && code <= 13)) {
      offset++;
      continue;
    }
    const token = readToken(statement, offset);
    tokens.push(token);
    offset += token.text.length;
  }
  return tokens;
}

/** An `end` of -1 is one that was not found. */
const cut = (kind: Token['kind'], statement: string, offset: number, end: number): Token =>
  end === -1
    ? { kind: 'unclosed', text: statement.slice(offset), offset }
    : { kind, text: statement.slice(offset, end), offset };

function match(kind: Token['kind'], statement: string, offset: number, pattern: RegExp): Token | undefined {
  pattern.lastIndex = offset;
  return pattern.test(statement) ? cut(kind, statement, offset, pattern.lastIndex) : undefined;
}

function lineComment(statement: string, offset: number): Token {
  const end = statement.indexOf('\n', offset);
  return cut('comment', statement, offset, end === -1 ? statement.length : end);
}

function blockComment(statement: string, offset: number): Token {
  const end = statement.indexOf('*/', offset + 2);
  return cut('comment', statement, offset, end === -1 ? -1 : end + 2);
}

const readToken = (statement: string, offset: number): Token =>
  readMoreThanSymbol(statement, offset) ?? cut('symbol', statement, offset, offset + 1);

/** Every statement passes through here, so a token's first character picks the one or two patterns that are tried. */
function readMoreThanSymbol(statement: string, offset: number): Token | undefined {
  const first = statement[offset] as string;
  switch (first) {
    case '(':
    case ')':
    case ',':
    case '=':
      return undefined;
    case "'":
    case '"':
      return cut('string', statement, offset, endOfQuoted(statement, offset));
    case '`':
      return cut('name', statement, offset, endOfQuoted(statement, offset));
    case '/':
      return statement[offset + 1] === '*' ? blockComment(statement, offset) : undefined;
    case '#':
      return lineComment(statement, offset);
    case '-':
      return statement[offset + 1] === '-' && isSpaceOrControl(statement.charCodeAt(offset + 2))
        ? lineComment(statement, offset)
        : undefined;
    case '\\':
      // `\N` is NULL to MariaDB, and a keyword may follow it with no space.
      return statement[offset + 1] === 'N' ? cut('number', statement, offset, offset + 2) : undefined;
    case ':':
      return match('input', statement, offset, INPUT);
    case '{':
      return match('table', statement, offset, TABLE) ?? match('relation', statement, offset, RELATION);
    default:
      return (
        (first <= '9' ? match('number', statement, offset, NUMBER) : undefined) ??
        match('word', statement, offset, WORD)
      );
  }
}

const isSpaceOrControl = (code: number): boolean => Number.isNaN(code) || code <= 32 || code === 127;

function endOfQuoted(statement: string, start: number): number {
  const quote = statement[start];
  for (let index = start + 1; index < statement.length; index++) {
    const character = statement[index];
    if (character === '\\' && quote !== '`') index++;
    else if (character === quote && statement[index + 1] === quote) index++;
    else if (character === quote) return index + 1;
  }
  return -1;
}

export const isKeyword = (token: Token | undefined, ...keywords: string[]): boolean =>
  token?.kind === 'word' && keywords.includes(token.text.toUpperCase());

/** What a token names, without its quotes or marks. */
export function nameOf({ kind, text }: Token): string {
  if (kind === 'name' || kind === 'string') return text.slice(1, -1);
  if (kind === 'table') return text.slice(2, -2).trim();
  if (kind === 'relation') return text.slice(2, -2).trim().split('.')[1] ?? '';
  return kind === 'input' ? text.slice(1) : text;
}

/** With its namespace. `nameOf` gives it without, which is its alias in a statement. */
export const relationNameOf = ({ text }: Token): string => text.slice(2, -2).trim().split('.', 2).join('.');

const ESCAPED: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

/** The text that a string token stands for. */
export function textOfString({ text }: Token): string {
  const quote = text.charAt(0);
  return text
    .slice(1, -1)
    .replaceAll(new RegExp(`\\\\(.)|${quote}${quote}`, 'gs'), (_, escaped = quote) => ESCAPED[escaped] ?? escaped);
}

/** Without comments and the closing semicolon. */
export function significantTokens(text: string): Token[] {
  const tokens = tokenize(text).filter(({ kind }) => kind !== 'comment');
  return tokens.at(-1)?.text === ';' ? tokens.slice(0, -1) : tokens;
}

/** How many parentheses are open around each token. A parenthesis itself counts as outside. */
export function depthsOf(tokens: readonly Token[]): number[] {
  let depth = 0;
  return tokens.map(({ text }) => (text === '(' ? depth++ : text === ')' ? --depth : depth));
}

/** The statement with another text in the place of each token for which `replace` gives one. */
export const replaceTokens = (statement: string, replace: (token: Token) => string | undefined): string =>
  tokenize(statement).reduceRight((whole, token) => {
    const text = replace(token);
    return text === undefined
      ? whole
      : whole.slice(0, token.offset) + text + whole.slice(token.offset + token.text.length);
  }, statement);
