import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { filterNamesOf } from '../../src/answers/filters/table.js';
import { engravingOf } from '../../src/demo/after-sale.js';
import { generateOrders, type Order } from '../../src/demo/orders.js';
import { toSqlTime } from '../../src/wordpress/calendar.js';
import { booksOf, localOf } from '../support/books.js';
import type { Agent } from '../support/client.js';
import { removeOrder } from '../support/edits.js';
import { EXCLUSIVE, groupedBy, OVERLAPPING } from '../support/groups.js';
import { addOrder } from '../support/new-orders.js';
import { STORAGES, useStores } from '../support/stores.js';

const PLAN = { seed: 7, orders: 500, days: 420, now: Math.floor(Date.now() / 1000) };
const GROUPS = [...EXCLUSIVE, ...OVERLAPPING];
const LISTS = {
  'products-query': 'products',
  'orders-query': 'orders',
  'refunds-query': 'refunds',
  'invoices-query': 'invoices',
  'customers-query': 'customers',
  'coupons-query': 'coupons',
  'reviews-query': 'reviews',
  'subscriptions-query': 'subscriptions',
  'content-query': 'posts',
};
const daysAgo = (days: number) => new Date((PLAN.now - days * 86_400) * 1000).toISOString().slice(0, 10);
const WHOLE = { date_from: daysAgo(430), date_to: daysAgo(-1) };
const orders = [...generateOrders(PLAN)];

const { stores, fromBoth } = useStores(PLAN);

const optional = <T>(...choices: T[]) => fc.constantFrom(undefined, ...choices);
const periods = fc
  .tuple(fc.integer({ min: 0, max: 400 }), fc.integer({ min: 0, max: 120 }))
  .map(([end, length]) => ({ date_from: daysAgo(end + length), date_to: daysAgo(end) }));

