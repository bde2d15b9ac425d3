// What follows from an order. None of it draws on the random stream, so the orders are the same with it or without.
import type { Line, Order } from './orders.js';

const DAY = 86_400;
const ENGRAVED_SKU = 'BRIKI';
const SUBSCRIBED_SKU = 'COFFEE';
/** Past the id of any order. */
const FIRST_SUBSCRIPTION_ID = 100_000_000;

export const transactionOf = ({ id, paidAt, paymentMethod }: Order): string | undefined =>
  paidAt && ['stripe', 'paypal'].includes(paymentMethod) ? `txn_demo${id}` : undefined;

export const trackingOf = ({ id, completedAt, shippingMethod }: Order): string | undefined =>
  completedAt && shippingMethod !== 'local_pickup' ? `PARCEL${id}GR` : undefined;

export const engravingOf = ({ person }: Order, { product }: Line): string | undefined =>
  product.sku === ENGRAVED_SKU ? `For ${person.firstName}` : undefined;

const VERDICTS = [
  [5, 'Exactly as described, and well packed.'],
  [4, 'Good, though I would like a larger size.'],
  [5, 'We have ordered it <strong>three times</strong> now.'],
  [2, 'It took two weeks to arrive.'],
  [5, 'A fine gift.'],
  [3, 'Fair for the price.'],
  [1, 'The lid was cracked.'],
] as const;

export interface Review {
  readonly productId: number;
  readonly at: number;
  readonly rating: number;
  readonly text: string;
  readonly isApproved: boolean;
  readonly isAnswered: boolean;
}

/** One completed order in about thirty gets one. */
export function reviewOf({ id, completedAt, lines: [line], person }: Order, now: number): Review | undefined {
  const at = (completedAt ?? now) + 3 * DAY;
  if (id % 31 !== 0 || at > now || line?.product.status !== 'publish') return undefined;
  const turn = id / 31;
  const [rating, verdict] = VERDICTS[turn % VERDICTS.length] ?? VERDICTS[0];
  const isApproved = turn % 10 !== 0;
  const text = isApproved ? verdict : `${verdict} Call me on ${person.phone}.`;
  return { productId: line.product.id, at, rating, text, isApproved, isAnswered: isApproved && turn % 3 === 0 };
}

const PLANS = [
  { period: 'month', interval: 1, days: 30 },
  { period: 'week', interval: 2, days: 14 },
  { period: 'month', interval: 3, days: 91 },
] as const;
const STATUSES = ['active', 'active', 'cancelled', 'active', 'on-hold'];

export interface Subscription {
  readonly id: number;
  readonly status: string;
  readonly line: Line;
  readonly period: string;
  readonly interval: number;
  readonly nextPaymentAt?: number;
  readonly endedAt?: number;
}

/** Customers with an account who buy coffee subscribe to it. */
export function subscriptionOf(
  { id, lines, person, paidAt, status: own }: Order,
  now: number,
): Subscription | undefined {
  const line = lines.find(({ product }) => product.sku === SUBSCRIBED_SKU);
  if (!line || !paidAt || person.userId === 0 || own !== 'wc-completed') return undefined;
  const { days, ...plan } = PLANS[id % PLANS.length] ?? PLANS[0];
  const [status = 'active', step] = [STATUSES[id % STATUSES.length], days * DAY];
  const nextPaymentAt = paidAt + (status === 'active' ? Math.floor((now - paidAt) / step) + 1 : 1) * step;
  const dates = status === 'cancelled' ? { endedAt: Math.min(nextPaymentAt, now) } : { nextPaymentAt };
  return { id: FIRST_SUBSCRIPTION_ID + id, status, line, ...plan, ...dates };
}
