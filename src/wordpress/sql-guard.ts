import { isKeyword, nameOf, type Token } from './sql-tokens.js';

export interface Objection {
  readonly reason: string;
  readonly offset: number;
}

const REFUSED_KEYWORDS = new Set(['SET', 'INTO', 'UPDATE', 'DELETE', 'LOCK', 'PROCEDURE']);
/** These two are also string functions. */
const WRITES_UNLESS_CALLED = new Set(['INSERT', 'REPLACE']);
const REFUSED_FUNCTIONS =
  /^(LOAD_FILE|SLEEP|BENCHMARK|(GET|RELEASE|IS_FREE|IS_USED)_LOCK|RELEASE_ALL_LOCKS|NEXTVAL|SETVAL|LAST_INSERT_ID|SYS_(EXEC|EVAL)|(MASTER|SOURCE)_\w+_WAIT|WAIT_(FOR|UNTIL)_\w+|SERVICE_\w+_LOCKS)$/i;

/** Why the statement is not a single plain read, or undefined if it is one. */
export function objectionTo(allTokens: readonly Token[]): Objection | undefined {
  const hint = allTokens.find(({ kind, text }) => kind === 'comment' && /^\/\*(M?!|\+)/i.test(text));
  if (hint) return { reason: 'it holds an executable comment or an optimizer hint', offset: hint.offset };
  const tokens = allTokens.filter(({ kind }) => kind !== 'comment');

  const first = tokens.find(({ text }) => text !== '(');
  if (!isKeyword(first, 'SELECT', 'WITH'))
    return { reason: 'it does not start with SELECT or WITH', offset: first?.offset ?? 0 };
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    const reason = refuse(token, tokens[index - 1], tokens[index + 1]);
    if (reason) return { reason, offset: token.offset };
  }
  return undefined;
}

function refuse(token: Token, previous: Token | undefined, next: Token | undefined): string | undefined {
  const { kind, text } = token;
  if (kind === 'unclosed') return 'a quote or a comment is not closed';
  if (kind === 'symbol') {
    if (text === '@') return 'it uses a variable';
    if (text === '\0') return 'it holds a NUL character';
    return text === ';' && next ? 'it holds more than one statement' : undefined;
  }
  if (kind !== 'word' && kind !== 'name') return undefined;

  const isCalled = next?.text === '(';
  if (isCalled && REFUSED_FUNCTIONS.test(nameOf(token))) return `it calls ${nameOf(token).toUpperCase()}`;
  if (kind === 'name') return undefined;
  const word = text.toUpperCase();
  if (word === 'SET' && isKeyword(previous, 'CHARACTER', 'CHAR')) return undefined;
  if (REFUSED_KEYWORDS.has(word) || (WRITES_UNLESS_CALLED.has(word) && !isCalled)) return `it uses ${word}`;
  if (word === 'SHARE' && isKeyword(previous, 'FOR')) return 'it takes a lock';
  return word === 'VALUE' && isKeyword(previous, 'NEXT') ? 'it advances a sequence' : undefined;
}
