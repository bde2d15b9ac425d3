// A statement's tokens go in. Out comes the parser's tree, with the way back from each node to its token.
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../errors.js';
import { isKeyword, type Token } from '../wordpress/sql-tokens.js';
import { isExact, spellingsOf } from './dialect.js';
import { parserFor, type Parser } from './preparsed.js';
import type { Placed, Query } from './syntax.js';

/** The parser's tree is walked by recursion, and a chain of operators is as deep as it is long. */
const MAX_OPERATORS = 600;

/** V8 would soon optimize the parser's WebAssembly, which takes a second and 100 MB to save less than a millisecond. */
const OPTIMIZE_LATE = '--wasm-tiering-budget=2000000000';

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  setFlagsFromString(OPTIMIZE_LATE);
  const parser = await import('@guanmingchiu/sqlparser-ts');
  await parser.init();
  return (text) => {
    try {
      return (parser.parse(text, 'mysql') as { Query?: Query }[])[0]?.Query;
    } catch (error) {
      return new Error(messageOf(error));
    }
  };
}

export class Unreadable extends Error {
  constructor(
    message: string,
    readonly token?: Token,
  ) {
    super(message);
  }
}

export interface Parsed {
  readonly query: Query;
  readonly tokenOf: (node: Placed) => Token;
  /** Whether a string or number means what its one token says. */
  readonly isExact: (token: Token) => boolean;
  /** Whether the parser takes the statement only once it is simplified. */
  readonly needsSimplifying: () => boolean;
}

interface Line {
  readonly token: Token;
  text: string;
}

/** One token a line, but the signs of one operator, such as <=, must stay together. */
function linesOf(tokens: readonly Token[], spellings: readonly string[]): Line[] {
  const lines: Line[] = [];
  for (const [index, token] of tokens.entries()) {
    const text = spellings[index] ?? '';
    const last = lines.at(-1);
    const continues = last && last.token.offset + last.text.length === token.offset;
    if (continues && /^(<[=><]|<=>|>[=>]|!=|&&|\|\||->>?)$/.test(last.text + text)) last.text += text;
    // The parser gives a quoted alias no position, so each string holds its own line number.
    else lines.push({ token, text: text === "''" ? `'${lines.length + 1}'` : text });
  }
  return lines;
}

const textOf = (lines: readonly Line[]): string => lines.map(({ text }) => text).join('\n');

/** Throws `Unreadable`. The parser is loaded with the first statement, since most commands and shops have none. */
export async function parse(tokens: readonly Token[]): Promise<Parsed> {
  const isOperator = (token: Token): boolean =>
    /^[-+*/%|&^]$/.test(token.text) || isKeyword(token, 'AND', 'OR', 'XOR', 'UNION');
  if (tokens.filter(isOperator).length > MAX_OPERATORS) throw new Unreadable(`it has over ${MAX_OPERATORS} operators`);

  const { respelt, simplified } = spellingsOf(tokens);
  const lines = linesOf(tokens, simplified);
  const tokenAt = (line: number): Token => (lines[line - 1] ?? lines.at(-1))?.token as Token;
  const [text, inFull] = [textOf(lines), textOf(linesOf(tokens, respelt))];
  const treeOf = await parserFor([text, inFull], () => (loading ??= loadParser()));
  const query = treeOf(text);
  if (!query) throw new Unreadable('it is not a SELECT');
  if (query instanceof Error) {
    if (/recursion/.test(query.message)) throw new Unreadable('it is nested too deeply');
    const line = /Line: (\d+)/.exec(query.message)?.[1];
    const token = tokenAt(Number(line ?? lines.length));
    throw new Unreadable(line ? `${token.text.slice(0, 40)} is not expected here` : 'it ends too early', token);
  }
  return {
    query,
    tokenOf({ span, value }) {
      const token = lines[(span.start.line || Number(value)) - 1]?.token;
      if (!token) throw new Unreadable('a name in it cannot be placed');
      return token;
    },
    isExact: (token) => isExact(tokens, tokens.indexOf(token)),
    needsSimplifying: () => inFull !== text && treeOf(inFull) instanceof Error,
  };
}
