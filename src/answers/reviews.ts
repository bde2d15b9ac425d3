import Big from 'big.js';
import { pageLimit, toPage, type Dated, type PageInfo, type Paging } from '../model/paging.js';
import { THEN_JOIN } from '../model/planner.js';
import type { Scope } from '../model/scope.js';
import { checkBounds } from '../model/values.js';
import { readRows } from '../model/view.js';
import { inEveryLanguage } from '../woocommerce/plugins.js';
import { reviews, reviewView } from '../woocommerce/relations/reviews.js';
import { dayRange, within } from '../wordpress/calendar.js';
import { allOf, sql, when, type Sql } from '../wordpress/sql.js';
import type { Row } from './relation-types.js';

export interface ReviewFilter extends Paging, Dated {
  readonly product_id?: number;
  readonly min_rating?: number;
  readonly max_rating?: number;
  readonly status?: 'approved' | 'pending';
  readonly unanswered?: boolean;
}

const STARS = [1, 2, 3, 4, 5] as const;

export interface ReviewList extends PageInfo {
  reviews: Omit<Row<'reviews'>, 'status'>[];
  average_rating: number | null;
  ratings: Record<(typeof STARS)[number], number>;
}

const SHOWN = Object.keys(reviews.columns).filter(
  (name) => name !== 'status',
) as (keyof ReviewList['reviews'][number])[];

export async function listReviews(scope: Scope, filter: ReviewFilter): Promise<ReviewList> {
  checkBounds('rating', filter.min_rating, filter.max_rating);
  const review = reviewView(scope);
  const ids = filter.product_id === undefined ? undefined : await inEveryLanguage(scope, filter.product_id);
  // A variation has no reviews but its product's.
  const parentsOf = (named: readonly number[]): Sql =>
    sql`SELECT post_parent FROM ${scope.table('posts')} WHERE ID IN (${named}) AND post_type = 'product_variation'`;
  const matches = sql`${review.from} WHERE ${allOf(
    review.where,
    sql`${review.status} = ${filter.status ?? 'approved'}`,
    when(ids, (named) => sql`${review.product_id} IN (${named}) OR ${review.product_id} IN (${parentsOf(named)})`),
    within(review.created_at, dayRange(scope.site.timezone, filter.date_from, filter.date_to)),
    when(filter.min_rating, (least) => sql`${review.rating} >= ${least}`),
    when(filter.max_rating, (most) => sql`${review.rating} <= ${most}`),
    filter.unanswered === true && sql`NOT ${review.answered}`,
  )}`;
  const sorting = sql`ORDER BY ${review.created_at} DESC, ${review.id} DESC`;
  const ofPage = sql`SELECT ${review.id} AS id FROM ${matches} ${sorting} ${pageLimit(filter)}`;
  const [found, counts] = await Promise.all([
    readRows(
      review,
      SHOWN,
      sql`(${ofPage}) found ${THEN_JOIN} ${scope.table('comments')} c ON c.comment_ID = found.id
      ${THEN_JOIN} ${scope.table('posts')} p ON p.ID = c.comment_post_ID ${sorting}`,
    ),
    scope.rows<{ rating: number | null; count: number }>(
      sql`SELECT ${review.rating} AS rating, COUNT(*) AS count FROM ${matches} GROUP BY 1`,
    ),
  ]);

  const countOf = (stars: number): number => counts.find(({ rating }) => Number(rating) === stars)?.count ?? 0;
  const sumOver = (amountOf: (stars: number) => number): number =>
    STARS.reduce((sum, stars) => sum + amountOf(stars), 0);
  const rated = sumOver(countOf);
  const [page, info] = toPage(
    found,
    counts.reduce((sum, { count }) => sum + count, 0),
    filter,
  );
  return {
    reviews: page,
    average_rating:
      rated === 0 ? null : new Big(sumOver((stars) => stars * countOf(stars))).div(rated).round(2).toNumber(),
    ratings: Object.fromEntries(STARS.map((stars) => [stars, countOf(stars)])) as ReviewList['ratings'],
    ...info,
  };
}
