// The load comes from wrk, which takes little of the two cores that the servers and the database share with it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folderWith, headersOf } from './tools.js';

const CONNECTIONS = 8;

const scriptFor = (body) => `
wrk.method = 'POST'
wrk.body = [[${body}]]
${Object.entries(headersOf())
  .map(([name, value]) => `wrk.headers['${name}'] = '${value}'`)
  .join('\n')}
function done(summary, latency)
  local errors = summary.errors
  print(string.format('FOUND %d %d %d %d %d %d', summary.requests, summary.bytes, summary.duration,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout, latency:percentile(50), latency:percentile(99)))
end
`;

/**
 * Sends one request over and over. Reading each reply would slow wrk down, so one is checked before, and the others must
 * be as long: an error has the status 200 too, and is much shorter.
 */
export async function load({ url, cpuMs }, body, isRight, seconds) {
  const reply = await (await fetch(url, { method: 'POST', headers: headersOf(), body })).text();
  assert.ok(isRight(JSON.parse(reply)), `A wrong answer: ${reply.slice(0, 300)}`);

  const script = join(folderWith({ 'call.lua': scriptFor(body) }), 'call.lua');
  const before = cpuMs();
  const { stdout } = await promisify(execFile)('wrk', ['-t1', `-c${CONNECTIONS}`, `-d${seconds}s`, '-s', script, url]);
  const [calls, bytes, micros, errors, median, slow] = /FOUND (.+)/.exec(stdout)[1].split(' ').map(Number);
  assert.ok(errors === 0 && bytes / calls > Buffer.byteLength(reply), `Some calls failed: ${stdout}`);
  return {
    calls,
    rate: calls / (micros / 1e6),
    p50: median / 1000,
    p99: slow / 1000,
    cpuMs: (cpuMs() - before) / calls,
  };
}
