import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { DATABASE_PORT, SCRATCH, STAFF } from './shops.js';

export const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

export const headersOf = ({ login, password } = STAFF.masked) => ({
  Authorization: `Basic ${btoa(`${login}:${password}`)}`,
  'Content-Type': 'application/json',
  Accept: 'application/json, text/event-stream',
  'Mcp-Session-Id': 'bench',
});

export const callBody = (name, input = {}) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } });

export async function call(url, name, input, account) {
  const { result } = await (
    await fetch(url, { method: 'POST', headers: headersOf(account), body: callBody(name, input) })
  ).json();
  return result && JSON.parse(result.content[0].text);
}

/** An object is written as YAML. */
export function folderWith(files, folder = mkdtempSync(join(SCRATCH, 'project-'))) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : stringify(content));
  }
  return folder;
}

const MS_PER_TICK = 10;

/** The CPU time that all of a process's threads have used, in user and in system mode. */
export function cpuMsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

/** Starts a server and waits for the line that says that it is ready. */
export async function startProcess(command, args, cwd, ready) {
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  let output = '';
  const match = await new Promise((resolve, reject) => {
    const look = (chunk) => ready.test((output += chunk)) && resolve(ready.exec(output));
    for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
    void exited.then(() => reject(new Error(output)));
  });
  for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners('data').resume();
  const megabytes = (field) =>
    Math.round(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1024);
  return {
    url: match[0],
    pid: child.pid,
    memory: () => megabytes('VmRSS'),
    cpuMs: () => cpuMsOf(child.pid),
    peakMemory: () => megabytes('VmHWM'),
    stop: () => {
      child.kill();
      return exited;
    },
  };
}

/** Sign-in, limits, masking and the audit are all on; the limits are only set out of reach. */
export async function startUs(database, files = {}, { main = MAIN, port = DATABASE_PORT, limits } = {}) {
  const config = {
    database: { url: `mysql://reader:reader@127.0.0.1:${port}/${database}` },
    limits: { per_minute: 1e9, per_day: 1e9, ...limits },
  };
  const folder = folderWith({ 'config.yaml': config, ...files });
  return { folder, ...(await startProcess(process.execPath, [main, 'serve', '--port', '0'], folder, /http:\S+\/mcp/)) };
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of several runs, after one that warms up. */
export async function medianOf(runs, work) {
  const times = [];
  for (let run = 0; run <= runs; run++) times.push(await timed(() => work(run)));
  return Math.round(quantile(times.slice(1), 0.5));
}

export function printTable(head, rows) {
  console.log(`\n${[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}
