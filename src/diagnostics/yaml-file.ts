import { readFileSync, statSync } from 'node:fs';
import { Composer, isAlias, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, visit } from 'yaml';
import type { CST, Document, Scalar } from 'yaml';
import { codeOf } from '../errors.js';
import { errorAt, type Diagnostic, type Path, type Position } from './diagnostic.js';
import { explainError, findSlip } from './yaml-mistakes.js';

const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 64;
const MAX_VALUES = 20_000;
const MAX_ALIASES = 1000;

export interface YamlDocument {
  readonly data: unknown;
  /** The place of the key at `path`, or of its nearest ancestor. With `offset`, a place inside its text. */
  locate(path: Path, offset?: number): Position;
  /** For a document that turns out to be wrong: the likely cause, if it is one that the eye misses. */
  findSlip(): Diagnostic | undefined;
}

export interface YamlFile {
  readonly text: string;
  readonly documents: readonly YamlDocument[];
  readonly diagnostics: readonly Diagnostic[];
}

class BadYaml extends Error {
  constructor(
    readonly rule: string,
    message: string,
    readonly fix: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

const overLimit = (message: string, offset = 0): BadYaml =>
  new BadYaml('yaml-limit', message, 'Split or flatten the file.', offset);
const tooDeep = (offset: number): BadYaml => overLimit(`Nesting is past the limit of ${MAX_DEPTH} levels.`, offset);
const tooMany = (offset: number): BadYaml =>
  overLimit(`The document is past the limit of ${MAX_ALIASES} aliases or ${MAX_VALUES} values, once expanded.`, offset);

/** Never throws, and no message quotes the file, which may hold a password. */
export function readYamlFile(file: string): YamlFile {
  const lines = new LineCounter();
  const at = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const documents: YamlDocument[] = [];
  const diagnostics: Diagnostic[] = [];
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (!(error instanceof BadYaml)) throw error;
      diagnostics.push(errorAt(at(error.offset), error.rule, error.message, error.fix));
    }
  };

  let text = '';
  attempt(() => {
    text = readText(file);
    for (const document of new Composer({ merge: true, logLevel: 'silent' }).compose(parseTokens(text, lines))) {
      attempt(() => {
        const data = toData(document, text);
        if (data === null) return;
        documents.push({
          data,
          locate: (path, offset) => at(find(document, text, path, offset)),
          findSlip() {
            const slip = findSlip(document, text);
            return slip && errorAt(at(slip.offset), 'yaml-syntax', slip.message, slip.fix);
          },
        });
      });
    }
  });
  return { text, documents, diagnostics };
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw overLimit(`The file is past the limit of ${MAX_BYTES / 1024} KiB.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replaceAll(/\r\n?/g, '\n');
  } catch (error) {
    if (error instanceof BadYaml) throw error;
    throw codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? new BadYaml('encoding', 'The file is not UTF-8 text.', 'Save it as UTF-8.')
      : new BadYaml('unreadable', `The file cannot be read (${codeOf(error)}).`, 'Check its path and permissions.');
  }
}

/** The parser is fed by hand so that deep nesting is refused before the recursive composer meets it. */
function* parseTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

function toData(document: Document.Parsed, text: string): unknown {
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const { message, fix, offset } = explainError(document, text, syntaxError);
    throw new BadYaml('yaml-syntax', `This is not valid YAML. ${message}`.trim(), fix, offset);
  }
  checkExpansion(document);
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw new BadYaml(
      'yaml-syntax',
      'A "<<" merge needs a mapping.',
      'Merge an alias of a mapping.',
      document.range[0],
    );
  }
}

/** Walks the document as if its aliases were written out, and stops at the first limit. */
function checkExpansion(document: Document.Parsed): void {
  const targets = new Map<unknown, unknown>();
  visit(document, {
    Alias(_key, alias) {
      const offset = alias.range?.[0] ?? 0;
      const target = alias.resolve(document);
      if (!target)
        throw new BadYaml('yaml-syntax', 'This alias has no anchor.', 'Quote text that starts with *.', offset);
      if (targets.set(alias, target).size > MAX_ALIASES) throw tooMany(offset);
    },
  });
  let values = 0;
  const walk = (node: unknown, depth: number): void => {
    if (++values > MAX_VALUES) throw tooMany(document.range[0]);
    if (depth > MAX_DEPTH) throw tooDeep(document.range[0]);
    const target = targets.get(node) ?? node;
    if (isSeq(target)) for (const item of target.items) walk(item, depth + 1);
    if (isMap(target)) for (const pair of target.items) [pair.key, pair.value].forEach((part) => walk(part, depth + 1));
  };
  walk(document.contents, 0);
}

function find(document: Document.Parsed, text: string, path: Path, offset: number | undefined): number {
  let node: unknown = document.contents;
  let found = document.contents?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    const marker = pair?.key ?? item;
    if (!isNode(marker)) return found;
    found = marker.range?.[0] ?? found;
    node = pair?.value ?? item;
  }
  return offset !== undefined && isScalar(node) ? findInScalar(node, text, offset) : found;
}

/** Indentation and folding change only white space, so the other characters are counted off. */
function findInScalar(scalar: Scalar, text: string, offset: number): number {
  const start = scalar.range?.[0] ?? 0;
  const isBlock = scalar.type === 'BLOCK_LITERAL' || scalar.type === 'BLOCK_FOLDED';
  const visible = /\S/g;
  visible.lastIndex = isBlock ? text.indexOf('\n', start) : start + (scalar.type === 'PLAIN' ? 0 : 1);
  const before = String(scalar.value).slice(0, offset).replaceAll(/\s/g, '').length;
  for (let skipped = 0; skipped < before; skipped++) visible.exec(text);
  return visible.exec(text)?.index ?? start;
}
