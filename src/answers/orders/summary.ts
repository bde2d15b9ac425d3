import type { Row } from '../relation-types.js';

/** The columns behind `OrderHead`. */
export const HEAD = [
  'id',
  'order_number',
  'status',
  'currency',
  'total',
  'created_at',
  'paid_at',
  'completed_at',
  'payment_method',
] as const;

/** What a list and a single order both say. */
export interface OrderHead extends Pick<Row<'orders'>, Exclude<(typeof HEAD)[number], 'total'>> {
  grand_total: string;
}

export function toHead(row: Pick<Row<'orders'>, (typeof HEAD)[number]>): OrderHead {
  const { id, order_number, status, currency, total, created_at, paid_at, completed_at, payment_method } = row;
  return { id, order_number, status, currency, grand_total: total, created_at, paid_at, completed_at, payment_method };
}
