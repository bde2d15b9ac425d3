import { resolve } from 'node:path';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { cli, launch, project, start, write, type Files } from '../support/cli.js';

/** One key a line, so that a problem's line is its key's: slug is 1, and a key that a case adds is 9. */
const KEYS = {
  label: 'Καφές',
  description: 'A test.',
  capability: 'manage_options',
  pii_fields: '[]',
  input_schema:
    '{ type: object, properties: { n: { type: integer, default: 1, description: N. }, word: { type: string, description: W. } } }',
  output_schema: '{ type: object, required: [id], properties: { id: { type: integer } } }',
  handler: './fine.ts',
};
const yaml = (name: string, changes: Record<string, string | undefined> = {}) =>
  Object.entries({ slug: `t/${name}`, ...KEYS, ...changes })
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}\n`))
    .join('');
const output = (properties: string) => ({ output_schema: `{ type: object, properties: { ${properties} } }` });
const input = (properties: string) => ({ input_schema: `{ type: object, properties: { ${properties} } }` });
/** The statement's first line is line 9. */
const sql = (text: string, column = 'x') => ({
  ...output(`rows: { type: array, items: { type: object, properties: { ${column}: { type: string } } } }`),
  handler: undefined,
  sql: `|\n  ${text.replaceAll('\n', '\n  ')}`,
});
/** `uses` is line 6. */
const uses = (slug: string, fixed?: string) => ({
  input_schema: undefined,
  output_schema: undefined,
  handler: undefined,
  uses: slug,
  with: fixed,
});
const LIST = output(
  'id: { type: integer }, rows: { type: array, items: { type: object, properties: { day: { type: string, format: date }, net: { type: string } } } }',
);
const FINE = { 'abilities.d/fine.ts': 'export default () => ({ id: 1 });\n' };

const CASES: [rule: string, line: number, changes: Record<string, string | undefined>, code?: string][] = [
  ['missing-key', 1, { pii_fields: undefined }],
  ['missing-key', 1, { handler: undefined }],
  ['unknown-key', 9, { timeout: '5' }],
  ['invalid-value', 9, { timeout_ms: 'soon' }],
  ['yaml-syntax', 9, { category: 'a: b' }],
  ['no-public', 9, { public: 'true' }],
  ['no-public', 9, { meta: '{ mcp: { public: true } }' }],
  ['no-public', 9, { 'meta.mcp.public': 'false' }],
  ['read-only', 9, { annotations: '{ readOnlyHint: false }' }],
  ['handler-or-sql', 9, { ...sql('SELECT 1'), handler: './empty.ts' }],
  ['invalid-schema', 6, input('at: { type: date-time, description: A. }')],
  ['invalid-schema', 6, input('at: { $ref: "./other.json" }')],
  ['invalid-default', 6, input('n: { type: integer, maximum: 5, default: 9, description: N. }')],
  ['client-schema', 6, { input_schema: '{ type: object, anyOf: [{ required: [a] }] }' }],
  ['client-schema', 6, input('a: { enum: [x, x], description: A. }')],
  ['tool-name', 1, { slug: `t/${'long'.repeat(15)}` }],
  ['missing-handler', 8, { handler: './nowhere.ts' }],
  ['missing-default-export', 8, {}, 'export const handler = () => ({});'],
  ['missing-default-export', 8, {}, 'const handler = () => ({});'],
  ['handler-build', 2, {}, '\nexport default () => {;;]'],
  ['handler-types', 2, {}, "\nexport default () => ({ id: 'one' });"],
  ['handler-types', 1, {}, 'export default ({ nope }) => ({ id: nope });'],
  [
    'handler-types',
    3,
    {},
    "import type { Handler } from 'flavor-mcp';\nconst handler: Handler<'SLUG'> = ({ n, word }) =>\n  ({ id: n + word.length });\nexport default handler;",
  ],
  ['undeclared-pii', 7, output('id: { type: integer }, billingPhone: { type: string }')],
  [
    'undeclared-pii',
    7,
    output('id: { type: integer }, customer: { type: object, properties: { name: { type: string } } }'),
  ],
  ['unknown-pii-field', 5, { pii_fields: '[emial]' }],
  ['invalid-waiver', 9, { waive: '[{ rule: sql-secret-column, key: user_pass, reason: No. }]' }],
  ['sql-not-a-read', 10, sql('SELECT 1 AS x\nFOR UPDATE')],
  ['sql-unknown-input', 10, sql('SELECT 1 AS x\nLIMIT :m')],
  [
    'sql-list-input',
    9,
    { ...input('ids: { type: array, items: { type: integer }, description: I. }'), ...sql('SELECT 1 = :ids AS x') },
  ],
  ['sql-output', 7, { handler: undefined, sql: 'SELECT 1' }],
  ['order-storage', 10, sql('SELECT id AS x\nFROM {{wc_orders}}')],
  ['order-storage', 9, sql("SELECT ID AS x FROM {{posts}} WHERE post_type = 'shop_order'")],
  ['sql-secret-column', 10, sql('SELECT\n  u.`user_pass` AS x FROM {{users}} u')],
  ['sql-personal-column', 9, sql('SELECT LOWER(user_email) x FROM {{users}}')],
  ['sql-personal-column', 9, sql('SELECT y AS x FROM (SELECT display_name AS y FROM {{users}}) d')],
  ['sql-personal-column', 10, sql("SELECT 'a' AS x UNION\nSELECT user_email FROM {{users}}")],
  ['sql-personal-column', 9, sql("SELECT m.meta_value AS x FROM {{usermeta}} m WHERE m.meta_key = 'billing_phone'")],
  ['unknown-relation', 10, sql('SELECT id AS x\nFROM {{shop.order}}')],
  ['unknown-column', 10, sql('SELECT id AS x FROM {{shop.orders}}\nWHERE totl > 1')],
  ['unknown-column', 9, sql('SELECT l.email AS x FROM {{shop.orders}} JOIN {{shop.order_lines}} l')],
  ['sql-syntax', 10, sql('SELECT id AS x FROM {{shop.orders}}\nWHERE id = = 1')],
  ['personal-column', 9, sql('SELECT y AS x FROM (SELECT UPPER(city) y FROM {{shop.orders}}) d')],
  ['personal-column', 9, sql('SELECT * FROM {{shop.refunds}}', 'reason')],
  ['personal-use', 10, sql('SELECT id AS x FROM {{shop.orders}}\nWHERE email = :word')],
  ['personal-use', 9, sql('SELECT COUNT(DISTINCT email) AS x FROM {{shop.orders}}')],
  ['personal-use', 9, { pii_fields: '[x]', ...sql('SELECT city AS x FROM {{shop.orders}}\nGROUP BY 1') }],
  ['invalid-field', 9, { fields: '{ orders: { key: { meta: _order_key } } }' }],
  ['invalid-field', 9, { fields: '{ products: { paid: { meta: _alg_wc_cog_cost, type: money } } }' }],
  ['invalid-field', 9, { fields: '{ orders: { tel: { meta: _billing_phone, personal: false } } }' }],
  ['invalid-field', 9, { fields: '{ orders: { email: { meta: _other } } }' }],
  ['invalid-value', 9, { view: '{ chart: pie }' }],
  ['invalid-view', 9, { view: '{ rows: id }' }],
  ['invalid-view', 9, { view: '{ chart: bar, x: id, y: [id] }' }],
  ['invalid-view', 9, { ...LIST, view: '{ chart: line, x: day, y: [nett] }' }],
  ['invalid-view', 9, { ...LIST, view: '{ chart: line, x: day, y: [day] }' }],
  ['invalid-view', 9, { ...LIST, view: '{ chart: heatmap, x: day, y: [net] }' }],
  ['invalid-view', 9, { ...LIST, view: '{ cases: [{ when: { wrod: a }, chart: none }] }' }],
  ['invalid-view', 7, { ...uses('flavor/orders-query'), view: '{ chart: bar, x: id, y: [totl] }' }],
  ['unknown-key', 9, { with: '{ a: 1 }' }],
  ['unknown-ability', 6, uses('flavor/order-query')],
  ['uses-circle', 6, { slug: 't/itself', ...uses('t/itself') }],
  ['invalid-with', 7, uses('flavor/orders-query', '{ order: up }')],
  ['invalid-with', 7, uses('flavor/orders-query', '{ stauts: failed }')],
  ['sql-personal-likely', 9, sql("SELECT meta_value AS x FROM {{postmeta}} WHERE meta_key = '_used_by'")],
  ['sql-personal-likely', 9, sql('SELECT reply_to AS x FROM {{form_entries}}')],
  ['sql-open-key', 9, sql('SELECT meta_value AS x FROM {{postmeta}} WHERE meta_key = :word')],
  ['sql-open-key', 9, sql('SELECT option_value AS x FROM {{options}}')],
  ['sql-secret-key', 9, sql("SELECT meta_value AS x FROM {{postmeta}} WHERE meta_key = '_alg_wc_cog_cost'")],
  ['sql-unread', 9, sql('SELECT slug AS x FROM {{terms}} LIMIT 1 ROWS EXAMINED 9')],
  ['mixed-currencies', 9, sql('SELECT SUM(total) AS x FROM {{shop.orders}} GROUP BY status')],
  [
    'mixed-currencies',
    9,
    { ...sql('SELECT SUM(total_amount) AS x FROM {{wc_orders}}'), requires: '{ order_storage: hpos }' },
  ],
  [
    'local-time',
    9,
    {
      ...sql('SELECT post_date AS x FROM {{posts}}'),
      ...output(
        'rows: { type: array, items: { type: object, properties: { x: { type: string, format: date-time } } } }',
      ),
    },
  ],
  ['fixed-prefix', 9, sql('SELECT term_id AS x FROM wp_terms')],
  ['sql-unproved-text', 9, sql('SELECT slug AS x FROM {{terms}}')],
  ['analytics-table', 9, sql('SELECT order_id AS x FROM {{wc_order_stats}}')],
  [
    'status-prefix',
    9,
    {
      ...sql("SELECT id AS x FROM {{wc_orders}} WHERE status IN ('wc-failed', 'completed')"),
      requires: '{ order_storage: hpos }',
    },
  ],
  ['status-prefix', 9, sql("SELECT id AS x FROM {{shop.orders}} WHERE status = 'wc-completed'")],
  [
    'personal-copy',
    1,
    output('id: { type: integer }, who: { type: [string, "null"] }'),
    'export default async (_, { shop }: import("flavor-mcp").Context) => ({ who: (await shop.order({ id: 1 })).billing.email });',
  ],
  [
    'personal-copy',
    2,
    output('order: { type: object, properties: { customer_note: { type: [string, "null"] } } }'),
    "import type { Handler } from 'flavor-mcp';\nconst handler: Handler<'SLUG'> = async (_, { shop }) => ({ order: await shop.order({ id: 1 }) });\nexport default handler;",
  ],
  ['sql-personal-like', 10, sql("SELECT ID AS x FROM {{users}}\nWHERE user_email LIKE CONCAT(:word, '%')")],
  ['weak-capability', 4, { capability: 'read' }],
  ['open-output', 7, output('id: { type: integer }, extra: { type: object }')],
  ['undescribed-input', 6, input('a: { type: string }')],
  ['unbounded-page', 6, input('limit: { type: integer, description: L. }')],
  ['unknown-keyword', 6, input('a: { type: integer, maximun: 5, description: A. }')],
];
const WARNINGS = CASES.slice(CASES.findIndex(([rule]) => rule === 'sql-personal-likely')).map(([rule]) => rule);

async function validate(files: Files, ...flags: string[]) {
  const { code, stdout } = await cli(project({ ...FINE, ...files }), ['validate', '--format', 'json', ...flags]);
  return { code, ...JSON.parse(stdout) };
}

describe('every problem is reported in one run', () => {
  let diagnostics: any[];
  beforeAll(async () => {
    const files = CASES.flatMap(([, , changes, code], index) => [
      [
        `abilities.d/case${index}.yaml`,
        yaml(`case${index}`, { ...(code && { handler: `./case${index}.ts` }), ...changes }),
      ],
      ...(code ? [[`abilities.d/case${index}.ts`, code.replace('SLUG', `t/case${index}`)]] : []),
    ]);
    const twins = {
      'abilities.d/twin-a.yaml': yaml('a-b'),
      'abilities.d/twin-b.yaml': yaml('a-b'),
      'abilities.d/twin-c.yaml': `${yaml('c')}---\n${yaml('', { slug: 't-a/b' })}`,
    };
    ({ diagnostics } = await validate({
      ...Object.fromEntries(files),
      ...twins,
      'abilities.d/empty.ts': 'export default () => ({});',
    }));
  });

  test.each(CASES.map(([rule, line], index) => ({ rule, line, index })))(
    '$rule, case $index',
    ({ rule, line, index }) => {
      const file = `abilities.d/case${index}.${['handler-build', 'handler-types', 'personal-copy'].includes(rule) ? 'ts' : 'yaml'}`;
      expect(diagnostics.filter((found) => found.file.startsWith(`abilities.d/case${index}.`))).toMatchObject([
        { rule, file, line, severity: WARNINGS.includes(rule) ? 'warning' : 'error' },
      ]);
    },
  );

  test('duplicate-slug and duplicate-tool-name', () => {
    expect(diagnostics.filter(({ file }) => file.includes('twin'))).toMatchObject([
      { rule: 'duplicate-slug', file: 'abilities.d/twin-b.yaml', line: 1 },
      { rule: 'duplicate-tool-name', file: 'abilities.d/twin-c.yaml', line: 10 },
    ]);
  });

  test('an unknown name comes with the nearest', () => {
    const fixes = diagnostics
      .filter(({ rule }) => /^unknown-(relation|column|ability)/.test(rule))
      .map(({ fix }) => fix);
    for (const name of ['{{shop.orders}}', '"total"', 'flavor/orders-query'])
      expect(fixes.join()).toContain(`Did you mean ${name}?`);
  });

  test('each rule is in the docs', () => {
    const page = readFileSync('docs/rules.md', 'utf8');
    expect(diagnostics.filter(({ rule }) => !page.includes(`\`${rule}\``))).toEqual([]);
  });
});

