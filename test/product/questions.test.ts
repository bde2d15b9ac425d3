import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { engravingOf, reviewOf, subscriptionOf, trackingOf, transactionOf } from '../../src/demo/after-sale.js';
import { BRANDS, PRODUCTS } from '../../src/demo/catalogue.js';
import { generateOrders, sumOf, type Order } from '../../src/demo/orders.js';
import { booksOf, cents, dayOf, localOf, type Event } from '../support/books.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const PLAN = { seed: 1, orders: 2000, days: 500, now: Math.floor(Date.now() / 1000) };
const { listed, counted, firstOf, between } = booksOf(PLAN);

const today = localOf(PLAN.now).toPlainDate();
const back = (days: number) => today.subtract({ days }).toString();
const month = today.with({ day: 1 });
const quarter = month.with({ month: today.month - ((today.month - 1) % 3) });
const before = (end: typeof today, months: number) =>
  [end.subtract({ months }).toString(), end.subtract({ days: 1 }).toString()] as const;
const [ALL, DAYS_30, DAYS_90, LAST_QUARTER] = [
  between('1', '9'),
  between(back(29), back(0)),
  between(back(89), back(0)),
  between(...before(quarter, 3)),
];

type Goods = Event['goods'][number];
const net = (events: Event[]) => sumOf(events, (event) => event.net);
const orders = (events: Event[]) => sumOf(events, (event) => event.orders);
const buyers = (events: Event[]) =>
  new Set(events.flatMap((event) => (event.orders ? event.order.person.number : []))).size;
const where = (events: Event[], holds: (order: Order) => unknown) => events.filter(({ order }) => holds(order));
const goods = (events: Event[], holds: (line: Goods) => unknown, amountOf = (line: Goods) => line.net) =>
  sumOf(events.flatMap((event) => event.goods).filter(holds), amountOf);
const units = ({ items }: Goods) => items;
const is = (id: number | string) => (line: Goods) => line.product.id === Number(id);
const top = (values: number[], count: number) => values.toSorted((a, b) => b - a).slice(0, count);
const ids = (rows: readonly any[]) => rows.map(({ id }) => id);
const newest = (some: Order[]) => some.toSorted((a, b) => b.createdAt - a.createdAt || b.id - a.id);
const people = [...new Set(counted.map(firstOf))].map((first) => counted.filter((order) => firstOf(order) === first));
const engraved = listed.find(
  (order) => transactionOf(order) && trackingOf(order) && order.lines.some((line) => engravingOf(order, line)),
)!;

const inEuros = (rows: any[]) => rows.filter(({ currency }) => currency === 'EUR');
const valueIn = (row: any, figure: string) => (typeof row[figure] === 'string' ? cents(row[figure]) : row[figure]);

/** Each euro row that has a key, of which there are at least `least`, has this figure. */
const each = (figure: string, least: number, wantOf: (key: string, row: any) => number) => (answer: any) => {
  const rows = inEuros(answer.rows).filter(({ key }) => key && key !== '0');
  expect(rows.filter((row) => valueIn(row, figure) !== 0).length).toBeGreaterThanOrEqual(least);
  expect(rows.map((row) => valueIn(row, figure))).toEqual(rows.map((row) => wantOf(row.key, row)));
};
/** The euro rows are the five products that are highest in this figure. */
const best = (figure: string, wantOf: (id: number) => number) => (answer: any) =>
  expect(inEuros(answer.rows).map((row) => valueIn(row, figure))).toEqual(top(ids(PRODUCTS).map(wantOf), 5));
const against = (now: Event[], was: Event[]) => (answer: any) =>
  expect([answer.totals, answer.previous_totals].map((totals) => cents(inEuros(totals)[0]?.net_sales ?? 0))).toEqual([
    net(now),
    net(was),
  ]);
const change = (netOf: (events: Event[]) => number) => netOf(DAYS_30) - netOf(between(back(59), back(30)));

