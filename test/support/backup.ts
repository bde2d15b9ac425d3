import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { project, serve, stopLater } from './cli.js';
import { connect, type Agent } from './client.js';

/** By the tool of the server that the tests run on: MySQL's own mysqldump, or mariadb-dump. */
export function dumpOf({ socket }: { socket: string }, ...args: string[]) {
  const mysqld = process.env.FLAVOR_MYSQLD;
  const tool = mysqld ? join(dirname(mysqld), 'mysqldump') : 'mariadb-dump';
  return execFileSync(tool, ['--no-defaults', '-uroot', '-S', socket, ...args], { maxBuffer: Infinity });
}

/** `demo --dump`, with a client for each header that it prints. */
export async function serveDump(file: string, flags: string[] = [], env: object = {}) {
  const demo = stopLater(await serve(project(), ['demo', '--dump', file, '--port', '0', ...flags], env));
  await expect.poll(() => demo.output.stdout).toContain('Ctrl-C');
  const agents = [...demo.output.stdout.matchAll(/^Authorization: Basic (\S+)/gm)].map(async ([, encoded]) => {
    const [login, password] = atob(encoded!).split(':') as [string, string];
    const agent = await connect(demo.url, { login, password });
    onTestFinished(agent.close);
    return agent;
  });
  const [masked, unmasked] = (await Promise.all(agents)) as [Agent, Agent];
  return { demo, masked, unmasked };
}

const DAYS = { date_from: '2020-01-01', date_to: '2029-12-31' };
const QUESTIONS: Record<string, object> = {
  'orders-query': { per_page: 100 },
  'customers-query': { per_page: 100 },
  'products-query': { per_page: 100 },
  'refunds-query': {},
  'coupons-query': {},
  'reviews-query': {},
  'invoices-query': {},
  'content-query': {},
  'sales-report': { ...DAYS, group_by: 'product' },
  'profit-report': DAYS,
};

/** A backup is served with explore, so a server that it is compared with needs that too. */
export const WITH_EXPLORE = { 'abilities.d/explore.yaml': readFileSync('assets/templates/explore.yaml', 'utf8') };

/** Answers that do not depend on which day it is. A guest's key is made with each server's own secret. */
export async function answersOf(agent: Agent) {
  const tools = await agent.tools();
  const asked = Object.entries(QUESTIONS).filter(([name]) => tools.includes(`flavor-${name}`));
  const answers = await Promise.all(asked.map(async ([name, input]) => [name, await agent.call(name, input)]));
  const text = JSON.stringify({ tools, ...Object.fromEntries(answers) });
  return JSON.parse(text, (_key, value) => (/^guest:[\da-f]+$/.test(value) ? 'a guest' : value));
}