test('what is right passes: unannotated and JavaScript handlers, counts of personal columns, waivers', async () => {
  const found = await validate(
    {
      'abilities.d/a.yaml': yaml('a', { handler: './a.mjs', ...output('state: { enum: [ok] }') }),
      'abilities.d/a.mjs': "export default async ({ word }, { db }) => ({ state: 'ok', word, db });",
      'abilities.d/b.yaml': yaml(
        'b',
        sql(
          'SELECT COUNT(DISTINCT user_email) AS x, (SELECT 1 FROM {{users}} WHERE user_email = :word) AS y FROM {{users}}',
        ),
      ),
      'abilities.d/c.yaml': yaml('c', {
        capability: 'read',
        ...output('id: { type: integer }, warehouse_phone: { type: string }'),
        waive:
          '[{ rule: undeclared-pii, key: warehouse_phone, reason: Ours. }, { rule: weak-capability, key: read, reason: Meant. }]',
      }),
      'abilities.d/node_modules/x.yaml': 'a: b: c',
      'abilities.d/.hidden/x.yaml': 'a: b: c',
    },
    '--strict',
  );
  expect(found).toMatchObject({ code: 0, diagnostics: [], tools: { length: 3 } });
});

test("statements in the server's own dialect are followed, and those that avoid the traps get no warning", async () => {
  const statements = [
    'SELECT SUM(total) AS x FROM {{shop.orders}} GROUP BY currency DESC WITH ROLLUP',
    "SELECT SUM(IF(currency = 'EUR', total, 0)) AS x FROM {{shop.orders}}",
    'SELECT (SELECT SUM(total) FROM {{shop.order_lines}} WHERE order_id = o.id) AS x FROM {{shop.orders}} o',
    'SELECT SUM(price * stock_quantity) AS x FROM {{shop.products}}',
    'SELECT id MOD 2 AS x, !is_counted top, INTERVAL(id, 1, 2) start FROM {{shop.orders}} ORDER BY top, start',
    'SELECT TIMESTAMPDIFF(DAY, created_at, UTC_TIMESTAMP) AS x, EXTRACT(YEAR_MONTH FROM paid_at) FROM {{shop.orders}}',
    "SELECT CAST(id AS CHAR CHARACTER SET utf8mb4) AS x, CHAR(65 USING utf8), _utf8mb4'é', 0xFF FROM {{shop.orders}}",
    'SELECT {{shop.orders}}.id AS x FROM {{shop.orders}} WHERE orders.id<=>1 OR orders.status SOUNDS LIKE "paid" # why',
    'SELECT COUNT(*) AS x, country AS city FROM {{shop.orders}} GROUP BY country HAVING x > 1 ORDER BY city',
    'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT day AS x, at FROM n, {{shop.sales}}',
    'SELECT id AS x FROM {{shop.orders}} o WHERE EXISTS (SELECT * FROM {{shop.refunds}} WHERE order_id = o.id)',
    "SELECT MAX(CASE WHEN meta_key = '_sku' THEN meta_value END) AS x FROM {{postmeta}} GROUP BY post_id",
    "SELECT SUM(meta_value) AS x FROM {{postmeta}} WHERE meta_key LIKE 'attribute\\_%'",
    "SELECT ID AS x FROM {{posts}} USE INDEX (PRIMARY) WHERE post_status = 'pending'",
  ];
  const files = statements.map((text, index) => [`abilities.d/${index}.yaml`, yaml(`s${index}`, sql(text))]);
  expect(await validate(Object.fromEntries(files), '--strict')).toMatchObject({ diagnostics: [], code: 0 });
});

