import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DEFAULT_CONFIG_FILE, type Settings } from '../config/config.js';
import { plainLines, shellWord } from '../diagnostics/terminal.js';
import { baseOf, ENDPOINT_PATH } from '../mcp/server-info.js';
import { HOSTED, RECIPES, type Launch } from './clients.js';
import { chooseShop, optionalSettings } from './folders.js';
import { note, print, UsageError, type Flags } from './output.js';

const PLACEHOLDER = 'BASE64_OF_LOGIN_AND_PASSWORD';

interface ConnectFlags extends Flags {
  readonly user?: string;
  readonly url?: string;
  readonly name?: string;
  readonly stdio?: boolean;
}

export async function run(client: string, flags: ConnectFlags): Promise<number> {
  const { stdio, user: login = process.env.FLAVOR_MCP_USER } = flags;
  const recipe = RECIPES[client];
  if (flags.url !== undefined && !URL.canParse(flags.url))
    throw new UsageError('--url must be a whole address, such as https://shop.example/wp-json/flavor/mcp.');
  if (flags.name !== undefined && !/^[\w-]{1,64}$/.test(flags.name))
    throw new UsageError(
      '--name takes up to 64 letters, digits, - and _, since clients put it into the names of tools.',
    );
  if (stdio && !recipe) throw new UsageError(`${client} calls from the cloud, so it cannot use --stdio.`);

  const config = stdio ? (flags.config ?? DEFAULT_CONFIG_FILE) : flags.config;
  const settings = optionalSettings({ config }, 'server', 'oauth');
  const isHub =
    settings?.shops !== undefined && flags.shop === undefined && Boolean(stdio ?? settings.hub ?? flags.url);
  const shop =
    isHub || !(settings?.shops ?? flags.shop) ? undefined : chooseShop(settings?.shops ?? [], flags.shop).name;
  const name = flags.name ?? shop ?? 'flavor';
  const url = flags.url ?? endpointOf(settings, shop);
  if (!recipe) {
    print(plainLines(hostedSteps(client, url, settings?.oauth.enabled === true)));
    return 0;
  }

  const password = process.env.FLAVOR_MCP_PASSWORD;
  const secret = login && password ? Buffer.from(`${login}:${password}`).toString('base64') : PLACEHOLDER;
  const account = { FLAVOR_MCP_USER: login ?? 'LOGIN', FLAVOR_MCP_PASSWORD: password ?? 'APPLICATION_PASSWORD' };
  const needsAccount = !(stdio && isHub);
  note(recipe.where);
  print(
    plainLines(
      stdio
        ? recipe.overStdio(name, launchOf(config ?? '', shop, needsAccount ? account : {}))
        : recipe.overHttp(name, url, `Basic ${secret}`),
    ),
  );
  if (stdio)
    note('If the config uses a ${VARIABLE}, add it to "env": a client passes on little of its own environment.');
  if (secret === PLACEHOLDER && needsAccount) {
    const again = [...process.argv.slice(2), ...(flags.user === undefined ? ['--user', 'LOGIN'] : [])].map(shellWord);
    note(
      `To fill in ${stdio ? 'the account' : PLACEHOLDER}, run this again as:\n  FLAVOR_MCP_PASSWORD='the Application Password' flavor-mcp ${again.join(' ')}`,
    );
  }
  return 0;
}

function endpointOf(settings: Settings | undefined, shop: string | undefined): string {
  const { public_url: publicUrl, host = '127.0.0.1', port = 8787 } = settings?.server ?? {};
  const local = `http://${['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host}:${port}`;
  return new URL(baseOf(shop) + ENDPOINT_PATH, publicUrl ?? local).href;
}

/** Every path is whole, since a desktop client has neither our folder nor the shell's PATH. */
function launchOf(config: string, shop: string | undefined, env: Launch['env']): Launch {
  const main = fileURLToPath(new URL('../cli/main.js', import.meta.url));
  const args = [main, 'serve', '--stdio', '--config', resolve(config), ...(shop === undefined ? [] : ['--shop', shop])];
  return { command: process.execPath, args, env };
}

function hostedSteps(client: string, url: string, hasOAuth: boolean): string {
  const isReady = hasOAuth && url.startsWith('https:');
  const steps = [
    ...(isReady
      ? []
      : [
          'This client calls from the cloud and signs in by OAuth. Set "oauth.enabled: true" and an https: "server.public_url" in the config, and restart.',
        ]),
    HOSTED[client],
    `Give it this URL, and no client id or secret: ${url}`,
    'Connect. Check the name and address on the consent page, then log in to WordPress and approve.',
    'To end the access, revoke that Application Password in wp-admin, under Users, Profile.',
  ];
  return steps.map((step, index) => `${index + 1}. ${step}`).join('\n');
}
