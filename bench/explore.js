// `explore` on HPOS, against the order list and against statements that were written by hand.
import assert from 'node:assert/strict';
import { statementAbility, timePair } from './pairs.js';
import { STAFF } from './shops.js';
import { atMost } from './targets.js';
import { call, printTable, startUs } from './tools.js';

const PRODUCT = 140;
const COMPILED_CALLS = 500;

const EXPLORE = {
  slug: 'bench/explore',
  label: 'Explore',
  description: 'Any question.',
  capability: 'manage_options',
  explore: ['*'],
};

const IN_PERIOD = `o.type = 'shop_order' AND o.status NOT IN ('trash', 'auto-draft', 'wc-checkout-draft')
  AND o.date_created_gmt >= :date_from_utc AND o.date_created_gmt < :date_to_utc`;
const lineMeta = (key) =>
  `JOIN {{woocommerce_order_itemmeta}} ${key} ON ${key}.order_item_id = line.order_item_id AND ${key}.meta_key = '${key}'`;
const byHand = (name, columns, sql) =>
  statementAbility(
    name,
    sql,
    columns,
    { date_from: 'string', date_to: 'string' },
    { requires: { order_storage: 'hpos' } },
  );

const BY_HAND = [
  statementAbility('nothing', 'SELECT ID AS id FROM {{users}} WHERE ID = 0', { id: 'integer' }),
  byHand(
    'has',
    { count: 'integer' },
    `SELECT COUNT(*) AS count FROM {{wc_orders}} o WHERE ${IN_PERIOD} AND EXISTS (
       SELECT 1 FROM {{woocommerce_order_items}} line ${lineMeta('_product_id')}
       WHERE line.order_id = o.id AND line.order_item_type = 'line_item' AND _product_id.meta_value = '${PRODUCT}')`,
  ),
  byHand(
    'by-country',
    { country: 'string', count: 'integer' },
    `SELECT billing.country, COUNT(*) AS count FROM {{wc_orders}} o
     LEFT JOIN {{wc_order_addresses}} billing ON billing.order_id = o.id AND billing.address_type = 'billing'
     WHERE ${IN_PERIOD} GROUP BY 1 ORDER BY 1`,
  ),
  byHand(
    'by-product',
    { product_id: 'integer', units: 'number' },
    `SELECT CAST(_product_id.meta_value AS UNSIGNED) AS product_id, SUM(_qty.meta_value) AS units FROM {{wc_orders}} o
     JOIN {{woocommerce_order_items}} line ON line.order_id = o.id AND line.order_item_type = 'line_item'
     ${lineMeta('_product_id')} ${lineMeta('_qty')} WHERE ${IN_PERIOD} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
  ),
];

const is = (column, value, sign = '=') => ({ column, is: sign, value: String(value) });
const between = (column, { date_from: from, date_to: to }) => [is(column, from, '>='), is(column, to, '<=')];
const valuesOf = ({ rows }) => rows.map(Object.values);
const dayOf = (daysAgo) => new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);

/** The columns that the order list gives. */
const LISTED = [
  'id',
  'order_number',
  'status',
  'created_at',
  'currency',
  'total',
  'customer_key',
  'full_name',
  'email',
];

async function pagesAgainstTheList(url, period) {
  const { orders } = await call(url, 'flavor-orders-query', { per_page: 100 }, STAFF.unmasked);
  const customer = orders.find((order) => order.customer.id > 0).customer.id;
  const cases = [
    ['A page by status', [is('status', 'completed')], { status: 'completed' }],
    ['A page by customer', [is('customer_id', customer)], { customer_id: customer }],
    ['A page by date', between('created_at', period), period],
  ];
  const rows = [];
  for (const [label, where, filter] of cases) {
    const request = { from: 'orders', columns: LISTED, where, order_by: ['-created_at', '-id'] };
    const sides = [
      ['bench-explore', request, (answer) => answer.rows.map(({ id }) => id)],
      ['flavor-orders-query', filter, (answer) => answer.orders.map(({ id }) => id)],
    ];
    rows.push(await timePair(url, label, 30, sides));
  }
  return rows;
}

async function sumsAgainstStatements(url, period) {
  const orders = { from: 'orders', where: between('created_at', period) };
  const cases = [
    [
      'Orders that have a product',
      'bench-has',
      { ...orders, has: [{ link: 'lines', where: [is('product_id', PRODUCT)] }], measures: ['count'] },
    ],
    [
      'Orders by country',
      'bench-by-country',
      { ...orders, group_by: ['country'], order_by: ['country'], per_page: 100 },
    ],
    [
      'Units by product',
      'bench-by-product',
      {
        from: 'order_lines',
        where: between('order.created_at', period),
        group_by: ['product_id'],
        measures: ['sum:quantity'],
        order_by: ['-sum:quantity'],
        per_page: 5,
      },
    ],
  ];
  const rows = [];
  for (const [label, byHandTool, request] of cases)
    rows.push(
      await timePair(url, label, 9, [
        ['bench-explore', request, valuesOf],
        [byHandTool, period, valuesOf],
      ]),
    );
  return rows;
}

/** Our process's CPU time for a request that finds no row, beyond that for a fixed statement which finds none. */
async function compilingMs(us, period) {
  const request = {
    from: 'order_lines',
    where: [is('id', 0), ...between('order.created_at', period)],
    has_no: [{ link: 'order.refunds', where: [is('amount', 10, '>')] }],
    group_by: ['order.country', 'product.title'],
    measures: ['count', 'sum:total'],
  };
  async function cpuFor(tool, input) {
    const run = async () => {
      for (let turn = 0; turn < COMPILED_CALLS; turn++) assert.deepEqual((await call(us.url, tool, input)).rows, []);
    };
    await run();
    const before = us.cpuMs();
    await run();
    return (us.cpuMs() - before) / COMPILED_CALLS;
  }
  return (await cpuFor('bench-explore', request)) - (await cpuFor('bench-nothing'));
}

export async function explore(database) {
  const us = await startUs(
    database,
    Object.fromEntries([EXPLORE, ...BY_HAND].map((one, at) => [`abilities.d/${at}.yaml`, one])),
  );
  const period = { date_from: dayOf(30), date_to: dayOf(1) };
  try {
    const rows = [...(await pagesAgainstTheList(us.url, period)), ...(await sumsAgainstStatements(us.url, period))];
    printTable(['In ms', 'explore', 'The list, or by hand', 'Ratio'], rows);
    atMost(2, 'explore against the list or a statement by hand', Math.max(...rows.map((row) => row[3])));
    atMost(5, 'ms to compile a request', await compilingMs(us, period));
  } finally {
    await us.stop();
  }
}
