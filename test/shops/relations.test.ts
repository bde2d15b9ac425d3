import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, test } from 'vitest';
import { blocksOf } from '../support/programs.js';
import { wholeRelations } from '../support/relations.js';
import { amountIn, read, shopsWith, useShop } from './fixtures.js';

const EXAMPLES = Object.fromEntries(
  blocksOf('docs/querying.md', 'yaml abilities.d').map(({ name, code }) => [name, code]),
);
const UNCOUNTED = ['pending', 'failed', 'cancelled'];
const ADDRESS = 'first_name last_name company address_1 address_2 city state postcode country phone'.split(' ');

const local = (time: string | null) => time?.slice(0, 19) ?? null;
const sumOf = (rows: any[], valueOf: (row: any) => any) => rows.reduce((sum, row) => sum + Number(valueOf(row)), 0);
const sorted = (rows: any[]) => rows.toSorted((a, b) => a.id - b.id);
const asSet = (rows: any[]) => rows.map((row) => JSON.stringify(row)).toSorted();
const nameIn = (address: any) => `${address.first_name} ${address.last_name}`.trim() || null;

describe.each(shopsWith('expected/orders.json'))('%s', (name) => {
  const the = useShop(name, { ...wholeRelations(), ...EXAMPLES });
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const has = (file: string) => shopsWith(`expected/${file}.json`).includes(name);
  const rowsOf = async (relation: string, input = {}) =>
    (await the.unmasked.call(`t/${relation}`, input)).rows as any[];
  const money = (currency: string, amount: any) => amountIn(the.about, currency, amount);
  const orders: any[] = expected('orders');
  const counted = orders.filter(({ status }) => !UNCOUNTED.includes(status));
  const buyerOf = (order: any) => String(order.customer_id || order.billing.email.toLowerCase() || `order ${order.id}`);

  test('orders', async () => {
    const found = await rowsOf('orders');
    const times = (row: any) => ({
      created_at: local(row.created_at),
      paid_at: local(row.paid_at),
      completed_at: local(row.completed_at),
    });
    expect(sorted(found).map((row) => ({ ...row, ...times(row) }))).toMatchObject(
      sorted(orders).map((order) => {
        const meta = (key: string) =>
          order.meta_data.find((entry: any) => entry.key === `_wc_order_attribution_${key}`)?.value;
        const amounts = {
          total: order.total,
          tax: order.total_tax,
          shipping: order.shipping_total,
          discount: order.discount_total,
          refunded: 0 - sumOf(order.refunds, ({ total }) => total),
        };
        return {
          id: order.id,
          order_number: order.number,
          status: order.status,
          is_counted: counted.includes(order),
          currency: order.currency,
          created_at: order.date_created,
          paid_at: order.date_paid,
          completed_at: order.date_completed,
          ...Object.fromEntries(Object.entries(amounts).map(([key, amount]) => [key, money(order.currency, amount)])),
          customer_id: order.customer_id || null,
          payment_method: order.payment_method || null,
          shipping_method: order.shipping_lines[0]?.method_id || null,
          transaction_id: order.transaction_id || null,
          source: meta('utm_source') || meta('source_type') || null,
          campaign: meta('utm_campaign') || null,
          full_name: nameIn(order.billing),
          email: order.billing.email || null,
          customer_note: order.customer_note || null,
          ...Object.fromEntries(ADDRESS.map((key) => [key, order.billing[key] || null])),
          ...Object.fromEntries(ADDRESS.map((key) => [`shipping_${key}`, order.shipping[key] || null])),
        };
      }),
    );
    const pairs = new Set(
      found.map(({ id, customer_key: key }) => `${key} ${buyerOf(orders.find((order) => order.id === id))}`),
    );
    expect([new Set(found.map((row) => row.customer_key)).size, new Set(orders.map(buyerOf)).size]).toEqual([
      pairs.size,
      pairs.size,
    ]);
  });

  test('order_lines', async () => {
    const returned = Object.values<any[]>(expected('refunds')).flatMap((own) =>
      own.flatMap((refund) => refund.line_items),
    );
    const isOf = (id: number) => (line: any) =>
      line.meta_data.some(({ key, value }: any) => key === '_refunded_item_id' && Number(value) === id);
    expect(sorted(await rowsOf('order-lines'))).toEqual(
      sorted(
        orders.flatMap(({ id, currency, line_items: lines }) =>
          lines.map((line: any) => ({
            id: line.id,
            order_id: id,
            product_id: line.product_id || null,
            variation_id: line.variation_id || null,
            sku: line.sku || null,
            name: decode(line.name),
            quantity: line.quantity,
            refunded_quantity: 0 - sumOf(returned.filter(isOf(line.id)), ({ quantity }) => quantity),
            subtotal: money(currency, line.subtotal),
            total: money(currency, line.total),
            tax: money(currency, line.total_tax),
            cost: line.cost_of_goods_sold ? money(currency, line.cost_of_goods_sold.value) : null,
          })),
        ),
      ),
    );
  });

  test('order_coupons', async () => {
    const want = orders.flatMap(({ id, currency, coupon_lines: lines }) =>
      lines.map(({ code, discount }: any) => ({ order_id: id, code, discount: money(currency, discount) })),
    );
    expect(want.length).toBeGreaterThan(3);
    expect(asSet(await rowsOf('order-coupons'))).toEqual(asSet(want));
  });

  test('refunds', async () => {
    const refunds = expected('refunds');
    expect(sorted(await rowsOf('refunds')).map((row) => ({ ...row, created_at: local(row.created_at) }))).toEqual(
      sorted(
        orders.flatMap(({ id, currency }) =>
          (refunds[id] ?? []).map((refund: any) => ({
            id: refund.id,
            order_id: id,
            created_at: refund.date_created,
            currency,
            amount: money(currency, refund.amount),
            reason: refund.reason || null,
          })),
        ),
      ),
    );
  });

  test('products', async () => {
    const price = (amount: any) => (amount === '' ? null : money(the.about.get_option.woocommerce_currency, amount));
    const isCosted = (product?: any) => (product?.cost_of_goods_sold?.values[0].defined_value ?? null) !== null;
    const products: any[] = expected('products');
    const variations = products.flatMap(({ id }) => expected('variations')[id] ?? []);
    expect(
      sorted(await rowsOf('products')).map((row) => ({ ...row, created_at: local(row.created_at) })),
    ).toMatchObject(
      sorted([...products, ...variations]).map((product) => {
        const parent = products.find(({ id }) => id === product.parent_id);
        return {
          id: product.id,
          parent_id: product.parent_id || null,
          title: parent ? expect.stringContaining(decode(parent.name)) : decode(product.name),
          sku: product.sku || null,
          type: product.type,
          status: product.status,
          price: price(product.price),
          regular_price: price(product.regular_price),
          on_sale: product.on_sale,
          stock_quantity: product.stock_quantity,
          shares_parent_stock: product.manage_stock === 'parent',
          stock_status: product.stock_status,
          ...(product.date_created && { created_at: product.date_created }),
          cost: isCosted(product) || isCosted(parent) ? price(product.cost_of_goods_sold.total_value) : null,
        };
      }),
    );
  });

  test('product_terms', async () => {
    const terms = [...expected('categories'), ...(has('brands') ? expected('brands') : [])];
    const above = (id: number): any[] => {
      const parent = terms.find((term) => term.id === terms.find((own) => own.id === id)?.parent);
      return parent ? [parent, ...above(parent.id)] : [];
    };
    const want = expected('products').flatMap((product: any) =>
      Object.entries<any[]>({ category: product.categories, tag: product.tags, brand: product.brands }).flatMap(
        ([kind, direct]) => {
          const all = new Map([...direct, ...direct.flatMap(({ id }) => above(id))].map((term) => [term.id, term]));
          return [...all.values()].map(({ id, slug, name: label }) => ({
            product_id: product.id,
            kind,
            term_id: id,
            slug,
            name: decode(label),
            is_direct: direct.some((term) => term.id === id),
          }));
        },
      ),
    );
    expect(want.some((row: any) => !row.is_direct)).toBe(true);
    expect(asSet(await rowsOf('product-terms'))).toEqual(asSet(want));
  });

  test('customers', async () => {
    const accounts: any[] = has('customers') ? expected('customers') : [];
    const want = [...new Set(counted.map(buyerOf))].map((buyer) => {
      const own = counted
        .filter((order) => buyerOf(order) === buyer)
        .toSorted((a, b) => a.date_created_gmt.localeCompare(b.date_created_gmt) || a.id - b.id);
      const { customer_id: id, billing, date_created: last } = own.at(-1);
      const account = accounts.find((user) => user.id === id);
      const details = id
        ? account && { email: account.email, country: account.billing.country || null }
        : { email: billing.email || null, country: billing.country || null, full_name: nameIn(billing) };
      return {
        customer_id: id || null,
        orders_count: own.length,
        first_order_at: own[0].date_created,
        last_order_at: last,
        ...details,
      };
    });
    const found = (await rowsOf('customers')).map((row) => ({
      ...row,
      first_order_at: local(row.first_order_at),
      last_order_at: local(row.last_order_at),
    }));
    expect(found).toHaveLength(want.length);
    expect(found).toEqual(expect.arrayContaining(want.map((row) => expect.objectContaining(row))));
  });

  test("sales has each counted order and refund once, on the site's own day", async () => {
    const refunds = expected('refunds');
    const booked = (dateOf: (order: any) => string | null) =>
      counted
        .filter(dateOf)
        .flatMap((order) => [
          [order.id, null, dateOf(order)!.slice(0, 10), money(order.currency, order.total)],
          ...(refunds[order.id] ?? []).map((refund: any) => [
            order.id,
            refund.id,
            refund.date_created.slice(0, 10),
            money(order.currency, -refund.amount),
          ]),
        ]);
    const found = async (input: object) =>
      asSet((await rowsOf('sales', input)).map((row) => [row.order_id, row.refund_id, row.day, row.total_sales]));
    expect(await found({})).toEqual(asSet(booked((order) => order.date_paid)));
    expect(await found({ date_basis: 'created' })).toEqual(asSet(booked((order) => order.date_created)));
    expect(await found({ date_basis: 'completed', date_from: '2026-03-29' })).toEqual(
      asSet(booked((order) => order.date_completed).filter(([, , day]) => day >= '2026-03-29')),
    );
  });

  test('an order that was refunded in full leaves nothing in sales or sale_lines, and the others leave what was kept', async () => {
    const [sales, lines] = [
      await rowsOf('sales', { date_basis: 'created' }),
      await rowsOf('sale-lines', { date_basis: 'created' }),
    ];
    const refunds = expected('refunds');
    for (const order of counted) {
      const own: any[] = refunds[order.id] ?? [];
      const isFull = own.some(({ meta_data: meta }) =>
        meta.some(({ key, value }: any) => key === '_refund_type' && value === 'full'),
      );
      const givenBack = (line: any) =>
        own
          .flatMap((refund) => refund.line_items)
          .filter(({ meta_data: meta }) =>
            meta.some(({ key, value }: any) => key === '_refunded_item_id' && Number(value) === line.id),
          );
      const kept = (valueOf: (line: any, sold: any) => number) =>
        isFull
          ? 0
          : sumOf(order.line_items, (sold) => sumOf([sold, ...givenBack(sold)], (line) => valueOf(line, sold)));
      const total = (rows: any[], key: string) =>
        sumOf(
          rows.filter((row) => row.order_id === order.id),
          (row) => row[key],
        );
      const label = `order ${order.id}`;
      expect(total(lines, 'items'), label).toBe(kept((line) => line.quantity));
      expect(total(lines, 'net_sales'), label).toBeCloseTo(
        kept((line) => line.total),
        4,
      );
      expect(total(lines, 'cost'), label).toBeCloseTo(
        kept((line, sold) =>
          Number(money(order.currency, (line.quantity * (sold.cost_of_goods_sold?.value ?? 0)) / sold.quantity)),
        ),
        4,
      );
      if (isFull)
        expect(
          ['net_sales', 'tax', 'shipping'].map((key) => Math.abs(total(sales, key)) < 1e-6),
          label,
        ).toEqual([true, true, true]);
    }
    expect(lines.filter((row) => row.product_id === null || (row.refund_id !== null && row.items > 0))).toEqual([]);
  });

  test('bought together, as the docs have it', async () => {
    const product = counted.find(({ line_items: lines }) => lines.length > 2).line_items[0].product_id;
    const baskets = counted
      .map(({ line_items: lines }) => new Set<number>(lines.map((line: any) => line.product_id)))
      .filter((ids) => ids.has(product));
    const others = [...new Set(baskets.flatMap((ids) => [...ids]))].filter((id) => id && id !== product);
    const want = others.map((id) => ({ product_id: id, orders: baskets.filter((ids) => ids.has(id)).length }));
    expect(want.length).toBeGreaterThan(1);
    expect((await the.masked.call('acme/bought-together', { product_id: product })).rows).toMatchObject(
      want.toSorted((a, b) => b.orders - a.orders || a.product_id - b.product_id),
    );
  });

  test('a caller who was not granted cost cannot read it, even as a super admin', async () => {
    for (const relation of ['products', 'order-lines', 'sale-lines'])
      expect(await the.masked.attempt(`t/${relation}`)).toMatchObject({
        code: 'forbidden',
        message: expect.stringContaining('flavor_view_cost'),
      });
  });
});
