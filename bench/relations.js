// What it costs to ask a relation for one order, against a statement that was written for one order store.
import assert from 'node:assert/strict';
import { STAFF, withShop } from './shops.js';
import { atMost } from './targets.js';
import { call, printTable, quantile, startUs, timed } from './tools.js';

const ORDERS = 100_000;
const CALLS = 600;
const WARM_UP = 200;

const meta = (key) => `(SELECT meta_value FROM {{postmeta}} WHERE post_id = o.ID AND meta_key = '${key}' LIMIT 1)`;
const STATEMENTS = {
  relation:
    'SELECT id, status, currency, total, created_at, paid_at, country, email FROM {{shop.orders}} WHERE id = :id',
  hpos: `SELECT o.id, o.status, o.currency, o.total_amount AS total, o.date_created_gmt AS created_at,
      op.date_paid_gmt AS paid_at, billing.country, o.billing_email AS email
    FROM {{wc_orders}} o LEFT JOIN {{wc_order_operational_data}} op ON op.order_id = o.id
    LEFT JOIN {{wc_order_addresses}} billing ON billing.order_id = o.id AND billing.address_type = 'billing'
    WHERE o.id = :id AND o.type = 'shop_order'`,
  posts: `SELECT o.ID AS id, o.post_status AS status, ${meta('_order_currency')} AS currency, ${meta('_order_total')} AS total,
      o.post_date_gmt AS created_at, TIMESTAMP '1970-01-01 00:00:00' + INTERVAL ${meta('_date_paid')} SECOND AS paid_at,
      ${meta('_billing_country')} AS country, ${meta('_billing_email')} AS email
    FROM {{posts}} o WHERE o.ID = :id AND o.post_type = 'shop_order'`,
};

const text = { type: ['string', 'null'] };
const time = { ...text, format: 'date-time' };
const properties = {
  id: { type: 'integer' },
  status: text,
  currency: text,
  total: text,
  created_at: time,
  paid_at: time,
  country: text,
  email: text,
};

const manifestOf = (name) => ({
  slug: `bench/${name}`,
  label: name,
  description: 'One order.',
  capability: 'manage_options',
  pii_fields: ['email'],
  requires: name === 'relation' ? {} : { order_storage: name },
  input_schema: { type: 'object', properties: { id: { type: 'integer', description: 'The order.' } } },
  output_schema: { type: 'object', properties: { rows: { type: 'array', items: { type: 'object', properties } } } },
  sql: STATEMENTS[name],
});

/** The two take turns, so that a slow moment of the machine falls on both. */
async function timeBoth(database, storage) {
  const names = ['relation', storage];
  const us = await startUs(
    database,
    Object.fromEntries(names.map((name) => [`abilities.d/${name}.yaml`, manifestOf(name)])),
  );
  try {
    const { orders } = await call(us.url, 'flavor-orders-query', { status: 'completed', per_page: 100 });
    const times = names.map(() => []);
    for (let turn = 0; turn < WARM_UP + CALLS; turn++) {
      const { id } = orders[turn % orders.length];
      const rows = [];
      for (const [index, name] of names.entries())
        times[index].push(
          await timed(async () => rows.push((await call(us.url, `bench-${name}`, { id }, STAFF.unmasked)).rows[0])),
        );
      assert.deepEqual({ ...rows[0], id, status: `wc-${rows[0].status}` }, rows[1]);
    }
    return times.map((own) => quantile(own.slice(WARM_UP), 0.5));
  } finally {
    await us.stop();
  }
}

export async function relations() {
  const rows = [];
  if (!process.env.FLAVOR_MYSQLD) console.error('MySQL is left out: FLAVOR_MYSQLD does not name a mysqld.');
  for (const server of ['MariaDB', ...(process.env.FLAVOR_MYSQLD ? ['MySQL'] : [])]) {
    for (const storage of ['hpos', 'posts']) {
      const [ours, byHand] = await withShop(storage, ORDERS, (database) => timeBoth(database, storage), server);
      rows.push([`${server}, ${storage}`, ...[ours, byHand, ours / byHand].map((value) => value.toFixed(2))]);
    }
  }
  printTable(['One order by id, in ms', 'Relation', 'By hand', 'Ratio'], rows);
  atMost(1.5, 'A relation against a statement by hand', Math.max(...rows.map((row) => Number(row[3]))));
}
