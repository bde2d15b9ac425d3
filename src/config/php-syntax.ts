// A PHP file's text goes in, and its syntax tree comes out.
import { Engine } from 'php-parser';
import { valueAt } from '../diagnostics/json.js';
import { SetupError } from '../errors.js';
import { unescape } from './php-strings.js';

/** The fields of php-parser's nodes that are read here. Its own typings do not tell the kinds apart. */
export interface Node {
  readonly kind: string;
  readonly loc: { readonly start: { readonly line: number } };
  readonly type: string;
  readonly operator: string;
  readonly name: string | Node;
  readonly value: string | boolean | Node | Node[];
  readonly [child: string]: unknown;
}

export const child = (node: Node, key: string): Node => node[key] as Node;
export const children = (node: Node, key: string): Node[] => (node[key] ?? []) as Node[];
export const nameOf = (node: Node): string => (typeof node.name === 'string' ? node.name.replace(/^\\/, '') : '');
/** Without its namespace, and in lower case, as PHP compares the names of functions and classes. */
export const lastNameOf = (node: Node): string => nameOf(node).replace(/.*\\/, '').toLowerCase();

export function parse(source: string, file: string): Node {
  try {
    const engine = new Engine({ ast: { withPositions: true }, lexer: { short_tags: true } });
    Object.assign(engine.parser, { resolve_special_chars: unescape });
    return engine.parseCode(source, file) as unknown as Node;
  } catch (error) {
    // The parser's own message quotes the source, which holds passwords.
    throw new SetupError(`${file}:${Number(valueAt(error, ['lineNumber']) ?? 1)} is not valid PHP.`);
  }
}
