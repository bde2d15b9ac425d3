// Several shops in one config.
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { ENV, MAIN } from './cli.js';
import { connectOver, type Account } from './client.js';
import { DPO } from './shop.js';

export const entryOf = ({ url }: { url: string }, more: object = {}, { login, password }: Account = DPO) => ({
  database: { url },
  sign_in: { user: login, password },
  ...more,
});

export const endpointOf = ({ origin }: { origin: string }, name: string) =>
  `${origin}/shops/${name}/wp-json/flavor/mcp`;

export async function overStdio(cwd: string, command = process.execPath, args = [MAIN, 'serve', '--stdio'], env = {}) {
  const agent = await connectOver(
    new StdioClientTransport({ command, args, cwd, env: { ...ENV, ...env }, stderr: 'ignore' }),
  );
  onTestFinished(agent.close);
  return agent;
}

/** Each shop of a hub's answer, with `answered` or the code of its error. */
export const outcomesOf = ({ shops }: any) =>
  shops.map(({ shop, error }: any) => `${shop} ${error?.code ?? 'answered'}`);
