// What a relation that is declared in YAML costs against the statement written by hand, on 100,000 posts of one type.
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { statementAbility, timePair } from './pairs.js';
import { FOLDER } from './shops.js';
import { atMost } from './targets.js';
import { printTable, startUs } from './tools.js';

const POSTS = 100_000;
const FIRST_ID = 1_000_000;
const UNUSED_FIELDS = Array.from({ length: 6 }, (_, index) => `extra_${index}`);

const relationWith = (name, fields) => ({
  relation: `bench.${name}`,
  description: 'One row for each course.',
  post_type: 'course',
  columns: {
    title: { personal: false },
    level: { meta: 'level', personal: false },
    seats: { meta: 'seats', type: 'integer' },
    ...Object.fromEntries(fields.map((field) => [field, { meta: field }])),
  },
});

const meta = (key) => `(SELECT meta_value FROM {{postmeta}} WHERE post_id = p.ID AND meta_key = '${key}' LIMIT 1)`;
const COURSES = "{{posts}} p WHERE post_type = 'course' AND post_status NOT IN ('trash', 'auto-draft')";
const ONE = { id: 'integer', title: 'string', level: 'string', seats: 'integer' };
const SUMS = { level: 'string', seats: 'integer' };
const scanOf = (name) => `SELECT level, SUM(seats) AS seats FROM {{bench.${name}}} GROUP BY level ORDER BY level`;

const ABILITIES = [
  statementAbility('one', 'SELECT id, title, level, seats FROM {{bench.courses}} WHERE id = :id', ONE, {
    id: 'integer',
  }),
  statementAbility(
    'one-by-hand',
    `SELECT ID AS id, post_title AS title, ${meta('level')} AS level, ${meta('seats')} AS seats FROM ${COURSES} AND ID = :id`,
    ONE,
    { id: 'integer' },
  ),
  statementAbility('scan', scanOf('courses'), SUMS),
  statementAbility('scan-wide', scanOf('wide_courses'), SUMS),
  statementAbility(
    'scan-by-hand',
    `SELECT ${meta('level')} AS level, SUM(${meta('seats')}) AS seats FROM ${COURSES} GROUP BY level ORDER BY level`,
    SUMS,
  ),
];

async function addCourses(database) {
  const root = await mysql.createConnection({ socketPath: join(FOLDER, 'db.sock'), user: 'root', database });
  try {
    const [[{ found }]] = await root.query("SELECT COUNT(*) AS found FROM wp_posts WHERE post_type = 'course'");
    if (found > 0) return;
    await root.query("SET sql_mode = ''");
    await root.query(`INSERT INTO wp_posts (ID, post_type, post_status, post_title, post_date, post_date_gmt)
      SELECT ${FIRST_ID} + seq, 'course', 'publish', CONCAT('Course ', seq), NOW(), NOW() FROM seq_1_to_${POSTS}`);
    const keys = ['level', 'seats', ...UNUSED_FIELDS].map((key) => `SELECT '${key}' AS name`).join(' UNION ');
    await root.query(`INSERT INTO wp_postmeta (post_id, meta_key, meta_value)
      SELECT ${FIRST_ID} + seq, name, IF(name = 'seats', seq % 30, CONCAT('level ', seq % 5))
      FROM seq_1_to_${POSTS} JOIN (${keys}) field ORDER BY seq`);
    await root.query('ANALYZE TABLE wp_posts, wp_postmeta');
  } finally {
    await root.end();
  }
}

export async function declared(database) {
  await addCourses(database);
  const documents = [relationWith('courses', []), relationWith('wide_courses', UNUSED_FIELDS), ...ABILITIES];
  const us = await startUs(database, Object.fromEntries(documents.map((one, at) => [`abilities.d/${at}.yaml`, one])));
  const side = (name, input) => [`bench-${name}`, input, ({ rows }) => rows];
  try {
    const id = { id: FIRST_ID + POSTS / 2 };
    const rows = [
      await timePair(us.url, 'One row by its key', 600, [side('one', id), side('one-by-hand', id)]),
      await timePair(us.url, 'A sum by a field', 5, [side('scan'), side('scan-by-hand')]),
      await timePair(us.url, 'The same, with six more columns declared', 5, [side('scan-wide'), side('scan-by-hand')]),
    ];
    printTable(['In ms', 'Relation', 'By hand', 'Ratio'], rows);
    atMost(1.5, 'A declared relation against a statement by hand', Math.max(...rows.map((row) => row[3])));
  } finally {
    await us.stop();
  }
}