test('both order stores give the same lists', async () => {
  const filters = fc.record(
    {
      status: optional('completed', 'wc-on-hold,awaiting-pickup'),
      country: optional('de'),
      min_total: optional(40),
      product_id: optional(100, 141),
      order: optional('asc'),
      page: optional(2),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(periods, filters, fc.constantFrom(...orders), async (period, filter, { id, person }) => {
      await fromBoth('orders-query', filter);
      for (const name of ['orders-query', 'refunds-query', 'invoices-query']) await fromBoth(name, period);
      await fromBoth('order-get', { id });
      await fromBoth('orders-query', { ...period, date_basis: 'paid', orderby: 'total', shipping_method: 'flat_rate' });
      await fromBoth('subscriptions-query', { page: filter.page, per_page: 3 });
      await fromBoth('orders-query', { search: person.lastName });
      await fromBoth('customers-query', { source: 'woocommerce', search: person.email });
      await fromBoth('customers-query', {
        source: 'woocommerce',
        country: filter.country,
        order: filter.order,
        page: filter.page,
      });
      await fromBoth('customers-query', { orderby: 'spent', last_order_before: period.date_to });
    }),
    { seed: 2, numRuns: 10, endOnFailure: true },
  );
});

const localTime = (seconds: number) => localOf(seconds).toString({ timeZoneName: 'never' });

test('site-info has the time of the newest order, and the gateways and shipping methods in use', async () => {
  const info = await stores.hpos.masked.call('site-info');
  const titles = (methods: any[]) => Object.fromEntries(methods.map(({ id, title }) => [id, title]));
  expect(await stores.posts.masked.call('site-info')).toEqual({ ...info, order_storage: 'posts' });
  expect([info.last_order_at, titles(info.gateways), titles(info.shipping_methods)]).toEqual([
    localTime(Math.max(...booksOf(PLAN).listed.map(({ createdAt }) => createdAt))),
    { stripe: 'Card', paypal: 'PayPal', bacs: 'Bank transfer', cod: 'Cash on delivery' },
    { flat_rate: 'Courier', free_shipping: 'Free shipping', local_pickup: 'Local pickup' },
  ]);
});

test('a time has the offset of its own moment, also on the day that the clocks change', async () => {
  const { shop, unmasked } = stores.hpos;
  const { id, completedAt } = orders.find(({ status }) => status === 'wc-completed')!;
  const setTo = (utc: string) =>
    shop.sql('UPDATE wp_wc_order_operational_data SET date_completed_gmt = ? WHERE order_id = ?', [utc, id]);
  for (const [utc, local] of Object.entries({
    '2025-03-29 23:30:00': '2025-03-30T01:30:00+02:00',
    '2025-03-30 00:59:59': '2025-03-30T02:59:59+02:00',
    '2025-03-30 01:00:00': '2025-03-30T04:00:00+03:00',
    '2025-10-26 00:30:00': '2025-10-26T03:30:00+03:00',
    '2025-10-26 01:30:00': '2025-10-26T03:30:00+02:00',
    '2025-10-27 00:00:00': '2025-10-27T02:00:00+02:00',
  })) {
    await setTo(utc);
    expect((await unmasked.call('order-get', { id })).order.completed_at).toBe(local);
  }
  await setTo(toSqlTime(completedAt! * 1000));
});

describe.each(STORAGES)('%s', (storage) => {
  const people = [
    ...new Set(
      orders.flatMap(({ person: { firstName, lastName, email, phone, street, company, city } }) => [
        firstName,
        lastName,
        email,
        phone,
        street,
        company,
        city,
      ]),
    ),
  ].filter(Boolean);
  const leaksIn = (text: string) => people.filter((value) => text.includes(value));

  /** A value that finds orders, for every filter of a report. */
  async function valuesInUse() {
    const firstKeyBy = async (group: string, field = 'key') =>
      (await stores[storage].unmasked.call('sales-report', { ...WHOLE, ...groupedBy(group) })).rows
        .map((row: any) => row[field])
        .find((key: unknown) => key && key !== '0');
    const others: Record<string, unknown> = {
      currency: 'EUR',
      attribute: 'size:m',
      product_id: 140,
      with_product: 110,
      with_attribute: 'size:m',
      customer_id: await firstKeyBy('customer', 'customer_id'),
      customer_key: await firstKeyBy('customer', 'customer_key'),
    };
    const values: Record<string, unknown> = {};
    for (const name of filterNamesOf('report').filter((one) => one !== 'field'))
      values[name] = others[name] ?? (await firstKeyBy(name));
    return values;
  }

  async function sweep(agent: Agent) {
    const answers = [];
    for (const [name, key] of Object.entries(LISTS)) answers.push(await agent.all(name, key));
    answers.push(
      await agent.all('customers-query', 'customers', { source: 'woocommerce' }),
      await agent.call('erp-dashboard-stats', WHOLE),
      await agent.call('site-info'),
    );
    answers.push(
      await agent.call('stock-query', { sku: 'MUG' }),
      await agent.attempt('orders-query', { status: orders[0]!.email }),
    );
    for (const group of GROUPS) {
      const input = { ...WHOLE, ...groupedBy(group, group === 'customer' ? 'year' : 'customer'), columns: 'orders' };
      answers.push(await agent.attempt('sales-report', input));
    }
    for (const [name, value] of Object.entries(await valuesInUse())) {
      const found = await agent.attempt('sales-report', { ...WHOLE, group_by: 'customer', [name]: value });
      if (name !== 'state') expect(found.rows.length, name).toBeGreaterThan(0);
      // A refusal lists the values that are in use.
      answers.push(found, await agent.attempt('sales-report', { [name]: 'none' }));
    }
    answers.push(
      await agent.attempt('sales-report', { attribute: 'Engraving:none' }),
      await agent.attempt('profit-report', { ...WHOLE, group_by: 'customer' }),
      await agent.all('reviews-query', 'reviews', { status: 'pending' }),
      await agent.call('content-query', { with_text: true }),
      await agent.call('products-query', { variations: true, sales_days: 90, missing: 'sku,image' }),
    );
    const isOfInterest = (order: Order) =>
      order.note || order.refunds.length > 0 || order.lines.some((line) => engravingOf(order, line));
    for (const { id } of orders.filter(isOfInterest)) answers.push(await agent.call('order-get', { id }));
    return answers;
  }

  test('a masked sweep finds no personal detail, an unmasked one does, and nobody gets a secret', async () => {
    const { masked, unmasked, server } = stores[storage];
    const open = JSON.stringify(await sweep(unmasked));
    expect(leaksIn(open).length).toBeGreaterThan(people.length / 2);
    expect(open).not.toMatch(/wc_order_demo|192\.0\.2\.|\$generic\$|cogs/);
    const hidden = JSON.stringify(await sweep(masked)) + server.logText() + server.output.stderr;
    expect([leaksIn(hidden), /PARCEL|DE-BY/.test(open), /PARCEL|DE-BY/.test(hidden)]).toEqual([[], true, false]);
  });

  test('for a masked caller a whole detail finds a person, and a part finds nobody', async () => {
    const { masked, unmasked } = stores[storage];
    const { firstName, lastName, email, phone } = orders.find(
      ({ status, person }) => status === 'wc-completed' && person.number % 5 < 4,
    )!.person;
    for (const [name, input] of [
      ['orders-query', {}],
      ['customers-query', {}],
      ['customers-query', { source: 'woocommerce' }],
    ] as const) {
      const total = async (agent: Agent, search: string) => (await agent.call(name, { ...input, search })).total;
      for (const whole of [email.toUpperCase(), `${firstName} ${lastName}`.toLowerCase(), phone])
        expect(await total(masked, whole), whole).toBeGreaterThan(0);
      for (const part of [lastName, email.slice(1), phone.slice(0, -1)])
        expect([await total(masked, part), (await total(unmasked, part)) > 0], part).toEqual([0, true]);
      for (const wildcard of ['%', '%@example.com', `${firstName} %`])
        expect(await total(masked, wildcard), wildcard).toBe(0);
    }
  });

  test('a short page of the newest customers, which reads only recent rows, is the end of the whole list', async () => {
    const { unmasked } = stores[storage];
    const source = 'woocommerce';
    const newest = (await unmasked.all('customers-query', 'customers', { source, order: 'asc' })).toReversed();
    for (const page of [1, 2, 3, 10]) {
      const { customers, total } = await unmasked.call('customers-query', { source, per_page: 2, page });
      expect([customers, total]).toEqual([newest.slice(page * 2 - 2, page * 2), newest.length]);
    }
    const guest = newest.find((customer: any) => customer.id === null && customer.orders_count > 1);
    expect((await unmasked.call('customers-query', { source, search: guest.email })).customers).toEqual([guest]);
  });

  test('the statements of a call do not grow with its rows', async () => {
    const { masked, shop } = stores[storage];
    await shop.sql("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = 1");
    const sent = async () => {
      const sessions = (await shop.processes()).map(({ id }) => id);
      const mine =
        "SELECT COUNT(*) AS n FROM mysql.general_log WHERE thread_id IN (?) AND command_type <> 'Connect' AND argument NOT REGEXP '^(SHOW|SET)|VERSION|wp_options|_application_passwords'";
      return (await shop.sql(mine, [sessions]))[0].n;
    };
    for (const name of Object.keys(LISTS)) {
      const counts = [await sent()];
      for (const size of [1, 100]) counts.push(await masked.call(name, { per_page: size }).then(sent));
      expect(counts[1] - counts[0], name).toBeGreaterThan(0);
      expect(counts[2] - counts[1], name).toBeLessThanOrEqual(counts[1] - counts[0]);
    }
    await shop.sql('SET GLOBAL general_log = 0');
  });

  test.each([
    ['sales-report', { date_from: '2026-02-30' }, 'real calendar day'],
    ['orders-query', { date_from: '2026-02-02', date_to: '2026-02-01' }, 'earlier day'],
    ['orders-query', { status: 'shipped' }, 'awaiting-pickup'],
    ['orders-query', { country: 'Germany' }, 'two-letter'],
    ['products-query', { category: 'toys' }, 'pantry, sweets, δώρα'],
    ['products-query', { type: 'bundle' }, 'simple, variable'],
    ['customers-query', { source: 'jetpack-crm' }, 'fluentcrm, woocommerce'],
    ['customers-query', { status: 'vip' }, 'subscribed'],
    ['invoices-query', { mydata_status: 'error' }, 'Leave mydata_status out'],
    ['sales-report', { orderby: 'change' }, 'compare'],
    ['order-get', {}, 'id or order_number'],
  ])('%s %j says what to send instead', async (name, input, advice) => {
    expect(await stores[storage].masked.attempt(name, input)).toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining(advice),
    });
  });
});

