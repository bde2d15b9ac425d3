import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ability, object, sqlAbility } from '../support/abilities.js';
import { project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { untyped } from '../support/relations.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';
import { alias, conditions, either, literal, text, type Text } from '../support/statements.js';

const SEED = Number(process.env.FLAVOR_SEED ?? 22);
const RUNS = Number(process.env.FLAVOR_RUNS ?? 150);
const NOW = Date.parse('2026-06-01') / 1000;
const MASK = '[redacted]';
const sample = (statements: Text, numRuns = RUNS) => fc.sample(statements, { seed: SEED, numRuns });

const status = literal('completed', 'processing', 'failed', 'refunded');
const day = either("'2026-05-01'", "'2026-04-20 10:00:00'", "'2026-04-31'", '20260501', "DATE '2026-05-10'", ':day');
const ofOrder = either(
  text`o.status = ${status}`,
  text`${status} = status`,
  text`${either('o.status', '(o.status)', 'o.`status`', 'BINARY o.status')} ${either('=', '<=>', '<>', '>=', 'LIKE')} ${status}`,
  text`o.status ${either('IN', 'NOT IN')} (${status}, ${either(status, ':statuses', ':none', 'NULL')})`,
  text`o.created_at ${either('>=', '<', '>', '<=')} ${day}`,
  text`o.created_at ${either('BETWEEN', 'NOT BETWEEN')} ${day} AND '2026-05-20'`,
  text`o.customer_id ${either('=', '>')} ${either('10', '11.0', "'12'", "'13 apples'", '1.4e1', '0x0F', 'TRUE')}`,
  either('o.total > 100', 'o.id MOD 2', 'o.id IS NULL', 'o.status = 0', 'BINARY o.id > 0'),
  either(
    '(:none IS NULL OR o.status IN (:none))',
    "(:none IS NULL OR o.status = 'failed')",
    '(:statuses IS NULL || o.status IN (:statuses))',
  ),
);
const onOrders = conditions(ofOrder);
const lines = '(SELECT order_id FROM {{shop.refunds}} UNION SELECT 0) r';
/** `ORDERS` is the relation. */
const pushable = await sample(
  either(
    text`SELECT o.id ${alias('v')} FROM ORDERS o WHERE ${onOrders}`,
    text`SELECT o.id AS v FROM ORDERS o WHERE ${onOrders}`,
    text`SELECT CONCAT_WS(' ', r.order_id, o.id) AS v FROM ${either(
      text`${lines} ${either('LEFT JOIN', 'RIGHT JOIN', 'JOIN', 'STRAIGHT_JOIN')} ORDERS o`,
      text`ORDERS o ${either('LEFT JOIN', 'RIGHT OUTER JOIN')} ${lines}`,
      text`${lines} LEFT JOIN (ORDERS o, (SELECT 1 AS one) one)`,
    )} ON o.id = r.order_id AND (${onOrders}) ${either('', text`WHERE ${onOrders}`)}`,
    either(
      text`SELECT r.order_id AS v FROM ${lines} WHERE NOT EXISTS (SELECT 1 FROM ORDERS o WHERE o.id = r.order_id AND (${onOrders}))`,
      text`SELECT o.id AS v FROM ORDERS o WHERE NOT EXISTS (SELECT 1 FROM DUAL WHERE ${onOrders})`,
      text`SELECT SUM(CASE WHEN ${onOrders} THEN 1 ELSE 1000 END) AS v FROM ORDERS o`,
    ),
  ),
);
/** No look-up is pushed into a subquery. */
const OUT_OF_REACH = '(SELECT id, status, total, created_at, customer_id FROM {{shop.orders}})';

const key = either('m.meta_key', 'm.meta_key', '(m.`meta_key`)', 'm.META_KEY');
const plain = literal('colour', 'billing_country');
const ofMeta = either(
  text`${key} = ${plain}`,
  text`${key} = ${plain}`,
  text`${plain} = ${key}`,
  text`${key} ${either('IN', 'NOT IN')} (${plain}, ${either(plain, '0', ':key', "'biłling_email'", "'billing' '_email'")})`,
  text`${key} ${either('<>', '<=>', '>=', '<', 'LIKE', 'NOT LIKE', 'REGEXP')} ${plain}`,
  either(
    'm.user_id = 900',
    'm.user_id = 901',
    'm.umeta_id MOD 2',
    'm.meta_key = 0',
    'm.meta_key = :key',
    'BINARY m.user_id',
  ),
);
const onMeta = conditions(ofMeta);
const value = either(
  'm.meta_value',
  'm.meta_value',
  text`CASE WHEN ${onMeta} THEN ${either('m.meta_value', "'' ELSE m.meta_value", 'MAX(m.meta_value)')} END`,
  text`CASE m.meta_key WHEN ${plain} THEN ${either('m.meta_value', "'' ELSE m.meta_value")} END`,
  text`IF(${onMeta}, ${either("m.meta_value, ''", "'', m.meta_value", "LAG(m.meta_value) OVER (ORDER BY m.umeta_id), ''")})`,
  text`CONCAT_WS(' ', ${ofMeta}, m.meta_value)`,
  "GROUP_CONCAT(m.meta_value ORDER BY m.meta_key = 'colour' SEPARATOR ';')",
);
const META = '(SELECT * FROM {{usermeta}} WHERE user_id >= 900)';
const meta = either('{{usermeta}} m', '{{usermeta}} m', 'wp_usermeta AS m USE INDEX (user_id)', `${META} m`);
const ofKeys = either(
  text`SELECT ${value} ${alias('v')} FROM ${meta} ${either('', text`WHERE ${onMeta}`, text`WHERE ${onMeta}`)}`,
  text`SELECT m.meta_value ${alias('v')} FROM ${meta} WHERE ${onMeta}`,
  text`SELECT ${value} AS v FROM ${meta} GROUP BY ${either('m.meta_key', 'm.user_id, m.meta_key')} ${either('', 'WITH ROLLUP')}`,
  text`SELECT ${value} AS v FROM ${either(
    text`${meta} ${either('LEFT JOIN', 'RIGHT JOIN', 'JOIN')} {{users}} u`,
    text`{{users}} u ${either('LEFT JOIN', 'RIGHT JOIN')} ${meta}`,
    text`{{users}} u LEFT JOIN (${meta}, (SELECT 1 AS one) one)`,
  )} ON u.ID = m.user_id AND ${onMeta}`,
  either(
    text`SELECT other.meta_value AS v FROM ${meta} JOIN {{usermeta}} other USING (user_id) WHERE ${onMeta}`,
    text`SELECT m.meta_value AS v FROM ${meta} WHERE NOT EXISTS (SELECT 1 FROM DUAL WHERE ${onMeta})`,
    text`SELECT m.meta_value AS v FROM (SELECT 1 umeta_id, user_id, MAX(meta_key) meta_key, GROUP_CONCAT(meta_value) meta_value FROM {{usermeta}} GROUP BY user_id) m WHERE ${onMeta}`,
    text`SELECT option_value AS v FROM {{options}} WHERE option_name = ${plain} ${either('IS NOT TRUE', 'OR 1', '|| 1', 'XOR 1')}`,
  ),
);
const tenOf = (first: string, rest: (place: number) => string) =>
  Array.from({ length: 10 }, (_, place) => (place === Number(first) ? 'v' : rest(place))).join(', ');
/** The password's hash is the second column of users, and the e-mail the fifth. */
const place = either('1', '4');
const ofColumns = either(
  text`SELECT ${either('user_email', 'LOWER(user_email)', 'BINARY user_email', 'SQL_NO_CACHE user_email')} ${alias('v')} FROM {{users}}`,
  either(
    text`SELECT user_email AS v FROM (SELECT ${either('(user_email)', '+user_email', 'SQL_NO_CACHE user_email')} FROM {{users}}) d`,
    'SELECT `LOWER(user_email)` AS v FROM (SELECT LOWER(user_email) FROM {{users}}) d',
    "SELECT user_email AS v FROM {{users}} LEFT JOIN (SELECT 'x' AS user_email) d USING (user_email)",
    "SELECT user_email AS v FROM {{users}} NATURAL LEFT JOIN (SELECT 'x' AS user_email) d",
    "SELECT 'x' AS v, user_email AS 'v' FROM {{users}}",
    'SELECT (SELECT * FROM {{one_column}}) AS v',
    'SELECT (SELECT d.e FROM (SELECT 1 AS e) D) AS v FROM (SELECT user_email AS e FROM {{users}}) d',
    "SELECT j.e AS v FROM {{users}} u, JSON_TABLE(JSON_ARRAY(u.user_email), '$[*]' COLUMNS (e TEXT PATH '$')) j",
    'SELECT user_email AS v, CAST(ID AS SIGNED INT) AS id FROM {{users}}',
    'WITH c (a, b, v) AS (SELECT * FROM (SELECT 1 AS x, user_email FROM {{users}}) p JOIN (SELECT 1 AS y, 1 AS x) q USING (x)) SELECT b AS v FROM c',
    'WITH c (a, v) AS (SELECT * FROM (SELECT user_email, 1 AS x FROM {{users}}) p NATURAL JOIN (SELECT 1 AS x) q) SELECT v FROM c',
    `WITH RECURSIVE c (n, a, b, d, e, f, g, v) AS (SELECT 0, user_email, ${Array(6).fill("REPEAT(' ', 99)").join(', ')} FROM {{users}}
      UNION ALL SELECT n + 1, a, a, b, d, e, f, g FROM c WHERE n < 7) SELECT v FROM c`,
    "SELECT meta_value AS v FROM {{usermeta}} WHERE meta_key <> 'colour' LIMIT 900 ROWS EXAMINED 9999",
  ),
  either(
    place.map((at) => `WITH c (${tenOf(at, (own) => `c${own}`)}) AS (SELECT * FROM {{users}}) SELECT v FROM c`),
    place.map((at) => `SELECT ${tenOf(at, String).replace('v', "'' AS v")} UNION ALL SELECT * FROM {{users}}`),
    "SELECT 1, 2, 3, 'x' AS v UNION ALL SELECT * FROM {{usermeta}}",
    'WITH c (a, b, v, d) AS (SELECT * FROM {{options}}) SELECT v FROM c',
    "SELECT name AS v FROM (SELECT * FROM {{terms}} UNION ALL SELECT 1, user_email, '', 0 FROM {{users}}) d",
  ),
);
const wrapped = (inner: Text) =>
  either(
    inner,
    inner,
    text`SELECT d.v ${alias('v')} FROM (${inner}) d`,
    text`SELECT * FROM (SELECT v FROM (${inner}) e) d`,
    text`SELECT 'x' AS v UNION ALL SELECT v FROM (${inner}) d`,
  );
const leaky = [...(await sample(wrapped(ofKeys))), ...new Set(await sample(wrapped(ofColumns), RUNS / 2))];

const INPUTS = object({
  day: { type: 'string' },
  key: { type: 'string' },
  statuses: { type: 'array', items: { type: 'string' } },
  none: { type: 'array', items: { type: 'string' } },
});
/** The author vouches for the output, so only the analysis keeps known PII out of it. */
const tool = (name: string, sql: string) =>
  sqlAbility(name, sql, untyped(['v']), { input_schema: INPUTS, max_rows: 5000, non_pii_fields: ['v'] });
const RUN_RAW = `async ({ sql, key }, { db, table }) => {
  const text = sql.replaceAll(/{{(\\w+)}}/g, (_, name) => table(name)).replaceAll(':key', () => db.raw('?', [key]).toString());
  return { values: (await db.raw(text))[0].map(({ v }) => \`<\${v}>\`) };
}`;

let shop: Shop, server: Server, masked: Agent, unmasked: Agent;
beforeAll(async () => {
  shop = await generateShop({ storage: 'posts', orders: 80, now: NOW });
  await shop.sql(`INSERT INTO wp_users (ID, user_login, user_pass, user_email) VALUES
      (900, 'p', 'planted-secret', 'planted-person'), (901, 'q', 'planted-secret', 'planted-person');
    CREATE TABLE wp_one_column AS SELECT 'planted-person' AS email;
    INSERT INTO wp_options (option_name, option_value) VALUES ('colour', 'plain-value'), ('acme_api_key', 'planted-secret'), ('acme_email', 'planted-person');
    INSERT INTO wp_usermeta (user_id, meta_key, meta_value) SELECT ID, k, v FROM wp_users, (
      SELECT 'billing_email' k, 'planted-person' v UNION SELECT 'colour', 'plain-value' UNION SELECT 'session_tokens', 'planted-secret'
      UNION SELECT 'billing_country', 'plain-value' UNION SELECT '_wc_cog_cost', 'planted-cost' UNION SELECT 'First_Name ', 'planted-person'
    ) kv WHERE ID IN (900, 901)`);
  const folder = project(
    Object.assign(
      { 'config.yaml': shop.config() },
      ...pushable.map((sql, index) => tool(`on${index}`, sql.replaceAll('ORDERS', '{{shop.orders}}'))),
      ...pushable.map((sql, index) => tool(`off${index}`, sql.replaceAll('ORDERS', OUT_OF_REACH))),
      ...leaky.map((sql, index) => tool(`raw${index}`, sql)),
      ability('run-raw', RUN_RAW, {
        input_schema: object({ sql: { type: 'string' }, key: { type: 'string' } }),
        non_pii_fields: ['values'],
      }),
    ),
  );
  server = await serve(folder);
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
}, 120_000);
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

test('a generated condition gives the same rows with its look-ups pushed down as without', async () => {
  const input = { day: '2026-05-05', statuses: ['completed', 'on-hold'], none: [] };
  const served = new Set(await masked.tools());
  const valuesOf = async (name: string) => {
    const answer = served.has(`t-${name}`) ? await masked.attempt(`t/${name}`, input) : { code: 'not loaded' };
    return answer.code ?? answer.rows.map(({ v }: any) => String(v)).sort();
  };
  const answers = [];
  for (const [index, sql] of pushable.entries()) {
    const [on, off] = await Promise.all([valuesOf(`on${index}`), valuesOf(`off${index}`)]);
    expect.soft(on, sql).toEqual(off);
    expect.soft(on, sql).not.toBe('not loaded');
    answers.push(on);
  }
  // A server may refuse a statement, as for a date that does not exist.
  expect(answers.filter((rows) => Array.isArray(rows) && rows.length > 0).length).toBeGreaterThan(RUNS / 2);
}, 120_000);

test.each(['manifest', 'handler'])(
  'no generated statement of a %s gives a masked caller a planted value, or anyone a secret',
  async (author) => {
    const served = new Set(await masked.tools());
    const seen = { plain: 0, masks: 0, unmasked: 0 };
    for (const [index, sql] of leaky.entries()) {
      if (author === 'manifest' && !served.has(`t-raw${index}`)) continue;
      const key = ['colour', 'billing_email', 'BIŁLING_EMAIL'][index % 3];
      const [name, input] = author === 'manifest' ? [`t/raw${index}`, { key }] : ['t/run-raw', { sql, key }];
      const [forMasked, forUnmasked] = await Promise.all(
        [masked, unmasked].map(async (agent) => JSON.stringify(await agent.attempt(name, input))),
      );
      expect.soft(forMasked?.includes('planted'), sql).toBe(false);
      // The unmasked user may read cost, which a manifest gives only through a relation.
      expect.soft(forUnmasked, sql).not.toMatch(author === 'manifest' ? /planted-(secret|cost)/ : /planted-secret/);
      seen.plain += Number(forMasked?.includes('plain-value'));
      seen.masks += Number(forMasked?.includes(MASK));
      seen.unmasked += Number(forUnmasked?.includes('planted-person'));
    }
    // A handler's copy of a value whose key it cannot tell is redacted, where a manifest's is classified by the database.
    expect(seen.plain).toBeGreaterThan(author === 'manifest' ? RUNS / 4 : 0);
    expect(Math.min(seen.masks, seen.unmasked)).toBeGreaterThan(RUNS / 4);
  },
  120_000,
);
