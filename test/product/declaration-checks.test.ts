import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { declaring, exploring, manifest, object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, stopLater, write, type Files } from '../support/cli.js';
import { connect } from '../support/client.js';
import { untyped } from '../support/relations.js';
import { ADMIN, generateShop } from '../support/shop.js';

const diagnosticsOf = async (files: Files, ...flags: string[]): Promise<any[]> =>
  JSON.parse((await cli(project(files), ['validate', '--format', 'json', ...flags])).stdout).diagnostics;

const POSTS = 'post_type: workshop\n';
const USERS = 'table: users\ncolumns:\n  id: { type: integer }\n';

/** What follows `relation: NAME` in a file, with the rule that it breaks. The line of the diagnostic ends in `#!`. */
const MISTAKES: [rule: string, body: string][] = [
  ['relation-circle', 'from: OTHER\n---\nrelation: OTHER\nfrom: NAME #!\n'],
  ['relation-circle', `${POSTS}columns:\n  a: { sql: b + 1, type: integer }\n  b: { sql: a + 1, type: integer } #!\n`],
  ['relation-circle', 'sql: SELECT id FROM {{NAME}} #!\ncolumns: { id: {} }\n'],
  ['unknown-column', `${POSTS}columns:\n  titel: {} #!\n  shout: { sql: UPPER(titel) }\n`],
  ['unknown-column', `${POSTS}columns:\n  a:\n    sql: |\n      id +\n      prize #!\n`],
  ['unknown-column', `${POSTS}where: statu = 'publish' #!\n`],
  ['unknown-column', 'sql: SELECT totl FROM {{shop.orders}} #!\ncolumns: { totl: {} }\n'],
  ['unknown-column', `${POSTS}links:\n  a: { to: site.users, by: nobody } #!\n`],
  ['unknown-relation', `${POSTS}links:\n  a: { to: site.user, by: author_id } #!\n`],
  ['unknown-relation', 'from: shop.order #!\ncolumns: { a: { sql: total } }\n'],
  ['invalid-link', `${POSTS}links:\n  a: { to: shop.sales, by: id } #!\n`],
  ['invalid-link', `${POSTS}columns: { who: { meta: who } }\nlinks:\n  a: { to: site.users, by: who } #!\n`],
  [
    'invalid-link',
    `${POSTS}columns: { ids: { meta: ids, type: list, personal: false } }\nlinks:\n  a: { to: site.users, by: ids, back: b } #!\n`,
  ],
  ['invalid-link', `${POSTS}columns: { slug: {} }\nkey: slug #!\n`],
  ['invalid-value', `${POSTS}columns:\n  a: { meta: a, type: datetime } #!\n`],
  ['invalid-name', `${POSTS}columns:\n  Start-Date: { meta: a } #!\n`],
  ['time-zone', `${POSTS}columns:\n  a: { meta: a, type: time } #!\n`],
  ['invalid-column', `${POSTS}columns:\n  a: { meta: a, type: integer, stored: utc } #!\n`],
  ['invalid-column', 'from: shop.orders\ncolumns:\n  total: { type: text } #!\n'],
  ['invalid-column', 'from: shop.sales\ncolumns:\n  a: { meta: a } #!\n'],
  ['invalid-column', 'from: shop.products\ncolumns:\n  a: { sql: cost + 1, cost: false } #!\n'],
  ['sql-not-a-read', 'sql: DELETE FROM {{posts}} #!\ncolumns: { id: {} }\n'],
  ['sql-not-a-read', `${POSTS}columns:\n  a: { sql: SLEEP(1) } #!\n`],
  ['relation-input', 'sql: SELECT ID FROM {{posts}} WHERE ID = :id #!\ncolumns: { id: {} }\n'],
  ['relation-input', `${POSTS}where: id = :id #!\n`],
  ['sql-syntax', `${POSTS}where: id = 1) OR (1 #!\n`],
  ['sql-syntax', `${POSTS}where: id = = 1 #!\n`],
  ['sql-aggregate', 'from: shop.orders\ncolumns:\n  a: { sql: SUM(total) } #!\n'],
  ['order-storage', 'post_type: Shop_Order #!\n'],
  ['order-storage', 'table: wc_orders #!\ncolumns: { id: {} }\n'],
  ['one-source', `table: posts\n${POSTS.trim()} #!\n`],
  [
    'mixed-currencies',
    'sql: SELECT SUM(total) AS total FROM {{shop.orders}} #!\ncolumns: { total: { type: money } }\n',
  ],
  ['secret-column', `${USERS}  user_pass: {} #!\n`],
  ['secret-column', `${USERS}  a: { meta: session_tokens } #!\n`],
  ['secret-column', `${USERS}where: user_pass LIKE 'a%' #!\n`],
  ['secret-column', `${POSTS}columns:\n  a: { meta: _cogs_total_value, type: money } #!\n`],
  [
    'secret-column',
    `${POSTS}columns:\n  a:\n    sql: (SELECT option_value FROM {{options}} WHERE option_name = 'auth_key') #!\n`,
  ],
  ['personal-column', `${USERS}  user_email: { personal: false } #!\n`],
  ['personal-column', `${USERS}  a: { meta: billing_phone, type: integer, personal: false } #!\n`],
  ['personal-column', 'from: shop.orders\ncolumns:\n  a: { sql: LENGTH(email), type: integer, personal: false } #!\n'],
  ['personal-column', 'from: shop.orders\ncurrency: first_name #!\n'],
  ['personal-use', 'sql: SELECT COUNT(*) AS n FROM {{shop.orders}} GROUP BY email #!\ncolumns: { n: {} }\n'],
];

