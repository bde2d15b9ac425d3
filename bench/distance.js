// What each built-in's default call costs when the database is far away.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { casesFor } from './calls.js';
import { startDelay } from './delay.js';
import { withShop } from './shops.js';
import { atMost } from './targets.js';
import { call, medianOf, printTable, startUs, timed } from './tools.js';

const ROUND_TRIP_MS = 100;
/** So few that the database's own time hides nothing. */
const ORDERS = 1000;
const IDLE_MS = 5000;
const FIRST_CALL = { tool: 'erp-dashboard-stats' };

const ask = async ({ url }, { tool, input, account }) =>
  assert.equal((await call(url, `flavor-${tool}`, input, account)).code, undefined);

/** Round trips are the time that the distance adds to a call, over the time of one. */
const tripsIn = (farMs, nearMs) => Math.round((farMs - nearMs) / ROUND_TRIP_MS);

export async function countTrips(database) {
  const delay = await startDelay(ROUND_TRIP_MS);
  const near = await startUs(database);
  const nearFirstMs = await timed(() => ask(near, FIRST_CALL));
  const cases = (await casesFor(near.url)).filter(({ isDefault }) => isDefault);
  const far = await startUs(database, {}, { port: delay.port });
  const tripsOf = async (one, nearMs) => tripsIn(await timed(() => ask(far, one)), nearMs);
  try {
    const firstMs = await timed(() => ask(far, FIRST_CALL));
    const rows = [];
    for (const one of cases) {
      const nearMs = await medianOf(3, () => ask(near, one));
      await ask(far, one);
      const busy = await tripsOf(one, nearMs);
      await sleep(IDLE_MS);
      rows.push([one.label ?? one.tool, busy, await tripsOf(one, nearMs)]);
    }
    return { first: tripsIn(firstMs, nearFirstMs), firstMs, rows };
  } finally {
    await Promise.all([near.stop(), far.stop()]);
    delay.stop();
  }
}

export async function distance() {
  const [hpos, posts] = [await withShop('hpos', ORDERS, countTrips), await withShop('posts', ORDERS, countTrips)];
  printTable(
    ['Round trips', 'HPOS', 'After 5 idle seconds', 'Posts', 'After 5 idle seconds'],
    hpos.rows.map((row, index) => [...row, ...posts.rows[index].slice(1)]),
  );
  console.log(`The first call takes up to ${Math.round(Math.max(hpos.firstMs, posts.firstMs))} ms.`);
  atMost(
    3,
    'Round trips of a default call',
    Math.max(...[hpos, posts].flatMap(({ rows }) => rows.flatMap((row) => row.slice(1)))),
  );
  atMost(8, 'Round trips of the first call after the start', Math.max(hpos.first, posts.first));
}
