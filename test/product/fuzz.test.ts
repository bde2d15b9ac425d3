// These go to the parsers themselves: thousands of inputs through a server would not be quick.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/config.js';
import { SetupError } from '../../src/errors.js';
import { maybeUnserialize, serialize, toPlain } from '../../src/wordpress/php-serialized.js';
import { objectionTo } from '../../src/wordpress/sql-guard.js';
import { tokenize } from '../../src/wordpress/sql-tokens.js';
import { sql } from '../../src/wordpress/sql.js';
import { project, write } from '../support/cli.js';

const runs = (numRuns: number) => ({ seed: 5, numRuns });
const soupOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));
const spliced = (text: string, insert: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(8), insert)
    .map(([at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));

afterEach(() => expect(Object.keys(Object.prototype)).toEqual([]));

test('serialized PHP comes back as it went in', async () => {
  const leaf = fc.oneof(fc.string({ unit: 'grapheme' }), fc.integer(), fc.boolean(), fc.constant(null));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('value')),
      fc.dictionary(fc.constantFrom('a', '";}', 'Αθήνα', '__proto__'), tie('value'), { minKeys: 1 }),
    ),
  }));
  await fc.assert(
    fc.property(value, (data) => {
      expect(JSON.stringify(toPlain(maybeUnserialize(serialize(data))))).toBe(JSON.stringify(data));
    }),
    runs(1000),
  );
});

test('damaged serialized PHP is data or false, and inherits nothing', async () => {
  const sample = 'a:3:{s:9:"__proto__";a:1:{s:5:"admin";b:1;}i:1;O:1:"A":1:{s:4:"\0A\0x";d:-INF;}i:2;C:1:"B":1:{x}}';
  await fc.assert(
    fc.property(
      spliced(sample, soupOf('a:', '9999999999', ':{', '}', 's:', '"', ';', 'N', 'R:1;', '-1', 'é')),
      (text) => {
        expect((toPlain(maybeUnserialize(text)) as any)?.admin).toBeUndefined();
      },
    ),
    runs(5000),
  );
  expect([
    maybeUnserialize(`${'a:1:{i:0;'.repeat(50_000)}N;${'}'.repeat(50_000)}`),
    maybeUnserialize('a:1:{i:0;s:2:"abc";}'),
  ]).toEqual([false, false]);
});

test('the guard loses no text, passes any escaped value, and never passes a second statement', async () => {
  const soup = soupOf(
    "'",
    '"',
    '`',
    '\\',
    '--',
    ' ',
    '\n',
    '#',
    '/*',
    '*/',
    '!',
    ';',
    '1e1',
    '.',
    'INTO',
    '(',
    '@',
    ':x',
    '{{',
    '\0',
    'é',
  );
  await fc.assert(
    fc.property(soup, (text) => {
      expect(
        tokenize(text)
          .map((token) => token.text)
          .join('')
          .replaceAll(/\s/g, ''),
      ).toBe(text.replaceAll(/\s/g, ''));
      expect(objectionTo(tokenize(sql`SELECT ${text}`.text))).toBeUndefined();
      expect(objectionTo(tokenize(sql`SELECT ${text}; DO ${text}`.text))).toBeDefined();
    }),
    runs(5000),
  );
});

test.each([
  [
    'config.yaml',
    readFileSync('config.example.yaml', 'utf8').replaceAll(/ *#.*/g, ''),
    ['\n', ' ', ': ', '- ', '[', '{', '&a ', '*a', '<<: ', '${', '}', '__proto__: { x: 1 }', '!!binary ', '---\n', '"'],
  ],
  [
    'wp-config.php',
    "<?php define('DB_NAME', 'a' . getenv('X') ?: \"b$c\"); define('DB_USER', 'u'); if (!isset($_ENV['Y'])) { define('DB_PASSWORD', 'p'); } define('DB_HOST', '[::1]:1'); $table_prefix = 'wp_';",
    [
      '(',
      ')',
      "'",
      '"',
      '$',
      '$$x',
      '[]',
      ';',
      '.',
      '??',
      '?>',
      '<<<X\n',
      'require __FILE__;',
      'fn() =>',
      'isset()',
      '...',
    ],
  ],
])('a damaged %s is read, or refused in plain words', async (name, sample, pieces) => {
  const folder = project({ 'config.yaml': 'database: { wp_config: wp-config.php }' });
  await fc.assert(
    fc.asyncProperty(
      spliced(
        sample,
        fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((parts) => parts.join('')),
      ),
      async (text) => {
        write(folder, { [name]: text });
        const outcome = await loadConfig(join(folder, 'config.yaml')).then(
          async ({ shops: [shop] }) => (await shop!.source.resolve()).poolSize,
          (error) => error,
        );
        expect(outcome instanceof SetupError || outcome >= 2, String(outcome)).toBe(true);
      },
    ),
    runs(300),
  );
});
