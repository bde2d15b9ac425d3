// What the shop has beside its goods and orders: pages, coupons and reviews.
import { reviewOf } from './after-sale.js';
import { COUPONS } from './catalogue.js';
import type { Order } from './orders.js';
import { addComment, addPost, type Writer } from './writer.js';

const DAY = 86_400;
const FIRST_POST_ID = 500;
const FIRST_COUPON_ID = 600;
const NEWS = 60;

const POSTS = [
  { type: 'page', title: 'About us', text: 'We are a family shop that sells food and kitchenware from Greece.' },
  {
    type: 'page',
    title: 'Returns',
    text: 'You can return unopened goods within <strong>30 days</strong>. We pay the postage.',
  },
  { type: 'page', title: 'Wholesale', text: 'Trade buyers get a fifth off.', password: 'trade' },
  { type: 'post', title: 'The harvest has begun', text: 'The first oil of the season is pressed this week.' },
  { type: 'post', title: 'Next spring', text: 'We plan a range of teas.', status: 'draft' },
];

export function writePosts(writer: Writer, openedAt: number, now: number): void {
  writer.add('terms', { term_id: NEWS, name: 'News', slug: 'news' });
  writer.add('term_taxonomy', { term_taxonomy_id: NEWS, term_id: NEWS, taxonomy: 'category', parent: 0 });
  for (const [index, { text, ...post }] of POSTS.entries()) {
    const id = FIRST_POST_ID + index;
    const slug = post.title.toLowerCase().replaceAll(' ', '-');
    const blocks = `<!-- wp:paragraph -->\n<p>${text}</p>\n<!-- /wp:paragraph -->`;
    const at = openedAt + index * 3600;
    const isEdited = slug === 'returns';
    const updatedAt = isEdited ? Math.max(now - 7 * DAY, at) : at;
    addPost(writer, { id, status: 'publish', slug, text: blocks, author: 1, at, updatedAt, ...post });
    writer.meta('postmeta', 'post_id', id, { _edit_last: isEdited ? 2 : 1 });
    if (post.type === 'post') writer.add('term_relationships', { object_id: id, term_taxonomy_id: NEWS });
  }
}

/** `uses` counts the orders of each code. */
export function writeCoupons(writer: Writer, uses: ReadonlyMap<string, number>, openedAt: number, now: number): void {
  const coupons = [
    ...COUPONS.map(({ code, percent }) => ({
      code,
      discount_type: 'percent',
      coupon_amount: percent,
      usage_count: uses.get(code) ?? 0,
    })),
    { code: 'opening', discount_type: 'fixed_cart', coupon_amount: 5, date_expires: openedAt + DAY },
    { code: 'first-ten', discount_type: 'percent', coupon_amount: 25, usage_count: 10, usage_limit: 10 },
    {
      code: 'freeship',
      discount_type: 'fixed_cart',
      free_shipping: 'yes',
      minimum_amount: 40,
      date_expires: now + 60 * DAY,
    },
  ];
  for (const [index, { code, ...meta }] of coupons.entries()) {
    const id = FIRST_COUPON_ID + index;
    addPost(writer, { id, type: 'shop_coupon', status: 'publish', title: code, at: openedAt + index * 60 });
    writer.meta('postmeta', 'post_id', id, meta);
  }
}

export function writeReview(writer: Writer, order: Order, now: number): void {
  const review = reviewOf(order, now);
  if (!review) return;
  const { productId: postId, at, rating } = review;
  const { firstName, lastName, email, userId } = order.person;
  const id = addComment(writer, {
    ...review,
    postId,
    type: 'review',
    author: `${firstName} ${lastName}`,
    email,
    userId,
  });
  writer.meta('commentmeta', 'comment_id', id, { rating, verified: 1 });
  if (review.isAnswered)
    addComment(writer, {
      postId,
      type: 'comment',
      author: 'admin',
      userId: 1,
      parent: id,
      at,
      text: 'Thank you for writing.',
    });
}
