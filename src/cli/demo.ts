import type { Credentials } from '../auth/passwords.js';
import { ENDPOINT_PATH } from '../mcp/server-info.js';
import { withAppOf } from './open-app.js';
import { note, print, untilStopped } from './output.js';
import { withPrivateShop } from './private-shop.js';
import { runServer } from './run-server.js';
import type { ServeFlags } from './serve.js';

const headerOf = ({ login, password }: Credentials): string =>
  `Authorization: Basic ${Buffer.from(`${login}:${password}`).toString('base64')}`;

export async function run(flags: ServeFlags): Promise<number> {
  const { stdio, dump } = flags;
  const stopped = untilStopped();
  if (dump === undefined) note('Starting a private database server and generating a shop…');
  return withPrivateShop(flags, stopped, ({ config, masked, unmasked }) => {
    const onListening = (origin: string): void =>
      print(`
MCP endpoint  ${origin}${ENDPOINT_PATH}
Console       ${origin}/console

Masked: login ${masked.login}, Application Password ${masked.password}
${headerOf(masked)}

Sees personal data and cost: login ${unmasked.login}, Application Password ${unmasked.password}
${headerOf(unmasked)}

Abilities saved in ./abilities.d go live at once. Ctrl-C stops the demo and removes its database.`);
    const onStdio = process.env.FLAVOR_MCP_USER === unmasked.login ? unmasked : masked;
    return withAppOf(config, (app) =>
      runServer(app, { via: stdio ? 'stdio' : 'http', credentials: stdio ? onStdio : undefined, stopped, onListening }),
    );
  });
}
