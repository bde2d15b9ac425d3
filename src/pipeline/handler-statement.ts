// Prepares a statement that a handler built. Its compared literals become inputs, so that the statements of all its
// calls share one analysis.
import { LRUCache } from 'lru-cache';
import type { Model } from '../model/model.js';
import { analyseStatement } from '../query/analyse.js';
import type { Analysis } from '../query/analysis.js';
import { compileStatement, type Statement } from '../query/statement.js';
import { objectionTo } from '../wordpress/sql-guard.js';
import { isKeyword, significantTokens, textOfString, tokenize, type Token } from '../wordpress/sql-tokens.js';

const MAX_CACHED_CHARACTERS = 100_000;

export interface HandlerStatement {
  readonly analysis: Analysis;
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly statement: Statement;
  readonly hasRelations: boolean;
}

/** A larger number would lose digits as an input. */
const isLiteral = (token: Token | undefined): token is Token =>
  token?.kind === 'string' || (token?.kind === 'number' && /^\d{1,15}$/.test(token.text));

const toInput = (token: Token): string | number => (token.kind === 'string' ? textOfString(token) : Number(token.text));

/** Elsewhere a literal can be an alias, a column's position or a JSON path. */
function isCompared(tokens: readonly Token[], index: number): boolean {
  const previous = tokens[index - 1];
  if (tokens[index + 1]?.kind === 'string') return false;
  if (previous?.kind === 'symbol')
    return /^[=<>]$/.test(previous.text) && !/^[->]$/.test(tokens[index - 2]?.text ?? '');
  return (
    isKeyword(previous, 'LIKE', 'LIMIT', 'OFFSET', 'BETWEEN') ||
    (isKeyword(previous, 'AND') && isKeyword(tokens[index - 3], 'BETWEEN'))
  );
}

/** The index of the last item of an `IN` list of literals that starts at `start`. */
function findListEnd(tokens: readonly Token[], start: number): number | undefined {
  if (tokens[start - 1]?.text !== '(' || !isKeyword(tokens[start - 2], 'IN')) return undefined;
  let end = start;
  while (tokens[end + 1]?.text === ',' && isLiteral(tokens[end + 2])) end += 2;
  return tokens[end + 1]?.text === ')' ? end : undefined;
}

function parameterize(text: string, tokens: readonly Token[]): { template: string; inputs: Record<string, unknown> } {
  const inputs: Record<string, unknown> = {};
  let [template, offset, inputCount] = ['', 0, 0];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (!isLiteral(token)) continue;
    const listEnd = findListEnd(tokens, index);
    if (listEnd === undefined && !isCompared(tokens, index)) continue;
    const name = `literal${inputCount++}`;
    inputs[name] =
      listEnd === undefined
        ? toInput(token)
        : tokens
            .slice(index, listEnd + 1)
            .filter(isLiteral)
            .map(toInput);
    index = listEnd ?? index;
    template += `${text.slice(offset, token.offset)}:${name} `;
    const last = tokens[index] as Token;
    offset = last.offset + last.text.length;
  }
  return { template: template + text.slice(offset), inputs };
}

/** By a statement's text, and by its template. */
const cacheByModel = new WeakMap<Model, LRUCache<string, HandlerStatement>>();

/** Undefined for what is not one plain read, which the read-only guard then refuses. */
export async function prepareHandlerStatement(text: string, model: Model): Promise<HandlerStatement | undefined> {
  const cache = cacheByModel.getOrInsertComputed(
    model,
    () => new LRUCache({ maxSize: MAX_CACHED_CHARACTERS, sizeCalculation: (_, key) => key.length + 1 }),
  );
  const cached = cache.get(text);
  if (cached) return cached;
  const tokens = tokenize(text);
  if (objectionTo(tokens)) return undefined;
  const { template, inputs } = parameterize(
    text,
    tokens.filter(({ kind }) => kind !== 'comment'),
  );
  const templateKey = `\0${template}`;
  let prepared = cache.get(templateKey);
  if (!prepared) {
    const analysis = await analyseStatement(significantTokens(template), model);
    const hasRelations = analysis.tokens.some(({ kind }) => kind === 'relation');
    cache.set(
      templateKey,
      (prepared = { analysis, hasRelations, statement: compileStatement(analysis.tokens), inputs: {} }),
    );
  }
  const withInputs = { ...prepared, inputs };
  cache.set(text, withInputs);
  return withInputs;
}
