import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { stringify } from 'yaml';
import { DEFAULT_CONFIG_FILE, configFrom } from '../config/config.js';
import { parseDatabaseUrl, removeUrlPassword } from '../config/connection.js';
import { THIS_HOST } from '../config/machine.js';
import { readWpConfig } from '../config/wp-config.js';
import { plainLines, shellWord } from '../diagnostics/terminal.js';
import { messageOf, SetupError, UnavailableError } from '../errors.js';
import { reach } from '../hosting/reach.js';
import { findManifests, hasExplore, textOf, USUAL_EXPLORE } from '../manifest/discover.js';
import { writeFileAtomically } from '../state/atomic-write.js';
import { ensureStateDirectory } from '../state/state-directory.js';
import { prefixesAmong } from '../wordpress/prefixes.js';
import { AI_ACCESS_OPTION, readSite, type Site } from '../wordpress/site.js';
import { sql } from '../wordpress/sql.js';
import { print, UsageError, type Flags } from './output.js';

interface InitFlags extends Flags {
  readonly wpConfig?: string;
  readonly wpCli?: boolean;
  readonly url?: string;
  readonly ssh?: string;
  readonly keyFile?: string;
  readonly knownHosts?: string;
  readonly tablePrefix?: string;
}

/** What goes under `database`. */
interface Keys {
  readonly ssh?: object;
  readonly url?: string;
  readonly password_file?: string;
  readonly wp_config?: string;
  readonly wp_cli?: boolean;
  readonly table_prefix?: string;
}

/** The site, or a sentence on why it cannot be read. */
interface Found {
  readonly keys: Keys;
  readonly site: Site | string;
}

/** A config that points at wp-config.php copies no password, since that file is read at each start. */
export async function run(flags: InitFlags): Promise<number> {
  const file = flags.config ?? DEFAULT_CONFIG_FILE;
  const given = keysOf(flags, dirname(file));
  if (existsSync(file))
    throw new SetupError(
      `${file} already exists, and init never overwrites: remove it, or name another with --config.`,
    );
  if (flags.wpConfig !== undefined && (flags.url ?? flags.ssh) === undefined) await checkWpConfig(flags.wpConfig);

  const { keys, site } = await findSite(given, dirname(file));
  const hasSwitch = typeof site !== 'string' && site.options.has(AI_ACCESS_OPTION);
  const isNetwork = typeof site !== 'string' && site.network !== undefined;
  const passwordKeys = await storePassword(keys, file);
  const config = {
    database: { ...keys, ...passwordKeys, ...(isNetwork && { blog_id: 1 }) },
    ai_access: hasSwitch || typeof site === 'string' ? 'site' : true,
  };
  const example = fileURLToPath(new URL('../../config.example.yaml', import.meta.url));
  const schema = pathToFileURL(resolve(example, '../schemas/config.schema.json')).href;
  writeFileAtomically(
    file,
    `# yaml-language-server: $schema=${schema}\n# Every key is shown in ${example}\n${stringify(config, { lineWidth: 0 })}`,
  );
  const explore = writeExplore(join(dirname(file), 'abilities.d'));

  const lines = [
    `Wrote ${file}. It holds no password${flags.url === undefined ? `: ${flags.wpCli ? 'WP-CLI is asked' : 'wp-config.php is read'} at each start` : ''}.`,
    passwordKeys.password_file &&
      `The password is in ${join(dirname(file), passwordKeys.password_file)}. Git ignores that file, and only you can read it.`,
    explore &&
      `Wrote ${explore}, which lets agents question every relation, with personal data masked. Narrow or delete it if you want less.`,
    typeof site === 'string' &&
      `${site}\nSo the site's AI switch could not be read. On a site without Flavor, change "ai_access" to true.`,
    hasSwitch && `AI access follows the site's own switch, ${AI_ACCESS_OPTION}.`,
    config.ai_access === true && `The site has no option ${AI_ACCESS_OPTION}, so the config says "ai_access: true".`,
    isNetwork && 'This is a multisite network: set "database.blog_id" to the site that you want to serve.',
    `\nNext: flavor-mcp doctor${flags.config ? ` --config ${shellWord(file)}` : ''}`,
  ];
  print(plainLines(lines.filter(Boolean).join('\n')));
  return 0;
}

