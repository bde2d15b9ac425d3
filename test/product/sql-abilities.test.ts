import { afterAll, beforeAll, expect, test } from 'vitest';
import { object, sqlAbility } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

const [integer, text] = [{ type: 'integer' }, { type: 'string' }];
const inputs = (properties: object) => ({ input_schema: object(properties) });
let shop: Shop, server: Server, agent: Agent;

beforeAll(async () => {
  shop = await generateShop();
  const folder = project({
    'config.yaml': shop.config(),
    ...sqlAbility(
      'terms',
      'SELECT term_id AS id FROM {{terms}} WHERE (:ids IS NULL OR term_id IN (:ids)) ORDER BY term_id DESC; -- newest',
      { id: integer },
      { max_rows: 3, ...inputs({ ids: { type: 'array', items: integer } }) },
    ),
    ...sqlAbility(
      'paged',
      'SELECT term_id AS id FROM {{terms}} ORDER BY 1 LIMIT :size OFFSET :skip',
      { id: integer },
      { max_rows: 3, ...inputs({ size: integer, skip: integer }) },
    ),
    ...sqlAbility(
      'text',
      "SELECT :word AS word, 'what? :word {{x}}' AS kept",
      { word: text, kept: text },
      inputs({ word: text }),
    ),
    ...sqlAbility(
      'days',
      'SELECT :date_from_utc AS first, :date_to_utc AS last',
      { first: text, last: { type: ['string', 'null'] } },
      inputs({ date_from: text, date_to: text }),
    ),
    ...sqlAbility(
      'typed',
      `SELECT SUM(2) AS n, 7 AS s, 1 AS yes, CAST(10.5 AS DECIMAL(26,8)) AS money, 9007199254740993 AS big, TIMESTAMP '2026-07-01 09:00:00' AS at, '[1]' AS list, 1 AS dropped`,
      {
        n: integer,
        s: text,
        yes: { type: 'boolean' },
        money: text,
        big: text,
        at: { type: 'string', format: 'date-time' },
        list: { type: 'array' },
      },
    ),
  });
  server = await serve(folder);
  agent = await connect(server.url, ADMIN);
});
afterAll(() => agent.close().then(() => server.stop()));

const ids = async (name: string, input: object) => {
  const { rows, has_more: more } = await agent.call(name, input);
  return [rows.map(({ id }: any) => id), more];
};

test('a list expands, is NULL when empty or absent, and max_rows keeps the order', async () => {
  expect(await ids('t/terms', { ids: [10, 12] })).toEqual([[12, 10], false]);
  for (const input of [{ ids: [] }, {}]) expect(await ids('t/terms', input)).toEqual([[60, 52, 51], true]);
});

test("the statement's own LIMIT holds, up to max_rows", async () => {
  expect(await ids('t/paged', { size: 2, skip: 1 })).toEqual([[4, 10], false]);
  expect(await ids('t/paged', { size: 50 })).toEqual([[2, 4, 10], true]);
});

test.each(["'; DROP TABLE wp_terms; --", '\\', '? :word {{users}} @x 🍕'])('the input %s stays text', async (word) => {
  expect((await agent.call('t/text', { word })).rows).toEqual([{ word, kept: 'what? :word {{x}}' }]);
});

test("days are the site's", async () => {
  expect((await agent.call('t/days', { date_from: '2026-03-29', date_to: '2026-03-29' })).rows).toEqual([
    { first: '2026-03-28 22:00:00', last: '2026-03-29 21:00:00' },
  ]);
  expect((await agent.call('t/days', { date_from: '2026-01-01' })).rows[0].last).toBeNull();
  expect((await agent.attempt('t/days', { date_from: '2026-02-30' })).code).toBe('invalid_input');
});

test("values take the schema's types", async () => {
  expect((await agent.call('t/typed')).rows).toEqual([
    { n: 2, s: '7', yes: true, money: '10.50', big: '9007199254740993', at: '2026-07-01T12:00:00+03:00', list: [1] },
  ]);
});

test('validate --db finds what only the database knows', async () => {
  const folder = project({
    'config.yaml': shop.config(),
    ...sqlAbility('a', 'SELECT totl FROM {{terms}}', { totl: text }),
    ...sqlAbility('b', 'SELECT slug FROM {{terms}}', { slug: text, title: text }),
    ...sqlAbility(
      'c',
      'SELECT slug FROM {{terms}} LIMIT :n',
      { slug: text },
      inputs({ n: { ...integer, description: 'N.' } }),
    ),
  });
  expect((await cli(folder, ['validate'])).code).toBe(0);
  const { diagnostics } = JSON.parse((await cli(folder, ['validate', '--db', '--format', 'json'])).stdout);
  expect(diagnostics.filter(({ severity }: any) => severity === 'error')).toMatchObject([
    { rule: 'sql-database', file: 'abilities.d/a.yaml', column: 13 },
    { rule: 'sql-columns', file: 'abilities.d/b.yaml' },
  ]);
});
