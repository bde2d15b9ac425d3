import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, test } from 'vitest';
import { connect, statusOf } from '../support/client.js';
import { EXCLUSIVE, expectToAddUp, groupedBy, OVERLAPPING } from '../support/groups.js';
import { amountIn, emptyDerivedTables, read, shopsWith, useShop } from './fixtures.js';
import { translate } from './queries.js';
import { compareRevenue } from './revenue.js';

const orNull = (text: string) => (text === '' ? null : text);
const local = (time: string | null) => time?.slice(0, 19) ?? null;
const byId = (rows: any[]) => rows.toSorted((a, b) => a.id - b.id);
const ids = (rows: any[]) => rows.map(({ id }) => id);

describe.each(shopsWith('expected/queries.json'))('%s', (name) => {
  const the = useShop(name);
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const { accounts, extra_attempts: extra } = read(name, 'accounts.json');

  test('every sign-in gets the status that WordPress gave, but a spam user is refused', async () => {
    const spam = accounts.find(({ login }: any) => login === 'spamadmin')?.user_id;
    for (const attempt of [...accounts.flatMap(({ attempts }: any) => attempts), ...extra]) {
      const status = attempt.user_id && attempt.user_id === spam ? 401 : attempt.http_status;
      expect(await statusOf(the.server.url, attempt), `${attempt.login}: ${attempt.case}`).toBe(status);
    }
  });

  test('personal data is unmasked for those who hold the capability, and not for a super admin', async () => {
    const admitted = accounts.filter(
      ({ login, attempts }: any) => login !== 'spamadmin' && attempts[0]?.http_status === 200,
    );
    expect(admitted.length).toBeGreaterThan(1);
    for (const { login, attempts, can } of admitted) {
      const agent = await connect(the.server.url, attempts[0]);
      const isSuperAdmin = the.about.blog_id > 1 && /^(admin$|super)/.test(login);
      const { orders } = await agent.call('orders-query', { per_page: 1 });
      expect(orders[0].customer.email !== '[redacted]', login).toBe(can.flavor_view_customer_pii && !isSuperAdmin);
      await agent.close();
    }
  });

  async function checkProducts() {
    expect(byId(await the.masked.all('products-query', 'products'))).toEqual(
      expected('products').map((product: any) => ({
        id: product.id,
        title: decode(product.name),
        sku: orNull(product.sku),
        type: product.type,
        status: product.status,
        price: orNull(product.price),
        regular_price: orNull(product.regular_price),
        on_sale: product.on_sale,
        stock_quantity: product.stock_quantity,
        stock_status: product.stock_status,
      })),
    );
  }
  test('every product', checkProducts);

  test('the on_sale filter agrees with the field', async () => {
    for (const wanted of [true, false]) {
      const found = await the.masked.all('products-query', 'products', { on_sale: wanted });
      expect(ids(byId(found))).toEqual(ids(expected('products').filter(({ on_sale }: any) => on_sale === wanted)));
    }
  });

  test('every order in the list', async () => {
    const found = await the.unmasked.all('orders-query', 'orders');
    expect(
      byId(found).map((order) => ({
        ...order,
        created_at: local(order.created_at),
        paid_at: local(order.paid_at),
        completed_at: local(order.completed_at),
      })),
    ).toEqual(
      expected('orders').map(({ billing, ...order }: any) => ({
        id: order.id,
        order_number: order.number,
        status: order.status,
        currency: order.currency,
        grand_total: amountIn(the.about, order.currency, order.total),
        created_at: order.date_created,
        paid_at: order.date_paid,
        completed_at: order.date_completed,
        items_count: order.line_items.reduce((sum: number, { quantity }: any) => sum + quantity, 0),
        payment_method: orNull(order.payment_method),
        country: orNull(billing.country),
        customer: {
          id: order.customer_id,
          key: order.customer_id ? `user:${order.customer_id}` : expect.stringMatching(/^(guest|order):/),
          full_name: orNull(`${billing.first_name} ${billing.last_name}`.trim()),
          email: orNull(billing.email),
        },
      })),
    );
  });

  test('every order in full', async () => {
    const [refunds, notes] = [expected('refunds'), expected('order-notes')];
    const address = (fields: object) =>
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, orNull(value)]));
    for (const want of expected('orders')) {
      const { order } = await the.unmasked.call('order-get', { id: want.id });
      const money = (amount: string) => amountIn(the.about, want.currency, amount);
      expect({ ...order, paid_at: local(order.paid_at) }, `order ${want.id}`).toMatchObject({
        paid_at: want.date_paid,
        discount_total: money(want.discount_total),
        shipping_total: money(want.shipping_total),
        tax_total: money(want.total_tax),
        customer_note: orNull(want.customer_note),
        billing: {
          ...address(want.billing),
          vat_number: want.meta_data.find(({ key }: any) => key.endsWith('vat_number'))?.value ?? null,
        },
        shipping: address(want.shipping),
        items: want.line_items.map(
          ({ name: title, product_id, variation_id, sku, quantity, total, total_tax: tax }: any) => ({
            name: decode(title),
            product_id,
            variation_id,
            sku: sku || null,
            quantity,
            total: money(total),
            tax: money(tax),
          }),
        ),
        fees: want.fee_lines.map(({ total, total_tax: tax }: any) => ({ total: money(total), tax: money(tax) })),
        coupons: want.coupon_lines.map(({ code }: any) => ({ code })),
        refunds: (refunds[want.id] ?? []).map(({ id, amount, reason }: any) => ({
          id,
          amount: money(amount),
          reason: orNull(reason),
        })),
      });
      expect(Date.parse(order.created_at)).toBe(Date.parse(`${want.date_created_gmt}Z`));
      expect(order.notes.map(({ text, kind }: any) => [text, kind === 'customer']).toSorted()).toEqual(
        (notes[want.id] ?? []).map(({ note, customer_note }: any) => [note, customer_note]).toSorted(),
      );
    }
  });

  test("a refund's or a product's id is no order", async () => {
    const [refund] = Object.values(expected('refunds')).flat() as any[];
    for (const { id } of [refund, expected('products')[0]])
      expect(await the.masked.attempt('order-get', { id })).toMatchObject({ code: 'not_found' });
  });

  test('every refund of a listed order', async () => {
    const listed = expected('orders').flatMap(({ id, currency, refunds }: any) =>
      refunds.map((refund: any) => `${id} ${refund.id} ${amountIn(the.about, currency, refund.total)}`),
    );
    const found = await the.masked.all('refunds-query', 'refunds');
    expect(found.map(({ id, order_id, amount }) => `${order_id} ${id} -${amount}`).toSorted()).toEqual(
      listed.toSorted(),
    );
  });

  test("stock agrees with WooCommerce's PHP API", async () => {
    const live = new Set(ids(expected('products')));
    for (const want of expected('stock-php-api').filter(({ id, parent_id }: any) => live.has(parent_id || id))) {
      const stock = await the.masked.call('stock-query', { product_id: want.id });
      expect(stock, `product ${want.id}`).toMatchObject({
        sku: orNull(want.sku),
        stock_quantity: want.stock_quantity,
        stock_status: want.stock_status,
      });
    }
  });

  test('low stock is what manages its own stock and is at or under its threshold', async () => {
    const published = new Set(
      ids(
        [...expected('products'), ...Object.values(expected('variations')).flat()].filter(
          ({ status }: any) => status === 'publish',
        ),
      ),
    );
    const low = expected('stock-php-api').filter(
      (row: any) =>
        published.has(row.id) &&
        published.has(row.parent_id || row.id) &&
        row.manage_stock === true &&
        row.stock_quantity !== null &&
        row.stock_quantity <= row.effective_low_stock_amount,
    );
    const { low_stock: found } = await the.masked.call('erp-dashboard-stats');
    expect(new Set(ids(found))).toEqual(new Set(ids(low)));
  });

  test('customers are the accounts and the guests of the orders', async () => {
    const found = await the.unmasked.all('customers-query', 'customers', { per_page: 7 });
    const guests = expected('orders').filter(({ customer_id, billing }: any) => customer_id === 0 && billing.email);
    expect(
      found
        .filter(({ id }) => id === null)
        .map(({ email }) => email.toLowerCase())
        .toSorted(),
    ).toEqual([...new Set<string>(guests.map(({ billing }: any) => billing.email.toLowerCase()))].toSorted());
    // By REST's own list: its `role` field also says customer for a user whose role no longer exists.
    const listed = expected('queries').find(({ route }: any) => route === '/wc/v3/customers').ids;
    for (const { id, email, first_name } of expected('customers').filter((user: any) => listed.includes(user.id))) {
      const counted = expected('orders').filter(
        (order: any) => order.customer_id === id && !['pending', 'failed', 'cancelled'].includes(order.status),
      );
      expect(found.find((customer) => customer.id === id)).toMatchObject({
        email,
        first_name: orNull(first_name),
        orders_count: counted.length,
      });
    }
  });

  for (const query of expected('queries')) {
    const plan = translate(query, expected);
    const title = `${query.route ?? query.function} ${JSON.stringify(query.params)}`;
    test(title, async ({ skip }) => {
      if (typeof plan === 'string') return skip(plan);
      const answer = await the.unmasked.call(`${plan.list}-query`, plan.input);
      const found = ids(answer[plan.list]);
      if (plan.isUnordered) expect(new Set(found)).toEqual(new Set(plan.ids));
      else expect(found).toEqual(plan.ids);
      expect(answer.total).toBe(plan.total);
    });
  }

  const checkRevenue = () => compareRevenue(the.masked, expected);
  test('revenue agrees with Analytics, in total and in each interval', checkRevenue);

  test('groups that do not overlap add up, and the others answer', async () => {
    const period = { date_from: '2025-01-01', date_to: '2027-01-01' };
    const { totals } = await the.masked.call('erp-dashboard-stats', period);
    for (const group of EXCLUSIVE) {
      const { rows } = await the.unmasked.call('sales-report', { ...period, ...groupedBy(group) });
      expectToAddUp(group, rows, totals);
    }
    for (const group of OVERLAPPING) {
      expect(
        (await the.masked.call('sales-report', { ...period, group_by: group, compare: 'previous_year' })).rows.length,
      ).toBeGreaterThan(1);
    }
  });

  test('the answers stay the same with the Analytics and lookup tables empty', async () => {
    expect(await emptyDerivedTables(the.shop)).toBeGreaterThan(3);
    await checkProducts();
    await checkRevenue();
  });
});
