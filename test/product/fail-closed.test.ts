import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ability, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, stopLater } from '../support/cli.js';
import { basic, connect } from '../support/client.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const MASK = '[redacted]';
let shop: Shop;
beforeAll(async () => {
  shop = await generateShop();
  await shop.sql(`CREATE TABLE wp_submissions (id INT, ip TEXT, name VARCHAR(99), response LONGTEXT, extra JSON, kind ENUM('new', 'read'), sent DATETIME);
    INSERT INTO wp_submissions VALUES (1, '192.0.2.1', 'Ada', '{"from":"ada@example.com"}', '["Ada"]', 'new', '2026-01-02 03:04:05')`);
});

const bare = (sql: string) =>
  `slug: t/a\nlabel: A\ndescription: A test.\ncapability: manage_options\ninput_schema: { type: object }\nsql: ${JSON.stringify(sql)}\n`;

async function fixed(manifest: string, ...flags: string[]) {
  const folder = project({ 'config.yaml': shop.config(), 'abilities.d/a.yaml': manifest });
  const run = await cli(folder, ['validate', '--fix', '--strict', ...flags]);
  return { ...run, folder, text: readFileSync(join(folder, 'abilities.d/a.yaml'), 'utf8') };
}

test.each([
  ['lines', bare('SELECT * FROM {{submissions}}')],
  ['braces', JSON.stringify(parse(bare('SELECT * FROM {{submissions}}')))],
])('--fix lists the raw text that it cannot prove plain, and asks about a time, in %s', async (_, manifest) => {
  const { code, stderr, folder, text } = await fixed(manifest, '--db');
  expect([code, parse(text).pii_fields]).toEqual([0, ['ip', 'name', 'response', 'extra']]);
  for (const said of [text, stderr]) expect(said).toMatch(/proved plain: name, response, extra\.[^]*UTC: sent\?/);
  expect(JSON.parse((await cli(folder, ['call', 't/a', '--user', 'admin'])).stdout).rows).toEqual([
    { id: 1, ip: MASK, name: MASK, response: MASK, extra: MASK, kind: 'new', sent: '2026-01-02 03:04:05' },
  ]);
});

test("--fix leaves out WordPress's own codes and keys, and prints no error that it has mended", async () => {
  const { code, stdout, stderr, text } = await fixed(
    bare(`SELECT post_status, post_title, post_date_gmt, MAX(IF(meta_key = '_sku', meta_value, NULL)) AS sku,
      MAX(IF(meta_key = '_note', meta_value, NULL)) AS note FROM {{posts}} JOIN {{postmeta}} ON post_id = ID GROUP BY ID`),
    '--demo',
  );
  expect([code, parse(text).pii_fields]).toEqual([0, ['post_title', 'note']]);
  expect(stdout + stderr).not.toMatch(/did not load|output_schema|UTC/);
}, 60_000);

test('where --fix needs a database it says so, and does not advise --fix', async () => {
  const { code, stdout } = await fixed(bare('SELECT * FROM {{submissions}}'));
  expect([code, stdout.match(/ error \S+/g)]).toEqual([1, [' error cannot-fix']]);
});

test('an e-mail address in a masked result is redacted unless its key is waived, and the operator is told the key', async () => {
  const sql = 'SELECT response AS args FROM {{submissions}}';
  const columns = { args: { type: 'string' } };
  const folder = project({
    'config.yaml': shop.config(),
    ...sqlAbility('jobs', sql, columns, { non_pii_fields: ['args'], tests: [{ name: 'runs' }] }),
    ...sqlAbility('listed', sql, columns, { pii_fields: ['args'] }),
    ...sqlAbility('waived', sql, columns, { waive: [{ rule: 'personal-copy', key: 'args', reason: 'Ours.' }] }),
    ...ability(
      'own',
      "() => ({ counts: { 'ada@example.com': 1 }, image: 'logo@2x.png', link: '/?to=ada%40example.com' })",
    ),
  });
  const call = (name: string, user: string) => cli(folder, ['call', name, '--user', user]);
  const warning = 'redacted under "args"';
  expect(await call('t/jobs', 'admin')).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining('example.com'),
    stderr: expect.stringContaining(warning),
  });
  expect((await call('t/waived', 'admin')).stdout).toContain('ada@example.com');
  expect(JSON.parse((await call('t/own', 'admin')).stdout)).toEqual({
    counts: { '[redacted]': 1 },
    image: 'logo@2x.png',
    link: '/?to=[redacted]',
  });
  expect(await cli(folder, ['test'])).toMatchObject({ code: 0, stdout: expect.stringContaining(warning) });

  const server = stopLater(await serve(folder));
  const [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
  await unmasked.call('t/listed');
  for (const name of ['jobs', 'jobs', 'listed', 'waived', 'own'])
    expect(JSON.stringify(await masked.call(`t/${name}`))).not.toContain('pii_fields');
  await Promise.all([masked.close(), unmasked.close()]);
  expect(server.log('register').filter(({ level }) => level === 'warn')).toMatchObject([
    { slug: 't/jobs', fields: ['args'] },
    { slug: 't/own', fields: ['counts', 'link'] },
  ]);
  expect(server.logText()).not.toContain('example.com');
  const status: any = await (
    await fetch(`${server.origin}/console/api/status`, { headers: { Authorization: basic(ADMIN) } })
  ).json();
  expect(status.abilities.filter((one: any) => one.warning)).toMatchObject([
    { slug: 't/jobs', warning: expect.stringContaining(warning) },
    { slug: 't/own' },
  ]);
});
