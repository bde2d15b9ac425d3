// A search goes in. Out comes the condition that a text holds each of its words.
import { escapeText } from 'entities';
import { tellingEmoji } from '../wordpress/collations.js';
import { allOf, anyOf, containing, sql, type Sql } from '../wordpress/sql.js';

/** Whether a text holds the word. */
export type Holds = (text: Sql) => Sql;

/** `test` must pass for every word of the search. A text may be stored with its `&` and `<` as entities, or not. */
export function everyWord(search: string | undefined, test: (holds: Holds) => Sql): Sql {
  const conditions = (search?.match(/\S+/g) ?? []).map((word) => {
    const spellings = [...new Set([word, escapeText(word), word.replaceAll("'", '&#039;')])].map(containing);
    return test((text) => anyOf(spellings.map((pattern) => sql`${text} LIKE ${tellingEmoji(pattern)}`)));
  });
  return allOf(...conditions);
}
