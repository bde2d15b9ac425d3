import { readPage, type Dated, type PageInfo, type Paging } from '../model/paging.js';
import type { Scope } from '../model/scope.js';
import { storedPost, type POST_STATUSES } from '../model/stored-post.js';
import { everyWord } from '../model/text-search.js';
import { viewOf } from '../model/view.js';
import { isInTerm } from '../woocommerce/products/terms.js';
import { POST_TYPES, postView } from '../woocommerce/relations/posts.js';
import { dayRange, within } from '../wordpress/calendar.js';
import { firstWords, withoutMarkupInTurns } from '../wordpress/markup.js';
import { allOf, anyOf, sql, when } from '../wordpress/sql.js';
import { textsFor } from './post-texts.js';
import type { Row } from './relation-types.js';

export interface PostFilter extends Paging, Dated {
  readonly id?: number;
  readonly type?: (typeof POST_TYPES)[number];
  readonly status?: (typeof POST_STATUSES)[number];
  readonly search?: string;
  readonly category?: string;
  readonly with_text?: boolean;
}

export interface PostList extends PageInfo {
  posts: (Omit<Row<'posts'>, 'text'> & Partial<Pick<Row<'posts'>, 'text'>>)[];
}

const SHOWN = ['id', 'type', 'status', 'title', 'slug', 'created_at', 'modified_at', 'excerpt'] as const;

export async function listPosts(scope: Scope, filter: PostFilter): Promise<PostList> {
  const { id, status = 'publish', category, with_text: withText = id !== undefined } = filter;
  const p = postView(scope);
  const isInCategory =
    category === undefined ? undefined : await isInTerm(scope, 'category', category, { taxonomy: 'category' });
  const matches = sql`${p.from} WHERE ${allOf(
    sql`${p.type} IN (${filter.type ?? POST_TYPES}) AND ${p.status} = ${status}`,
    when(id, (wanted) => sql`${p.id} = ${wanted}`),
    isInCategory?.(p.id),
    within(p.created_at, dayRange(scope.site.timezone, filter.date_from, filter.date_to)),
    everyWord(filter.search, (holds) => anyOf([p.title, p.excerpt, p.text].map(holds))),
  )}`;
  const texts = textsFor(scope, id === undefined ? (filter.per_page ?? 20) : 1);
  const markup = { type: 'text', meaning: 'The start of its text, as it is stored.', sql: () => texts.start } as const;
  const [found, info] = await readPage(
    viewOf(storedPost(scope, 'p'), { ...p.columns, markup, excerpt: { ...p.columns.excerpt, type: 'text' } }),
    withText ? [...SHOWN, 'markup'] : SHOWN,
    matches,
    sql`p.post_date DESC, p.ID DESC`,
    filter,
  );
  const read = withText ? await texts.of(found) : [];
  const posts: PostList['posts'] = [];
  // The excerpts were read as they are stored: to show a hundred at one go would hold up other calls.
  for (const [index, { markup: _markup, ...post }] of found.entries()) {
    const excerpt = post.excerpt === null ? null : firstWords(await withoutMarkupInTurns(post.excerpt));
    posts.push({ ...post, excerpt, ...(withText && { text: read[index]?.text ?? null }) });
  }

  const notice =
    id !== undefined && info.total === 0
      ? `No post or page with the status ${status} matches that id.`
      : read.some(({ isCut }) => isCut) &&
        'A text that ends in … was cut to fit the size limit. Fewer posts at a time leave more room.';
  return { posts, ...info, ...(notice && { notice }) };
}
