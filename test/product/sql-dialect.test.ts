import { afterAll, beforeAll, expect, test } from 'vitest';
import { object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { untyped } from '../support/relations.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const MASK = '[redacted]';
const ON_MYSQL = Boolean(process.env.FLAVOR_MYSQLD);

/** `ORDERS` is the relation, and to get the right answer a table of the same rows. */
const BOTH = [
  'SELECT CAST(total AS SIGNED INT) + CONVERT(id, UNSIGNED INTEGER) AS v FROM ORDERS o ORDER BY id',
  "SELECT CAST(id AS CHAR(9) CHARACTER SET utf8mb4) COLLATE utf8mb4_bin AS 'v' FROM ORDERS o ORDER BY id",
  'SELECT COUNT(c.id) v FROM ORDERS a LEFT JOIN (ORDERS b, ORDERS c) ON b.id = a.id AND c.id < b.id',
  'SELECT COUNT(*) "v" FROM ORDERS a, ((ORDERS b JOIN ORDERS c USING (id)), (SELECT 1) d) WHERE a.id = b.id',
  "SELECT SQL_NO_CACHE DISTINCTROW status AS v FROM ORDERS o WHERE id > 0 && status LIKE BINARY '%e%' ESCAPE '!' ORDER BY 1",
  'SELECT STRAIGHT_JOIN id << 1 | id >> 1 & 3 ^ ~id DIV 2 MOD 7 AS v FROM ORDERS o ORDER BY id',
  "SELECT id AS v FROM ORDERS o WHERE status = 'completed' AND total > 100 || status = 'processing' ORDER BY id",
  "SELECT id AS v FROM ORDERS o WHERE status = 'completed' AND total > 100 XOR status = 'processing' ORDER BY id",
  "SELECT CONCAT(CHAR(id MOD 9 + 65 USING utf8mb4), _utf8mb4 'é', 'a' 'b', TRIM(LEADING 'c' FROM (status))) v FROM ORDERS o ORDER BY id",
  "SELECT text 'v' FROM (SELECT status AS text, id FROM ORDERS o) d ORDER BY id",
  'SELECT SUM(id) OVER w + LAG(id, 1) OVER w AS v FROM ORDERS o WINDOW w AS (ORDER BY o.id) ORDER BY o.id',
  "SELECT GROUP_CONCAT(DISTINCT status ORDER BY status DESC SEPARATOR ', ') AS v FROM ORDERS o",
  "SELECT j.n AS v FROM ORDERS o, JSON_TABLE(JSON_ARRAY(o.id), '$[*]' COLUMNS (n TEXT PATH '$')) j ORDER BY id",
  '(SELECT id AS v FROM ORDERS o ORDER BY id LIMIT 2) UNION ALL (SELECT 1) ORDER BY 1',
];
const MARIADB = [
  'SELECT DISTINCT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY total) OVER (PARTITION BY status) AS v FROM ORDERS o ORDER BY 1',
  'SELECT MEDIAN(id) OVER () AS v FROM ORDERS o LIMIT 1',
  'SELECT GROUP_CONCAT(id ORDER BY id LIMIT 3) AS v FROM ORDERS o',
  "SELECT GROUP_CONCAT(id ORDER BY id SEPARATOR '; ' LIMIT 1, 3) AS v FROM ORDERS o",
  'SELECT JSON_LENGTH(JSON_ARRAYAGG(id ORDER BY id LIMIT 2 OFFSET 1)) AS v FROM ORDERS o',
  'SELECT id AS v FROM ORDERS o ORDER BY id OFFSET 2 ROWS',
  'SELECT id AS v FROM ORDERS o ORDER BY id OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY',
  'SELECT id AS v FROM ORDERS o ORDER BY id FETCH FIRST ROW ONLY',
  "WITH s (name) AS (VALUES ('completed'), ('failed')) SELECT id AS v FROM ORDERS o JOIN s ON s.name = status ORDER BY id",
];
const MYSQL = [
  "SELECT id AS v FROM ORDERS o JOIN (VALUES ROW('completed')) s (name) ON s.name = status ORDER BY id",
  'SELECT d.n AS v FROM ORDERS o, LATERAL (SELECT o.id + 1 AS n) d ORDER BY id',
];
const dialect = [...BOTH, ...(ON_MYSQL ? MYSQL : MARIADB)];

const N = '(SELECT 1 AS n UNION SELECT 2 UNION SELECT 3 UNION SELECT NULL) t';
/** With `:some` as [1], `:none` as [] and `:top` absent. */
const BOUND: [string, unknown][] = [
  [`SELECT COUNT(*) AS v FROM ${N} WHERE n NOT IN (:none)`, 4],
  [`SELECT COUNT(*) AS v FROM ${N} WHERE n NOT IN (:top, :none)`, 4],
  [`SELECT COUNT(*) AS v FROM ${N} WHERE NOT (n IN (:none))`, 4],
  [`SELECT COUNT(*) AS v FROM ${N} WHERE n IN (:none)`, 0],
  [`SELECT COUNT(*) AS v FROM ${N} WHERE n NOT IN (:none, 2, :top, :some, :none, :none)`, 1],
  [`SELECT COUNT(*) AS v FROM (SELECT n FROM ${N} LIMIT :top) d`, 4],
  [`SELECT COUNT(*) AS v FROM (SELECT n FROM ${N} LIMIT 1, :top) d`, 3],
  [`SELECT COUNT(*) AS v FROM (SELECT n FROM ${N} LIMIT :top OFFSET :top) d`, 4],
  ...(ON_MYSQL ? [] : [[`SELECT GROUP_CONCAT(n ORDER BY n LIMIT :top) AS v FROM ${N}`, '1,2,3'] as [string, unknown]]),
];

/** Each loaded in the last release, so it may get a warning and no more. */
const WITHHELD: [string, string][] = [
  ["SELECT user_email AS 'v' FROM {{users}}", 'sql-personal-likely'],
  ['SELECT user_email AS v, CAST(ID AS SIGNED INT) AS id FROM {{users}}', 'sql-personal-likely'],
  ["SELECT email AS 'v' FROM {{shop.orders}}", 'personal-column'],
  ["SELECT meta_value AS v FROM {{usermeta}} WHERE NOT (meta_key = 'colour') AND user_id = 900", 'sql-open-key'],
  ["SELECT meta_value AS v FROM {{usermeta}} WHERE user_id = 900 OR user_id = 6 AND meta_key = 'x'", 'sql-open-key'],
  ['WITH c (a, v, b, d) AS (SELECT * FROM {{terms}}) SELECT v FROM c', 'sql-unknown-origin'],
  ['SELECT slug AS v FROM {{terms}} LIMIT 1 ROWS EXAMINED 999', 'sql-unread'],
];
/** What authors write to read one key, on a plugin's table too, where no row can be judged by its key. */
const PINNED = [
  "SELECT meta_value AS v FROM META WHERE meta_key = 'colour' || meta_key IN ('size')",
  "SELECT MAX(CASE meta_key WHEN 'colour' THEN meta_value END) AS v FROM META",
  "SELECT MAX(IF(meta_key = 'colour' AND user_id, meta_value, NULL)) AS v FROM META WHERE meta_key IN ('colour', '_used_by')",
  "SELECT meta_value AS v FROM {{users}} u LEFT JOIN META m ON m.user_id = u.ID AND meta_key = 'colour' WHERE u.ID = 900",
  "SELECT (SELECT meta_value FROM META WHERE user_id = u.ID AND meta_key = 'colour') AS v FROM {{users}} u WHERE ID = 900",
].flatMap((sql) => ['{{usermeta}}', '{{acme_meta}}'].map((table) => sql.replace('META', table)));

const list = { type: 'array', items: { type: 'integer' }, description: 'A list.' };
const INPUTS = object({
  some: list,
  none: list,
  top: { type: 'integer', maximum: 9, description: 'A number.' },
  word: { type: 'string', description: 'A word.' },
});
const tools = (name: string, statements: string[], more: object = {}) =>
  statements.map((sql, index) => sqlAbility(`${name}${index}`, sql, untyped(['v']), { input_schema: INPUTS, ...more }));

let shop: Shop, server: Server, masked: Agent, unmasked: Agent, diagnostics: any[];
beforeAll(async () => {
  shop = await generateShop();
  await shop.sql(`CREATE TABLE plain_orders AS SELECT id, SUBSTRING(status, 4) AS status, total_amount AS total FROM wp_wc_orders
      WHERE type = 'shop_order' AND status LIKE 'wc-%' AND status <> 'wc-checkout-draft';
    INSERT INTO wp_users (ID, user_login) VALUES (900, 'p');
    INSERT INTO wp_usermeta (user_id, meta_key, meta_value) VALUES (900, 'billing_email', 'zq@example.com'), (900, 'colour', 'red');
    CREATE TABLE wp_acme_meta AS SELECT user_id, meta_key, meta_value FROM wp_usermeta`);
  const folder = project(
    Object.assign(
      { 'config.yaml': shop.config() },
      ...tools(
        'dialect',
        dialect.map((sql) => sql.replaceAll('ORDERS', '{{shop.orders}}')),
      ),
      ...tools(
        'bound',
        BOUND.map(([sql]) => sql),
      ),
      ...tools(
        'withheld',
        WITHHELD.map(([sql]) => sql),
      ),
      ...tools('pinned', PINNED, { non_pii_fields: ['v'] }),
      ...tools('vouched', [WITHHELD[4]![0]], { non_pii_fields: ['v'] }),
      ...tools('rollup', [
        "SELECT IF(meta_key = 'colour', meta_value, '') AS v FROM {{usermeta}} WHERE user_id = 900 GROUP BY meta_key WITH ROLLUP",
      ]),
      ...tools('probe', [
        "SELECT user_id AS v FROM {{usermeta}} WHERE meta_value LIKE CONCAT(:word, '%')",
        'SELECT user_id AS v FROM {{usermeta}} m FORCE INDEX (user_id) GROUP BY 1 HAVING MAX(LOCATE(:word, meta_value))',
      ]),
      ...tools('prefix', ["SELECT user_id AS v FROM {{usermeta}} WHERE meta_key = 'wp_capabilities'"]),
    ),
  );
  server = await serve(folder);
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
  ({ diagnostics } = JSON.parse((await cli(folder, ['validate', '--format', 'json'])).stdout));
});
afterAll(() => Promise.all([masked.close(), unmasked.close()]).then(() => server.stop()));

const valuesOf = async (name: string, input = {}, agent = masked) =>
  (await agent.call(`t/${name}`, input)).rows.map(({ v }: any) => v);
const foundIn = (name: string) =>
  diagnostics
    .filter(({ file, rule }) => file === `abilities.d/${name}.yaml` && rule !== 'open-output')
    .map(({ severity, rule }) => `${severity} ${rule}`);

test.each([...dialect.entries()])("statement %i gives the database's own rows: %s", async (index, sql) => {
  const expected = (await shop.sql(sql.replaceAll('ORDERS', 'plain_orders'))).map(({ v }: any) => v);
  const comparable = (values: unknown[]) => values.map((value) => (Number(value) ? Number(value) : value));
  expect(foundIn(`dialect${index}`)).toEqual([]);
  expect(expected.filter(Boolean)).not.toEqual([]);
  expect(comparable(await valuesOf(`dialect${index}`))).toEqual(comparable(expected));
});

test('an empty list excludes nothing, and an absent LIMIT is none', async () => {
  for (const [index, [sql, expected]] of BOUND.entries())
    expect(await valuesOf(`bound${index}`, { some: [1], none: [] }), sql).toEqual([expected]);
  expect(await valuesOf('bound5', { top: 2 })).toEqual([2]);
});

test('what is not proved plain still loads, with a warning, and is withheld', async () => {
  for (const [index, [sql, rule]] of WITHHELD.entries()) {
    expect(foundIn(`withheld${index}`), sql).toEqual([`warning ${rule}`]);
    if (rule === 'sql-unread' && ON_MYSQL) continue;
    expect(await valuesOf(`withheld${index}`), sql).toContain(MASK);
    expect(await valuesOf(`withheld${index}`, {}, unmasked), sql).not.toContain(MASK);
  }
  expect(await valuesOf('withheld4')).toEqual([MASK, MASK]);
  expect(await valuesOf('vouched0')).toEqual([MASK, 'red']);
});

test('a pinned key that the author vouches for is not withheld, and gets no warning', async () => {
  for (const [index, sql] of PINNED.entries())
    expect([foundIn(`pinned${index}`), await valuesOf(`pinned${index}`)], sql).toEqual([[], ['red']]);
});

test("a key tested outside the aggregates of a ROLLUP is not taken for the value's own", async () => {
  const values = await valuesOf('rollup0');
  expect(values).toHaveLength(3);
  expect(values).not.toContain('zq@example.com');
});

test('a masked caller cannot spell out a value that never goes out', async () => {
  for (const name of ['probe0', 'probe1']) {
    expect(await valuesOf(name, { word: 'zq@' })).toEqual([]);
    expect(await valuesOf(name, { word: 'zq@' }, unmasked)).toEqual([900]);
  }
});

test("a key with the tables' prefix in it gets a warning", () => {
  expect(foundIn('prefix0')).toEqual(['warning fixed-prefix']);
});
