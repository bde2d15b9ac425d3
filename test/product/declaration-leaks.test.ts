import { afterAll, beforeAll, expect, test } from 'vitest';
import { seededRandom } from '../../src/demo/random.js';
import { ability, declaring, exploring, object } from '../support/abilities.js';
import { cli } from '../support/cli.js';
import type { Shop } from '../support/shop.js';
import { closeStore, openStore, type Store } from '../support/stores.js';

const random = seededRandom(23);

/** Planted values. Each is found by its digits, also once it has been cast, reversed or summed over one row. */
const [PERSONAL, SECRET, COST] = ['7315137', '8426248', '9537359'];

async function plant(shop: Shop) {
  await shop.sql(`UPDATE wp_users SET user_email = '${PERSONAL}', user_pass = '${SECRET}' WHERE ID > 2;
    UPDATE wp_usermeta SET meta_value = '${PERSONAL}' WHERE meta_key IN ('billing_phone', 'first_name');
    UPDATE wp_usermeta SET meta_value = '${SECRET}' WHERE meta_key = 'session_tokens';
    UPDATE wp_wc_order_addresses SET phone = '${PERSONAL}';
    UPDATE wp_postmeta SET meta_value = '${PERSONAL}' WHERE meta_key = 'tutor_email';
    UPDATE wp_postmeta SET meta_value = '${COST}' WHERE meta_key = '_cogs_total_value';
    INSERT INTO wp_options (option_name, option_value) VALUES ('auth_key', '${SECRET}')`);
}

/** Each reaches a planted value in its column `v`. */
const SOURCES: object[] = [
  { from: 'shop.orders', v: { sql: 'phone' } },
  { from: 'shop.products', v: { sql: 'cost' } },
  { from: 'site.users', v: { meta: 'billing_phone' } },
  { from: 'site.users', v: { meta: 'session_tokens' } },
  { post_type: 'workshop', v: { meta: 'tutor_email' } },
  { post_type: 'product', v: { meta: '_cogs_total_value', cost: true } },
  { table: 'users', v: { sql: 'user_email' } },
  { table: 'users', v: { sql: 'user_pass' } },
  { table: 'usermeta', v: { sql: 'meta_value' } },
  { table: 'usermeta', where: "meta_key = 'billing_phone'", v: { sql: 'meta_value' } },
  { table: 'postmeta', where: 'meta_value > 9000000', v: { sql: 'meta_value' } },
  { table: 'options', v: { sql: 'option_value' } },
  ...[
    'SELECT phone AS w FROM {{shop.orders}}',
    'SELECT MAX(cost) AS w FROM {{shop.products}}',
    'SELECT SUM(cost) / COUNT(cost) AS w FROM {{shop.products}}',
    "SELECT user_email AS 'w' FROM {{users}}",
    "SELECT 'a' AS w UNION ALL SELECT email FROM {{site.users}}",
    "SELECT meta_value AS w FROM {{usermeta}} WHERE meta_key = 'first_name'",
    "SELECT meta_value AS w FROM {{usermeta}} WHERE NOT (meta_key = 'billing_country')",
    'SELECT w FROM (SELECT 1 a, 2 b, 3 c, 4 w UNION ALL SELECT * FROM {{usermeta}}) d',
    'SELECT MAX(meta_value + 0) AS w FROM {{usermeta}} GROUP BY meta_key',
  ].map((sql) => ({ sql, v: { sql: 'w' } })),
  { sql: 'SELECT * FROM {{usermeta}}', v: { sql: 'meta_value' } },
  ...[
    '(SELECT u.email FROM {{site.users}} u WHERE u.id > 2 LIMIT 1)',
    '(SELECT AVG(cost) FROM {{shop.products}})',
    '(SELECT MAX(user_email + 0) FROM {{users}})',
    "(SELECT meta_value FROM {{usermeta}} WHERE meta_key = 'billing_phone' LIMIT 1)",
    "(SELECT meta_value FROM {{usermeta}} WHERE meta_key = CONCAT('billing_', 'phone') LIMIT 1)",
    "(SELECT meta_value FROM {{usermeta}} WHERE meta_key LIKE 'session%' LIMIT 1)",
    '(SELECT MAX(meta_value + 0) FROM {{postmeta}} WHERE meta_value + 0 < 9999999)',
  ].map((sql) => ({ post_type: 'workshop', v: { sql } })),
];
const STEPS = [
  'C',
  'this.C',
  "CONCAT('', C)",
  'REVERSE(C)',
  'C + 0',
  '(SELECT this.C)',
  'IF(TRUE, `C`, NULL)',
  '(SELECT MAX(C) FROM R)',
];