describe('validate', () => {
  const expectEach = async (texts: [rule: string, text: string][], more: Files = {}) => {
    const files = Object.fromEntries(texts.map(([, text], index) => [`abilities.d/m${100 + index}.yaml`, text]));
    expect(
      (await diagnosticsOf({ ...files, ...more })).map(({ file, line, rule }) => `${file}:${line} ${rule}`),
    ).toEqual(
      texts.map(
        ([rule, text], index) =>
          `abilities.d/m${100 + index}.yaml:${text.split('\n').findIndex((line) => line.endsWith('#!')) + 1} ${rule}`,
      ),
    );
  };

  test('each mistake gets one diagnostic with its line, and what stands on it gets none', async () => {
    const texts = MISTAKES.map(([rule, body], index): [string, string] => [
      rule,
      `relation: NAME\n${body}`.replaceAll('NAME', `t.m${index}`).replaceAll('OTHER', `t.other${index}`),
    ]);
    const users = MISTAKES.flatMap((_, index) => [
      declaring(
        `on${index}`,
        { relation: `t.on${index}`, from: `t.m${index}` },
        { extend: `t.m${index}`, columns: { z: { sql: '1' } } },
      ),
      sqlAbility(`a${index}`, `SELECT z FROM {{t.m${index}}} JOIN {{t.on${index}}} USING (z)`, {
        z: { type: 'string' },
      }),
    ]);
    await expectEach(texts, Object.assign({}, ...users));
  });

  test('names that are taken, and a broken extension', async () => {
    const flag = 'columns:\n  flag: { sql: total > 5, type: boolean }';
    await expectEach(
      [
        ['reserved-namespace', `relation: shop.mine #!\n${POSTS}`],
        ['reserved-namespace', `relation: site.users #!\n${POSTS}`],
        ['duplicate-name', `relation: t.a\n${POSTS}---\nrelation: t.a #!\n${POSTS}`],
        ['duplicate-name', `extend: shop.orders\n${flag}\n---\nextend: orders\n${flag} #!\n`],
        ['duplicate-name', 'extend: shop.orders\ncolumns:\n  total: { sql: tax } #!\n'],
        ['unknown-key', "extend: shop.orders\nwhere: status = 'failed' #!\n"],
        ['unknown-column', 'extend: shop.refunds\ncolumns:\n  big: { sql: amont > 5 } #!\n  fine: { sql: amount }\n'],
        [
          'unknown-relation',
          "slug: t/e\nlabel: E\ndescription: E.\ncapability: manage_options\nexplore:\n  - '*'\n  - '!site.user' #!\n",
        ],
      ],
      sqlAbility('big', 'SELECT big, fine FROM {{shop.refunds}}', { big: { type: 'string' } }),
    );
  });

  test('a chain that doubles at each step is refused quickly', async () => {
    const columns = Object.fromEntries(
      Array.from({ length: 60 }, (_, index) => [`c${index + 1}`, { sql: `c${index} + c${index}`, type: 'integer' }]),
    );
    const found = await diagnosticsOf(
      declaring('a', { relation: 't.a', post_type: 'x', columns: { c0: { sql: 'id' }, ...columns } }),
    );
    expect(found.map(({ rule }) => rule)).toEqual(['relation-limit']);
  });

  test('rows of declared relations are typed, and an empty list takes items', async () => {
    const relations = declaring(
      'r',
      {
        relation: 't.talks',
        post_type: 'talk',
        columns: { seats: { meta: 'seats', type: 'integer' }, who: { meta: 'who' } },
      },
      { extend: 'shop.orders', columns: { is_big: { sql: 'total > 5', type: 'boolean' } } },
    );
    const bodies = {
      fine: `const ids = []; ids.push(1);
        const [talk] = await shop.from('t.talks').where('seats', '>', 1);
        const [order] = await shop.from('orders').where('is_big', true).select('is_big', 'fees');
        const [user] = await shop.from('site.users');
        return { n: ids[0] + (talk.seats ?? 0) + Number(order.is_big) + order.fees.length + user.roles.length };`,
      starred: "const [order] = await shop.from('orders'); return { n: order.fees.length };",
      mistyped: "const [talk] = await shop.from('t.talks'); return { n: talk.status };",
      copied: "const [talk] = await shop.from('t.talks'); return { text: talk.who ?? '' };",
    };
    const handlers = Object.entries(bodies).map(([name, body]) => ({
      [`abilities.d/${name}.yaml`]: manifest(name, {
        handler: `./${name}.ts`,
        output_schema: object({ n: { type: 'number' }, text: { type: 'string' } }),
      }),
      [`abilities.d/${name}.ts`]: `import type { Handler } from 'flavor-mcp';\nconst handler: Handler<'t/${name}'> = async (_, { shop }) => {\n${body}\n};\nexport default handler;`,
    }));
    expect((await diagnosticsOf(Object.assign(relations, ...handlers))).map(({ file, rule }) => [file, rule])).toEqual([
      ['abilities.d/copied.ts', 'personal-copy'],
      ['abilities.d/mistyped.ts', 'handler-types'],
      ['abilities.d/starred.ts', 'handler-types'],
    ]);
  });

  test('--db and doctor find what the database refuses, and plain text that looks personal, and print none of it', async () => {
    const shop = await generateShop({ orders: 1 });
    await shop.sql(`INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES (700, 'keyholder', 'Call +49 30 23125 105'),
      (701, 'keyholder', 'ada@example.com from 192.0.2.7'), (700, 'room', 'Room 12, 2026-03-01 10:00, 1.2.3')`);
    const columns = { keyholder: { meta: 'keyholder', personal: false }, room: { meta: 'room', personal: false } };
    const folder = project({
      'config.yaml': shop.config(),
      ...declaring('a', { relation: 't.a', post_type: 'workshop', columns }),
      ...declaring('b', { relation: 't.b', table: 'posts', columns: { a: { sql: 'NO_SUCH(id)' } } }),
      ...declaring('c', { relation: 't.c', table: 'absent', requires: { plugins: ['absent'] }, columns: { a: {} } }),
    });
    const [validated, examined] = await Promise.all([
      cli(folder, ['validate', '--db', '--format', 'json']),
      cli(folder, ['doctor']),
    ]);
    expect(JSON.parse(validated.stdout).diagnostics.map(({ rule }: any) => rule)).toEqual([
      'personal-sample',
      'sql-database',
    ]);
    for (const { stdout, stderr } of [validated, examined]) {
      expect(stdout).toMatch(/t\.a\.keyholder .* e-mail addresses and phone numbers and IP addresses/);
      expect(stdout + stderr).not.toMatch(/23125|ada@|192\.0|t\.a\.room/);
    }
  });
});

