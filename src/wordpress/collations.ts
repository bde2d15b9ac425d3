// A site's tables can have different collations, since each is made with the default of its day, and the oldest cannot hold an
// emoji. The server refuses to compare such texts. Converting them all would hide their indexes on every site, so a statement is
// first sent as it is, and again with its texts converted if that is why it failed.
import { valueAt } from '../diagnostics/json.js';
import { replaceTokens, type Token } from './sql-tokens.js';
import { Sql, sql } from './sql.js';

/** MariaDB's and MySQL's numbers for collations that do not mix, and for a text that cannot be converted. */
const CANNOT_COMPARE = [1267, 1270, 1271, 3854, 3988];
const FOUR_BYTES = /[^\0-\uffff]/u;

const COLLATE = 'COLLATE utf8mb4_unicode_520_ci';
const [OPEN, CLOSE] = ['/*text*/', '/*end*/'];
const CONVERSION = new Map([
  [OPEN, 'CONVERT('],
  [CLOSE, ` USING utf8mb4) ${COLLATE}`],
]);

export const inOneCollation = (text: Sql): Sql => sql`CONVERT(${text} USING utf8mb4) ${new Sql(COLLATE)}`;

/** Older collations take every emoji for the same, so a text that has one is compared in a newer. */
export const tellingEmoji = (text: string): Sql =>
  FOUR_BYTES.test(text) ? inOneCollation(sql`${text}`) : sql`${text}`;

/** A text in one collation, but only where the statement fails without it. */
export const convertible = (text: Sql): Sql => new Sql(OPEN + text.text + CLOSE, text.marks);

function converted({ kind, text }: Token): string | undefined {
  if (kind === 'string') return FOUR_BYTES.test(text) ? `${text} ${COLLATE}` : undefined;
  return CONVERSION.get(text);
}

/** Sends a statement, and once more with its texts converted if a collation is why it failed. */
export async function withConversion<Result>(
  statement: string,
  send: (text: string) => Promise<Result>,
): Promise<Result> {
  try {
    return await send(statement);
  } catch (error) {
    if (!CANNOT_COMPARE.includes(Number(valueAt(error, ['errno'])))) throw error;
    const next = replaceTokens(statement, converted);
    if (next === statement) throw error;
    return send(next);
  }
}
