import { direction, readPage, type Direction, type PageInfo, type Paging } from '../model/paging.js';
import type { Scope } from '../model/scope.js';
import { everyWord } from '../model/text-search.js';
import { coupons, couponView, isCoupon } from '../woocommerce/relations/coupons.js';
import { allOf, sql, when } from '../wordpress/sql.js';
import type { Row } from './relation-types.js';

export interface CouponFilter extends Paging {
  readonly search?: string;
  readonly state?: 'active' | 'expired' | 'used_up';
  readonly orderby?: 'date' | 'usage_count';
  readonly order?: Direction;
}

export interface CouponList extends PageInfo {
  coupons: Row<'coupons'>[];
  currency: string;
}

const SHOWN = Object.keys(coupons.columns) as (keyof Row<'coupons'>)[];

export async function listCoupons(scope: Scope, filter: CouponFilter): Promise<CouponList> {
  const c = couponView(scope);
  const matches = sql`${c.from} WHERE ${allOf(
    isCoupon(c),
    everyWord(filter.search, (holds) => holds(c.code)),
    when(filter.state, (state) => sql`${c.state} = ${state}`),
  )}`;
  const [key, order] = [
    filter.orderby === 'usage_count' ? c.usage_count : c.own('post_date'),
    direction(filter.order ?? 'desc'),
  ];
  const [page, info] = await readPage(c, SHOWN, matches, sql`${key} ${order}, ${c.id} ${order}`, filter);
  return { coupons: page, currency: scope.currency, ...info };
}
