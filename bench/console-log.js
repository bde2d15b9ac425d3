// The console on a log of 50 MB, the size at which a file is rotated. All of it is recent, so the counts need every line.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { atMost } from './targets.js';
import { headersOf, medianOf, printTable, startUs, timed } from './tools.js';

const LOG_BYTES = 50_000_000;

function logOf() {
  const time = new Date(Date.now() - 60_000).toISOString();
  const lineOf = (outcome) => {
    const call = { user_id: 1, slug: 'flavor/orders-query', request_id: randomUUID(), via: 'http', outcome };
    return `${JSON.stringify({ time, level: 'info', channel: 'core.mcp.execute', ...call, latency_ms: 4.2 })}\n`;
  };
  const successes = Math.floor(LOG_BYTES / lineOf('success').length);
  return { successes, text: lineOf('error') + Array.from({ length: successes }, () => lineOf('success')).join('') };
}

export async function consoleLog(database) {
  const { successes, text } = logOf();
  const us = await startUs(database, { '.flavor-mcp/audit.jsonl': text });
  async function ask(route, body) {
    const request = { headers: headersOf(), ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    return (await fetch(new URL(`/console/api/${route}`, us.url), request)).json();
  }
  /** As the page does it, a step at a time. */
  async function expectInWholeLog(count, filter) {
    let [found, before] = [0, undefined];
    do {
      const page = await ask('search', { ...filter, before });
      [found, before] = [found + page.rows.length, page.older];
    } while (before);
    assert.equal(found, count);
  }
  async function expectCounts() {
    const { minutes } = await ask('counts');
    const total = (kind) => minutes.reduce((sum, minute) => sum + (minute[kind] ?? 0), 0);
    assert.deepEqual([total('success'), total('error')], [successes, 1]);
  }

  await ask('status');
  const newest = await medianOf(5, async () => assert.equal((await ask('search', {})).rows.length, 100));
  const rows = [
    ['The newest 100 entries', newest],
    ['The counts, the first time', Math.round(await timed(expectCounts))],
    ['The counts, from then on', await medianOf(5, expectCounts)],
    ['Every failure', await medianOf(3, () => expectInWholeLog(1, { outcome: 'failed' }))],
    ['Words that no entry has', await medianOf(3, () => expectInWholeLog(0, { text: 'no such words' }))],
  ];
  await us.stop();
  printTable([`A log of ${successes + 1} calls`, 'ms'], rows);
  atMost(100, 'ms for the newest entries', newest);
  atMost(3000, 'ms to read the whole log', Math.max(...rows.map(([, ms]) => ms)));
}
