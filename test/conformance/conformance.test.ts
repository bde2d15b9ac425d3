import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ability } from '../support/abilities.js';
import { launch, project, serve, type Server } from '../support/cli.js';
import { basic } from '../support/client.js';
import { ADMIN, generateShop } from '../support/shop.js';
import { EXPECTED_FAILURES, SCENARIOS, SCHEMA_FIXTURE } from './scenarios.js';

/** The suite's name for each fixture tool, and ours. */
const NAMES = {
  test_simple_text: 't-simple-text',
  test_error_handling: 't-error-handling',
  json_schema_2020_12_tool: 't-json-schema',
};
const rename = (body: string, from: 0 | 1) =>
  Object.entries(NAMES).reduce((all, pair) => all.replaceAll(pair[from], pair[1 - from]!), body);

let server: Server, tools: string;

/** Adds the sign-in, for which the suite has no option, and maps the names. */
const proxy = createServer(async (incoming, outgoing) => {
  const body = rename(await text(incoming), 0);
  const { 'transfer-encoding': _, ...given } = JSON.parse(rename(JSON.stringify(incoming.headers), 0));
  const headers = { ...given, authorization: basic(ADMIN), 'content-length': Buffer.byteLength(body) };
  const forwarded = request(server.url, { method: incoming.method, headers }, (reply) => {
    const { 'content-length': _length, ...kept } = reply.headers;
    outgoing.writeHead(reply.statusCode!, kept).flushHeaders();
    reply
      .setEncoding('utf8')
      .on('data', (chunk) => outgoing.write(rename(chunk, 1)))
      .on('close', () => outgoing.end());
  });
  forwarded.on('error', () => outgoing.destroy()).end(body);
  outgoing.on('close', () => forwarded.destroy());
});

beforeAll(async () => {
  tools = project({ 'package.json': '{}' });
  const installed = await launch(
    'npm',
    ['install', '--no-audit', '--no-fund', '@modelcontextprotocol/conformance@0.2.0-alpha.12'],
    tools,
  ).done;
  expect(installed).toMatchObject({ code: 0 });
  const shop = await generateShop({ orders: 1 });
  server = await serve(
    project({
      'config.yaml': shop.config(),
      ...ability('simple-text', "() => ({ text: 'A simple answer.' })"),
      ...ability('error-handling', "() => { throw new AbilityError('not_found', 'It always fails.'); }"),
      ...ability('json-schema', '() => ({})', { input_schema: SCHEMA_FIXTURE }),
    }),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});
afterAll(async () => {
  proxy.close().closeAllConnections();
  await server.stop();
});

test.each(SCENARIOS)('%s %s', async (version, scenario) => {
  const results = project();
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
  const args = [
    'node_modules/.bin/conformance',
    'server',
    '--url',
    url,
    '--scenario',
    scenario,
    '--spec-version',
    version,
    '--output-dir',
    results,
  ];
  const { stdout, stderr } = await launch(process.execPath, args, tools).done;
  const [file] = readdirSync(results, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('checks.json'),
  );
  expect(file, stdout + stderr).toBeDefined();
  const checks: any[] = JSON.parse(readFileSync(join(results, file!), 'utf8'));
  const failed = checks.filter(({ status }) => status === 'FAILURE');
  expect(checks.filter(({ status }) => status === 'SUCCESS').length).toBeGreaterThan(0);
  expect(
    failed.map(({ id }) => id).toSorted(),
    JSON.stringify(failed.map(({ id, errorMessage }) => [id, errorMessage])),
  ).toEqual(Object.keys(EXPECTED_FAILURES[`${version} ${scenario}`] ?? {}).toSorted());
});
