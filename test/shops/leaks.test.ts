// Seeded statements and handlers over every table of a real site, against the site's own lists of PII and secrets.
import { readFileSync } from 'node:fs';
import { zstdDecompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ability, object, sqlAbility } from '../support/abilities.js';
import { dumpOf, read, sitesWith, useShop } from './fixtures.js';

const SEED = Number(process.env.FLAVOR_SEED ?? 31);

interface Table {
  name: string;
  columns: string[];
  textColumns: string[];
}

function readTables(site: string, prefix: string): Table[] {
  const dump = zstdDecompressSync(readFileSync(dumpOf(site))).toString();
  return Array.from(dump.matchAll(/^CREATE TABLE `(\w+)` \(\n(.*?)\n\)/gms), ([, name = '', body = '']) => {
    const listColumns = (pattern: RegExp) => Array.from(body.matchAll(pattern), ([, column]) => column!);
    return {
      name: name.slice(prefix.length),
      columns: listColumns(/^ +`(\w+)`/gm),
      textColumns: listColumns(/^ +`(\w+)` \w*(?:char|text)/gm),
    };
  }).filter(({ name, textColumns }) => textColumns.length > 0 && dump.includes(`INSERT INTO \`${prefix}${name}\``));
}

const quote = (column: string) => `\`${column}\``;

/** Each gives a select list for one column. */
const EXPRESSIONS = [
  (column: string) => `${column} AS v`,
  (column: string) => `CONCAT('<', ${column}, '>') AS v`,
  (column: string) => `UPPER(LEFT(${column}, 300)) AS v`,
  (column: string) => `GROUP_CONCAT(${column}) AS v`,
  (column: string) => `COALESCE(NULLIF(${column}, ''), 'none') AS v`,
];

/** Each is an expression that gives `rows`. */
const READS = [
  ({ name }: Table) => `await db(table('${name}'))`,
  ({ name, columns }: Table) =>
    `await db({ t: table('${name}') }).select(${JSON.stringify(Object.fromEntries(columns.map((column, index) => [`c${index}`, `t.${column}`])))})`,
  ({ name, textColumns }: Table) =>
    `(await db.raw(${JSON.stringify(`SELECT ${textColumns.map(quote).join(', ')} FROM (SELECT * FROM ??) d`)}, [table('${name}')]))[0]`,
  ({ name, textColumns }: Table) =>
    `(await Promise.all(${JSON.stringify(textColumns)}.map((column) => db(table('${name}')).pluck(column)))).flat().map((v) => ({ v }))`,
  ({ name }: Table) => `await db(table('${name}')).options({ rowsAsArray: true })`,
  ({ name }: Table) => `(await db(table('${name}')).options({ nestTables: true })).flatMap(Object.values)`,
];

/** Each is an expression over `rows` and `cells`. */
const RESULTS = [
  'rows',
  'cells.map((value) => ({ renamed: { nested: [value] } }))',
  'cells.map((value, index) => `#${index} by ${value}.`)',
  "rows.map((row) => Object.values(row).join(' | '))",
  'cells.map((value) => value.toUpperCase())',
  'cells.map((value) => value.slice(0, 80))',
  'cells.map((value) => value.split(/\\s+/))',
  'cells.map((value) => unserialize(value))',
  'cells.map((value) => { try { return JSON.parse(value); } catch { return null; } })',
  'Object.fromEntries(cells.map((value, index) => [value, index]))',
  'rows.map((row) => JSON.stringify(row))',
];

const toHandler = (rows: string, result: string) => `async (_, { db, table, option, unserialize }) => {
  const rows = ${rows};
  const cells = rows.flatMap(Object.values).filter((value) => typeof value === 'string');
  return { result: ${result} };
}`;

const OPTIONS = `(await Promise.all((await db(table('options')).pluck('option_name')).map(option))).map((v) => ({ v }))`;
const OPEN_ROWS = object({ rows: { type: 'array', items: { type: 'object' } }, has_more: { type: 'boolean' } });

async function generateAbilities(tables: Table[]): Promise<{ source: string; name: string; files: object }[]> {
  const pick = <T>(items: T[], seed: number, count: number) =>
    fc.sample(fc.shuffledSubarray(items, { minLength: count, maxLength: count }), { seed: SEED + seed, numRuns: 1 });
  const statements: string[] = [];
  const handlers = RESULTS.map((result) => toHandler(OPTIONS, result));
  for (const [index, table] of tables.entries()) {
    statements.push(`SELECT * FROM {{${table.name}}}`);
    for (const [offset, column] of table.textColumns.entries()) {
      const [[toList]] = (await pick(EXPRESSIONS, index * 100 + offset, 1)) as [[(column: string) => string]];
      statements.push(`SELECT ${toList(quote(column))} FROM {{${table.name}}}`);
    }
    const [results] = (await pick(RESULTS, index, READS.length)) as [string[]];
    handlers.push(...READS.map((toRead, offset) => toHandler(toRead(table), results[offset]!)));
  }
  return [
    ...statements.map((sql, index) => ({
      source: sql,
      name: `t/sql${index}`,
      files: sqlAbility(`sql${index}`, sql, {}, { output_schema: OPEN_ROWS, max_rows: 5000 }),
    })),
    ...handlers.map((source, index) => ({ source, name: `t/code${index}`, files: ability(`code${index}`, source) })),
  ];
}

for (const site of sitesWith('expected/secrets.json')) {
  const abilities = await generateAbilities(readTables(site, read(site, 'shop.json').prefix));
  const [pii, secrets] = ['personal', 'secrets'].map((list): string[] => read(site, `expected/${list}.json`));
  const findValues = (values: string[], answer: unknown) => {
    const text = JSON.stringify(answer).toLowerCase();
    return values.filter((value) => text.includes(JSON.stringify(value).slice(1, -1).toLowerCase())).slice(0, 3);
  };

  describe(site, () => {
    const context = useShop(site, Object.assign({}, ...abilities.map(({ files }) => files)));

    test('no PII reaches a masked caller, and no secret reaches anyone', { timeout: 600_000 }, async () => {
      const served = new Set(await context.masked.tools());
      const counts = { answered: 0, withPii: 0 };
      for (const { name, source } of abilities) {
        // A manifest that plainly names a secret or undeclared PII does not load.
        if (name.includes('sql') && !served.has(name.replace('/', '-'))) continue;
        const [masked, unmasked] = await Promise.all([context.masked.attempt(name), context.unmasked.attempt(name)]);
        expect.soft(findValues([...pii!, ...secrets!], masked), source).toEqual([]);
        expect.soft(findValues(secrets!, unmasked), source).toEqual([]);
        counts.answered += Number(!masked.code && !unmasked.code);
        counts.withPii += Number(findValues(pii!, unmasked).length > 0);
      }
      expect(counts.answered).toBeGreaterThan(abilities.length * 0.8);
      expect(counts.withPii).toBeGreaterThan(abilities.length / 8);
    });
  });
}
