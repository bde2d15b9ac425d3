import assert from 'node:assert/strict';
import { casesFor, warmedUp } from './calls.js';
import { STORES, withShop } from './shops.js';
import { atMost, MAX_MEGABYTES } from './targets.js';
import { call, printTable, quantile, startUs, timed } from './tools.js';

const LARGER = Number(process.env.BENCH_ORDERS ?? 1_000_000);
const SIZES = [LARGER / 10, LARGER];
/** Ten times the rows, and a fifth more for the noise of timing. */
const IN_STEP = 12;

/** A call that finds nothing is fast at any size, and its time would prove nothing. */
function foundSomething(answer) {
  const [list] = Object.values(answer).filter(Array.isArray);
  return !list || list.some((row) => row.orders !== 0);
}

/** The median of three, or the error code if any of them failed. */
async function timeOf(ask) {
  const first = await warmedUp(ask);
  let { code } = first;
  assert.ok(code || foundSomething(first), `Nothing was found: ${JSON.stringify(first)}`);
  const times = [];
  while (!code && times.length < 3) times.push(await timed(async () => ({ code } = await ask())));
  return code ?? Math.round(quantile(times, 0.5));
}

async function timeShop(database) {
  console.error(`Timing ${database}…`);
  const us = await startUs(database);
  try {
    const calls = [];
    for (const { tool, input, label = tool, account, ...kind } of await casesFor(us.url))
      calls.push({ label, ...kind, time: await timeOf(() => call(us.url, `flavor-${tool}`, input, account)) });
    return { calls, memory: us.peakMemory() };
  } finally {
    await us.stop();
  }
}

export async function scale() {
  for (const store of STORES) {
    const shops = [];
    for (const size of SIZES) shops.push(await withShop(store, size, timeShop));
    report(
      store,
      shops[0].calls.map((one, index) => ({ ...one, times: shops.map(({ calls }) => calls[index].time) })),
      shops.map(({ memory }) => memory),
    );
  }
}

/** A call that failed has its error code in place of a time. */
function report(store, calls, memory) {
  const growth = ({ times: [small, large] }) => large / small;
  printTable(
    [`${store}, in ms`, ...SIZES.map((size) => size.toLocaleString('en')), 'Ratio'],
    [...calls, { label: 'Peak MB', times: memory }].map((one) => [
      one.label,
      ...one.times,
      growth(one) ? growth(one).toFixed(1) : '',
    ]),
  );

  const failures = (some, column) => some.filter(({ times }) => typeof times[column] === 'string').length;
  atMost(0, 'Calls that failed on the smaller shop', failures(calls, 0));
  if (store === 'hpos') {
    atMost(0, 'Calls that failed on the larger shop', failures(calls, 1));
    atMost(3, 'Growth of an everyday call', Math.max(...calls.filter(({ isFlat }) => isFlat).map(growth)));
  } else
    atMost(
      0,
      'Default calls that failed on the larger shop',
      failures(
        calls.filter(({ isDefault }) => isDefault),
        1,
      ),
    );
  atMost(IN_STEP, 'Growth of any call that answered', Math.max(...calls.map(growth).filter(Number.isFinite)));
  atMost(MAX_MEGABYTES, 'Peak MB', Math.max(...memory));
}
