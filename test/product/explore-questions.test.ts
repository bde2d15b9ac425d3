import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CATEGORIES, PRODUCTS } from '../../src/demo/catalogue.js';
import { sumOf, type Order } from '../../src/demo/orders.js';
import { booksOf, cents, dayOf, localOf } from '../support/books.js';
import { copyOrder, setPostMeta } from '../support/edits.js';
import type { Shop } from '../support/shop.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const PLAN = { seed: 1, orders: 2000, days: 500, now: Math.floor(Date.now() / 1000), storage: 'hpos' };
const books = booksOf(PLAN);
const today = localOf(PLAN.now).toPlainDate();
const back = (days: number) => today.subtract({ days }).toString();
const yearOf = (seconds: number) => localOf(seconds).year;
const has = ({ lines }: Order, id: number) => lines.some(({ product }) => product.id === id);
const ids = (rows: readonly any[]) => rows.map(({ id }) => id);

/** What the demo lacks is made: an order twice, an order that ships elsewhere, and an end to a sale. */
const doubled = books.counted.find(
  (order) => order.refunds.length === 0 && order.fee === 0 && order.status === 'wc-completed' && !has(order, 140),
)!;
const twin = { ...doubled, id: 900_000 };
const [listed, counted] = [books.listed, books.counted].map((orders) => [...orders, twin]) as [Order[], Order[]];
const open = listed.filter(({ status }) => ['wc-processing', 'wc-on-hold'].includes(status));
const elsewhere = open.find(({ note }) => note === '')!;
const SALE_ENDS = PLAN.now + 5 * 86_400;

async function prepare(shop: Shop) {
  await copyOrder(shop, doubled.id, twin.id, 0);
  await shop.sql(
    "UPDATE wp_wc_order_addresses SET address_1 = '1 Other Road' WHERE order_id = ? AND address_type = 'shipping'",
    [elsewhere.id],
  );
  await setPostMeta(shop, 220, { _sale_price_dates_to: SALE_ENDS });
}

/** The first page is these, and the total counts them all. */
const listing =
  (wanted: any[], least = 1) =>
  ({ rows, total }: any) => {
    expect(wanted.length).toBeGreaterThanOrEqual(least);
    expect({ rows, total }).toEqual({ rows: wanted.slice(0, 20), total: wanted.length });
  };

const groupsOf = <T>(items: readonly T[], keyOf: (item: T) => string) =>
  [...Map.groupBy(items, keyOf)].toSorted(([a], [b]) => a.localeCompare(b));

