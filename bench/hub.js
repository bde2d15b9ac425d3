// Twenty shops in one process, each 50 ms away. They are one small database under twenty names.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { startDelay } from './delay.js';
import { DATABASE_PORT, STAFF, withShop } from './shops.js';
import { atMost } from './targets.js';
import { call, folderWith, headersOf, MAIN, medianOf, printTable, startProcess, timed } from './tools.js';

const NAMES = Array.from({ length: 20 }, (_, index) => `shop${index + 1}`);
const ROUND_TRIP_MS = 50;
/** So few, since twenty real shops would not share one database server and its cores with us. */
const ORDERS = 100;
const RUNS = 21;
const IDLE_MS = 60_000;
const CALLS = {
  'sales-report': { period: 'yesterday' },
  'orders-query': { per_page: 5 },
  'site-info': {},
};

async function listOf(url) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const { tools } = (await (await fetch(url, { method: 'POST', headers: headersOf(STAFF.unmasked), body })).json())
    .result;
  const seen = tools.map(({ outputSchema: _unseen, ...tool }) => tool);
  return { whole: JSON.stringify(tools).length, seen: JSON.stringify(seen).length };
}

async function connectionsHeld() {
  const reader = await mysql.createConnection(`mysql://reader:reader@127.0.0.1:${DATABASE_PORT}`);
  const [others] = await reader.query('SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID()');
  await reader.end();
  return others.length;
}

async function measure(database) {
  const delay = await startDelay(ROUND_TRIP_MS);
  const { login, password } = STAFF.unmasked;
  const entry = {
    database: { url: `mysql://reader:reader@127.0.0.1:${delay.port}/${database}` },
    sign_in: { user: login, password },
  };
  const config = {
    limits: { per_minute: 1e9, per_day: 1e9 },
    hub: { shop: NAMES[0], users: [login] },
    shops: Object.fromEntries(NAMES.map((name) => [name, structuredClone(entry)])),
  };
  const folder = folderWith({ 'config.yaml': config });
  let us;
  const startMs = await timed(async () => {
    us = await startProcess(process.execPath, [MAIN, 'serve', '--port', '0'], folder, /http:\S+\/mcp/);
  });
  const endpointOf = (name) => us.url.replace('/wp-json', `/shops/${name}/wp-json`);
  async function ask(tool, shop, count) {
    const { shops } = await call(us.url, `flavor-${tool}`, { shop, ...CALLS[tool] }, STAFF.unmasked);
    assert.equal(shops.filter(({ result }) => result).length, count);
  }
  try {
    const [hubList, ...shopLists] = await Promise.all([us.url, ...NAMES.map(endpointOf)].map(listOf));
    const rows = [];
    for (const tool of Object.keys(CALLS)) {
      const one = await medianOf(RUNS, () => ask(tool, NAMES[1], 1));
      const all = await medianOf(RUNS, () => ask(tool, '*', NAMES.length));
      rows.push([tool, one, all, (all / one).toFixed(2)]);
    }
    printTable(['Through the hub, in ms', 'One shop', 'All 20', 'Ratio'], rows);
    console.log(`Start to ready: ${Math.round(startMs)} ms`);
    atMost(2, 'A call to 20 shops against a call to one', Math.max(...rows.map((row) => Number(row[3]))));
    atMost(300, 'Peak memory with 20 shops, in MB', us.peakMemory());
    atMost(1.2, "The hub's tool list against one shop's", hubList.whole / shopLists[0].whole);
    atMost(1.2, 'The same without output schemas, as a model sees it', hubList.seen / shopLists[0].seen);
    await sleep(IDLE_MS);
    atMost(0, 'Connections after an idle minute', await connectionsHeld());
  } finally {
    await us.stop();
    delay.stop();
  }
}

export const hub = () => withShop('hpos', ORDERS, measure);
