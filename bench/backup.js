// Our own memory while a 1 GB dump loads, bare and from each archive. Nearly all of it is one INSERT, the hardest form to take as a stream.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_PORT, withShop } from './shops.js';
import { atMost, MAX_MEGABYTES } from './targets.js';
import { folderWith, MAIN, startProcess, timed } from './tools.js';

const BYTES = 2 ** 30;
const ROW = `(0,'note','${'It\\\'s a \\"note\\", (with) a; in it. '.repeat(28)}')`;

function writeDump(database, file) {
  const account = ['-ureader', '-h127.0.0.1', `-P${DATABASE_PORT}`, '--skip-lock-tables', '--no-tablespaces'];
  const options = { maxBuffer: Infinity, env: { ...process.env, MYSQL_PWD: 'reader' } };
  writeFileSync(file, execFileSync('mariadb-dump', ['--no-defaults', ...account, database], options));
  appendFileSync(file, `INSERT INTO wp_commentmeta (comment_id, meta_key, meta_value) VALUES ${ROW}`);
  while (statSync(file).size < BYTES) appendFileSync(file, `,${ROW}`.repeat(10_000));
  appendFileSync(file, ';\n');
}

/** Each makes the file from backup.sql. Nothing is compressed, so the archive is 1 GB too. */
const ARCHIVES = { 'backup.zip': ['zip', '-q0'], 'backup.tar': ['tar', '-cf'] };

export async function backup() {
  const folder = folderWith({});
  await withShop('hpos', 1000, (database) => writeDump(database, join(folder, 'backup.sql')));
  await measure('backup.sql', folder);
  for (const [file, [program, flags]] of Object.entries(ARCHIVES)) {
    execFileSync(program, [flags, file, 'backup.sql'], { cwd: folder });
    await measure(file, folder);
    rmSync(join(folder, file));
  }
}

async function measure(file, folder) {
  let us;
  const ms = await timed(async () => {
    us = await startProcess(process.execPath, [MAIN, 'demo', '--dump', file, '--port', '0'], folder, /http:\S+\/mcp/);
  });
  try {
    assert.equal((await fetch(new URL('/readyz', us.url))).status, 200);
    console.log(`A ${file} of 1 GB is served after ${Math.round(ms / 1000)} s.`);
    atMost(MAX_MEGABYTES, 'Peak memory while it loads, in MB', us.peakMemory());
  } finally {
    await us.stop();
  }
}
