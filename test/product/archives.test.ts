import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync, gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { ability, object } from '../support/abilities.js';
import { dumpOf } from '../support/backup.js';
import { cli, project, type Files } from '../support/cli.js';
import { generateShop, type Shop } from '../support/shop.js';

const CLUTTER = {
  'wp-content/plugins/acme/install.sql': 'CREATE TABLE {prefix}acme (id INT); SELECT 1;',
  'wp-content/uploads/photo.jpg': Buffer.alloc(300_000, 7),
  'notes.sql': `SELECT * FROM wp_posts;${' '.repeat(600_000)}`,
  '__MACOSX/._shop.sql': '\0\x05\x16\x07',
};
let shop: Shop, text: string, orders: number;

const bytes = (latin1: string) => Buffer.from(latin1, 'latin1');
const saved = (content: string | Buffer) => join(project({ backup: content }), 'backup');
const holding = (lines: string) => saved(Buffer.concat([bytes(text), Buffer.from(lines)]));

function packed([program, ...flags]: string[], files: Files) {
  const file = join(project(), 'backup.any');
  execFileSync(program!, [...flags, file, '.'], { cwd: project(files) });
  return file;
}
const zip = (files: Files, ...flags: string[]) => packed(['zip', '-qr', ...flags], files);
const tar = (files: Files, flags = '-cf') => packed(['tar', flags], files);

/** `stored` is what the newer versions write in the place of a file's bytes, with a checksum. */
function wpress(files: Record<string, Buffer>, stored?: (name: string, content: Buffer) => Buffer) {
  const parts = Object.entries(files).flatMap(([path, content]) => {
    const [header, body] = [Buffer.alloc(4377), stored?.(path, content) ?? content];
    const [name, ...folders] = path.split('/').reverse();
    header.write(name!, 0);
    header.write(String(body.length), 255);
    header.write('1741600000', 269);
    header.write(folders.reverse().join('/') || '.', 281);
    if (stored) header.write(crc32(content).toString(16).padStart(8, '0'), 4369);
    return [header, body];
  });
  return Buffer.concat([...parts, Buffer.alloc(4377)]);
}

const PROBE = ability(
  'probe',
  `async (_, { db, table }) => ({
    tables: (await db('information_schema.tables').where('table_schema', 'shop').pluck('table_name')).sort().join(' '),
    orders: (await db(table('wc_orders')).pluck('id')).length,
  })`,
  { non_pii_fields: ['tables'], output_schema: object({ tables: { type: 'string' }, orders: { type: 'integer' } }) },
);

async function call(slug: string, file: string, ...flags: string[]) {
  const { code, stdout, stderr } = await cli(project(PROBE), ['call', slug, '--dump', file, ...flags]);
  expect(code, stderr + stdout).toBe(0);
  return { ...JSON.parse(stdout), stderr };
}
const probe = (file: string, ...flags: string[]) => call('t/probe', file, ...flags);
const whole = () => ({ orders, stderr: expect.stringMatching(/%\nLoaded .* "Today" is 2025-03-10/) });

beforeAll(async () => {
  shop = await generateShop({ orders: 20, now: Date.parse('2025-03-10T10:00Z') / 1000 });
  [{ orders }] = await shop.sql('SELECT COUNT(*) AS orders FROM wp_wc_orders');
  text = dumpOf(shop, shop.database).toString('latin1');
});

test('the dump is found among the other files of a zip, and of a tar however it is packed', async () => {
  const files = { ...CLUTTER, 'Sicherung März/shop.sql': bytes(text) };
  const backups = [zip({ ...CLUTTER, 'backup_2025-db.gz': gzipSync(bytes(text)) }), tar(files), tar(files, '-cJf')];
  for (const file of backups) expect(await probe(file)).toMatchObject(whole());
});

test('a file for each table loads from a folder and an archive, with a view or rows before their table', async () => {
  const tables: string[] = (await shop.sql('SHOW TABLES')).flatMap(Object.values);
  const each = (name: (table: string) => string, ...flags: string[]) =>
    Object.fromEntries(tables.map((table) => [name(table), dumpOf(shop, ...flags, shop.database, table)]));
  const jetpack = {
    ...CLUTTER,
    ...each((table) => `sql/${table}.sql`),
    'sql/a_view.sql': 'CREATE VIEW a_view AS SELECT ID FROM wp_users;',
  };
  for (const file of [project(jetpack), tar(jetpack, '-czf')])
    expect(await probe(file)).toMatchObject({ ...whole(), tables: ['a_view', ...tables].sort().join(' ') });
  const rowsApart = {
    ...each((table) => `db/a-${table}.sql`, '--no-create-info'),
    'db/schema.sql': dumpOf(shop, '--no-data', shop.database),
  };
  expect(await probe(project(rowsApart))).toMatchObject(whole());
});

