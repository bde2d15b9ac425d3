// The built-ins against those of the last release, on the same databases.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { casesFor } from './calls.js';
import { databasePid, FOLDER, STAFF, STORES, withShop } from './shops.js';
import { atMost } from './targets.js';
import { call, cpuMsOf, printTable, quantile, startUs, timed } from './tools.js';

export const RELEASE = 'd98a3b5';
const ORDERS = 100_000;
const FEWEST_TURNS = 3;
/** Quick calls take more turns, until this much time has passed. */
const TIME_FOR_A_CALL_MS = 4000;
/** Two runs of the same code differ by this much on a shared machine. */
const NOISE = 1.15;
/** Both get longer than the default limit, so that each call has a time to compare. */
const LIMITS = { timeout_ms: 120_000 };
/** A guest's key is made with this file. */
const SAME_SECRET = { '.flavor-mcp/secrets/customer-key': 'abc123' };

/** The paths at which the release's answer holds something that ours does not. We may hold more. */
function differences(then, now, path) {
  if (typeof then !== 'object' || then === null) return then === now ? [] : [`${path}: ${then}, and now ${now}`];
  return Object.entries(then).flatMap(([key, value]) => differences(value, now?.[key], `${path}.${key}`));
}

/** Built once, from this repository's own history. */
export function buildRelease(commit = RELEASE) {
  const home = join(FOLDER, commit);
  const main = join(home, 'dist/cli/main.js');
  if (existsSync(main)) return main;
  const run = (command, args, cwd) => execFileSync(command, args, { cwd, stdio: ['ignore', 2, 2] });
  rmSync(home, { recursive: true, force: true });
  run('git', ['clone', '--quiet', '--no-checkout', '.', home]);
  run('git', ['checkout', '--quiet', commit], home);
  run(process.execPath, ['scripts/setup.js'], home);
  return main;
}

/** They take turns. For each it gives the first answer, and the median of the time by the clock and of the database's CPU time. */
export async function measure(asks) {
  const turns = asks.map(() => []);
  const spent = () => turns.flat().reduce((sum, { ms }) => sum + ms, 0);
  while (turns[0].length < FEWEST_TURNS || spent() < TIME_FOR_A_CALL_MS)
    for (const [index, ask] of asks.entries()) {
      let answer;
      const before = cpuMsOf(databasePid());
      const ms = await timed(async () => (answer = await ask()));
      turns[index].push({ answer, ms, cpu: cpuMsOf(databasePid()) - before });
    }
  const median = (own, key) =>
    quantile(
      own.map((turn) => turn[key]),
      0.5,
    );
  return turns.map((own) => ({ answer: own[0].answer, ms: median(own, 'ms'), cpu: median(own, 'cpu') }));
}

/** Runs `work` on each store, with the release and this version both serving it. */
export async function withPairs(work) {
  const main = buildRelease();
  for (const store of STORES)
    await withShop(store, ORDERS, async (database) => {
      const servers = [
        await startUs(database, SAME_SECRET, { main, limits: LIMITS }),
        await startUs(database, SAME_SECRET, { limits: LIMITS }),
      ];
      async function measurePair({ tool, input, label = tool }) {
        const [released, now] = await measure(
          servers.map(
            ({ url }) =>
              () =>
                call(url, `flavor-${tool}`, input, STAFF.unmasked),
          ),
        );
        for (const { answer } of [released, now]) assert.equal(answer.code, undefined, label);
        return { label, released, now };
      }
      try {
        await work({ store, database, url: servers[1].url, measurePair });
      } finally {
        await Promise.all(servers.map((server) => server.stop()));
      }
    });
}

export function compareAnswers(pairs) {
  const found = pairs.flatMap(({ label, released, now }) => differences(released.answer, now.answer, label));
  for (const line of found.slice(0, 20)) console.log(line);
  atMost(0, `Values that differ from those of ${RELEASE}`, found.length);
}

/** The reports are in cost.js. */
export const release = () =>
  withPairs(async ({ store, url, measurePair }) => {
    const pairs = [];
    for (const one of await casesFor(url)) if (!one.isReport) pairs.push(await measurePair(one));
    const shown = ({ ms }) => ms.toFixed(ms < 20 ? 1 : 0);
    printTable(
      [`${store}, in ms`, RELEASE, 'Now'],
      pairs.map(({ label, released, now }) => [label, shown(released), shown(now)]),
    );
    atMost(
      NOISE,
      `${store}: the slowest call against ${RELEASE}`,
      Math.max(...pairs.map(({ released, now }) => now.ms / released.ms)),
    );
    compareAnswers(pairs);
  });
