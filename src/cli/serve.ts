import type { App } from '../app.js';
import type { Credentials } from '../auth/passwords.js';
import { DEFAULT_CONFIG_FILE, type Config } from '../config/config.js';
import { SetupError } from '../errors.js';
import { baseOf, ENDPOINT_PATH } from '../mcp/server-info.js';
import { followConfig } from './follow-config.js';
import { configOf, withAppOf } from './open-app.js';
import { note, print, untilStopped, type Flags } from './output.js';
import { runServer } from './run-server.js';

export interface ServeFlags extends Flags {
  readonly stdio?: boolean;
  readonly port?: number;
}

function credentialsFromEnvironment(): Credentials {
  const { FLAVOR_MCP_USER: login, FLAVOR_MCP_PASSWORD: password } = process.env;
  if (login && password) return { login, password };
  throw new SetupError(
    'Set FLAVOR_MCP_USER to a WordPress login, and FLAVOR_MCP_PASSWORD to its Application Password.',
  );
}

export async function run(flags: ServeFlags): Promise<number> {
  // Log rotation and service managers send this to mean "reload", which happens by itself.
  process.on('SIGHUP', () => {});
  const loaded = await configOf(flags);
  const config = { ...loaded, server: { ...loaded.server, port: flags.port ?? loaded.server.port } };
  const isWhole = config.hasShops && flags.shop === undefined;
  const credentials = flags.stdio && !isWhole ? credentialsFromEnvironment() : undefined;
  const via = flags.stdio ? 'stdio' : 'http';
  const echo = config.audit.stdout && !flags.stdio ? (lines: string) => void process.stdout.write(lines) : undefined;
  const file = flags.config ?? DEFAULT_CONFIG_FILE;
  const serve = (app: App): Promise<number> =>
    runServer(app, {
      via,
      credentials,
      stopped: untilStopped(['SIGINT', 'SIGTERM']),
      onListening: (origin) => showAddresses(config, origin),
      alongside: isWhole ? () => followConfig(app, file, () => configOf(flags)) : undefined,
    });
  return withAppOf(config, serve, echo);
}

function showAddresses({ shops, hasShops, hub }: Config, origin: string): void {
  if (hasShops && shops.some(({ name }) => name === hub?.shop)) print(origin + ENDPOINT_PATH);
  for (const { name } of shops) print(origin + baseOf(name) + ENDPOINT_PATH);
  note(hasShops ? `A shop's console is at ${origin}${baseOf('NAME')}/console` : `The console is at ${origin}/console`);
}
