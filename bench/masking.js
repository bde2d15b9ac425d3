// Calls a second beside the last commit that did not classify a handler's reads. A masked caller must get the same answer.
import { isDeepStrictEqual } from 'node:util';
import { load } from './load.js';
import { buildRelease } from './release.js';
import { atLeast } from './targets.js';
import { ABILITY } from './throughput.js';
import { call, callBody, printTable, quantile, startUs } from './tools.js';

const BASELINE = 'b39f1d4';
const ROUNDS = 9;
const INPUT = { status: 'wc-completed' };

const READ_ORDERS = `const orders = await db(table('wc_orders')).where({ type: 'shop_order', status }).orderBy('date_created_gmt', 'desc').limit(20)
  .select('id', 'status', 'currency', 'total_amount as total', 'billing_email as email', 'date_created_gmt as created');`;

const HANDLERS = {
  rows: `${READ_ORDERS} return { rows: orders, has_more: false };`,
  // Each of these strings must be searched for copies of the e-mail addresses.
  templates: `${READ_ORDERS} return { rows: orders.map((order) => ({ ...order, status: \`Order #\${order.id} is \${order.status}\` })), has_more: false };`,
};

const { sql: _sql, ...HANDLER_MANIFEST } = ABILITY;
const FILES = Object.assign(
  { 'abilities.d/orders.yaml': ABILITY },
  ...Object.entries(HANDLERS).map(([name, body]) => ({
    [`abilities.d/${name}.yaml`]: { ...HANDLER_MANIFEST, slug: `bench/${name}`, handler: `./${name}.ts` },
    [`abilities.d/${name}.ts`]: `export default async ({ status }, { db, table }) => { ${body} };`,
  })),
);
const TOOLS = {
  'A `sql` ability': 'bench-orders',
  'A handler that returns rows of `db`': 'bench-rows',
  'A handler that also builds a string for each row': 'bench-templates',
};

export async function masking(database) {
  const servers = [await startUs(database, FILES, { main: buildRelease(BASELINE) }), await startUs(database, FILES)];
  const rows = [];
  try {
    for (const [label, tool] of Object.entries(TOOLS)) {
      const expected = await call(servers[0].url, tool, INPUT);
      const isExpected = ({ result }) =>
        expected.rows.length > 0 && isDeepStrictEqual(result.structuredContent, expected);
      const measureRates = async (seconds) => {
        // At the same time, since the speed of a shared machine changes within seconds.
        const runs = await Promise.all(
          servers.map((server) => load(server, callBody(tool, INPUT), isExpected, seconds)),
        );
        const rates = runs.map(({ rate }) => rate);
        return [...rates, rates[1] / rates[0], runs[1].cpuMs / runs[0].cpuMs];
      };
      await measureRates(5);
      const rounds = await Array.fromAsync({ length: ROUNDS }, () => measureRates(2));
      const getMedian = (index) =>
        quantile(
          rounds.map((round) => round[index]),
          0.5,
        );
      rows.push([
        label,
        Math.round(getMedian(0)),
        Math.round(getMedian(1)),
        getMedian(2).toFixed(2),
        getMedian(3).toFixed(2),
      ]);
      atLeast(0.9, `${label}, as a share of ${BASELINE}`, getMedian(2));
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
  printTable([`Calls a second, on ${database}`, BASELINE, 'Now', 'Share', 'CPU a call, as a share'], rows);
}
