// The filters that the reports and the list of orders share, against plain tests of the generator's own orders.
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ARGUMENTS } from '../../src/answers/arguments.js';
import { filterNamesOf } from '../../src/answers/filters/table.js';
import { sumOf, type Order } from '../../src/demo/orders.js';
import { booksOf, cents } from '../support/books.js';
import { setOrderMeta, setPostMeta } from '../support/edits.js';
import { expectToAddUp } from '../support/groups.js';
import type { Shop } from '../support/shop.js';
import { closeStore, openStore, STORAGES, type Store } from '../support/stores.js';

const PLAN = { seed: 5, orders: 200, days: 200, now: Math.floor(Date.now() / 1000) };
const { listed, counted, firstOf } = booksOf(PLAN);
const WHOLE = { period: 'all_time', date_basis: 'created' };
const ODD_CAMPAIGNS = new Map([
  [counted[0]!.id, 'spring,sale'],
  [counted[1]!.id, '!urgent'],
  [counted[2]!.id, 'spring'],
]);

const CONFIG = {
  fields: {
    orders: { slot: { meta: '_delivery_slot', personal: false }, message: { meta: '_gift_message' } },
    products: { origin: { meta: '_origin', personal: false } },
  },
};
const FILES = {
  'abilities.d/shop.yaml':
    'extend: shop.orders\ncolumns:\n  is_large: { sql: total >= 100, type: boolean, personal: false }\n',
};

async function prepare(shop: Shop) {
  for (const [id, name] of ODD_CAMPAIGNS) await setOrderMeta(shop, id, { _wc_order_attribution_utm_campaign: name });
  await setPostMeta(shop, 100, { _origin: 'Crete' });
  await setPostMeta(shop, 140, { _origin: 'Athens' });
}

let stores: Store[];
beforeAll(async () => {
  stores = await Promise.all(STORAGES.map((storage) => openStore({ ...PLAN, storage }, prepare, CONFIG, FILES)));
});
afterAll(() => Promise.all(stores.map(closeStore)));

const slotOf = ({ id }: Order) => ['morning', 'afternoon', 'evening'][id % 4];
const sizesOf = ({ lines }: Order) =>
  lines.flatMap(({ product, variationId }) => product.variations.find(({ id }) => id === variationId)?.size ?? []);
const ratesOf = ({ lines, shippingTax }: Order) => [
  ...lines.flatMap(({ product, tax }) => (tax > 0 ? product.rate.id : [])),
  ...(shippingTax > 0 ? [1] : []),
];

/** For each filter of whole orders, the values that an order has. */
const VALUES: Record<string, (order: Order) => unknown[]> = {
  country: ({ person }) => [person.country],
  currency: ({ currency }) => [currency],
  payment_method: ({ paymentMethod }) => [paymentMethod],
  shipping_method: ({ shippingMethod }) => [shippingMethod],
  coupon: ({ coupon }) => [coupon],
  tax_rate: ratesOf,
  source: ({ source }) => [source],
  medium: ({ source, medium }) => [source && medium],
  device: ({ source, id }) => [source && (id % 3 === 0 ? 'Desktop' : 'Mobile')],
  created_via: () => ['checkout'],
  order_type: () => ['purchase'],
  customer_id: ({ person }) => [String(person.userId)],
  customer_type: (order) => [firstOf(order) && firstOf(order).id < order.id ? 'returning' : 'new'],
  with_product: ({ lines }) => lines.flatMap(({ product, variationId }) => [product.id, variationId]),
  with_attribute: (order) => sizesOf(order).map((size) => `size:${String(size).toLowerCase()}`),
  field: (order) => [slotOf(order) && `slot:${slotOf(order)}`],
};

const filters = fc.constantFrom(...Object.keys(VALUES)).chain((name) =>
  fc.record({
    name: fc.constant(name),
    values: fc.uniqueArray(fc.constantFrom(...counted.flatMap(VALUES[name]!).filter(Boolean)), {
      minLength: 1,
      maxLength: 3,
    }),
    isNegated: fc.boolean(),
  }),
);

test('lists of values, "!" and match keep the same orders in a report as in the list', async () => {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(filters, { minLength: 1, maxLength: 3, selector: ({ name }) => name }),
      fc.constantFrom('all', 'any'),
      fc.constantFrom(0, 1),
      async (chosen, match, store) => {
        const typed = chosen.map(({ name, values, isNegated }) => [name, `${isNegated ? '!' : ''}${values.join()}`]);
        const input = { ...WHOLE, ...Object.fromEntries(typed), match };
        const passes = (order: Order) =>
          chosen[match === 'any' ? 'some' : 'every'](
            ({ name, values, isNegated }) => VALUES[name]!(order).some((own) => values.includes(own)) !== isNegated,
          );
        const { masked } = stores[store]!;
        const { totals } = await masked.call('sales-report', { ...input, group_by: 'year', columns: 'orders' });
        expect(
          sumOf(totals, ({ orders }: any) => orders),
          JSON.stringify(input),
        ).toBe(counted.filter(passes).length);
        const list = await masked.call('orders-query', { ...input, per_page: 1 });
        expect(list.total, JSON.stringify(input)).toBe(listed.filter(passes).length);
        found += Number(list.total > 0);
      },
    ),
    { seed: 1, numRuns: 70, endOnFailure: true },
  );
  expect(found).toBeGreaterThan(40);
});

const ordersIn = async (input: object) =>
  sumOf(
    (await stores[0]!.masked.call('sales-report', { ...WHOLE, group_by: 'year', ...input })).totals,
    ({ orders }: any) => orders,
  );