test('every output field of every built-in has a value in some answer', async () => {
  const { shop, unmasked } = stores.hpos;
  // So small a shop need not have a subscription that ends.
  await shop.sql("UPDATE wp_wc_orders_meta SET meta_value = '2099-01-01 00:00:00' WHERE meta_key = '_schedule_end'");
  await addOrder(shop, { id: 900_001, day: daysAgo(3), total: 10, status: 'cancelled', currency: 'CHF' });
  const CALLS: Record<string, object[]> = {
    'customers-query': [{ per_page: 100 }, { search: 'x@example.com', min_orders: 1 }, { source: 'woocommerce' }],
    'products-query': [{ variations: true, sales_days: 400, per_page: 100 }, { missing: 'sku' }, { low_stock: true }],
    'orders-query': [{}, { sku: 'none' }],
    'order-get': orders.slice(0, 150).map(({ id }) => ({ id, page: 0 })),
    'refunds-query': [{ product_id: 100 }, { product_id: 140, page: 0 }],
    'invoices-query': [{ per_page: 100 }],
    'stock-query': [{ sku: 'MUG', page: 0 }],
    'reviews-query': [{}, { status: 'pending' }],
    'subscriptions-query': [{ per_page: 100 }],
    'content-query': [{ with_text: true, page: 0 }, { id: 1 }],
    'sales-report': [
      { date_from: daysAgo(500), then_by: 'customer', compare: 'previous_week' },
      { group_by: 'tax_rate' },
      { group_by: 'source', compare: 'previous_week', columns: 'fees,gift_cards_used,gift_cards_sold' },
    ],
    'site-health': [{}, { sections: 'summary' }],
    'profit-report': [{ period: 'all_time', group_by: 'year' }],
    'erp-dashboard-stats': [{ period: 'last_90_days', convert: true }],
  };
  const pathsOf = (schema: any, path: string): string[] => {
    const { properties, items } = schema.anyOf?.[0] ?? schema;
    if (items) return pathsOf(items, path);
    return properties ? Object.entries(properties).flatMap(([key, own]) => pathsOf(own, `${path}.${key}`)) : [path];
  };
  const filled = (value: any, path: string): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => filled(item, path));
    const inner = typeof value === 'object' ? Object.entries(value ?? {}) : [];
    return [...(value === null ? [] : [path]), ...inner.flatMap(([key, own]) => filled(own, `${path}.${key}`))];
  };
  const empty = [];
  for (const { name: tool, outputSchema } of (await unmasked.client.listTools()).tools) {
    const name = tool.replace('flavor-', '');
    const answers = await Promise.all((CALLS[name] ?? [{}]).map((input) => unmasked.call(name, input)));
    const found = new Set(filled(answers, name));
    empty.push(...pathsOf(outputSchema, name).filter((path) => !found.has(path)));
  }
  await removeOrder(shop, 900_001);
  // The generated shop has none of these, and profit-report is the code of sales-report with more figures.
  // No record of it is long enough to come in pages, which long-answers.test.ts has. site-health.test.ts adds a setup.
  const lacking =
    /^(order-get|stock-query)\.has_more|^site-health\.(shop\.(gateways|shipping_zones|webhooks|api_keys)|software\.(wordpress|themes)\.update)|\.fields|\.by_status\.|as_of|mydata|address_2|invoices-query.notice|^profit-report.*(?<!profit|cost|margin|sales)$|^profit.*(previous|total_sales)|(previous|totals)\.(taxable|\w+_tax)$/;
  expect(empty.filter((path) => !lacking.test(path))).toEqual([]);
});