/** Moves a literal password from `url` to a file under `state_dir`, and returns the keys that replace `url`. */
async function storePassword({ url = '' }: Keys, configFile: string): Promise<Keys> {
  if (/^(\$\{\w+\})?$/.test(parseDatabaseUrl(url)?.password ?? '')) return {};
  const directory = dirname(configFile);
  // The config expands any ${VARIABLE} that is a part of the password.
  const { shops, state_dir: stateDirectory } = await configFrom({ database: { url } }, directory);
  const { password = '' } = (await shops[0]?.source.resolve()) ?? {};
  const passwordFile = join(stateDirectory, 'secrets', `${basename(configFile)}.password`);
  ensureStateDirectory(stateDirectory);
  writeFileAtomically(passwordFile, `${password}\n`, 0o600);
  return { url: removeUrlPassword(url), password_file: relative(directory, passwordFile) };
}

/** It gives the file's name, unless the folder has an `explore` already. */
function writeExplore(folder: string): string | undefined {
  const file = join(folder, 'explore.yaml');
  if (existsSync(file) || findManifests([folder]).some((location) => hasExplore(textOf(location.file) ?? '')))
    return undefined;
  writeFileAtomically(file, readFileSync(USUAL_EXPLORE.file, 'utf8'));
  return file;
}

/** Paths of this machine are written from the config's folder. */
function keysOf({ wpConfig, wpCli, url, ssh, keyFile, knownHosts, tablePrefix }: InitFlags, folder: string): Keys {
  if (ssh === undefined && wpCli) throw new UsageError('--wp-cli goes with --ssh.');
  if (wpConfig === undefined && url === undefined && !wpCli)
    throw new UsageError(
      'Name the site with --wp-config FILE, or its database with --url URL. With --ssh, --wp-cli does too.',
    );
  if (ssh === undefined && (keyFile ?? knownHosts) !== undefined)
    throw new UsageError('--key-file and --known-hosts go with --ssh.');
  if (url !== undefined && !url.startsWith('${') && !parseDatabaseUrl(url))
    throw new UsageError('--url must look like mysql://user:password@host:3306/database, with no query.');
  const here = (path: string | undefined): string | undefined =>
    path === undefined || isAbsolute(path) ? path : relative(folder, path);
  return {
    ssh:
      ssh === undefined
        ? undefined
        : { ...parseDestination(ssh), key_file: here(keyFile), known_hosts: here(knownHosts) },
    url,
    wp_config: ssh === undefined ? here(wpConfig) : wpConfig,
    wp_cli: wpCli,
    table_prefix: tablePrefix,
  };
}

/** The config's own rules then judge each part. */
function parseDestination(text: string): object {
  const [, user, place = ''] = /^(?:ssh:\/\/)?(?:(.*)@)?(.*)$/s.exec(text) ?? [];
  const [, host = place, port] = /^\[(.*)\](?::(\d+))?$/.exec(place) ?? /^([^:]*):(\d+)$/.exec(place) ?? [];
  return { host, user, port: port === undefined ? undefined : Number(port) };
}

async function checkWpConfig(file: string): Promise<void> {
  const { unresolved } = await readWpConfig(THIS_HOST, file);
  if (unresolved.size === 0) return;
  const advice =
    'Set what is missing and run init again, or write "database.url" into the config yourself. Nothing was written.';
  throw new SetupError([...unresolved.values(), advice].join('\n'));
}

/** A URL does not tell the table prefix, so the database is asked. */
async function findSite(keys: Keys, folder: string): Promise<Found> {
  const [shop] = (await configFrom({ database: keys }, folder)).shops;
  if (!shop) throw new Error('A config without "shops" has one shop.');
  const database = reach(shop);
  // Without a URL, a far machine that cannot tell the settings leaves nothing to write.
  if (keys.ssh && keys.url === undefined) await database.open();
  let prefixes: string[];
  try {
    const opened = await database.open();
    if ((keys.wp_config ?? keys.wp_cli ?? keys.table_prefix) !== undefined)
      return { keys, site: await readSite(opened, { options: [], tables: () => [] }) };
    prefixes = prefixesAmong((await opened.control<object>(sql`SHOW TABLES`)).flatMap(Object.values));
  } catch (error) {
    // A refused key is mended outside the config, and init is then simply run again.
    if (keys.ssh && error instanceof UnavailableError && error.needsRestart) throw error;
    return { keys, site: messageOf(error) };
  } finally {
    await database.close();
  }
  const [prefix, another] = prefixes;
  if (prefix !== undefined && another === undefined) return findSite({ ...keys, table_prefix: prefix }, folder);
  throw new SetupError(
    prefix === undefined
      ? 'That database holds no WordPress tables. Nothing was written.'
      : `That database holds several sites. Choose one with --table-prefix: ${prefixes.join(', ')}. Nothing was written.`,
  );
}
