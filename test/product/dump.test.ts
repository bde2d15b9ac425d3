import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { escape } from 'mysql2';
import { beforeAll, expect, test } from 'vitest';
import { ability, object } from '../support/abilities.js';
import { answersOf, dumpOf, serveDump, WITH_EXPLORE } from '../support/backup.js';
import { cli, ENV, MAIN, project, serve, start } from '../support/cli.js';
import { connect } from '../support/client.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const NAME = 'Ελιά; 🫒 \\! source x\n-- \' " /* INTO OUTFILE';
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const SAVING = '/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;\n/*!40101 SET NAMES utf8mb4 */;\n';
const RESTORING = '/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;\n';
let shop: Shop, plain: Buffer, expected: { masked: any; unmasked: any };

const dump = (...args: string[]) => dumpOf(shop, ...args);

const saved = (content: string | Buffer, name = 'backup.sql') => join(project({ [name]: content }), name);

async function tablesOf({ sql }: Shop) {
  const names = (await sql("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")).map(
    (row: any) => Object.values(row)[0],
  );
  return Promise.all(
    names.map(async (name: string) => ({
      name,
      definition: (await sql(`SHOW CREATE TABLE ${name}`))[0]['Create Table'] as string,
      rows: (await sql(`SELECT * FROM ${name}`)) as object[],
    })),
  );
}
const tuplesOf = (rows: object[]) => rows.map((row) => `(${escape(Object.values(row))})`);

beforeAll(async () => {
  shop = await generateShop({ orders: 30, now: Date.parse('2025-03-10T10:00Z') / 1000 });
  await shop.setOption('blogname', NAME);
  await shop.setOption('flavor_core_ai_mcp_enabled', '0');
  await shop.sql('CREATE TABLE wp_bytes (value BLOB); INSERT INTO wp_bytes VALUES (?)', [BYTES]);
  await shop.sql(`CREATE DEFINER = 'gone'@'%' SQL SECURITY INVOKER VIEW wp_seen AS SELECT value FROM wp_bytes;
    CREATE TRIGGER noted BEFORE UPDATE ON wp_bytes FOR EACH ROW BEGIN SET @a = 1; SET @b = ';'; END;
    CREATE PROCEDURE tidy() BEGIN DELETE FROM wp_posts; END`);
  plain = dump(shop.database);
  await shop.setOption('flavor_core_ai_mcp_enabled', '1');
  const server = await serve(project({ 'config.yaml': shop.config(), ...WITH_EXPLORE }));
  const agents = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
  expected = { masked: await answersOf(agents[0]), unmasked: await answersOf(agents[1]) };
  await Promise.all(agents.map(({ close }) => close()));
  await server.stop();
});