const CHECKS: Record<string, (answer: any) => void> = {
  'What do I pack'({ rows }) {
    const lines = listed.filter(({ status }) => status === 'wc-processing').flatMap((order) => order.lines);
    const skuOf = ({ product, variationId }: Order['lines'][number]) =>
      product.status === 'deleted'
        ? ''
        : [product.sku, product.variations.find(({ id }) => id === variationId)?.size.toUpperCase() ?? []]
            .flat()
            .join('-');
    expect(rows.length).toBeGreaterThan(2);
    expect(Object.fromEntries(rows.map((row: any) => [row.sku ?? '', row['sum:quantity']]))).toEqual(
      Object.fromEntries(groupsOf(lines, skuOf).map(([sku, own]) => [sku, sumOf(own, ({ quantity }) => quantity)])),
    );
  },
  'Which open orders': listing(
    open
      .filter((order) => order.note || order === elsewhere)
      .map((order) => ({ id: order.id, has_customer_note: order.note !== '', ships_elsewhere: order === elsewhere })),
    2,
  ),
  'Who got this product': listing(
    listed
      .filter(
        (order) =>
          order.completedAt &&
          dayOf(order.completedAt) >= back(30) &&
          dayOf(order.completedAt) <= back(7) &&
          has(order, 140),
      )
      .map(({ id, person }) => ({
        id,
        shipping_full_name: `${person.firstName} ${person.lastName}`,
        shipping_address_1: person.street,
        shipping_city: person.city,
      })),
  ),
  'Did anyone order twice'({ rows }) {
    const same = groupsOf(
      counted,
      ({ person, createdAt, total }) => `${person.number} ${dayOf(createdAt)} ${total}`,
    ).filter(([, own]) => own.length > 1);
    expect(rows.map((row: any) => row['max:id']).toSorted()).toEqual(
      same.map(([, own]) => Math.max(...ids(own))).toSorted(),
    );
    expect(rows).toContainEqual(expect.objectContaining({ count: 2, 'min:id': doubled.id, 'max:id': twin.id }));
  },
  'Which orders had no VAT': listing(
    counted
      .filter(({ person, createdAt }) => person.country === 'US' && dayOf(createdAt) >= back(89))
      .map(({ id, person }) => ({
        id,
        country: 'US',
        vat_number: person.company ? `EL${900_000_000 + person.number}` : null,
      })),
  ),
  'What fees': listing(
    groupsOf(
      counted.filter(({ fee, createdAt }) => fee > 0 && yearOf(createdAt) === today.year - 1),
      ({ currency }) => currency,
    ).map(([currency, own]) => ({
      name: 'Cash on delivery',
      currency,
      count: own.length,
      'sum:total': (sumOf(own, ({ fee }) => fee) / 100).toFixed(2),
    })),
  ),
  "Which of this year's refunds": listing(
    listed
      .filter(({ createdAt }) => yearOf(createdAt) === today.year - 1)
      .flatMap(({ id: orderId, currency, refunds }) =>
        refunds
          .filter(({ at }) => yearOf(at) === today.year)
          .map(({ id, amount }) => ({ id, order_id: orderId, amount: (amount / 100).toFixed(2), currency })),
      ),
    0,
  ),
  'What is the stock worth'({ rows, notice }) {
    const units = ({ stock, variations }: (typeof PRODUCTS)[number]) =>
      sumOf([stock, ...variations.map((one) => one.stock)], (own) => Math.max(own ?? 0, 0));
    for (const { id, name } of CATEGORIES) {
      const family = [id, ...ids(CATEGORIES.filter(({ parent }) => parent === id))];
      const own = PRODUCTS.filter(
        ({ status, categories }) => status !== 'deleted' && categories.some((one) => family.includes(one)),
      );
      const row = rows.find((one: any) => one['categories.name'] === name);
      expect([cents(row['sum:stock_value']), cents(row['sum:stock_cost'])], name).toEqual([
        sumOf(own, (product) => units(product) * product.price),
        sumOf(own, (product) => units(product) * (product.cost ?? 0)),
      ]);
    }
    expect(notice).toContain('overlap');
  },
  'Who bought one product'({ rows, total }) {
    const buyers = groupsOf(listed, ({ person }) => person.email)
      .filter(
        ([, own]) =>
          own.some((order) => counted.includes(order) && has(order, 140)) && !own.some((order) => has(order, 100)),
      )
      .map(([email]) => email);
    expect([total, total > 20]).toEqual([buyers.length, true]);
    expect(buyers).toEqual(expect.arrayContaining(rows.map(({ email }: any) => email.toLowerCase())));
  },
  'When do the sale prices': listing([
    {
      id: 220,
      title: 'Copper Briki',
      sale_price: '34.00',
      sale_ends_at: localOf(SALE_ENDS).toString({ timeZoneName: 'never' }),
    },
    { id: 110, title: 'Thyme Honey', sale_price: '9.90', sale_ends_at: null },
  ]),
  'Why does this coupon': ({ rows }) =>
    expect(rows).toMatchObject([{ state: 'used_up', usage_count: 10, usage_limit: 10, product_ids: null }]),
  'Who is an administrator': listing(
    ['admin', 'dpo'].map((login, index) => ({
      id: index + 1,
      login,
      last_login_at: localOf(PLAN.now - (index + 1) * 3600).toString({ timeZoneName: 'never' }),
    })),
  ),
  'Which pages changed': ({ rows }) =>
    expect(rows).toMatchObject([{ title: 'Returns', modified_by_id: 2, 'modified_by.display_name': 'dpo' }]),
  'Which jobs': ({ rows }) =>
    expect(rows).toMatchObject([
      { hook: 'woocommerce_deliver_webhook_async', count: 3 },
      { hook: 'wc_send_invoice', count: 1 },
    ]),
};

let store: Store;
beforeAll(async () => {
  store = await openStore(
    PLAN,
    prepare,
    {},
    { 'abilities.d/explore.yaml': readFileSync('assets/templates/explore.yaml') },
  );
});
afterAll(() => closeStore(store));

const page = readFileSync('docs/questions.md', 'utf8')
  .replaceAll('"$WEEK_AGO', `"${back(7)}`)
  .replaceAll('"$MONTH_AGO', `"${back(30)}`);
const questions = [...page.matchAll(/^\| (.+?) \| `explore` \| `(.+?)` \|$/gm)].map(
  (match) => match.slice(1) as [string, string],
);

test.each(questions)('%s', async (question, input) => {
  const answer = await store.unmasked.call('site/explore', JSON.parse(input));
  Object.entries(CHECKS).find(([start]) => question.startsWith(start))![1](answer);
  expect(JSON.stringify(answer).length / 3.5, 'tokens').toBeLessThan(1500);
  const masked = await store.masked.attempt('site/explore', JSON.parse(input));
  if (!question.endsWith('‡')) expect(masked.total).toBe(answer.total);
});

test('each check has its question', () => expect(questions).toHaveLength(Object.keys(CHECKS).length));

test('with explore, the definitions of the tools stay under 30,000 characters, and no input has a union, a $ref or an open object', async () => {
  const { tools } = await store.unmasked.client.listTools();
  const seen = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(seen.length).toBeGreaterThan(15);
  expect(JSON.stringify(seen).length).toBeLessThan(30_000);
  const explore = seen.find(({ name }) => name === 'site-explore')!;
  expect(explore.description).toMatch(/^shop\.orders: order$[^]*^site\.jobs: /m);
  JSON.stringify(explore.inputSchema, (key, value) => {
    expect(['$ref', 'anyOf', 'oneOf', 'allOf']).not.toContain(key);
    if (value?.type)
      expect([typeof value.type, value.type === 'object' && value.additionalProperties !== false]).toEqual([
        'string',
        false,
      ]);
    return value;
  });
});