test('warnings fail only under --strict, and no manifest is a failure', async () => {
  const files = { 'abilities.d/a.yaml': yaml('a', { capability: 'read' }) };
  const results = await Promise.all([validate(files), validate(files, '--strict'), validate({})]);
  expect(results.map(({ code, diagnostics }) => [code, diagnostics[0].severity])).toEqual([
    [0, 'warning'],
    [1, 'error'],
    [1, 'error'],
  ]);
});

test('a BOM, CRLF, .yml and anchors give the same result as a clean file', async () => {
  const clean = yaml('a', { ...sql('SELECT 1 AS x\nLIMIT :m'), description: 'Καφές' });
  const saved = `\ufeff${clean.replace('label: ', 'label: &name ').replace('description: Καφές', 'description: *name').replaceAll('\n', '\r\n')}`;
  const [a, b] = await Promise.all([
    validate({ 'abilities.d/a.yaml': clean }),
    validate({ 'abilities.d/a.yml': saved }),
  ]);
  expect(a.diagnostics).toMatchObject([{ line: 10, column: 9 }]);
  expect(b.diagnostics).toEqual([{ ...a.diagnostics[0], file: 'abilities.d/a.yml' }]);
});

test.each([
  [
    'an alias bomb',
    `a0: &a0 [x]\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`).join('')}`,
    '20000 values',
  ],
  ['an alias of itself', 'a: &a [*a]', '64 levels'],
  ['a huge file', `# ${'x'.repeat(300_000)}`, '256 KiB'],
  ['deep nesting', '['.repeat(50_000), '64 levels'],
  ['UTF-16', Buffer.from(`\ufeff${yaml('a')}`, 'utf16le'), 'UTF-8'],
])('%s is refused, with the cause named', async (_name, content, cause) => {
  expect(await validate({ 'abilities.d/a.yaml': content })).toMatchObject({
    code: 1,
    diagnostics: [{ message: expect.stringContaining(cause) }],
  });
});

