import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ability } from '../support/abilities.js';
import { cli, launch, MAIN, project } from '../support/cli.js';
import { generateShop } from '../support/shop.js';

test.each([MAIN, 'scripts/setup.js', 'scripts/build.js'])('%s prints one line on an older Node', async (script) => {
  const preload = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '24.1.0' })`;
  expect(await launch(process.execPath, ['--import', preload, resolve(script)], project()).done).toEqual({
    code: 1,
    stdout: '',
    stderr: 'flavor-mcp requires Node 26 or later, and this is Node 24.1.0.\n',
  });
});

test("a handler that uses Node 26's features type-checks and runs", async () => {
  const handler = `() => {
    const events: string[] = [];
    {
      using _resource = { [Symbol.dispose]: () => void events.push('disposed') };
    }
    return {
      events,
      groups: Object.groupBy([1, 2, 3], (value) => (value % 2 === 1 ? 'odd' : 'even')),
      day: Temporal.PlainDate.from('2024-02-28').add({ days: 1 }).toString(),
      count: new Map<string, number>().getOrInsert('a', 1),
    };
  }`;
  const shop = await generateShop({ orders: 1 });
  const directory = project({ 'config.yaml': shop.config(), ...ability('modern', handler) });
  expect(await cli(directory, ['validate'])).toMatchObject({ code: 0 });
  expect(JSON.parse((await cli(directory, ['call', 't/modern', '--user', 'admin'])).stdout)).toEqual({
    events: ['disposed'],
    groups: { odd: [1, 3], even: [2] },
    day: '2024-02-29',
    count: 1,
  });
});
