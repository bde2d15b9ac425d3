import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { ability, manifest } from '../support/abilities.js';
import { project, serve, write, type Files } from '../support/cli.js';
import { connect } from '../support/client.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';
import { sleep } from '../support/wait.js';

let shop: Shop;
let cleanUp: () => Promise<unknown>;
beforeAll(async () => void (shop = await generateShop({ orders: 1 })));
afterEach(() => cleanUp());

const saying = (version: number | string, name = 'a', folder?: string) =>
  ability(name, `() => ({ version: ${JSON.stringify(version)} })`, {}, folder);

async function setUp(files: Files, abilities: object = {}, env: object = {}) {
  const folder = project({ 'config.yaml': shop.config({ abilities: { builtin: false, ...abilities } }), ...files });
  const server = await serve(folder, undefined, env);
  const agent = await connect(server.url, ADMIN);
  cleanUp = () => agent.close().then(() => server.stop());
  const version = (name = 'a') =>
    expect.poll(
      () =>
        agent.call(`t/${name}`).then(
          (answer) => answer.version,
          () => 'gone',
        ),
      { interval: 10 },
    );
  const skipped = () => server.log('register').filter(({ event }) => event === 'skipped');
  return {
    server,
    agent,
    version,
    skipped,
    save: (more: Files) => write(folder, more),
    path: (name: string) => join(folder, name),
  };
}

test.each(['events', 'poll'])(
  'with %s: a folder that appears, an import, a save by rename, a move and a delete',
  async (watch) => {
    const { agent, version, save, path } = await setUp({}, { watch, poll_ms: 100 });
    save({
      ...saying(0),
      'abilities.d/a.ts': "import { version } from '../lib/shared.js';\nexport default () => ({ version });",
      'lib/shared.ts': 'export const version = 1;',
    });
    await version().toBe(1);
    await expect.poll(() => agent.heard.listChanged).toBe(1);
    for (const next of [2, 3]) {
      save({ 'lib/.swap': `export const version = ${next};` });
      renameSync(path('lib/.swap'), path('lib/shared.ts'));
      await version().toBe(next);
    }
    renameSync(path('abilities.d/a.yaml'), path('abilities.d/moved.yml'));
    await sleep(700);
    await version().toBe(3);
    expect(agent.heard.listChanged, 'the list itself has not changed').toBe(1);
    expect(readFileSync(path('abilities.d/abilities.gen.d.ts'), 'utf8')).toContain("'t/a'");
    rmSync(path('abilities.d/moved.yml'));
    await version().toBe('gone');
  },
);

test('ConfigMap swaps, one after another', async () => {
  const { version, save, path } = await setUp({ 'abilities.d/.keep': '' });
  for (const next of [1, 2, 3]) {
    save(saying(next, 'a', `abilities.d/..v${next}`));
    symlinkSync(`..v${next}`, path('abilities.d/..data_tmp'));
    renameSync(path('abilities.d/..data_tmp'), path('abilities.d/..data'));
    if (next === 1) for (const name of ['a.ts', 'a.yaml']) symlinkSync(`..data/${name}`, path(`abilities.d/${name}`));
    rmSync(path(`abilities.d/..v${next - 1}`), { recursive: true, force: true });
    await version().toBe(next);
  }
});

test('a broken edit keeps the last good version, says so, and holds back no other', async () => {
  const { server, version, save, skipped } = await setUp({ ...saying(1), 'abilities.d/never.yaml': 'slug: t/never' });
  const edits = [
    { 'abilities.d/a.ts': 'export default (' },
    { 'abilities.d/a.ts': "throw new Error('x'); export default 1;" },
    { 'abilities.d/a.yaml': 'slug: [oops' },
  ];
  for (const [index, edit] of edits.entries()) {
    save({ ...edit, ...saying(index, 'b') });
    await version('b').toBe(index);
    await expect.poll(skipped).toHaveLength(index + 2);
    await version().toBe(1);
  }
  expect(server.output.stderr).toContain('The last good version is kept');
  save(saying(2));
  await version().toBe(2);
});

test.each([
  ['capability', { 'abilities.d/a.yaml': manifest('a', { handler: './a.ts', capability: 'list_users', typo: 1 }) }],
  ['pii_fields', { 'abilities.d/a.yaml': manifest('a', { handler: './gone.ts', pii_fields: ['version'] }) }],
  ['pii_fields, in broken YAML', { 'abilities.d/a.yaml': 'slug: t/a\nlabel: [oops\npii_fields:\n  - version\n' }],
])('a broken edit of %s withdraws the ability until it is mended', async (_key, edit) => {
  const { version, save, skipped } = await setUp(saying(1));
  save(edit);
  await version().toBe('gone');
  await expect.poll(() => skipped().at(-1)?.reason).toContain('withdrawn');
  save(saying(2));
  await version().toBe(2);
});

test('a running call finishes on the version that it began with', async () => {
  const waiting =
    'async () => { while (!globalThis.released) await new Promise((go) => setTimeout(go, 10)); return { version: 1 }; }';
  const { agent, save, server } = await setUp(ability('a', waiting, { timeout_ms: 60_000 }));
  const first = agent.call('t/a');
  await expect
    .poll(() =>
      readFileSync(join(server.folder, '.flavor-mcp/counts', `${new Date().toISOString().slice(0, 10)}.log`), 'utf8'),
    )
    .toContain('t/a');
  save(ability('a', '() => { globalThis.released = true; return { version: 2 }; }'));
  await expect.poll(() => server.log('register').at(-1).event).toBe('reloaded');
  expect([await agent.call('t/a'), await first]).toEqual([{ version: 2 }, { version: 1 }]);
});

test(
  'calls made without pause during 200 reloads all succeed, and neither connections nor heap grow',
  { timeout: 300_000 },
  async () => {
    const padded = (version: number) =>
      ability(
        'a',
        `async (_, { db }) => ({ version: ${version}, rows: await db.raw('SELECT 1'), size: '${'x'.repeat(100_000)}${version}'.length })`,
      );
    const heap = ability('heap', '() => { gc(); gc(); return { used: process.memoryUsage().heapUsed }; }');
    const { agent, save } = await setUp({ ...padded(0), ...heap }, {}, { NODE_OPTIONS: '--expose-gc' });
    const used: number[] = [];
    for (let version = 1; version <= 200; version++) {
      save({ 'abilities.d/a.ts': padded(version)['abilities.d/a.ts']! });
      while ((await agent.call('t/a')).version !== version);
      if (version % 50 === 0) used.push((await agent.call('t/heap')).used);
    }
    // Keeping each version would add 15 MB or more.
    expect(used[3]! - used[0]!).toBeLessThan(6_000_000);
    expect((await shop.processes()).length).toBeLessThanOrEqual(2);
  },
);
