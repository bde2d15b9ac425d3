import { describe, expect, test } from 'vitest';
import { emptyDerivedTables, read, shopsWith, useShop } from './fixtures.js';

describe.each(shopsWith('expected/contacts.json'))('%s', (name) => {
  const the = useShop(name);
  const expected = (file: string) => read(name, `expected/${file}.json`);

  test('the Analytics and lookup tables are not needed', async () => {
    const before = await the.unmasked.call('customers-query');
    expect(await emptyDerivedTables(the.shop)).toBeGreaterThan(3);
    expect(await the.unmasked.call('customers-query')).toEqual(before);
  });

  test('stock in each warehouse', async () => {
    for (const [id, want] of Object.entries<any>(expected('stock'))) {
      const stock = await the.masked.call('stock-query', { product_id: Number(id) });
      const { manage_stock: manages, stock_quantity: quantity, stock_status: status } = want.woocommerce;
      expect(stock, `product ${id}`).toMatchObject({ stock_quantity: quantity, stock_status: status });
      if (want.type === 'variable') {
        const pools = stock.variations.filter(
          (variation: any, index: number, all: any[]) =>
            !variation.shares_parent_stock || index === all.findIndex((other) => other.shares_parent_stock),
        );
        expect(stock.total).toBe(pools.reduce((sum: number, { total }: any) => sum + total, 0));
      } else if (!manages) expect(stock).toMatchObject({ warehouses: [], total: null });
      else if (want.total === null) expect(stock).toMatchObject({ warehouses: [{ id: 0, quantity }], total: quantity });
      else
        expect(stock).toMatchObject({
          warehouses: want.locations.map(({ id: place, name: label, quantity: held }: any) => ({
            id: place,
            name: label,
            quantity: held,
          })),
          total: want.total,
        });
    }
  });

  test('every contact, with the orders of their e-mail', async () => {
    const found = await the.unmasked.all('customers-query', 'customers');
    const orders = await the.unmasked.all('orders-query', 'orders');
    expect(found).toHaveLength(expected('contacts').length);
    expect(JSON.stringify(found)).not.toMatch(/MUST-NOT-COUNT|PRIVATE-REF/);
    for (const stored of expected('contacts')) {
      const want = { ...stored, ...stored.decoded };
      const texts = Object.fromEntries(
        ['first_name', 'last_name', 'full_name', 'email', 'phone', 'company', 'job_title', 'status'].map((key) => [
          key,
          want[key] || null,
        ]),
      );
      expect(found.find(({ id }) => id === want.id)).toMatchObject({
        ...texts,
        customer_id: want.user_id,
        notes: want.notes.map((note: any) => ({ text: note.description_decoded ?? note.description })),
        orders_count: orders.filter(
          ({ id, status }) => want.order_ids.includes(id) && !['pending', 'failed', 'cancelled'].includes(status),
        ).length,
      });
      for (const search of [want.email, want.full_name, want.phone].filter(Boolean)) {
        expect((await the.masked.call('customers-query', { search })).customers, search).toContainEqual(
          expect.objectContaining({ id: want.id }),
        );
      }
    }
  });

  test('contacts rank by what they spent', async () => {
    for (const source of [undefined, 'woocommerce']) {
      const spent = (await the.masked.all('customers-query', 'customers', { source, orderby: 'spent' })).map(
        (customer) => Number(customer.spent[0]?.amount ?? 0),
      );
      expect(spent[0]).toBeGreaterThan(0);
      expect(spent).toEqual(spent.toSorted((a, b) => b - a));
    }
  });

  test('every invoice, and each filter', async () => {
    const found = await the.unmasked.all('invoices-query', 'invoices', { per_page: 4 });
    expect(found).toHaveLength(expected('invoices').length);
    for (const want of expected('invoices')) {
      const invoice = found.find(
        ({ order_id, number }) => order_id === want.order_id && number === want.formatted_number,
      );
      expect(invoice, `order ${want.order_id}`).toMatchObject({
        total: want.total,
        currency: want.currency,
        counterpart_name: want.counterpart_name,
        notes: want.notes || null,
        mydata: want.status && {
          status: want.status,
          mark: want.mark || null,
          uid: want.uid || null,
          test: want.test_mode,
        },
        ...(want.status && { type: want.type }),
      });
      expect(invoice.issued_at && Date.parse(invoice.issued_at)).toBe(want.date_utc && Date.parse(want.date_utc));
      const day = want.date_local?.slice(0, 10);
      const filter = { date_from: day, date_to: day, number: want.formatted_number, mydata_status: want.status };
      for (const input of [filter, { date_from: day, date_to: day }, { order_id: want.order_id }]) {
        expect((await the.unmasked.call('invoices-query', input)).invoices).toContainEqual(invoice);
      }
    }
  });
});

describe.each(shopsWith('expected/invoices.json').filter((name) => shopsWith('shop.json').includes(name)))(
  '%s',
  (name) => {
    const the = useShop(name);

    test('every invoice, those of trashed orders too', async () => {
      const found = await the.unmasked.all('invoices-query', 'invoices');
      const line = (id: number, number: string, time: number, total: string, notes: string) =>
        `${id} ${number} ${time} ${Number(total)} ${notes || ''}`;
      expect(
        found
          .map((row) => line(row.order_id, row.number, Date.parse(row.issued_at) / 1000, row.total, row.notes))
          .toSorted(),
      ).toEqual(
        read(name, 'expected/invoices.json')
          .map((row: any) => line(row.order_id, row.formatted_number, row.timestamp, row.total, row.notes))
          .toSorted(),
      );
    });
  },
);