test('a value that exists as it was sent is never split, nor taken for "none of these"', async () => {
  const found = await Promise.all(
    ['spring,sale', '!urgent', '!spring,sale', 'spring,!urgent'].map((campaign) => ordersIn({ campaign })),
  );
  expect(found).toEqual([1, 1, counted.length - 1, 2]);
});

test('a status that is named counts, and one that is ruled out brings no other in', async () => {
  const count = (orders: Order[], test: (order: Order) => boolean) => orders.filter(test).length;
  expect(await ordersIn({ status: '!completed' })).toBe(count(counted, ({ status }) => status !== 'wc-completed'));
  expect(await ordersIn({ status: 'cancelled', payment_method: 'cod', match: 'any' })).toBe(
    count(listed, ({ status }) => status === 'wc-cancelled') +
      count(counted, ({ paymentMethod }) => paymentMethod === 'cod'),
  );
  expect((await stores[1]!.masked.call('orders-query', { status: '!completed,failed' })).total).toBe(
    count(listed, ({ status }) => !['wc-completed', 'wc-failed'].includes(status)),
  );
});

test('a slip among several values is refused by a report, and told by a list', async () => {
  const { masked } = stores[1]!;
  for (const input of [
    { source: 'google,facebok' },
    { coupon: '!welcom10' },
    { product_id: '100,99999' },
    { field: 'slot:morning,night' },
  ]) {
    const refusal = await masked.attempt('sales-report', { ...WHOLE, ...input });
    expect(refusal.code).toBe('invalid_input');
    expect((await masked.call('orders-query', input)).notice).toBe(refusal.message);
  }
  expect(await ordersIn({ country: 'GR,JP' })).toBe(await ordersIn({ country: 'GR' }));
});

test.each([0, 1])("the shop's own plain fields are groups and filters, in store %i", async (store) => {
  const { masked, unmasked } = stores[store]!;
  const by = async (name: string, input: object = {}) => {
    const { rows, totals } = await masked.call('sales-report', {
      ...WHOLE,
      currency: 'EUR',
      group_by: 'field',
      by_field: name,
      ...input,
    });
    expectToAddUp('product', rows, totals);
    return Object.fromEntries(rows.map((row: any) => [row.key, row]));
  };
  const inEuros = counted.filter(({ currency }) => currency === 'EUR');
  expect((await by('slot')).evening.orders).toBe(inEuros.filter((order) => slotOf(order) === 'evening').length);
  const large = inEuros.filter(({ total }) => total >= 10_000);
  expect((await by('is_large')).true.orders).toBe(large.length);
  expect((await by('slot', { field: 'is_large:true,slot:morning' })).morning.orders).toBe(
    large.filter((order) => slotOf(order) === 'morning').length,
  );

  const { rows } = await masked.call('sales-report', { ...WHOLE, currency: 'EUR', group_by: 'product' });
  const netOf = (id: string) => rows.find(({ key }: any) => key === id).net_sales;
  expect(cents(netOf('140'))).toBeGreaterThan(0);
  expect(await by('origin')).toMatchObject({ Crete: { net_sales: netOf('100') }, Athens: { net_sales: netOf('140') } });
  expect(Object.keys(await by('origin', { field: 'origin:crete' }))).toEqual(['Crete']);
  const idsOf = async (field: string) =>
    (await masked.all('products-query', 'products', { field })).map(({ id }: any) => id);
  expect(new Set(await idsOf('origin:Crete,Athens'))).toEqual(new Set([100, 140]));
  expect(await idsOf('!origin:Crete')).toSatisfy((ids: number[]) => ids.includes(140) && !ids.includes(100));
  expect((await masked.call('orders-query', { field: 'origin:Crete' })).total).toBe(
    listed.filter(({ lines }) => lines.some(({ product }) => product.id === 100)).length,
  );

  for (const [agent, name, code] of [
    [masked, 'message', 'forbidden'],
    [unmasked, 'message', 'invalid_input'],
    [masked, 'email', 'invalid_input'],
  ] as const)
    for (const [tool, input] of [
      ['sales-report', { group_by: 'field', by_field: name }],
      ['sales-report', { field: `${name}:a,b` }],
      ['orders-query', { field: `${name}:a` }],
    ] as const)
      expect((await agent.attempt(tool, input)).code, `${tool} ${name}`).toBe(code);
});

test('the manifests have every filter of the table, and no input that their method would drop', async () => {
  const { tools } = await stores[0]!.unmasked.client.listTools();
  for (const [tool, method, kind] of [
    ['sales-report', 'salesReport', 'report'],
    ['profit-report', 'profitReport', 'report'],
    ['orders-query', 'orders', 'list'],
  ] as const) {
    const inputs: any = tools.find(({ name }) => name === `flavor-${tool}`)!.inputSchema.properties;
    expect(
      filterNamesOf(kind).filter((name) => inputs[name]?.type !== 'string' || inputs[name].enum),
      tool,
    ).toEqual([]);
    expect(
      Object.keys(inputs).filter((name) => name !== 'period' && !(name in ARGUMENTS[method])),
      tool,
    ).toEqual([]);
  }
});

test('a filter takes its values as a list too', async () => {
  const { call } = stores[0]!.unmasked;
  for (const tool of ['orders-query', 'sales-report']) {
    const [asText, asList, all] = await Promise.all(
      [{ country: 'GR,DE', product_id: '100,140' }, { country: ['GR', 'DE'], product_id: [100, 140] }, {}].map(
        (input) => call(tool, { period: 'all_time', ...input }),
      ),
    );
    expect(asList).toEqual(asText);
    expect([(asList.orders ?? asList.rows).length > 0, asList]).toEqual([true, expect.not.objectContaining(all)]);
  }
});
