import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import mysql from 'mysql2/promise';
import { stringify } from 'yaml';
import { load } from './load.js';
import { DATABASE_PORT, FOLDER } from './shops.js';
import { atLeast, atMost, MAX_MEGABYTES } from './targets.js';
import { callBody, folderWith, printTable, quantile, startProcess, startUs } from './tools.js';

const ROUNDS = 5;
const FURTHER_CALLS = 100_000;
const TOOLBOX_PORT = DATABASE_PORT + 1;
const INPUT = { status: 'wc-completed' };
const STATEMENT = `SELECT id, status, currency, total_amount AS total, billing_email AS email, date_created_gmt AS created
  FROM wp_wc_orders WHERE type = 'shop_order' AND status = ? ORDER BY date_created_gmt DESC LIMIT 20`;

const text = { type: 'string' };
const row = {
  type: 'object',
  properties: { id: { type: 'integer' }, status: text, currency: text, total: text, email: text, created: text },
};
export const ABILITY = {
  slug: 'bench/orders',
  label: 'Orders',
  description: 'The newest orders in one status.',
  capability: 'manage_options',
  pii_fields: ['email'],
  requires: { order_storage: 'hpos' },
  input_schema: { type: 'object', properties: { status: { ...text, description: 'The status.' } } },
  output_schema: { type: 'object', properties: { rows: { type: 'array', items: row }, has_more: { type: 'boolean' } } },
  sql: STATEMENT.replace('wp_wc_orders', '{{wc_orders}}').replace('?', ':status'),
};

/** Google's MCP Toolbox. It is 300 MB, so it is installed here and is no dependency of the project. */
export async function startToolbox(database) {
  const home = join(FOLDER, 'toolbox');
  if (!existsSync(join(home, 'node_modules'))) {
    execFileSync('npm', ['install', '--no-audit', '--no-fund', '@toolbox-sdk/server@1.12.0'], {
      cwd: folderWith({ 'package.json': '{}' }, home),
      stdio: ['ignore', 2, 2],
    });
  }
  // The binary itself, so that its memory is measured and not its launcher's.
  const binary = readdirSync(join(home, 'node_modules'), { recursive: true }).find((file) =>
    /server-[^/]+\/bin\/toolbox$/.test(file),
  );
  const source = {
    kind: 'source',
    name: 'shop',
    type: 'mysql',
    host: '127.0.0.1',
    port: DATABASE_PORT,
    database,
    user: 'reader',
    password: 'reader',
  };
  const parameters = [{ name: 'status', type: 'string', description: 'The status.' }];
  const tool = {
    kind: 'tool',
    name: 'bench-orders',
    type: 'mysql-sql',
    source: 'shop',
    description: ABILITY.description,
    statement: STATEMENT,
    parameters,
  };
  const flags = `--config tools.yaml --address 127.0.0.1 --port ${TOOLBOX_PORT} --disable-version-check --allowed-hosts 127.0.0.1 --allowed-origins http://127.0.0.1`;
  const running = await startProcess(
    join(home, 'node_modules', binary),
    flags.split(' '),
    folderWith({ 'tools.yaml': `${stringify(source)}---\n${stringify(tool)}` }),
    /ready to serve/i,
  );
  return { ...running, url: `http://127.0.0.1:${TOOLBOX_PORT}/mcp` };
}

export async function throughput(database) {
  const uri = `mysql://reader:reader@127.0.0.1:${DATABASE_PORT}/${database}`;
  const connection = await mysql.createConnection(uri);
  const [truth] = await connection.query(STATEMENT, [INPUT.status]);
  await connection.end();
  const holds = (rows, isMasked) =>
    isDeepStrictEqual(
      rows?.map(({ id, total, email }) => [id, Number(total), email]),
      truth.map(({ id, total, email }) => [id, Number(total), isMasked ? '[redacted]' : email]),
    );

  const us = await startUs(database, { 'abilities.d/orders.yaml': ABILITY });
  const floor = await startProcess(
    process.execPath,
    ['floor.js', uri, STATEMENT],
    new URL('.', import.meta.url),
    /http:\S+/,
  );
  const toolbox = await startToolbox(database);
  const runners = [
    {
      name: 'flavor-mcp',
      process: us,
      isRight: ({ result }) => holds(result?.structuredContent?.rows, true),
      runs: [],
    },
    {
      name: 'MCP Toolbox',
      process: toolbox,
      isRight: ({ result }) => holds(result?.content.map((block) => JSON.parse(block.text))),
      runs: [],
    },
    {
      name: 'node:http and mysql2',
      process: floor,
      isRight: ({ result }) => holds(result.structuredContent.rows),
      runs: [],
    },
  ];
  const run = ({ process, isRight }, seconds) => load(process, callBody('bench-orders', INPUT), isRight, seconds);

  try {
    for (const runner of runners) await run(runner, 5);
    for (let round = 0; round < ROUNDS; round++) for (const runner of runners) runner.runs.push(await run(runner, 3));
    const medianOf = ({ runs }, figure) =>
      quantile(
        runs.map((one) => one[figure]),
        0.5,
      );
    const rateOf = (runner) => medianOf(runner, 'rate');
    printTable(
      [
        `Server, on ${database}`,
        'Calls a second',
        'CPU ms a call',
        'p50 ms',
        'p99 ms',
        'Peak MB',
        'Ours as a share of it',
      ],
      runners.map((runner) => [
        runner.name,
        Math.round(rateOf(runner)),
        medianOf(runner, 'cpuMs').toFixed(2),
        medianOf(runner, 'p50').toFixed(1),
        medianOf(runner, 'p99').toFixed(1),
        runner.process.peakMemory(),
        (rateOf(runners[0]) / rateOf(runner)).toFixed(2),
      ]),
    );

    const memory = [us.memory()];
    for (let calls = 0; calls < FURTHER_CALLS; memory.push(us.memory())) calls += (await run(runners[0], 10)).calls;
    console.log(`Resident MB over ${FURTHER_CALLS} further calls: ${memory.join(', ')}`);
    atLeast(1, "Share of Toolbox's calls", rateOf(runners[0]) / rateOf(runners[1]));
    atLeast(0.5, "Share of the floor's calls", rateOf(runners[0]) / rateOf(runners[2]));
    atMost(MAX_MEGABYTES, 'Peak MB', us.peakMemory());
    atMost(1.1, 'Memory after 100,000 calls, as a share of before', memory.at(-1) / memory[0]);
  } finally {
    await Promise.all(runners.map((runner) => runner.process.stop()));
  }
}
