import { mkdirSync, renameSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ability, object, SLOW_QUERY, slowAbility } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, rawCall, type Agent } from '../support/client.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const SECRET = 'very.private@example.com';
const person = object({
  id: { type: 'integer' },
  email: { type: ['string', 'null'], format: 'email' },
  address: object({ line: { type: 'string' } }),
});
const echoed = object({
  count: { type: 'integer', default: 3 },
  word: { type: 'string' },
  size: { enum: ['small', 'large'] },
  flag: { type: 'boolean' },
  nested: object({ depth: { type: 'integer' } }),
});

let shop: Shop, server: Server, masked: Agent, unmasked: Agent;
const lastCall = () => server.log('execute').at(-1);
const running = async () => (await shop.processes()).filter(({ info }) => info?.includes('wp_postmeta e'));

beforeAll(async () => {
  shop = await generateShop();
  // This account may write, so that only the product stands in the way.
  await shop.sql("CREATE USER IF NOT EXISTS writer IDENTIFIED BY 'w'; GRANT ALL ON ??.* TO writer", [shop.database]);
  const folder = project({
    'config.yaml': shop.config({ limits: { max_result_bytes: 20_000 } }),
    'writer.yaml': shop.config({ database: { url: `mysql://writer:w@127.0.0.1:${shop.port}/${shop.database}` } }),
    ...ability(
      'people',
      `() => ({ cost: 5, teams: [{ lead: { id: 1, email: '${SECRET}', address: { line: 'x' }, hash: 'h' } }, { lead: { id: 2, email: null } }], open: { a: [{ email: 7 }] } })`,
      {
        pii_fields: ['email', 'address'],
        output_schema: object(
          { teams: { type: 'array', items: object({ lead: { $ref: '#/$defs/person' } }) }, open: { type: 'object' } },
          { $defs: { person } },
        ),
      },
    ),
    ...ability('echo', '(input) => input', { input_schema: echoed }),
    ...ability(
      'plain',
      `() => ({ at: new Date(0), big: 2n ** 60n, map: new Map([['a', 1]]), gone: undefined, bytes: Buffer.from('é') })`,
    ),
    ...ability('limited', '() => ({ ok: true })', { rate_limit: { per_day: 7 } }),
    ...ability('brief', '() => ({ ok: true })', { rate_limit: { per_minute: 1 } }),
    ...ability('special', '() => ({})', { capability: 'launch_rockets' }),
    ...ability('missing', `() => { throw new AbilityError('not_found', 'No such thing.'); }`),
    ...ability('crash', `() => { throw new TypeError('${SECRET}\\n    at ${SECRET} (x:1:1)'); }`),
    ...ability('bad-sql', `async (_, { db }) => ({ rows: await db('wp_users').where('nope', '${SECRET}') })`),
    ...ability('wrong', `() => ({ id: '${SECRET}' })`, { output_schema: object({ id: { type: 'integer' } }) }),
    ...ability('huge', `() => ({ text: 'x'.repeat(30000) })`),
    ...ability(
      'stray',
      `() => { void Promise.reject(new Error('${SECRET}')); setTimeout(() => { throw new Error('later'); }); return {}; }`,
    ),
    ...ability('raw', 'async ({ sql }, { db }) => ({ rows: (await db.raw(sql))[0] })', {
      input_schema: object({ sql: { type: 'string' } }),
    }),
    ...ability(
      'context',
      `async (_, c) => ({ site: c.site, caller: c.caller, users: c.table('users'), plugins: await c.option('active_plugins'), none: await c.option('none'), data: c.unserialize('a:1:{s:2:"é";a:1:{i:0;b:1;}}'), day: c.dayRange('2026-10-25', '2026-10-25') })`,
    ),
    ...slowAbility('slow', { timeout_ms: 400 }),
    // Its query starts late, so the call's limit comes before the database's own.
    ...ability(
      'late',
      `async (_, { db }) => { await new Promise((go) => setTimeout(go, 500)); return db.raw('${SLOW_QUERY}'); }`,
      { timeout_ms: 1000 },
    ),
    ...slowAbility('patient', { timeout_ms: 100_000 }),
  });
  server = await serve(folder);
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
});
afterAll(async () => {
  await Promise.all([masked.close(), unmasked.close()]);
  const { stdout, stderr } = await server.stop();
  expect(stdout + stderr + server.logText()).not.toMatch(new RegExp(`${SECRET}|${ADMIN.password}|s3cret`));
});

