import { COUPONS, CURRENCY, PRODUCTS, TAX_RATES, TIMEZONE, type Product } from './catalogue.js';
import { personNumbered, type Person } from './people.js';
import { seededRandom, type Random } from './random.js';

const DAY = 86_400;
const FIRST_ORDER_ID = 1000;
/** A new customer arrives with every third order, and stays while this many more arrive. */
const CUSTOMER_STAY = 400;
const SOURCES = ['google', '(direct)', 'newsletter', 'instagram.com', ''];
/** The medium and the campaigns of each source that has any. */
const CAMPAIGNS: Readonly<Record<string, { medium: string; names: readonly string[] }>> = {
  google: { medium: 'cpc', names: ['olive-oil-search', ''] },
  newsletter: { medium: 'email', names: ['harvest', 'winback'] },
  'instagram.com': { medium: 'social', names: ['harvest', 'recipes', ''] },
};
const REASONS = ['Arrived broken, says', 'Ordered twice by', 'Too late for'];
const SELLING = PRODUCTS.filter(({ sells }) => sells);

export interface ShopPlan {
  readonly seed: number;
  readonly orders: number;
  /** How far back the first order lies. */
  readonly days: number;
  /** Unix seconds, as are all times of the generated shop. */
  readonly now: number;
}

export interface Line {
  readonly product: Product;
  readonly variationId: number;
  readonly quantity: number;
  readonly subtotal: number;
  readonly total: number;
  readonly tax: number;
}

export interface Refund {
  readonly id: number;
  readonly at: number;
  readonly amount: number;
  readonly isFull: boolean;
  readonly reason: string;
  /** The line that was given back, if the refund names one. */
  readonly line?: Line;
}

export interface Order {
  readonly id: number;
  readonly status: string;
  readonly person: Person;
  readonly email: string;
  readonly currency: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly paidAt?: number;
  readonly completedAt?: number;
  readonly paymentMethod: string;
  readonly source: string;
  readonly medium: string;
  readonly campaign: string;
  readonly note: string;
  readonly lines: readonly Line[];
  readonly coupon?: string;
  readonly fee: number;
  readonly shippingMethod: string;
  readonly shipping: number;
  readonly shippingTax: number;
  readonly total: number;
  readonly refunds: readonly Refund[];
}

export const sumOf = <T>(items: readonly T[], amountOf: (item: T) => number): number =>
  items.reduce((sum, item) => sum + amountOf(item), 0);

/** Oldest first, one at a time, so that a million take no memory. The last ones are from today. */
export function* generateOrders(plan: ShopPlan): Generator<Order> {
  const { seed, orders, days, now } = plan;
  const random = seededRandom(seed);
  const midnight =
    Temporal.Instant.fromEpochMilliseconds(now * 1000)
      .toZonedDateTimeISO(TIMEZONE)
      .startOfDay().epochMilliseconds / 1000;
  let id = FIRST_ORDER_ID;
  for (let index = 0; index < orders; index++) {
    const spread = now - Math.floor(((orders - index - random.next()) / orders) * days * DAY);
    const createdAt = orders - index <= 3 ? Math.max(spread, midnight) : spread;
    const newest = Math.floor(index / 3);
    const person = personNumbered(
      seed,
      index % 3 === 0 ? newest : newest - Math.floor(random.next() ** 2 * Math.min(newest, CUSTOMER_STAY)),
    );
    const order = placeOrder(random, id, person, createdAt, now);
    id += 1 + order.refunds.length;
    yield order;
  }
}