test("a dump is served as a server would, on its newest order's day, and nothing is left", async () => {
  const [file, temporary] = [saved(gzipSync(plain), 'backup.sql.gz'), project()];
  const before = readFileSync(file);
  const { demo, masked, unmasked } = await serveDump(file, [], { TMPDIR: temporary });
  expect({ masked: await answersOf(masked), unmasked: await answersOf(unmasked) }).toEqual(expected);
  expect(await masked.call('site-info')).toMatchObject({ name: NAME, today: '2025-03-10', as_of: '2025-03-10' });
  expect((await masked.call('sales-report', { period: 'yesterday' })).period.date_to).toBe('2025-03-09');
  expect(demo.output.stderr).toMatch(/Loading \[#+\] 100%\nLoaded/);
  const redoLog = join(temporary, readdirSync(temporary)[0]!, 'data/ib_logfile0');
  expect(statSync(redoLog).size).toBeLessThanOrEqual(32 * 2 ** 20);
  expect([(await demo.stop('SIGINT')).code, readdirSync(temporary), readFileSync(file)]).toEqual([0, [], before]);
});

test("one with USE, a view, a DEFINER and MySQL 8's collations loads, byte for byte, from zstd too", async () => {
  const text = dump('--databases', '--routines', shop.database)
    .toString('latin1')
    .replaceAll('utf8mb4_unicode_520_ci', 'utf8mb4_0900_ai_ci')
    .replaceAll('SQL SECURITY INVOKER', 'SQL SECURITY DEFINER');
  expect(text).toMatch(/CREATE DATABASE[^]*^USE [^]*0900_ai_ci[^]*DEFINER=`gone`/m);
  const file = saved(zstdCompressSync(Buffer.from(text, 'latin1')), 'a b.sql.zst');
  const folder = project(
    ability(
      'bytes',
      "async (_, { db, site }) => ({ ...(await db('wp_seen').first(db.raw('HEX(value) AS hex'))), day: site.today })",
      {
        non_pii_fields: ['hex'],
        output_schema: object({ hex: { type: 'string' }, day: { type: 'string' } }),
        tests: [{ name: 'reads', expect: { hex: BYTES.toString('hex').toUpperCase(), day: '2024-02-29' } }],
      },
    ),
  );
  expect(await cli(folder, ['test', '--dump', file, '--as-of', '2024-02-29'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 passed, 0 failed'),
  });
});

test('one in latin1 is read as latin1', async () => {
  const own = await generateShop({ orders: 1 });
  await own.setOption('blogname', 'Café Größe');
  const file = saved(dump('--default-character-set=latin1', own.database));
  expect(readFileSync(file, 'latin1')).toContain('Café Größe');
  expect(JSON.parse((await cli(project(), ['call', 'flavor/site-info', '--dump', file])).stdout).name).toBe(
    'Café Größe',
  );
});

test("one in phpMyAdmin's style loads: keys at the end, a byte order mark and CRLF", async () => {
  const tables = await tablesOf(shop);
  const keys: string[] = [];
  const parts = tables.map(({ name, definition, rows }) => {
    const own = [...definition.matchAll(/^ {2}((?:PRIMARY |UNIQUE )?KEY .*?),?$/gm)].map(([, key]) => `ADD ${key}`);
    const counter = /^ {2}(`.*AUTO_INCREMENT)/m.exec(definition)?.[1];
    if (own.length > 0) keys.push(`ALTER TABLE \`${name}\`\n  ${own.join(',\n  ')};`);
    if (counter) keys.push(`ALTER TABLE \`${name}\`\n  MODIFY ${counter};`);
    const bare = definition.replaceAll(/,\n {2}(PRIMARY |UNIQUE )?KEY .*\)| AUTO_INCREMENT(=\d+)?/g, '');
    const columns = Object.keys(rows[0] ?? {}).map((column) => `\`${column}\``);
    const insert = `INSERT INTO \`${name}\` (${columns.join(', ')}) VALUES\n${tuplesOf(rows).join(',\n')};`;
    return `-- ${'-'.repeat(56)}\n\n--\n-- Table structure for table \`${name}\`\n--\n\n${bare};\n\n${rows.length > 0 ? insert : ''}`;
  });
  const text = `\ufeff-- phpMyAdmin SQL Dump\nSET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";\nSTART TRANSACTION;\nSET time_zone = "+00:00";\n${SAVING}${parts.join('\n')}
DELIMITER $$\nCREATE TRIGGER \`t\` BEFORE UPDATE ON \`wp_posts\` FOR EACH ROW BEGIN SET @a = 1; END\n$$\nDELIMITER ;\n${keys.join('\n')}\nCOMMIT;\n${RESTORING}`;
  const { unmasked } = await serveDump(saved(text.replaceAll('\n', '\r\n')));
  expect(await answersOf(unmasked)).toEqual(expected.unmasked);
});

test("one in UpdraftPlus's style loads: a gzip member for each table, and a statement of many megabytes", async () => {
  const filler = Array.from(
    { length: 3000 },
    (_, index) => `(${900_000 + index},0,'filler','${"),(\\'".repeat(300)}')`,
  );
  const members = (await tablesOf(shop)).map(({ name, definition, rows }) => {
    const tuples = [...(name === 'wp_postmeta' ? filler : []), ...tuplesOf(rows)];
    const insert = tuples.length > 0 ? `INSERT INTO \`${name}\` VALUES ${tuples.join(',\n ')};` : '';
    return `# Table: \`${name}\`, and it's whole\n\nDROP TABLE IF EXISTS \`${name}\`;\n\n${definition} ;\n\n# Data contents\n${insert}\n`;
  });
  const head = `# WordPress MySQL database backup\n# Created by UpdraftPlus\n# Table prefix: wp_\n\n${SAVING}/*!40101 SET foreign_key_checks = 0 */;\n`;
  const packed = Buffer.concat([head, ...members, RESTORING].map((member) => gzipSync(member)));
  const { unmasked } = await serveDump(saved(packed, 'backup_2025-03-10-db.gz'));
  expect(await answersOf(unmasked)).toEqual(expected.unmasked);
});

test('of two sites, a flag chooses one', async () => {
  const text = plain.toString('latin1');
  const other = text.replaceAll('wp_', 'old_');
  const prefixes = saved(Buffer.from(text + other.replaceAll('shop.example', 'old.example'), 'latin1'));
  const databases = saved(
    Buffer.from(`USE a;\n${text}USE \`b c\`;\n${text.replaceAll('shop.example', 'b.example')}`, 'latin1'),
  );
  const call = (file: string, ...flags: string[]) =>
    cli(project(), ['call', 'flavor/site-info', '--dump', file, ...flags]);
  expect(await call(prefixes)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/2 sites.*\n +--table-prefix wp_\n +--table-prefix old_/),
  });
  expect(await call(databases)).toMatchObject({ code: 1, stderr: expect.stringContaining("--database 'b c'") });
  expect(JSON.parse((await call(prefixes, '--table-prefix', 'old_')).stdout).url).toBe('https://old.example');
  expect(JSON.parse((await call(databases, '--database', 'b c')).stdout).url).toBe('https://b.example');
});