describe('curating and masking', () => {
  test('personal keys are masked at any depth and of any type, and undeclared keys are dropped', async () => {
    expect(await masked.call('t/people')).toEqual({
      teams: [
        { lead: { id: 1, email: '[redacted]', address: '[redacted]' } },
        { lead: { id: 2, email: '[redacted]' } },
      ],
      open: { a: [{ email: '[redacted]' }] },
    });
    expect(server.log('pii_unmask')).toEqual([]);
  });

  test('an unmasked result is logged as one', async () => {
    expect((await unmasked.call('t/people')).teams[0].lead).toEqual({ id: 1, email: SECRET, address: { line: 'x' } });
    expect(server.log('pii_unmask')).toMatchObject([
      { level: 'warn', user_id: 2, slug: 't/people', request_id: lastCall().request_id },
    ]);
  });

  test('the result becomes plain JSON, and its text is the same', async () => {
    const { structuredContent, content }: any = await masked.client.callTool({ name: 't-plain' });
    expect(structuredContent).toEqual({
      at: '1970-01-01T00:00:00.000Z',
      big: '1152921504606846976',
      map: { a: 1 },
      bytes: 'é',
    });
    expect(content).toEqual([{ type: 'text', text: JSON.stringify(structuredContent) }]);
  });

  test('a result past the size limit tells the caller what to do', async () => {
    expect(await unmasked.attempt('t/huge')).toMatchObject({
      code: 'internal_error',
      message: `The result is too large: ask for fewer rows. The request id is ${lastCall().request_id}.`,
    });
  });

  test.each(['wrong', 'crash', 'bad-sql'])('%s shows the caller only a request id', async (name) => {
    const error = await unmasked.attempt(`t/${name}`);
    const { request_id: id } = lastCall();
    expect(error).toEqual({
      code: 'internal_error',
      status: 500,
      message: `Internal error. The request id is ${id}.`,
      request_id: id,
    });
    expect(server.log('error').at(-1).request_id).toBe(id);
  });

  test("the error log has the driver's code and the handler's own line, and `call` prints the message", async () => {
    await masked.attempt('t/bad-sql');
    expect(server.log('error').at(-1)).toMatchObject({
      code: 'ER_BAD_FIELD_ERROR',
      frames: expect.arrayContaining([expect.stringContaining('bad-sql.ts:2:')]),
    });
    expect(await cli(server.folder, ['call', 't/bad-sql', '--user', 'admin'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Unknown column 'nope'"),
    });
  });
});

describe('input', () => {
  test('defaults are filled in, and the slips of a model forgiven', async () => {
    expect(await masked.call('t/echo', { count: null, word: 12, flag: 'true', nested: { depth: '2' } })).toEqual({
      count: 3,
      word: '12',
      flag: true,
      nested: { depth: 2 },
    });
  });

  test.each([
    [{ cuont: 1 }, 'Did you mean "count"'],
    [{ nested: { dept: 1 } }, 'Did you mean "nested.depth"'],
    [{ size: SECRET }, 'size must be one of: small, large'],
    [{ count: false }, 'count must be of type integer'],
    [{ count: 'many' }, 'count must be of type integer'],
  ])('%j is refused', async (input, message) => {
    expect(await masked.attempt('t/echo', input)).toMatchObject({
      code: 'invalid_input',
      status: 400,
      message: expect.stringContaining(message),
    });
    expect(lastCall()).toMatchObject({ outcome: 'invalid_input', slug: 't/echo', via: 'http', user_id: 1 });
  });
});

describe('gate and limits', () => {
  test('an ability that is not offered cannot be called', async () => {
    expect(await masked.tools()).not.toContain('t-special');
    expect(await masked.attempt('t/special')).toMatchObject({ code: 'forbidden', status: 403 });
    await expect(masked.client.callTool({ name: SECRET })).rejects.toMatchObject({ code: -32602 });
    expect(server.log('execute').slice(-2)).toMatchObject([{ outcome: 'denied' }, { outcome: 'denied', slug: null }]);
  });

  test('40 calls at once against a limit of 7 let exactly 7 through, and all are audited', async () => {
    const answers = await Promise.all(Array.from({ length: 40 }, () => masked.attempt('t/limited')));
    expect(answers.filter(({ ok }) => ok)).toHaveLength(7);
    expect(answers.filter(({ code, retry_after: wait }) => code === 'rate_limited' && wait > 0)).toHaveLength(33);
    expect(server.log('execute').filter(({ slug }) => slug === 't/limited')).toHaveLength(40);
    expect(await unmasked.call('t/limited')).toEqual({ ok: true });
    expect(JSON.parse((await cli(server.folder, ['call', 't/limited', '--user', 'admin'])).stdout).code).toBe(
      'rate_limited',
    );
  });

  test('the limit of a minute ends with that minute', async () => {
    const answers = await Promise.all([1, 2, 3].map(() => masked.attempt('t/brief')));
    expect(answers.find(({ code }) => code === 'rate_limited').retry_after).toBeLessThanOrEqual(60);
  });
});

describe('running', () => {
  test('an AbilityError reaches the agent', async () => {
    expect(await masked.attempt('t/missing')).toEqual({ code: 'not_found', status: 404, message: 'No such thing.' });
  });

  test('the context', async () => {
    expect(await masked.call('t/context')).toMatchObject({
      site: { name: 'Olive & Thyme', url: 'https://shop.example', timezone: 'Europe/Athens', currency: 'EUR' },
      caller: { id: 1, seesPii: false },
      users: 'wp_users',
      plugins: expect.arrayContaining(['woocommerce/woocommerce.php']),
      none: null,
      data: { é: [true] },
      day: { start: '2026-10-24 21:00:00', end: '2026-10-25 22:00:00' },
    });
  });

  test('nothing but a plain read runs, even on an account that may write', async () => {
    const writer = await serve(server.folder, ['serve', '--config', 'writer.yaml', '--port', '0']);
    const agent = await connect(writer.url, ADMIN);
    await shop.sql('CREATE FUNCTION wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM wp_terms; RETURN 1; END');
    const before = await shop.sql('SELECT * FROM wp_terms');
    const refused = [
      'DELETE FROM wp_terms',
      'SET SESSION TRANSACTION READ WRITE',
      'SELECT 1; DELETE FROM wp_terms',
      'WITH x AS (SELECT 1) DELETE FROM wp_terms',
      'SELECT wipe()',
      'SELECT 1.0INTO @x',
      'SELECT @x := 1',
      'SELECT `sleep`/**/(0)',
      "SELECT GET_LOCK('a', 0)",
      "SELECT LOAD_FILE('none')",
      'SELECT BENCHMARK(1, 1)',
      'SELECT 1 FROM wp_terms LOCK IN SHARE MODE',
      'SELECT 1 /*!50000 + 1 */',
      'SELECT /*+ MAX_EXECUTION_TIME(0) */ 1',
      'SELECT 1--@x',
    ];
    for (const sql of refused) expect((await agent.attempt('t/raw', { sql })).code, sql).toBe('internal_error');
    expect(await shop.sql('SELECT * FROM wp_terms')).toEqual(before);
    const harmless = "SELECT REPLACE('into @x; sleep(1) \\' ?', 'x', 'y') AS `set` -- update\n;";
    expect(await agent.call('t/raw', { sql: harmless })).toEqual({ rows: [{ set: "into @y; sleep(1) ' ?" }] });
    await agent.close();
    await writer.stop();
  });

  test('a query that timed out is gone from the server', async () => {
    expect(await masked.attempt('t/slow')).toMatchObject({
      code: 'timeout',
      status: 504,
      message: expect.stringContaining('Narrow it'),
    });
    await expect.poll(running).toEqual([]);
  });

  test('the process can end while a query is being stopped', async () => {
    const { code, stdout, stderr } = await cli(server.folder, ['call', 't/late', '--user', 'admin']);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('did not finish within 1000 ms')]);
    await expect.poll(running).toEqual([]);
  });

  test('slow calls leave sign-in working, and stop when their callers leave', async () => {
    const leave = new AbortController();
    const calls = Array.from({ length: 6 }, () =>
      rawCall(server.url, ADMIN, 't-patient', {}, leave.signal).catch(() => {}),
    );
    await expect.poll(running).toHaveLength(4);
    expect(await rawCall(server.url, { login: 'ADMIN', password: ADMIN.password }, 't-echo')).toEqual({ count: 3 });
    leave.abort();
    await Promise.all(calls);
    await expect.poll(running).toEqual([]);
    expect(lastCall()).toMatchObject({ slug: 't/patient', code: 'cancelled' });
  });

  test("a handler's stray errors do not take the server down", async () => {
    await masked.call('t/stray');
    await expect.poll(() => server.log('error').filter(({ event }) => event === 'stray')).toHaveLength(2);
    expect(await masked.call('t/echo')).toEqual({ count: 3 });
  });

  test('with an unwritable log, no data goes out', async () => {
    const log = join(server.folder, '.flavor-mcp/audit.jsonl');
    renameSync(log, `${log}.away`);
    mkdirSync(log);
    expect(await unmasked.attempt('t/people')).toMatchObject({ code: 'internal_error' });
    rmdirSync(log);
    renameSync(`${log}.away`, log);
    expect(await masked.call('t/echo')).toEqual({ count: 3 });
  });
});
