// Figures of the shop `hpos` that were worked out from its orders by a separate calculation.
import { describe, expect, test } from 'vitest';
import { shopsWith, useShop } from './fixtures.js';

describe.each(shopsWith('shop.json').filter((name) => name === 'hpos'))('%s', (name) => {
  const the = useShop(name);

  test('the best customer has their id and their name', async () => {
    const { customers } = await the.unmasked.call('customers-query', { source: 'woocommerce', orderby: 'spent' });
    expect(customers[0]).toMatchObject({ customer_id: 27, customer_name: expect.any(String) });
  });

  test('each rate has the amount that it taxed', async () => {
    const { rows } = await the.masked.call('sales-report', {
      date_from: '2026-12-07',
      date_to: '2026-12-07',
      group_by: 'tax_rate',
    });
    // At 24%, goods of 244.61 and shipping of 5.77.
    expect(Object.fromEntries(rows.map(({ rate, taxable }: any) => [rate, taxable]))).toEqual({
      5.5: '420.89',
      24: '250.38',
    });
  });

  test("a product's part of its refunds", async () => {
    const { totals } = await the.masked.call('refunds-query', { product_id: 20 });
    expect(totals).toMatchObject([{ amount: '664.05', product_amount: '44.03' }]);
  });
});