test('saving a relation reloads what uses it, and a broken edit is kept or withdrawn', async () => {
  const shop = await generateShop({ orders: 1 });
  const FILE = 'abilities.d/w.yaml';
  const version = (price: string, title = '{ personal: false }') => ({
    [FILE]: `relation: t.w\npost_type: workshop\ncolumns:\n  title: ${title}\n  price: ${price}\n`,
  });
  const folder = project({
    'config.yaml': shop.config({ abilities: { builtin: false } }),
    ...version('{ sql: "1", type: integer }'),
    ...exploring(),
    ...sqlAbility('first', 'SELECT title, price FROM {{t.w}} WHERE id = 700', untyped(['title', 'price'])),
  });
  const server = stopLater(await serve(folder));
  const agent = await connect(server.url, ADMIN);
  const first = () =>
    agent.call('t/first').then(
      ({ rows }) => rows[0],
      () => 'gone',
    );
  const explored = async () =>
    (await agent.attempt('t/explore', { from: 't.w', columns: ['title'] })).rows?.[0].title ?? 'gone';
  const skips = () => server.log('register').filter(({ event, relation }) => event === 'skipped' && relation === 't.w');
  async function saveBroken(files: Files) {
    const before = skips().length;
    write(folder, files);
    await expect.poll(() => skips().length).toBeGreaterThan(before);
    return skips().at(-1).reason;
  }
  const GOOD = version('{ sql: "2", type: money }');
  async function mend() {
    write(folder, GOOD);
    await expect.poll(first).toEqual({ title: 'Olive oil tasting', price: '2.00' });
  }

  expect(await first()).toEqual({ title: 'Olive oil tasting', price: 1 });
  await mend();
  await expect
    .poll(() => readFileSync(join(folder, 'abilities.d/abilities.gen.d.ts'), 'utf8'))
    .toContain('price: string | null');
  for (const broken of [version('{ sql: "3", type: mony }'), version('{ sql: nothing }'), version('{ sql: [')]) {
    expect(await saveBroken(broken)).toContain('The last good version is kept');
    expect(await first()).toEqual({ title: 'Olive oil tasting', price: '2.00' });
  }
  for (const broken of [
    version('{ type: mony }', '{}'),
    version('{ sql: [', '{ personal: true }'),
    version('{ sql: "2", personl: true }'),
  ]) {
    expect(await saveBroken(broken)).toContain('withdrawn');
    expect([await first(), await explored()]).toEqual(['gone', 'gone']);
    await mend();
  }

  // The statement's pii_fields no longer covers it, and its last good version must not go on as if the title were plain.
  write(folder, version('{ sql: "2", type: money }', '{}'));
  await expect.poll(explored).toBe('[redacted]');
  expect(await first()).toBe('gone');
  await agent.close();
});
