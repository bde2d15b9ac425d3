import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { ability, object } from '../support/abilities.js';
import { cli, project, serve, stopLater, write, type Files } from '../support/cli.js';
import { connect, post } from '../support/client.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

let shop: Shop;
beforeAll(async () => void (shop = await generateShop({ orders: 1 })));

async function setUp(files: Files, env: object = {}) {
  const folder = project({ 'config.yaml': shop.config({ abilities: { builtin: false } }), ...files });
  const server = stopLater(await serve(folder, undefined, env));
  const agent = await connect(server.url, ADMIN);
  onTestFinished(() => agent.close());
  return { folder, server, agent };
}

const moduleOf = (name: string, code: string): Files => ({
  ...ability(name, '0', { handler: `./${name}.mjs` }),
  [`abilities.d/${name}.mjs`]: code,
});

test('import() and import.meta work in a handler as they do in a Node module', async () => {
  const { folder, agent } = await setUp({
    ...moduleOf(
      'a',
      `import { beside, kind } from './lib/helper.ts';
      export default async () => {
        const [os, api, own] = [await import('node:os'), await import('flavor-mcp'), await import('./lib/helper.ts')];
        const name = ['.', 'late.mjs'].join('/');
        const { default: packaged } = await import('packaged');
        return {
          eol: os.EOL, error: new api.AbilityError('not_found', 'x').code, same: own.beside === beside, beside,
          late: (await import(name)).value, packaged, file: import.meta.filename.split('/').pop(), meta: kind(),
        };
      };`,
    ),
    'abilities.d/late.mjs': 'export const value = await Promise.resolve(7);',
    'abilities.d/lib/data.txt': 'mine',
    'abilities.d/lib/helper.ts': `import { readFileSync } from 'node:fs';
      export const beside: string = readFileSync(new URL('./data.txt', import.meta.url), 'utf8');
      export const kind = (): string => typeof import.meta;`,
    'node_modules/packaged/index.js': "module.exports = require('node:path').basename(__dirname);",
  });
  expect(await agent.call('t/a')).toEqual({
    eol: '\n',
    error: 'not_found',
    same: true,
    beside: 'mine',
    late: 7,
    packaged: 'packaged',
    file: 'a.mjs',
    meta: 'object',
  });
  expect((await cli(folder, ['validate'])).code).toBe(0);
});

test("a frame in a file that uses import.meta is still that file's own line", async () => {
  const { server, agent } = await setUp(ability('a', '() => {\n\n  throw new Error(import.meta.url as string);\n}'));
  await agent.attempt('t/a');
  expect(server.log('error')[0].frames[0]).toContain(`${join(server.folder, 'abilities.d/a.ts')}:4:`);
});

test('validate says why a module cannot be a handler', async () => {
  const folder = project({
    ...moduleOf('a', "\nexport default () => ({ at: import.meta.resolve('x') });"),
    ...moduleOf('b', "export { default } from './lib/load.mjs';"),
    'abilities.d/lib/load.mjs': 'export default ({ name }) => import(name);',
    ...moduleOf('c', "const os = await import('node:os');\nexport default () => os;"),
    ...moduleOf('d', "export default () => import('./missing.js');"),
  });
  const { diagnostics } = JSON.parse((await cli(folder, ['validate', '--format', 'json'])).stdout);
  const errors = diagnostics.filter(({ rule }: any) => rule === 'handler-build');
  expect(errors.map(({ file, line, message }: any) => `${file}:${line} ${message}`)).toEqual(
    [
      /a\.mjs:2 import\.meta\.resolve/,
      /c\.mjs:1 Top-level await/,
      /d\.mjs:1 Could not resolve/,
      /load\.mjs:1 .*computed name/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('the timers of a handler stop when it is replaced, removed or fails to load, and run while it is kept', async () => {
  const ticking = (version: string, more = '') =>
    moduleOf(
      'a',
      `import timers from 'node:timers';
      import { setTimeout as sleep, setInterval as every } from 'node:timers/promises';
      const tick = () => (globalThis.ticked ??= new Set()).add('${version}');
      const again = () => { tick(); globalThis.setTimeout(again, 5); };
      again(); setInterval(tick, 5); timers.setInterval(tick, 5);
      (async () => { for (;;) { await sleep(5); tick(); } })();
      (async () => { for await (const _ of every(5)) tick(); })();
      ${more}
      export default () => ({});`,
    );
  const look =
    'async () => { globalThis.ticked = new Set(); await new Promise((go) => setTimeout(go, 100)); return { of: [...globalThis.ticked] }; }';
  const { folder, server, agent } = await setUp({ ...ticking('first'), ...ability('look', look) });
  const ticked = () => expect.poll(async () => (await agent.call('t/look')).of);
  await ticked().toEqual(['first']);
  write(folder, ticking('second'));
  await ticked().toEqual(['second']);
  write(folder, ticking('broken', 'throw new Error();'));
  await expect.poll(() => server.output.stderr).toContain('last good version is kept');
  await ticked().toEqual(['second']);
  rmSync(join(folder, 'abilities.d/a.yaml'));
  await ticked().toEqual([]);
});

test('a stray error that repeats is one line and a count, and ends nothing', async () => {
  const { server, agent } = await setUp(
    moduleOf(
      'a',
      `import { createReadStream } from 'node:fs';
      let count = 0;
      setInterval(() => { count++; throw new Error('again'); }, 1);
      setInterval(() => { throw 'no error at all'; }, 1);
      createReadStream('no such file');
      export default () => ({ count });`,
    ),
  );
  await expect.poll(async () => (await agent.call('t/a')).count).toBeGreaterThan(100);
  expect(
    server
      .log('error')
      .map((entry) => entry.code ?? entry.class)
      .toSorted(),
  ).toEqual(['ENOENT', 'Error', 'string']);
  expect((await server.stop()).code).toBe(0);
  expect(server.log('error').at(-1).count).toBeGreaterThan(50);
});

test("an uncaught exception that is no handler's is logged, and ends the process", async () => {
  const fault = "process.on('SIGUSR2', () => { throw new RangeError('secret'); });";
  const { server } = await setUp({ 'fault.cjs': fault }, { NODE_OPTIONS: '--require ./fault.cjs' });
  const { code, stderr } = await server.stop('SIGUSR2');
  expect([code, server.log('error')]).toMatchObject([1, [{ event: 'crash', class: 'RangeError' }]]);
  expect(stderr + server.logText()).not.toContain('secret');
});

test('a number too large for JSON to carry is invalid input, wherever it stands', async () => {
  const input_schema = object({ number: { type: 'number' }, text: { type: 'string' }, any: {} });
  const { server } = await setUp(ability('a', '(input) => input', { input_schema }));
  for (const given of ['{"number":1e999}', '{"text":1e999}', '{"any":[{"a":-1e999}]}']) {
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t-a","arguments":${given}}}`;
    expect(await (await post(server.url, ADMIN, body, { 'Mcp-Session-Id': 'any' })).text()).toContain('invalid_input');
  }
});