test('pretty shows a frame and a fix, github an annotation, and neither passes an escape code on', async () => {
  const folder = project({ ...FINE, 'abilities.d/a.yaml': yaml('a', { '"categry\\e[2J"': 'x' }) });
  const [pretty, github] = await Promise.all([
    cli(folder, ['validate']),
    cli(folder, ['validate', '--format', 'github']),
  ]);
  expect(pretty.stdout).toMatch(
    /a\.yaml:9:1 error unknown-key\n.*Did you mean "category"\?\n.*\n +9 \| "categry.*\n +\| \^\n {2}fix: /,
  );
  expect(github.stdout).toContain('::error file=abilities.d/a.yaml,line=9,col=1,title=unknown-key::');
  expect(pretty.stdout + github.stdout).not.toContain('\u001b');
});

test('--watch checks again on save', async () => {
  const folder = project({ ...FINE, 'abilities.d/a.yaml': yaml('a') });
  const watching = start(folder, ['validate', '--watch']);
  await expect.poll(() => watching.output.stderr).toContain('Watching');
  write(folder, { 'abilities.d/fine.ts': "export default () => ({ id: 'one' });" });
  await expect.poll(() => watching.output.stdout).toContain('handler-types');
  expect((await watching.stop()).code).toBe(0);
});

