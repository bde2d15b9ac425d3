import { expect } from 'vitest';

const OF_ORDERS = `day week month quarter year weekday hour country state payment_method shipping_method source campaign
  medium device status created_via order_type customer customer_type cohort`.split(/\s+/);

/** An order counts in the `orders` of each of its lines' groups. */
const OF_LINES = ['product', 'variation', 'attribute'];

export const EXCLUSIVE = [...OF_ORDERS, ...OF_LINES];
export const OVERLAPPING = ['category', 'tag', 'brand', 'coupon', 'tax_rate'];

/** With what the group needs beside its name. */
export const groupedBy = (first: string, second?: string) => ({
  group_by: first,
  then_by: second,
  by_attribute: [first, second].includes('attribute') ? 'size' : undefined,
  limit: 1000,
});

const AMOUNTS = ['total_sales', 'net_sales', 'tax', 'shipping', 'discount', 'refunds'];
const exact = (amount: string | number) => Math.round(Number(amount) * 10_000);

/** A report's rows against totals that must hold some sales. */
export function expectToAddUp(groups: string | string[], rows: any[], totals: any[]) {
  const keys = [groups].flat().some((group) => OF_LINES.includes(group)) ? AMOUNTS : [...AMOUNTS, 'orders'];
  expect(
    totals.filter((total) => total.orders > 0),
    'totals with sales',
  ).not.toEqual([]);
  expect(new Set(rows.map(({ currency }) => currency))).toEqual(new Set(totals.map(({ currency }) => currency)));
  for (const total of totals) {
    const own = rows.filter(({ currency }) => currency === total.currency);
    const sumOf = (key: string) => [key, own.reduce((sum, row) => sum + exact(row[key]), 0)];
    expect(keys.map(sumOf), String(groups)).toEqual(keys.map((key) => [key, exact(total[key])]));
  }
}
