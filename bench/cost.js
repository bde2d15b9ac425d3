// What the reports cost the database, beside the last release and beside a plain statement.
import assert from 'node:assert/strict';
import mysql from 'mysql2/promise';
import { LONG_CALLS, MONTH_CALLS } from './calls.js';
import { plainStatements } from './plain.js';
import { compareAnswers, measure, RELEASE, withPairs } from './release.js';
import { DATABASE_PORT } from './shops.js';
import { atMost } from './targets.js';
import { printTable } from './tools.js';

async function measurePlain(database, statement) {
  const connection = await mysql.createConnection(`mysql://reader:reader@127.0.0.1:${DATABASE_PORT}/${database}`);
  try {
    const [{ cpu, answer }] = await measure([async () => (await connection.query(statement))[0]]);
    assert.ok(answer.length > 0, statement);
    return cpu;
  } finally {
    await connection.end();
  }
}

export async function cost() {
  await withPairs(async ({ store, database, measurePair }) => {
    const [long, short] = [[], []];
    for (const one of LONG_CALLS)
      long.push({
        ...(await measurePair(one)),
        plain: await measurePlain(database, plainStatements(store)[one.plain]),
      });
    for (const one of MONTH_CALLS) short.push(await measurePair(one));

    const share = ({ released, now }, key) => now[key] / released[key];
    const cellsOf = (one, key) => [Math.round(one.released[key]), Math.round(one.now[key]), share(one, key).toFixed(2)];
    printTable(
      [`${store}, in ms`, `CPU, ${RELEASE}`, 'Now', 'Share', 'Plain statement', `Clock, ${RELEASE}`, 'Now', 'Share'],
      [...long, ...short].map((one) => [one.label, ...cellsOf(one, 'cpu'), one.plain ?? '', ...cellsOf(one, 'ms')]),
    );
    const mean = long.reduce((product, one) => product * share(one, 'cpu'), 1) ** (1 / long.length);
    atMost(0.5, `${store}: the long calls' share of CPU time, as a geometric mean`, mean);
    atMost(1, `${store}: the slowest long call's share by the clock`, Math.max(...long.map((one) => share(one, 'ms'))));
    atMost(
      1.25,
      `${store}: the slowest 30-day report's share by the clock`,
      Math.max(...short.map((one) => share(one, 'ms'))),
    );
    compareAnswers([...long, ...short]);
  });
}
