// `site-health` and `discover --all` on a shop of 100,000 orders, in each order store.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import { FOLDER, withShop } from './shops.js';
import { atMost, MAX_MEGABYTES } from './targets.js';
import { call, MAIN, medianOf, printTable, startUs, timed } from './tools.js';

const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** The slowest case for `site-health`: the two order stores agree, so every order is compared. */
async function putInStep(database) {
  const root = await mysql.createConnection({ socketPath: join(FOLDER, 'db.sock'), user: 'root', database });
  await root.query("SET sql_mode = ''");
  await root.query(`REPLACE INTO wp_posts (ID, post_type, post_status, post_modified_gmt)
    SELECT id, type, status, date_updated_gmt FROM wp_wc_orders`);
  return async () => {
    await root.query(
      "UPDATE wp_posts p JOIN wp_wc_orders o ON o.id = p.ID SET p.post_type = 'shop_order_placehold', p.post_status = 'draft'",
    );
    await root.end();
  };
}

async function measure(storage, database) {
  const restore = storage === 'hpos' ? await putInStep(database) : undefined;
  const us = await startUs(database);
  try {
    const health = await medianOf(5, async () => {
      const answer = await call(us.url, 'flavor-site-health');
      assert.equal(answer.shop.stores_in_step, storage === 'hpos');
    });
    let output;
    const discover = await timed(async () => {
      output = await promisify(execFile)(process.execPath, ['--import', PRINT_PEAK, MAIN, 'discover', '--all'], {
        cwd: us.folder,
      });
    });
    assert.match(output.stdout, /Wrote/);
    return [storage, health, Math.round(discover), Math.round(Number(output.stderr.trim().split('\n').at(-1)) / 1024)];
  } finally {
    await us.stop();
    await restore?.();
  }
}

export async function upkeep() {
  const rows = [];
  for (const storage of ['hpos', 'posts'])
    rows.push(await withShop(storage, 100_000, (database) => measure(storage, database)));
  printTable(['Store', 'site-health, ms', 'discover --all, ms', 'Its peak MB'], rows);
  const worst = (column) => Math.max(...rows.map((row) => row[column]));
  atMost(1000, 'site-health, in ms', worst(1));
  atMost(10_000, 'discover, in ms', worst(2));
  atMost(MAX_MEGABYTES, 'Peak MB of discover', worst(3));
}