/** By the start of the question. */
const CHECKS: Record<string, (answer: any) => void> = {
  'How was yesterday': against(between(back(1), back(1)), between(back(2), back(2))),
  'How was last month': against(between(...before(month, 1)), between(...before(month.subtract({ months: 1 }), 1))),
  'How is this quarter': against(
    between(quarter.toString(), back(0)),
    between(quarter.subtract({ years: 1 }).toString(), today.subtract({ years: 1 }).toString()),
  ),
  'Which was our best day': ({ rows: [row] }) =>
    expect([cents(row.net_sales), net(between(row.key, row.key))]).toEqual(
      Array(2).fill(Math.max(...[...new Set(ALL.map(({ day }) => day))].map((day) => net(between(day, day))))),
    ),
  'Why is revenue down': each('change', 3, (key) =>
    change((events) => net(where(events, ({ person }) => person.country === key))),
  ),
  'Which weekday'(answer) {
    const on = (weekday: number) => DAYS_30.filter(({ at }) => localOf(at).dayOfWeek === weekday);
    each('orders', 3, (key, row) =>
      orders(on(Number(key)).filter(({ at }) => localOf(at).hour === Number(row.then_key))),
    )(answer);
    expect(orders(on(Number(answer.rows[0].key)))).toBe(
      Math.max(...[1, 2, 3, 4, 5, 6, 7].map((day) => orders(on(day)))),
    );
  },
  'What sells best?': best('items', (id) => goods(DAYS_30, is(id), units)),
  'What is not selling': (answer) =>
    expect(inEuros(answer.rows).flatMap(({ items, label }) => (items === 0 ? label : []))).toEqual(
      expect.arrayContaining(['Marble Mortar', 'Carob Syrup']),
    ),
  'How did one product': each('net_sales', 12, (key) => goods(between(key, `${key}-31`), is(100))),
  'Which sizes': each('items', 5, (key) =>
    goods(
      DAYS_90,
      ({ product, variationId }) => product.variations.find(({ id }) => id === variationId)?.size.toLowerCase() === key,
      units,
    ),
  ),
  'Which variation of': each('net_sales', 3, (key) => goods(DAYS_90, ({ variationId }) => variationId === Number(key))),
  'What sells best in one category': best('net_sales', (id) =>
    goods(
      DAYS_30,
      ({ product }) =>
        product.id === id && product.status !== 'deleted' && product.categories.some((term) => term <= 12),
    ),
  ),
  'What sells best in one country': best('net_sales', (id) =>
    goods(
      where(DAYS_90, ({ person }) => person.country === 'DE'),
      is(id),
    ),
  ),
  'Which brand': each('change', BRANDS.length - 1, (key) =>
    change((events) => goods(events, ({ product }) => product.terms.includes(Number(key)))),
  ),
  'What is bought with': best('orders', (id) =>
    orders(where(ALL, ({ lines }) => [110, id].every((one) => lines.some(({ product }) => product.id === one)))),
  ),
  'Which product is refunded': best('refunded_items', (id) => goods(ALL, is(id), ({ items }) => Math.max(-items, 0))),
  'Which products earn': best('profit', (id) =>
    goods(DAYS_30, is(id), (line) => (line.product.cost === null ? 0 : line.net - line.items * line.product.cost)),
  ),
  'Which channels': each('net_sales', 4, (key) => net(where(DAYS_30, ({ source }) => source === key))),
  'Which campaign': each('customers', 3, (key) =>
    buyers(where(DAYS_90, (order) => order.campaign === key && firstOf(order) === order)),
  ),
  'Did this coupon': each('orders', 2, (key) =>
    orders(where(ALL, (order) => order.coupon === 'welcome10' && (firstOf(order) === order) === (key === 'new'))),
  ),
  'Which coupons': ({ coupons }) =>
    expect(coupons.map(({ code }: any) => code)).toEqual(['freeship', 'friends5', 'harvest20', 'welcome10']),
  'How many people': each('customers', 1, (key) => buyers(between(key, `${key}-12-31`))),
  "How many of a month's": each('customers', 2, (key, { then_key: later }) =>
    buyers(where(between(later, `${later}-31`), (order) => dayOf(firstOf(order).createdAt).startsWith(key))),
  ),
  'What has each cohort': each('net_sales', 12, (key) =>
    net(where(ALL, (order) => dayOf(firstOf(order).createdAt).startsWith(key))),
  ),
  'Who bought once'({ customers, total }) {
    const once = newest(people.filter((own) => own.length === 1 && dayOf(own[0]!.createdAt) < back(90)).flat());
    expect([total, customers.map(({ email }: any) => email.toLowerCase())]).toEqual([
      once.length,
      once.slice(0, 10).map(({ person }) => person.email),
    ]);
  },
  'Which good customers'({ customers }) {
    const lapsed = people.filter((own) => own[0]!.currency === 'EUR' && dayOf(own.at(-1)!.createdAt) < back(90));
    const spent = lapsed.map((own) =>
      sumOf(own, (order) => order.total - sumOf(order.refunds, ({ amount }) => amount)),
    );
    expect(customers.map((customer: any) => cents(customer.spent[0].amount))).toEqual(top(spent, 10));
  },
  'Which bad reviews'({ reviews }) {
    const bad = listed
      .flatMap((order) => reviewOf(order, PLAN.now) ?? [])
      .filter((one) => one.rating <= 2 && one.isApproved && !one.isAnswered);
    expect(bad.length).toBeGreaterThan(2);
    expect(reviews.map(({ text, created_at: at }: any) => [text, Date.parse(at) / 1000])).toEqual(
      bad.toSorted((a, b) => b.at - a.at).map(({ text, at }) => [text, at]),
    );
  },
  'What do I put in the VAT'(answer) {
    const at = (key: string, amountOf: (line: Goods) => number, ofShipping: (event: Event) => number) =>
      goods(LAST_QUARTER, ({ product }) => product.rate.id === Number(key), amountOf) +
      (key === '1' ? sumOf(LAST_QUARTER, ofShipping) : 0);
    each('tax', 2, (key) =>
      at(
        key,
        ({ tax }) => tax,
        ({ shippingTax }) => shippingTax,
      ),
    )(answer);
    each('taxable', 2, (key) =>
      at(
        key,
        (line) => line.net,
        ({ shipping }) => shipping,
      ),
    )(answer);
  },
  'What is the sales tax': each('tax', 5, (key) =>
    sumOf(
      where(LAST_QUARTER, ({ person }) => [person.state, `${person.country}-${person.state}`].includes(key)),
      (event) => event.shippingTax + sumOf(event.goods, ({ tax }) => tax),
    ),
  ),
  'What did we invoice'({ totals }) {
    const [from, to] = before(quarter, 3);
    const isIssued = ({ completedAt: at, currency }: Order) =>
      currency === 'EUR' && at && dayOf(at) >= from && dayOf(at) <= to;
    expect(cents(totals[0].amount)).toBe(sumOf([...generateOrders(PLAN)].filter(isIssued), ({ total }) => total));
  },
  'How much is waiting': each('total_sales', 1, () =>
    sumOf(listed, (order) =>
      order.status === 'wc-on-hold' && order.paymentMethod === 'bacs' && order.currency === 'EUR' ? order.total : 0,
    ),
  ),
  'What is refunded, and why'({ totals }) {
    const refunds = inEuros(listed).flatMap((order) => order.refunds);
    expect(cents(totals[0].amount)).toBe(sumOf(refunds, ({ at, amount }: any) => (dayOf(at) >= back(89) ? amount : 0)));
  },
  'What is our monthly'({ totals, total }) {
    const active = (some: Order[]) =>
      some.flatMap((order) => subscriptionOf(order, PLAN.now) ?? []).filter(({ status }) => status === 'active');
    const all = [...generateOrders(PLAN)];
    const mrr = sumOf(
      active(inEuros(all)),
      ({ line, period, interval }) => (line.total / interval) * (period === 'week' ? 52 / 12 : 1),
    );
    expect([cents(totals[0].mrr), total]).toEqual([
      Math.round(mrr),
      active(all).filter(({ nextPaymentAt: at }) => dayOf(at!) < back(-7)).length,
    ]);
  },
  'What runs out'({ products }) {
    const sold = (id: number) =>
      sumOf(counted, (order) => {
        const own = sumOf(order.lines, (line) =>
          [line.product.id, line.variationId].includes(id) ? line.quantity : 0,
        );
        return order.refunds.length === 0 && order.paidAt && dayOf(order.paidAt) >= back(29) ? own : 0;
      });
    const covers = products.map((product: any) => product.days_of_cover);
    expect(covers).toEqual(covers.toSorted((a: number, b: number) => a - b));
    const tin = products.find(({ sku }: any) => sku === 'OIL-3000');
    expect(Math.abs(tin.sold - sold(tin.id))).toBeLessThan(sold(tin.id) / 2);
    expect(tin.days_of_cover).toBeCloseTo((2 * 30) / tin.sold, 0);
  },
  'Which variations are out': ({ products }) =>
    expect(products).toMatchObject([{ title: 'Linen Apron - L', parent_id: 140 }]),
  'Which products have no': ({ products }) =>
    expect(products).toMatchObject([
      { title: 'Carob Syrup', missing: ['sku'] },
      { title: 'Capers in Brine', missing: ['image'] },
    ]),
  'Which orders are failed': (answer) =>
    expect(ids(answer.orders)).toEqual(
      ids(newest(listed.filter(({ status }) => /failed|on-hold/.test(status)))).slice(0, 10),
    ),
  'Which order has this': ({ order }) =>
    expect([order.id, order.items.flatMap((item: any) => item.options), order.tracking]).toEqual([
      engraved.id,
      [{ name: 'Engraving', value: `For ${engraved.person.firstName}` }],
      [{ carrier: 'ACS Courier', tracking_number: `PARCEL${engraved.id}GR` }],
    ]),
  'What does our returns': ({ posts }) =>
    expect(posts).toMatchObject([{ text: 'You can return unopened goods within 30 days. We pay the postage.' }]),
};

