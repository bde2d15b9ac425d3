import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost } from './targets.js';
import { call, folderWith, MAIN, medianOf, printTable, quantile, startProcess, startUs, timed } from './tools.js';

const handlerOf = (number, version) => `import type { Handler } from 'flavor-mcp';
const handler: Handler<'bench/a${number}'> = async ({ limit }, { db, table }) => ({
  version: ${version},
  ids: await db(table('users')).limit(limit).pluck('ID'),
});
export default handler;
`;

const manifestOf = (number) => ({
  slug: `bench/a${number}`,
  label: 'Accounts',
  description: 'The ids of some accounts.',
  capability: 'manage_options',
  pii_fields: [],
  input_schema: {
    type: 'object',
    properties: { limit: { type: 'integer', maximum: 10, default: 1, description: 'How many.' } },
  },
  output_schema: {
    type: 'object',
    properties: { version: { type: 'integer' }, ids: { type: 'array', items: { type: 'integer' } } },
  },
  handler: `./a${number}.ts`,
});

const filesOf = (number) => [
  [`abilities.d/a${number}.yaml`, manifestOf(number)],
  [`abilities.d/a${number}.ts`, handlerOf(number, 0)],
];

async function measure(database, count) {
  const files = Object.fromEntries(Array.from({ length: count }, (_, number) => filesOf(number)).flat());
  const cwd = folderWith(files);
  const validate = await medianOf(3, () => execFileSync(process.execPath, [MAIN, 'validate', '--strict'], { cwd }));
  const us = await startUs(database, files);
  const saves = [];
  for (let version = 1; version <= 9; version++) {
    await sleep(1100);
    const save = async () => {
      folderWith({ 'abilities.d/a0.ts': handlerOf(0, version) }, us.folder);
      while ((await call(us.url, 'bench-a0')).version !== version) await sleep(2);
    };
    saves.push(await timed(save));
  }
  await us.stop();
  return [validate, Math.round(quantile(saves, 0.5))];
}

async function timeStarts(runs, start, use) {
  const [ready, used] = [[], []];
  for (let run = 0; run < runs; run++) {
    let running;
    ready.push(await timed(async () => (running = await start())));
    if (use) used.push(await timed(() => use(running)));
    await running.stop();
  }
  return { ready, used };
}

export async function authoring(database) {
  const [few, many] = [await measure(database, 10), await measure(database, 200)];
  printTable(
    ['In ms', '10 abilities', '200 abilities', 'Ratio'],
    ['validate, with the type check', 'Save to live'].map((label, index) => [
      label,
      few[index],
      many[index],
      (many[index] / few[index]).toFixed(1),
    ]),
  );

  const serve = await timeStarts(
    15,
    () => startUs(database),
    async ({ url }) => {
      assert.ok((await call(url, 'flavor-orders-query')).orders.length > 0);
    },
  );
  const demo = await timeStarts(5, startDemo);
  const spread = (times) => [0, 0.5, 1].map((share) => Math.round(quantile(times, share)));
  printTable(
    ['In ms', 'Fastest', 'Median', 'Slowest'],
    [
      ['serve, start to ready', ...spread(serve.ready)],
      ['serve, its first call', ...spread(serve.used)],
      ['demo, start to ready', ...spread(demo.ready)],
    ],
  );

  atMost(2000, 'ms to validate 10 abilities', few[0]);
  atMost(300, 'ms from save to live', few[1]);
  atMost(20, 'Cost of 200 abilities against 10', Math.max(many[0] / few[0], many[1] / few[1]));
  atMost(1000, 'ms for serve to start', quantile(serve.ready, 0.5));
  atMost(10_000, 'ms for demo to start', quantile(demo.ready, 0.5));
}

const startDemo = () => startProcess(process.execPath, [MAIN, 'demo', '--port', '0'], folderWith({}), /http:\S+\/mcp/);
