// An error's message can quote the shop's data, and the console's operator may be masked.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { valueAt } from '../diagnostics/json.js';
import { codeOf, StatementError } from '../errors.js';
import type { Manifest } from '../manifest/manifest.js';
import { lineageOf } from '../manifest/uses.js';
import { ResultError } from '../pipeline/error-entry.js';
import type { Site } from '../wordpress/site.js';

/** The database's refusals that quote names from the statement at most, and never a value. */
const ABOUT_NAMES = new Set([
  'ER_BAD_FIELD_ERROR',
  'ER_BAD_TABLE_ERROR',
  'ER_CANT_AGGREGATE_2COLLATIONS',
  'ER_COLUMNACCESS_DENIED_ERROR',
  'ER_DUP_FIELDNAME',
  'ER_INVALID_GROUP_FUNC_USE',
  'ER_NON_UNIQ_ERROR',
  'ER_NONUNIQ_TABLE',
  'ER_NO_SUCH_TABLE',
  'ER_NOT_SUPPORTED_YET',
  'ER_OPERAND_COLUMNS',
  'ER_PROCACCESS_DENIED_ERROR',
  'ER_SP_DOES_NOT_EXIST',
  'ER_SUBQUERY_NO_1_ROW',
  'ER_TABLEACCESS_DENIED_ERROR',
  'ER_UNKNOWN_TABLE',
  'ER_WRONG_FIELD_WITH_GROUP',
  'ER_WRONG_GROUP_FIELD',
  'ER_WRONG_NUMBER_OF_COLUMNS_IN_SELECT',
  'ER_WRONG_PARAMCOUNT_TO_NATIVE_FCT',
]);

function sourceOf({ sql, handler = '', file }: Manifest): string {
  try {
    return sql ?? readFileSync(resolve(dirname(file), handler), 'utf8');
  } catch {
    return '';
  }
}

/** The quote runs on into bound values, so it is kept only as far as the author wrote it. */
function asWritten(quote: string, source: string): string {
  const squeezed = source.replaceAll(/\s+/g, ' ');
  const words = quote.trim().split(/\s+/);
  const kept = words.findIndex((_, index) => !squeezed.includes(words.slice(0, index + 1).join(' ')));
  return kept === -1 ? words.join(' ') : [...words.slice(0, kept), '…'].join(' ');
}

/** A handler can build a name from data, so each name must be one that its file has. */
function namesAreWritten(message: string, source: string, { prefix }: Site): boolean {
  const written = new Set(source.match(/[\p{L}\d_$]+/gu));
  const quoted = message.replace(/ in '[a-z ]+'$/i, '').matchAll(/(?:(?<!\w)'|FUNCTION )([^']*?)(?:'| does not)/g);
  return [...quoted].every(([, name = '']) => {
    const last = name.split('.').at(-1) ?? '';
    return written.has(last) || (last.startsWith(prefix) && written.has(last.slice(prefix.length)));
  });
}

/** As much of what `call` prints as is certain to hold no data. */
export function describeFault(error: unknown, manifest: Manifest | undefined, site: Site): string {
  if (error instanceof ResultError) return error.loggable;
  const answering = manifest && lineageOf(manifest).at(-1);
  const source = answering ? sourceOf(answering) : '';
  // What passed through Knex is the cause of a stand-in.
  const mistake = [error, valueAt(error, ['cause'])].find((one) => one instanceof StatementError);
  if (mistake && source.includes(mistake.quoted ?? '')) return mistake.message;
  const code = codeOf(error) ?? '';
  const message = valueAt(error, ['sqlMessage']) ?? valueAt(error, ['cause', 'sqlMessage']);
  if (typeof message === 'string') {
    const [, opening, quote] = (code === 'ER_PARSE_ERROR' && /^([^']* near )'(.*)' at line \d+$/s.exec(message)) || [];
    if (quote !== undefined) return `${opening}'${asWritten(quote, source)}'`;
    if (ABOUT_NAMES.has(code) && (answering?.sql !== undefined || namesAreWritten(message, source, site)))
      return message;
  }
  const kind = code || (error instanceof Error ? error.constructor.name : 'An error');
  return `${kind}. Its message can quote the shop's data, so only "flavor-mcp call" prints it.`;
}
