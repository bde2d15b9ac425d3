// Every group and filter of the report over 30 days, against the report by product, and the lists that came with them.
import assert from 'node:assert/strict';
import { GROUPINGS } from '../dist/answers/sales/groupings.js';
import { NEW_LISTS } from './calls.js';
import { STAFF } from './shops.js';
import { atMost, MAX_MEGABYTES } from './targets.js';
import { call, medianOf, printTable, quantile, startUs, timed } from './tools.js';

const ROUNDS = 5;
/** Its groups would pass the size limit many times over. */
const TOO_LARGE = { period: 'last_90_days', group_by: 'day', then_by: 'customer', limit: 1000 };
const BY_FIRST_ROW = [
  'country',
  'state',
  'payment_method',
  'coupon',
  'source',
  'shipping_method',
  'tax_rate',
  'campaign',
  'medium',
  'device',
  'created_via',
  'order_type',
  'status',
  'customer_type',
  'category',
  'tag',
  'brand',
];

/** Each filter gets a value that the shop has. */
async function filtersOf(report) {
  const rowOf = async (group) =>
    (await report({ group_by: group, by_attribute: group === 'attribute' ? 'size' : undefined })).rows.find(
      ({ key, customer_id: id }) => key && key !== '0' && (group !== 'customer' || id),
    );
  const [product, customer, size] = [await rowOf('product'), await rowOf('customer'), await rowOf('attribute')];
  const filters = {
    currency: product.currency,
    product_id: Number(product.key),
    with_product: Number(product.key),
    customer_id: customer.customer_id,
    customer_key: customer.customer_key,
    attribute: `size:${size.key}`,
    with_attribute: `size:${size.key}`,
  };
  for (const name of BY_FIRST_ROW) filters[name] = (await rowOf(name)).key;
  return filters;
}

export async function reports(database) {
  const us = await startUs(database);
  async function ask(tool, input) {
    const answer = await call(us.url, `flavor-${tool}`, input, STAFF.unmasked);
    assert.ok(Object.values(answer).find(Array.isArray)?.length > 0, JSON.stringify([input, answer]));
    return answer;
  }
  const report = (input) => ask('sales-report', input);
  try {
    const inputs = [
      ...Object.keys(GROUPINGS).map((name) => [
        `by ${name}`,
        { group_by: name, by_attribute: name === 'attribute' ? 'size' : undefined },
      ]),
      ...Object.entries(await filtersOf(report)).map(([name, value]) => [`with ${name}`, { [name]: value }]),
    ];
    // They take turns, so that a slow spell of the machine falls on all alike. The first round warms up.
    const rounds = inputs.map(() => []);
    for (let round = 0; round <= ROUNDS; round++)
      for (const [index, [, input]] of inputs.entries()) rounds[index].push(await timed(() => report(input)));
    const times = new Map(inputs.map(([label], index) => [label, Math.round(quantile(rounds[index].slice(1), 0.5))]));
    const shares = [...times].map(([label, ms]) => [label, ms, (ms / times.get('by product')).toFixed(2)]);
    printTable(
      ['Report', 'ms', 'As a share of that by product'],
      shares.toSorted((a, b) => b[1] - a[1]),
    );
    const lists = [];
    for (const tool of NEW_LISTS) lists.push([tool, await medianOf(5, () => ask(tool))]);
    printTable(['List', 'ms'], lists);
    atMost(
      2,
      'The slowest group or filter, against the report by product',
      Math.max(...shares.map((row) => Number(row[2]))),
    );
    atMost(100, 'The slowest of those lists, in ms', Math.max(...lists.map(([, ms]) => ms)));
    const cut = await report(TOO_LARGE);
    assert.ok(cut.has_more && cut.advice, 'A report past the size limit is cut, with advice.');
    atMost(MAX_MEGABYTES, 'Peak MB', us.peakMemory());
  } finally {
    await us.stop();
  }
}