let store: Store;
beforeAll(async () => {
  store = await openStore(PLAN);
});
afterAll(() => closeStore(store));

const page = readFileSync('docs/questions.md', 'utf8')
  .replaceAll('"$IN_A_WEEK', `"${back(-7)}`)
  .replaceAll('"$QUARTER_AGO', `"${back(90)}`)
  .replaceAll('"$TRANSACTION', `"${transactionOf(engraved)}`);
const questions = [...page.matchAll(/^\| (.+?) \| `(?!explore`)(.+?)` \| `(.+?)` \|$/gm)].map(
  (match) => match.slice(1) as [string, string, string],
);

test.each(questions)('%s', async (question, tool, input) => {
  const answer = await store.unmasked.call(tool, JSON.parse(input));
  Object.entries(CHECKS).find(([start]) => question.startsWith(start))![1](answer);
  expect(JSON.stringify(answer).length / 3.5, 'tokens').toBeLessThan(1500);
});

test('each check has its question', () => expect(questions).toHaveLength(Object.keys(CHECKS).length));

test('the profit report takes the inputs of the sales report', async () => {
  const { tools } = await store.unmasked.client.listTools();
  const inputsOf = (name: string) => Object.keys(tools.find((tool) => tool.name === name)!.inputSchema.properties!);
  expect(inputsOf('flavor-profit-report')).toEqual(inputsOf('flavor-sales-report'));
});
