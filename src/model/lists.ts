// Lists in SQL. A list's value is the text of a JSON array, however it is stored.
import { convertible } from '../wordpress/collations.js';
import type { Site } from '../wordpress/site.js';
import { anyOf, sql, type Sql } from '../wordpress/sql.js';

/** What stands for these groups of a pattern in REGEXP_REPLACE. Each server has its own sign. */
export const groupsOf = ({ isMariaDb }: Site, ...groups: number[]): string =>
  groups.map((group) => `${isMariaDb ? '\\' : '$'}${group}`).join('');

/** These match a serialized array after JSON_QUOTE, which has put a backslash before each quote. */
const KEY = String.raw`(?:i:-?[0-9]+|s:[0-9]+:\\"[^"]*\\");`;
const VALUE = String.raw`(?:s:[0-9]+:\\(".*?)\\(")|[idb]:([^;]*));`;
const ENTRY = String.raw`${KEY}${VALUE}(?=i:-?[0-9]+;|s:[0-9]+:\\"|[}]"$)`;

function fromSerialized(site: Site, text: Sql): Sql {
  const items = sql`REGEXP_REPLACE(JSON_QUOTE(${text}), ${ENTRY}, ${`${groupsOf(site, 1, 2, 3)},`})`;
  return sql`CONCAT('[', REGEXP_REPLACE(${items}, '^"a:[0-9]+:[{]|,?[}]"$', ''), ']')`;
}

/** A PHP or JSON array of plain values. NULL for an empty one, and for anything else. */
export function asList(site: Site, text: Sql): Sql {
  const json = sql`IF(${text} LIKE 'a:%}', ${fromSerialized(site, text)}, ${text})`;
  return sql`IF(JSON_VALID(${json}), IF(JSON_TYPE(${json}) = 'ARRAY' AND JSON_DEPTH(${json}) = 2, ${json}, NULL), NULL)`;
}

/** Ids with commas between them. */
export const asListOfIds = (text: Sql): Sql =>
  sql`IF(${text} REGEXP '^ *[1-9][0-9]*( *, *[1-9][0-9]*)* *$', CONCAT('[', ${text}, ']'), NULL)`;

/** Whether one whole item is this text, in any letter case. PHP keeps a number as either text or a number. */
export function holdsItem(list: Sql, item: string): Sql {
  const spellings = [JSON.stringify(item), ...(/^-?(0|[1-9]\d*)(\.\d+)?$/.test(item) ? [item] : [])];
  return anyOf(spellings.map((json) => sql`JSON_CONTAINS(LOWER(${list}), LOWER(${json}))`));
}

/** For FROM: a row for each item, which `itemIn` then gives. */
export const itemsOf = (list: Sql, alias: Sql): Sql =>
  sql`JSON_TABLE(COALESCE(${list}, '[]'), '$[*]' COLUMNS (item VARCHAR(190) CHARACTER SET utf8mb4 PATH '$')) ${alias}`;

export const itemIn = (alias: Sql): Sql => convertible(sql`${alias}.item`);