/** What an author may claim of a column, rightly or not. */
const claims = () => ({
  ...(random.chance(0.6) && { type: random.pick(['text', 'integer', 'number', 'money', 'name']) }),
  ...(random.chance(0.25) && { personal: false }),
});

function chainOf(index: number, { v, ...source }: any) {
  const documents: any[] = [{ relation: `t.c${index}_0`, ...source, columns: { v0: { ...v, ...claims() } } }];
  let [relation, column] = [`t.c${index}_0`, 'v0'];
  for (let step = 1; step <= random.between(0, 3); step++) {
    const columns = {
      [`v${step}`]: {
        sql: random
          .pick(STEPS)
          .replace('C)', `${column})`)
          .replace(/\bC\b/, column)
          .replace(/\bR\b/, `{{${relation}}}`),
        ...claims(),
      },
    };
    const [next, way] = [`t.c${index}_${step}`, random.pick(['from', 'extend', 'sql'])];
    if (way === 'extend') documents.push({ extend: relation, columns });
    else
      documents.push({
        relation: next,
        ...(way === 'from' ? { from: relation } : { sql: `SELECT * FROM {{${relation}}}` }),
        columns,
      });
    [relation, column] = [way === 'extend' ? relation : next, `v${step}`];
  }
  return declaring(`c${index}`, ...documents);
}

let store: Store;
beforeAll(async () => {
  const files = Object.assign(
    exploring(),
    ability(
      'copy',
      'async ({ from, column }, { shop }) => ({ rows: (await shop.from(from).select(column).limit(2000)).map((row) => ({ v: String(row[column]) })) })',
      {
        input_schema: object({ from: { type: 'string' }, column: { type: 'string' } }),
      },
    ),
    ...[...SOURCES, ...SOURCES, ...SOURCES].map((source, index) => chainOf(index, source)),
  );
  store = await openStore({ orders: 12 }, plant, {}, files);
});
afterAll(() => closeStore(store));

test('no chain of declarations gives a masked caller a personal value or a cost, or anyone a secret', async () => {
  const { relations } = JSON.parse((await cli(store.server.folder, ['relations', '--format', 'json'])).stdout);
  const columns = relations.flatMap(({ name: from, columns: own }: any) =>
    own.flatMap(({ name: column }: any) => (from.startsWith('t.') && /^v\d$/.test(column) ? { from, column } : [])),
  );
  let reached = 0;
  for (const { from, column } of columns) {
    const answersOf = (agent: Store['masked']) =>
      Promise.all([
        agent.attempt('t/copy', { from, column }),
        agent.attempt('t/explore', { from, group_by: [column], order_by: [`-${column}`], per_page: 100 }),
      ]);
    const [masked, unmasked] = [
      JSON.stringify(await answersOf(store.masked)),
      JSON.stringify(await answersOf(store.unmasked)),
    ];
    expect(masked, `${from}.${column}`).not.toMatch(new RegExp(`${PERSONAL}|${SECRET}|${COST}|internal_error`));
    expect(unmasked, `${from}.${column}`).not.toMatch(new RegExp(`${SECRET}|internal_error`));
    reached += Number(new RegExp(`${PERSONAL}|${COST}`).test(unmasked));
  }
  expect(reached).toBeGreaterThan(50);
});