test('types let plain tsc check a folder with no node_modules, and --check sees when they are stale', async () => {
  const handler = (body: string) =>
    `import { AbilityError, type Handler } from 'flavor-mcp';\nconst handler: Handler<'t/a'> = ${body};\nexport default handler;`;
  const tricky =
    'pair: { type: array, title: X, tsType: "(", description: "*/", minItems: 2, prefixItems: [{ type: string }, { type: integer }] }';
  const folder = project({
    'abilities.d/a.yaml': yaml('a', { input_schema: KEYS.input_schema.replace('word:', `${tricky}, word:`) }),
    'abilities.d/fine.ts': handler(
      "async ({ n, pair }, { shop }) => { if (!n) throw new AbilityError('not_found', ''); return { id: n + (pair?.[1] ?? 0) + (await shop.orders()).total }; }",
    ),
  });
  const tsc = () => launch(resolve('node_modules/.bin/tsc'), ['-p', 'abilities.d'], folder).done;
  expect([
    (await cli(folder, ['types', '--check'])).code,
    (await cli(folder, ['types'])).code,
    (await cli(folder, ['types', '--check'])).code,
  ]).toEqual([1, 0, 0]);
  expect(await tsc()).toMatchObject({ code: 0, stdout: '' });
  write(folder, {
    'abilities.d/fine.ts': handler('(_, { site }) => ({ id: site.nope })'),
    'abilities.d/a.yaml': yaml('a'),
  });
  expect((await tsc()).stdout).toContain("Property 'nope' does not exist");
  expect((await cli(folder, ['types', '--check'])).code).toBe(1);
});