test('a .wpress gets its prefix and plugins back, compressed or not, and its bare dump still has its shop', async () => {
  const database = bytes(
    `${text}CREATE TABLE wp_blobs (a BLOB, b TEXT, c BLOB);\nINSERT INTO wp_blobs VALUES (0x,'(0x,',0x);
    DELETE FROM wp_options WHERE option_name = 'active_plugins';`.replaceAll(/(?<=[`' ])wp_/g, 'SERVMASK_PREFIX_'),
  );
  const facts = { Plugins: ['woocommerce/woocommerce.php', 'fluent-crm/fluent-crm.php'], Database: { Prefix: 'old_' } };
  const filesWith = (more: object) => ({
    'package.json': Buffer.from(JSON.stringify({ ...facts, ...more })),
    'plugins/acme/database.sql': Buffer.from('not ours'),
    'database.sql': database,
  });
  const inPieces = (name: string, content: Buffer) =>
    name === 'package.json'
      ? content
      : Buffer.concat(
          [content.subarray(0, 5000), content.subarray(5000)]
            .map((piece) => deflateSync(piece))
            .flatMap((piece) => [Buffer.from(piece.length.toString(16).padStart(8, '0'), 'hex'), piece]),
        );
  const compressed = wpress(filesWith({ Compression: { Enabled: true, Type: 'gzip' } }), inPieces);
  expect(await probe(saved(compressed))).toMatchObject({ ...whole(), tables: expect.stringContaining('old_blobs') });
  expect((await call('flavor/customers-query', saved(wpress(filesWith({}))))).source).toBe('fluentcrm');
  const bare = await call('flavor/customers-query', saved(database));
  expect(bare.source).toBe('woocommerce');
  expect(bare.stderr).toMatch(/does not say which plugins are active.*\n.*"Today" is 2025-03-10/);
  const locked = saved(wpress(filesWith({ Encrypted: true })));
  expect((await cli(project(), ['list', '--dump', locked])).stderr).toContain('has a password');
});

test("Percona's questions are passed over, and Duplicator's closing comment ends a dump", async () => {
  const percona = `/*!50717 SELECT COUNT(*) INTO @has FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = 'x' */;
    /*!50717 SET @text = IF (@has, 'SELECT 0', 'CREATE TABLE ran (id INT)') */;
    /*!50112 PREPARE s FROM @text */; /*!50112 EXECUTE s */; /*!50112 DEALLOCATE PREPARE s */;\n`;
  const opening = "/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;\n";
  const body = dumpOf(shop, '--compact', shop.database).toString('latin1');
  const loaded = await probe(saved(bytes(`${percona}${opening}${body}\n/* DUPLICATOR_MYSQLDUMP_EOF */\r\n`)));
  expect(loaded).toMatchObject({ ...whole(), tables: expect.not.stringContaining('ran') });
  expect((await cli(project(), ['list', '--dump', saved(bytes(opening + body))])).stderr).toContain('cut short');
});

test("storage is mended, and a plugin's table that still fails is left out whole, but never WooCommerce's", async () => {
  const { tables, stderr } = await probe(
    holding(`CREATE TABLE a1 (id INT, \`encryption\` TEXT COMMENT 'ENGINE=x') ENGINE=InnoDB ENCRYPTION='N' COMPRESSION='zlib';
      CREATE TABLE a2 (t TEXT, FULLTEXT KEY t (t) /*!50100 WITH PARSER \`ngram\` */ ) /*!50100 TABLESPACE \`innodb_system\` */;
      CREATE TABLE a3 (t TEXT /*!50633 COLUMN_FORMAT COMPRESSED */) ENGINE=TokuDB ROW_FORMAT=TOKUDB_ZLIB \`ENCRYPTED\`=YES;
      CREATE TABLE a4 (\n  t VARCHAR(9),\n  KEY \`low\` ((lower(\`t\`))),\n  KEY \`t\` (\`t\`(5)) INVISIBLE\n) TYPE=MyISAM;
      CREATE TABLE b1 (v NO_SUCH_TYPE); INSERT INTO b1 VALUES (1);
      CREATE TABLE b2 (id INT PRIMARY KEY); INSERT INTO b2 VALUES (1); INSERT INTO b2 VALUES (1); ALTER TABLE b2 ADD KEY (id);`),
  );
  expect(tables).toMatch(/^a1 a2 a3 a4 wp_/);
  expect(stderr.match(/The table \w+ is left out/g)).toEqual(['The table b1 is left out', 'The table b2 is left out']);
  expect(await cli(project(), ['list', '--dump', holding('INSERT INTO wp_wc_orders VALUES (1);')])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/:\d+ could not be loaded \(ER_WRONG_VALUE_COUNT/),
  });
});

test('garbled text gets a notice that quotes no one, and real accents and questions get none', async () => {
  const named = (name: Buffer) =>
    saved(Buffer.concat([bytes(`${text}INSERT INTO wp_users (display_name) VALUES ('`), name, bytes("');")]));
  expect((await probe(named(Buffer.from('JÃ¶rg')))).stderr).toMatch(/^(?![^]*JÃ¶rg)[^]*wp_users is garbled.*MÃ¼ller/);
  expect((await probe(named(bytes('Jörg')))).stderr).toMatch(/wp_users is garbled.*M\?ller/);
  const titles = "('São João'), ('ÂME Müller'), ('Why? What is it?'), ('index.php?page=2'), ('Ελιά 🫒')";
  expect(await probe(holding(`INSERT INTO wp_posts (post_title) VALUES ${titles};`))).toMatchObject(whole());
});

test('a dump in parts is joined, and a file that is no part of it is named and passed over', async () => {
  const cut = text.indexOf('DROP TABLE IF EXISTS `wp_wc_order');
  const [opening, closing] = [
    text.slice(0, text.indexOf('DROP TABLE')),
    text.slice(text.lastIndexOf('UNLOCK TABLES;')),
  ];
  const loaded = await probe(
    zip({
      'db.part1.sql': bytes(text.slice(0, cut) + closing),
      'db.part2.sql': bytes(opening + text.slice(cut)),
      'uploads/for-sale.sql': 'CREATE TABLE notes (id INT); INSERT INTO notes VALUES (1); COPY notes FROM stdin;',
    }),
  );
  expect(loaded).toMatchObject({ orders, stderr: expect.stringContaining('Passed over: uploads/for-sale.sql.') });
});

test('of two dumps in an archive, --database chooses one', async () => {
  const file = zip({ 'new.sql': bytes(text), 'old/db.sql': bytes(text.replaceAll('shop.example', 'old.example')) });
  const { code, stderr } = await cli(project(), ['list', '--dump', file]);
  expect([code, stderr.match(/--database \S+/g)?.sort()]).toEqual([1, ['--database new.sql', '--database old/db.sql']]);
  expect((await call('flavor/site-info', file, '--database', 'old/db.sql')).url).toBe('https://old.example');
});

test('an archive with no database, cut short, damaged, packed twice or too large gets its cause, and leaves nothing', async () => {
  const [temporary, files] = [project(), { 'shop.sql': bytes(text) }];
  const read = (file: string) => readFileSync(file);
  const [zipped, tarred] = [read(zip(files, '-0')), read(tar(files))];
  const claimingFourGb = Buffer.from(read(zip(files)));
  claimingFourGb.writeUInt32LE(0xfffffff0, claimingFourGb.lastIndexOf('PK\x01\x02') + 24);
  const cases: [string, RegExp][] = [
    [zip({ 'index.php': '<?php', 'plugins/a/b.sql': 'SELECT 1;' }), /holds no database/],
    [project(), /holds no database/],
    [saved(wpress({ 'package.json': Buffer.from('{}') })), /holds no database/],
    [saved(zipped.subarray(0, -30)), /cut short.*zip/],
    [saved(bytes(zipped.toString('latin1').replace('shop.example', 'shoq.example'))), /damaged.*checksum/],
    [saved(tarred.subarray(0, 20_000)), /cut short/],
    [saved(tarred.subarray(0, Math.ceil((tarred.findLastIndex(Boolean) + 1) / 512) * 512)), /cut short.*tar/],
    [saved(gzipSync(tarred).subarray(0, -200)), /cut short.*gzip/],
    [saved(wpress({ 'database.sql': bytes(text) }).subarray(0, -10)), /cut short.*wpress/],
    [
      zip({ 'old.sql': bytes(text), 'new.sql': bytes(text.slice(0, text.length / 2)) }),
      /new\.sql\) is cut short.*--database old\.sql/,
    ],
    [zip(files, '-P', 'secret'), /has a password/],
    [saved(gzipSync(gzipSync(bytes(text)))), /packed twice, with gzip and then with gzip/],
    [saved(gzipSync(zipped)), /packed twice, with zip/],
    [saved(claimingFourGb), /unpacks to more than the limit, which is 2 GB or 100 times/],
    [saved(Buffer.concat(Array(3000).fill(gzipSync(Buffer.alloc(2 ** 20))))), /of over 128 MB/],
  ];
  for (const [file, message] of cases) {
    const result = await cli(project(), ['list', '--dump', file], { TMPDIR: temporary });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
    expect([result.stderr.match(/^ +at /m), readdirSync(temporary)]).toEqual([null, []]);
  }
});