test('a file that is cut short, is no backup or reaches outside gets a clear message, runs nothing and leaves nothing', async () => {
  const [temporary, text] = [project(), plain.toString('latin1')];
  const mark = join(temporary, 'mark');
  const holding = (line: string) => Buffer.from(text.replace('UNLOCK TABLES;', `$&\n${line}\n`), 'latin1');
  const cases: [string | Buffer, RegExp][] = [
    [plain.subarray(0, plain.indexOf('shop.example')), /cut short.*statement of line \d+/],
    [plain.subarray(0, plain.lastIndexOf('UNLOCK TABLES;') + 15), /cut short.*lines that close a dump/],
    [gzipSync(plain).subarray(0, -100), /cut short.*gzip/],
    [zstdCompressSync(plain).subarray(0, -100), /cut short.*zstd/],
    ['CREATE TABLE notes (id INT);', /holds no WordPress site/],
    ['', /holds no WordPress site/],
    ['<html>Please log in</html>', /:1 is not a statement of a MySQL backup/],
    [Buffer.from('\ufeff-- MySQL dump', 'utf16le'), /UTF-16/],
    ['PK\x03\x04', /cut short.*zip archive/],
    [holding(`\\! touch ${mark}`), /:\d+ holds a command for the mysql client/],
    [holding(`/*!40101 SET @a = 1 \\! touch ${mark}\n*/;`), /command for the mysql client/],
    [holding(`source ${saved('SELECT 1;')}`), /command for the mysql client \(source\)/],
    [holding(`SELECT 1 INTO/**/OUTFILE '${mark}';`), /holds INTO OUTFILE/],
    [holding(`INSERT INTO wp_bytes VALUES (load_file('${mark}'));`), /holds LOAD_FILE/],
    [holding(`LOAD DATA LOCAL INFILE '${mark}' INTO TABLE wp_bytes;`), /"LOAD DATA", and is not a statement/],
    // These two look like a backup's own, so it is the loading account that stops them.
    [holding('CREATE TABLE copied AS SELECT * FROM mysql.global_priv;'), /could not be loaded \(ER_TABLEACCESS_DENIED/],
    [holding('DROP TABLE mysql.db;'), /could not be loaded \(ER_TABLEACCESS_DENIED/],
  ];
  for (const [content, message] of cases) {
    const result = await cli(project(), ['list', '--dump', saved(content)], { TMPDIR: temporary });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.stderr).not.toMatch(/^ +at /m);
    expect(readdirSync(temporary)).toEqual([]);
  }
  expect((await cli(project(), ['list', '--dump', mark])).stderr).toContain('mark does not exist');
  for (const flags of [
    ['--as-of', '2025-01-01'],
    ['--dump', mark, '--as-of', '2025-02-30'],
    ['--dump', mark, '--demo'],
  ])
    expect((await cli(project(), ['list', ...flags])).code).toBe(2);
});

test('Ctrl-C during a slow statement of the load leaves nothing', async () => {
  const temporary = project();
  const file = saved(Buffer.concat([plain, Buffer.from('INSERT INTO wp_bytes VALUES (SLEEP(1000));')]));
  const loading = start(project(), ['demo', '--dump', file, '--port', '0'], { TMPDIR: temporary });
  const copied = (folder: string) => existsSync(join(temporary, folder, 'data/shop/wp_users.frm'));
  await expect.poll(() => readdirSync(temporary).some(copied), { timeout: 60_000 }).toBe(true);
  expect([(await loading.stop('SIGINT')).code, readdirSync(temporary)]).toEqual([130, []]);
});

test("a terminal's Ctrl-C, which reaches the whole group, is called an interruption while the server is set up", async () => {
  const temporary = project();
  const options = { detached: true, env: { ...ENV, TMPDIR: temporary } };
  const child = spawn(process.execPath, [MAIN, 'list', '--dump', saved(plain)], options);
  const [said, closed] = [textOf(child.stderr), once(child, 'close')];
  const hasBegun = () => readdirSync(temporary).some((folder) => existsSync(join(temporary, folder, 'data')));
  await expect.poll(hasBegun, { interval: 5 }).toBe(true);
  process.kill(-child.pid!, 'SIGINT');
  expect([(await closed)[0], readdirSync(temporary)]).toEqual([130, []]);
  expect(await said).toMatch(/%\nInterrupted\. The copy was deleted\.\n$/);
});