test.each<[string, Files]>([
  ['is missing', {}],
  ['holds no manifest', { 'abilities.d/notes.txt': 'Later.' }],
  ['holds only an empty one', { 'abilities.d/a.yaml': '' }],
])('a folder that %s is named as the problem', async (_, files) => {
  const { code, stdout, stderr } = await cli(project(files), ['validate']);
  expect(stdout).toContain('abilities.d:1:1 error no-manifest\n  No manifest (.yaml or .yml) was found here.\n  fix:');
  expect([code, stderr]).toEqual([1, '']);
});

test('a subquery for each meta key is judged by its own key alone', async () => {
  const meta = (key: string) =>
    `(SELECT meta_value FROM {{postmeta}} WHERE post_id = o.ID AND meta_key = '${key}' LIMIT 1)`;
  const statement = `SELECT ${meta('_order_total')} AS x, ${meta('_billing_email')} AS y FROM {{posts}} o`;
  const columns = output(
    'rows: { type: array, items: { type: object, properties: { x: { type: string }, y: { type: string } } } }',
  );
  const check = async (personal: string) => {
    const keys = { ...sql(statement), ...columns, pii_fields: personal, requires: '{ order_storage: posts }' };
    const { stdout } = await cli(project({ 'abilities.d/a.yaml': yaml('a', keys) }), ['validate', '--format', 'json']);
    return JSON.parse(stdout).diagnostics.map(({ message }: any) => message);
  };
  expect(await check('[y]')).toEqual([]);
  expect(await check('[]')).toEqual([expect.stringContaining('as "y"')]);
});
