import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { dumpOf } from '../support/backup.js';
import { cli, launch, MAIN, project, serve } from '../support/cli.js';
import { generateShop, READER_PASSWORD, type Shop } from '../support/shop.js';

let shop: Shop;
beforeAll(async () => {
  shop = await generateShop({ orders: 3 });
});

function listStagedFiles(directory: string): string[] {
  const runGit = (...args: string[]) => execFileSync('git', args, { cwd: directory, encoding: 'utf8' });
  runGit('init', '-q');
  runGit('add', '.');
  return runGit('ls-files').trim().split('\n');
}

test('after `init --url` and a call, `git add .` stages no password, secret or log', async () => {
  const directory = project();
  await cli(directory, ['init', '--url', shop.url]);
  expect(await cli(directory, ['call', 'flavor/orders-query', '--user', 'admin'])).toMatchObject({ code: 0 });
  expect(readdirSync(join(directory, '.flavor-mcp/secrets'))).toContain('customer-key');
  expect(listStagedFiles(directory)).toEqual(['abilities.d/explore.yaml', 'config.yaml']);
  expect(readFileSync(join(directory, 'config.yaml'), 'utf8')).not.toContain(READER_PASSWORD);
});

test('an existing state_dir with no .gitignore gets one at the next call', async () => {
  const directory = project({ 'config.yaml': shop.config({ state_dir: 'state' }) });
  const args = ['call', 'flavor/orders-query', '--user', 'admin'];
  await cli(directory, args);
  rmSync(join(directory, 'state/.gitignore'));
  await cli(directory, args);
  expect(listStagedFiles(directory)).toEqual(['config.yaml']);
});

/** A file size limit fails as a nearly full disk does: the first write is short, and only the next one is an error. */
const runWithFileSizeLimit = (directory: string, maxBytes: number, args: string[]) =>
  launch('prlimit', [`--fsize=${maxBytes}`, process.execPath, MAIN, ...args], directory).done;

const UNFIXED_MANIFEST = stringify({
  slug: 't/days',
  label: 'Days',
  description: 'Orders by day.',
  capability: 'manage_options',
  input_schema: { type: 'object' },
  sql: 'SELECT day, COUNT(*) AS orders FROM {{shop.sales}} GROUP BY day',
});

test('`validate --fix` on a full disk fails, and leaves the manifest as it was', async () => {
  const directory = project({ 'abilities.d/days.yaml': UNFIXED_MANIFEST });
  expect((await runWithFileSizeLimit(directory, UNFIXED_MANIFEST.length, ['validate', '--fix'])).code).toBe(1);
  expect(readdirSync(join(directory, 'abilities.d'))).toEqual(['days.yaml']);
  expect(readFileSync(join(directory, 'abilities.d/days.yaml'), 'utf8')).toBe(UNFIXED_MANIFEST);
});

test("`validate --fix` keeps a manifest's mode and symlink", async () => {
  const directory = project({ 'days.txt': UNFIXED_MANIFEST, 'abilities.d/.keep': '' });
  const [target, link] = [join(directory, 'days.txt'), join(directory, 'abilities.d/days.yaml')];
  chmodSync(target, 0o640);
  symlinkSync(target, link);
  expect((await cli(directory, ['validate', '--fix'])).code).toBe(0);
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
  expect(readFileSync(target, 'utf8')).toContain('output_schema');
});

test.each([
  ['discover', 'workshop'],
  ['new', 'acme/first'],
])('`%s` on a full disk leaves no file, and succeeds once there is space', async (...args) => {
  const directory = project({ 'config.yaml': shop.config(), 'abilities.d/.keep': '' });
  expect((await runWithFileSizeLimit(directory, 100, args)).code).toBe(1);
  expect(readdirSync(join(directory, 'abilities.d'))).toEqual(['.keep']);
  expect(await cli(directory, args)).toMatchObject({ code: 0, stdout: expect.stringContaining('Wrote abilities.d/') });
});

test('after SIGKILL of `demo --dump`, its database server ends and the copy is deleted', async () => {
  const [directory, temporaryDirectory] = [project({ 'shop.sql': dumpOf(shop, shop.database) }), project()];
  const demo = await serve(directory, ['demo', '--dump', 'shop.sql', '--port', '0'], { TMPDIR: temporaryDirectory });
  const serverPid = readFileSync(
    join(temporaryDirectory, readdirSync(temporaryDirectory)[0]!, 'db.pid'),
    'utf8',
  ).trim();
  // A zombie has no executable.
  const isServerRunning = () => existsSync(`/proc/${serverPid}/exe`);
  expect(isServerRunning()).toBe(true);
  await demo.stop('SIGKILL');
  await expect.poll(isServerRunning).toBe(false);
  await expect.poll(() => readdirSync(temporaryDirectory)).toEqual([]);
});
