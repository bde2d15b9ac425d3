import { inOneCollation } from '../wordpress/collations.js';
import { containing, sql, type Sql } from '../wordpress/sql.js';
import { phonePattern } from './phone-numbers.js';

/** The one way that repositories match a person, so that a search cannot undo the mask. */
export interface PersonalSearch {
  readonly text: string;
  /** Whether fragments match. If not, only a whole e-mail, phone or full name does. */
  readonly isPartial: boolean;
  readonly email?: (column: Sql) => Sql;
  readonly phone?: (column: Sql) => Sql;
  readonly name?: (first: Sql, last: Sql) => Sql;
  readonly company?: (column: Sql) => Sql;
}

const joined = (first: Sql, last: Sql): Sql => inOneCollation(sql`TRIM(CONCAT_WS(' ', TRIM(${first}), TRIM(${last})))`);

function wholeSearch(text: string): PersonalSearch {
  const phone = phonePattern(text);
  // A collation ignores some characters, and text made of those alone would equal every empty field.
  if (!/[\p{L}\p{N}]/u.test(text)) return { text, isPartial: false };
  if (text.includes('@')) return { text, isPartial: false, email: (column) => sql`${column} = ${text}` };
  return {
    text,
    isPartial: false,
    phone: phone === undefined ? undefined : (column) => sql`${column} REGEXP ${phone}`,
    name: /\p{L}/u.test(text)
      ? (first, last) => sql`${joined(first, last)} = ${inOneCollation(sql`${text}`)}`
      : undefined,
  };
}

function partialSearch(text: string): PersonalSearch {
  const pattern = inOneCollation(sql`${containing(text)}`);
  const holds = (column: Sql): Sql => sql`${inOneCollation(column)} LIKE ${pattern}`;
  const wholePhone = wholeSearch(text).phone;
  return {
    text,
    isPartial: true,
    email: holds,
    company: holds,
    phone: (column) => (wholePhone ? sql`(${holds(column)} OR ${wholePhone(column)})` : holds(column)),
    name: (first, last) => sql`${joined(first, last)} LIKE ${pattern}`,
  };
}

const WHOLE_ONLY =
  'Personal data is masked for you, so search finds a person only by a whole e-mail, phone number or full name, and not by a part.';

/** A complete e-mail is tried as a whole for every caller, because that uses an index. */
export async function runSearch<Result extends { total: number }>(
  typed: string | undefined,
  seesPii: boolean,
  find: (search: PersonalSearch | undefined) => Promise<Result>,
): Promise<Result & { notice?: string }> {
  const text = typed?.trim().replaceAll(/\s+/g, ' ');
  if (!text) return find(undefined);
  if (!seesPii) {
    const found = await find(wholeSearch(text));
    return found.total === 0 ? { ...found, notice: WHOLE_ONLY } : found;
  }
  const exact = /^\S+@\S+\.\S+$/.test(text) ? await find(wholeSearch(text)) : undefined;
  return exact && exact.total > 0 ? exact : find(partialSearch(text));
}
