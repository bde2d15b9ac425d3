// The generated shop's books, worked out with plain arithmetic from the generator's own orders. Amounts are cents.
import { TIMEZONE } from '../../src/demo/catalogue.js';
import { generateOrders, sumOf, type Order, type ShopPlan } from '../../src/demo/orders.js';

export const localOf = (seconds: number) =>
  Temporal.Instant.fromEpochMilliseconds(seconds * 1000).toZonedDateTimeISO(TIMEZONE);
export const dayOf = (seconds: number) => localOf(seconds).toPlainDate().toString();
export const cents = (amount: string) => Math.round(Number(amount) * 100);

const signed = (lines: Order['lines'], sign: number) =>
  lines.map((line) => ({ ...line, items: sign * line.quantity, net: sign * line.total, tax: sign * line.tax }));

/** What an order adds to the books, and what each of its refunds takes back. */
function eventsOf(order: Order) {
  const event = (
    at: number | undefined,
    orders: number,
    net: number,
    sign: number,
    goods: ReturnType<typeof signed>,
  ) => ({
    order,
    at: at ?? 0,
    day: at ? dayOf(at) : '',
    orders,
    net,
    goods,
    shipping: sign * order.shipping,
    shippingTax: sign * order.shippingTax,
  });
  const net = sumOf(order.lines, ({ total }) => total) + order.fee;
  let [netLeft, linesLeft] = [net, order.lines];
  const refunds = order.refunds.map(({ at, amount, line, isFull }) => {
    const [taken, lines] = isFull ? [netLeft, linesLeft] : [line?.total ?? amount, line ? [line] : []];
    [netLeft, linesLeft] = [netLeft - taken, linesLeft.filter((own) => own !== line)];
    return event(at, 0, -taken, isFull ? -1 : 0, signed(lines, -1));
  });
  return [event(order.paidAt, 1, net, 1, signed(order.lines, 1)), ...refunds];
}

export type Event = ReturnType<typeof eventsOf>[number];

export function booksOf(plan: ShopPlan) {
  const listed = [...generateOrders(plan)].filter(({ status }) => !['trash', 'wc-checkout-draft'].includes(status));
  const counted = listed.filter(({ status }) => !['wc-pending', 'wc-failed', 'wc-cancelled'].includes(status));
  const events = counted.filter(({ currency }) => currency === 'EUR').flatMap(eventsOf);
  const firsts = new Map(counted.toReversed().map((order) => [order.person.number, order]));
  return {
    listed,
    counted,
    firstOf: ({ person }: Order) => firsts.get(person.number)!,
    /** Those in euros, by the date of payment. */
    between: (from: string, to: string) => events.filter(({ day }) => day !== '' && day >= from && day <= to),
  };
}