test('an order that is paid years after it was made counts on the day of its payment', async () => {
  const { id } = orders.find(({ status }) => status === 'wc-completed')!;
  const day = daysAgo(-800);
  const paidAt = `${day} 12:00:00`;
  const ordersPaid = async () =>
    (await fromBoth('erp-dashboard-stats', { date_from: day, date_to: day, date_basis: 'paid' })).totals[0]?.orders ??
    0;
  expect(await ordersPaid()).toBe(0);
  await stores.hpos.shop.sql('UPDATE wp_wc_order_operational_data SET date_paid_gmt = ? WHERE order_id = ?', [
    paidAt,
    id,
  ]);
  await stores.posts.shop.sql("UPDATE wp_postmeta SET meta_value = ? WHERE post_id = ? AND meta_key = '_date_paid'", [
    Date.parse(`${paidAt}Z`) / 1000,
    id,
  ]);
  expect(await ordersPaid()).toBe(1);
});

test('odd rows do not fail a list, and a custom order number is found', async () => {
  const { shop, unmasked } = stores.posts;
  const { id } = orders.find(({ status }) => status === 'wc-completed')!;
  await shop.sql(
    `UPDATE wp_posts SET post_date_gmt = '0000-00-00', post_date = '0000-00-00' WHERE ID IN (?, 100);
     UPDATE wp_postmeta SET meta_value = 'a:3:{s:9:"x' WHERE post_id IN (?, 100) AND meta_key IN ('_wcpdf_invoice_number_data', '_order_tax', '_stock', '_date_paid', '_paid_date');
     INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES (?, '_order_number', 'WEB-7')`,
    [id, id, id],
  );
  for (const [name, key] of Object.entries(LISTS))
    expect((await unmasked.all(name, key)).length, name).toBeGreaterThan(0);
  expect((await unmasked.call('order-get', { order_number: '#WEB-7' })).order).toMatchObject({
    id,
    order_number: 'WEB-7',
    created_at: null,
    paid_at: null,
  });
  expect((await unmasked.call('orders-query', { search: 'web-7' })).orders).toMatchObject([{ id }]);
  expect((await unmasked.call('invoices-query', { order_id: id })).invoices[0].number).toMatch(/^INV-/);
});
