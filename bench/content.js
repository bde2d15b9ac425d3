// Four calls at once for the text of 100 pages of 1 MB each, and how long /healthz waits meanwhile.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { FOLDER } from './shops.js';
import { atMost } from './targets.js';
import { call, printTable, startUs, timed } from './tools.js';

const PAGES = 100;
const SLUG = 'bench-long-page';
/** Each is repeated to 1 MB. */
const KINDS = {
  Paragraphs: '<!-- wp:paragraph --><p>Some <b>words</b> of a very long page &amp; more.</p><!-- /wp:paragraph -->',
  'Markup alone': '<div class="row"><span data-a="1"></span>[vc_row full="1"][/vc_row]</div>',
};

async function measure(database) {
  const us = await startUs(database);
  try {
    await call(us.url, 'flavor-site-info');
    const input = { type: 'page', with_text: true, per_page: PAGES };
    const state = { answers: undefined };
    const calls = timed(async () => {
      state.answers = await Promise.all([1, 2, 3, 4].map(() => call(us.url, 'flavor-content-query', input)));
    });
    let slowest = 0;
    for (; !state.answers; await sleep(5))
      slowest = Math.max(slowest, await timed(async () => (await fetch(new URL('/healthz', us.url))).text()));
    for (const answer of state.answers) assert.ok(answer.posts?.length === PAGES && answer.notice, answer.message);
    return [Math.round(await calls), Math.round(slowest), us.peakMemory()];
  } finally {
    await us.stop();
  }
}

export async function content(database) {
  const root = await mysql.createConnection({ socketPath: join(FOLDER, 'db.sock'), user: 'root', database });
  const rows = [];
  try {
    await root.query("SET sql_mode = ''");
    for (const [kind, markup] of Object.entries(KINDS)) {
      await root.query('DELETE FROM wp_posts WHERE post_name = ?', [SLUG]);
      await root.query(
        `INSERT INTO wp_posts (post_type, post_status, post_name, post_title, post_date, post_date_gmt, post_content)
         SELECT 'page', 'publish', ?, seq, NOW(), NOW(), REPEAT(?, ?) FROM seq_1_to_${PAGES}`,
        [SLUG, markup, Math.ceil(2 ** 20 / markup.length)],
      );
      rows.push([kind, ...(await measure(database))]);
    }
  } finally {
    await root.query('DELETE FROM wp_posts WHERE post_name = ?', [SLUG]);
    await root.end();
  }
  printTable(['Pages of', 'All four calls, ms', 'Slowest /healthz, ms', 'Peak MB'], rows);
  atMost(200, 'The slowest /healthz, in ms', Math.max(...rows.map((row) => row[2])));
  atMost(250, 'Peak MB', Math.max(...rows.map((row) => row[3])));
}
