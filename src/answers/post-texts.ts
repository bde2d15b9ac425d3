// In: a page of posts. Out: as much of each one's text as the result has room for, without ever holding much more.
import type { Scope } from '../model/scope.js';
import { postView } from '../woocommerce/relations/posts.js';
import { cutAt, withoutMarkupInTurns } from '../wordpress/markup.js';
import { sql, type Sql } from '../wordpress/sql.js';

/** A character takes up to three bytes, and the rest of the result needs room too. */
const BYTES_A_CHARACTER = 5;
/** How many characters of markup are read at first for each one of text that there is room for. */
const MARKUP_AT_FIRST = 10;
/** Where that was nearly all markup, a post is read again at this many times the length. */
const GROWTH = 4;
/** The most that is read again, of one post and of all, as multiples of the size limit. */
const AGAIN = { one: 8, all: 32 };

export interface Text {
  readonly text: string | null;
  readonly isCut: boolean;
}

export interface Texts {
  /** The first part of the markup of the post `p`, for the page's own statement to select. */
  readonly start: Sql;
  /** Takes what `start` gave. */
  of(posts: readonly { id: number; markup: string | null }[]): Promise<Text[]>;
}

export function textsFor(scope: Scope, mostPosts: number): Texts {
  const p = postView(scope);
  const roomFor = (posts: number): number => Math.floor(scope.maxBytes / BYTES_A_CHARACTER / Math.max(posts, 1));
  const firstLength = roomFor(mostPosts) * MARKUP_AT_FIRST;
  const startOf = (length: number): Sql => sql`LEFT(${p.text}, ${length + 1})`;
  let left = scope.maxBytes * AGAIN.all;

  async function textOf(id: number, markup: string | null, length: number, room: number): Promise<Text> {
    if (markup === null) return { text: null, isCut: false };
    // The server counts a pair of surrogates as one character.
    const isWhole = markup.length - (markup.match(/[\ud800-\udbff]/g)?.length ?? 0) <= length;
    const text = await withoutMarkupInTurns(isWhole ? markup : markup.replace(/\[[^[\]]{0,2000}$|&\w{0,30}$/, ''));
    if (isWhole || text.length > room) return { text: cutAt(text, room), isCut: text.length > room };
    const longer = Math.min(length * GROWTH, scope.maxBytes * AGAIN.one, left);
    if (longer <= length) return { text: `${text}…`, isCut: true };
    left -= longer;
    const [row] = await scope.rows<{ markup: string | null }>(
      sql`SELECT ${startOf(longer)} AS markup FROM ${p.from} WHERE ${p.id} = ${id}`,
    );
    return textOf(id, row?.markup ?? null, longer, room);
  }

  return {
    start: startOf(firstLength),
    async of(posts) {
      const texts: Text[] = [];
      for (const { id, markup } of posts) texts.push(await textOf(id, markup, firstLength, roomFor(posts.length)));
      return texts;
    },
  };
}