function placeOrder(random: Random, id: number, person: Person, createdAt: number, now: number): Order {
  const coupon = random.chance(0.18) ? random.favour(COUPONS) : undefined;
  const isExport = person.country === 'US';
  const products = new Set(Array.from({ length: random.favour([1, 2, 3, 4]) }, () => random.favour(SELLING)));
  const lines = [...products].map((product): Line => {
    const quantity = random.favour([1, 2, 3, 6]);
    const subtotal = product.price * quantity;
    const total = Math.round(subtotal * (1 - (coupon?.percent ?? 0) / 100));
    const variationId = product.variations.length > 0 ? random.pick(product.variations).id : 0;
    return {
      product,
      variationId,
      quantity,
      subtotal,
      total,
      tax: isExport ? 0 : Math.round((total * product.rate.percent) / 100),
    };
  });
  const goods = sumOf(lines, ({ total }) => total);
  const shippingMethod = goods > 8000 ? 'free_shipping' : random.chance(0.12) ? 'local_pickup' : 'flat_rate';
  const shipping = shippingMethod === 'flat_rate' ? (person.country === 'GR' ? 390 : 1150) : 0;
  const shippingTax = isExport ? 0 : Math.round((shipping * TAX_RATES.standard.percent) / 100);
  const paymentMethod = random.favour(['stripe', 'paypal', 'bacs', 'cod']);
  const fee = paymentMethod === 'cod' ? 200 : 0;

  const order = {
    id,
    person,
    email: random.chance(0.05) ? person.email.toUpperCase() : person.email,
    currency: isExport ? 'USD' : CURRENCY,
    createdAt,
    paymentMethod,
    source: random.favour(SOURCES),
    note: random.chance(0.1) ? `Ring twice and ask for ${person.firstName}.` : '',
    lines,
    coupon: coupon?.code,
    fee,
    shippingMethod,
    shipping,
    shippingTax,
    total: goods + sumOf(lines, ({ tax }) => tax) + fee + shipping + shippingTax,
    ...fateOf(random, paymentMethod, createdAt, now),
  };
  const refunds =
    order.paidAt === undefined ? [] : refundsOf(random, order, order.paidAt).filter(({ at }) => at <= now);
  const status = random.chance(0.004) ? 'trash' : refunds.some(({ isFull }) => isFull) ? 'wc-refunded' : order.status;
  // Now and then staff change many old orders at once, so an order's update time says nothing of its payment.
  const updatedAt = random.chance(0.2)
    ? Math.ceil(createdAt / (90 * DAY)) * 90 * DAY
    : (refunds.at(-1)?.at ?? order.completedAt ?? createdAt);
  const { medium = '', names = [''] } = CAMPAIGNS[order.source] ?? {};
  return {
    ...order,
    medium,
    campaign: names[id % names.length] ?? '',
    status,
    refunds,
    updatedAt: Math.min(updatedAt, now),
  };
}

function fateOf(
  random: Random,
  paymentMethod: string,
  createdAt: number,
  now: number,
): Pick<Order, 'status' | 'paidAt' | 'completedAt'> {
  if (random.chance(0.11))
    return { status: random.favour(['wc-cancelled', 'wc-failed', 'wc-pending', 'wc-on-hold', 'wc-checkout-draft']) };
  const lateDays = random.chance(0.04) ? random.between(30, 400) : random.between(1, 9);
  const paidAt = createdAt + (paymentMethod === 'bacs' ? lateDays * DAY : 0) + random.between(0, 90);
  if (paidAt > now) return { status: 'wc-on-hold' };
  const completedAt = paidAt + random.between(DAY / 2, 4 * DAY);
  if (random.chance(0.015)) return { status: 'wc-awaiting-pickup', paidAt };
  return completedAt > now ? { status: 'wc-processing', paidAt } : { status: 'wc-completed', paidAt, completedAt };
}

/** A line, an amount alone, everything, or a part and later the rest. */
function refundsOf(
  random: Random,
  { id, lines, total, person }: Pick<Order, 'id' | 'lines' | 'total' | 'person'>,
  paidAt: number,
): Refund[] {
  if (!random.chance(0.07)) return [];
  const at = paidAt + random.between(DAY, 20 * DAY);
  const reason = random.chance(0.8) ? `${random.pick(REASONS)} ${person.firstName} ${person.lastName}` : '';
  const line = random.chance(0.6) ? lines[0] : undefined;
  const amount = line ? line.total + line.tax : Math.round(total / 5);
  if (amount === total || random.chance(0.25)) return [{ id: id + 1, at, amount: total, isFull: true, reason }];
  const part = { id: id + 1, at, amount, isFull: false, reason, line };
  return random.chance(0.25)
    ? [part, { id: id + 2, at: at + random.between(DAY, 15 * DAY), amount: total - amount, isFull: true, reason }]
    : [part];
}
