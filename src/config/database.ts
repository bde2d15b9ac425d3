import { readFileSync } from 'node:fs';
import type { Path } from '../diagnostics/diagnostic.js';
import { codeOf, messageOf, SetupError, UnavailableError } from '../errors.js';
import type { ConfigFile } from './config.gen.js';
import { isLoopback, parseDatabaseUrl, type Connection } from './connection.js';
import { THIS_HOST, type SiteHost } from './machine.js';
import type { Overrides } from './overrides.js';
import type { WpConfig } from './wp-config.js';

export interface DatabaseConfig extends Connection {
  /** Read for each new connection, in place of `password`. */
  readonly passwordFile?: string;
  readonly basePrefix: string;
  readonly blogId: number;
  readonly multisite?: boolean;
  readonly overrides: Overrides;
  readonly charset: 'utf8mb4' | 'latin1';
  readonly poolSize: number;
  readonly tls?: { readonly ca?: string; readonly verify: boolean };
  readonly serverPublicKey?: string;
  readonly allowPublicKeyRetrieval: boolean;
  /** The day that a copy of a shop takes for today. */
  readonly asOf?: string;
}

export type SshConfig = Readonly<NonNullable<ConfigFile['database']['ssh']> & { host: string }>;

/** A wp-config.php on another machine can be read only while that machine answers. */
export interface DatabaseSource {
  readonly ssh?: SshConfig;
  resolve(host?: SiteHost): Promise<DatabaseConfig>;
}

/** Stops with a message that names the file and line of the key at `path`. */
export type Reject = (path: Path, message: string) => never;

export function sourceOf(keys: ConfigFile['database'], reject: Reject): DatabaseSource {
  const ssh = keys.ssh && {
    ...keys.ssh,
    host: keys.ssh.host ?? reject(['database', 'ssh'], 'Set "database.ssh.host".'),
  };
  return { ssh, resolve: (host = THIS_HOST) => resolveDatabase(keys, host, reject) };
}

async function resolveDatabase(keys: ConfigFile['database'], host: SiteHost, reject: Reject): Promise<DatabaseConfig> {
  if (keys.wp_cli && !keys.ssh) reject(['database', 'wp_cli'], '"database.wp_cli" goes with "database.ssh".');
  const site = keys.wp_config === undefined && !keys.wp_cli ? undefined : await readSite(keys, host, reject);
  const connection = keys.url === undefined ? connectionOfSite(site, keys, reject) : connectionOfUrl(keys.url, reject);
  if (site?.unresolved.has('$table_prefix') && keys.table_prefix === undefined) {
    reject(['database', 'wp_config'], `${site.unresolved.get('$table_prefix')} Set "database.table_prefix".`);
  }
  const basePrefix = keys.table_prefix ?? site?.tablePrefix ?? 'wp_';
  const tls = keys.tls ?? site?.tls;
  const readPem = (file: string | undefined, ...path: string[]): string | undefined => {
    try {
      return file && readFileSync(file, 'utf8');
    } catch (error) {
      return reject(['database', ...path], `"database.${path.join('.')}" cannot be read (${codeOf(error)}).`);
    }
  };
  checkPasswordFile(keys, reject);
  return {
    ...connection,
    password: keys.password ?? connection.password,
    passwordFile: keys.password_file,
    socket: keys.socket ?? connection.socket,
    basePrefix,
    blogId: keys.blog_id,
    multisite: keys.multisite ?? site?.multisite,
    overrides: withOwnOverrides(site?.overrides, keys, reject),
    charset: keys.charset ?? (site?.charset === 'latin1' ? 'latin1' : 'utf8mb4'),
    poolSize: keys.pool_size,
    tls: tls && { verify: tls.verify, ca: readPem(keys.tls?.ca, 'tls', 'ca') },
    serverPublicKey: readPem(keys.server_public_key, 'server_public_key'),
    allowPublicKeyRetrieval: keys.allow_public_key_retrieval ?? isLoopback(connection.host),
  };
}

/** The key of the config that stands in for each setting of wp-config.php. */
export const OVERRIDE_KEYS = new Map<string, keyof ConfigFile['database']>([
  ['CUSTOM_USER_TABLE', 'users_table'],
  ['CUSTOM_USER_META_TABLE', 'usermeta_table'],
  ['WP_HOME', 'home'],
  ['WP_SITEURL', 'siteurl'],
  ['$super_admins', 'super_admins'],
]);

function withOwnOverrides(site: Overrides | undefined, keys: ConfigFile['database'], reject: Reject): Overrides {
  const isSettled = (name: string): boolean => String(OVERRIDE_KEYS.get(name)) in keys;
  const unknown = new Map([...(site?.unknown ?? [])].filter(([name]) => !isSettled(name)));
  // The usual table may still be there, with accounts that the site no longer knows.
  for (const [name, why] of unknown)
    if (name.startsWith('CUSTOM_USER'))
      reject(['database', 'wp_config'], `${why} Set "database.${OVERRIDE_KEYS.get(name)}".`);
  return {
    ...site,
    usersTable: keys.users_table ?? site?.usersTable,
    userMetaTable: keys.usermeta_table ?? site?.userMetaTable,
    home: keys.home ?? site?.home,
    siteUrl: keys.siteurl ?? site?.siteUrl,
    superAdmins: keys.super_admins ?? site?.superAdmins,
    unknown,
  };
}

export const currentPassword = ({ password, passwordFile }: DatabaseConfig): string =>
  passwordFile === undefined ? password : readPasswordFile(passwordFile);

/** Editors add a byte order mark and a line end. Spaces may be part of a password. */
function readPasswordFile(file: string): string {
  try {
    return readFileSync(file, 'utf8').replaceAll(/^\ufeff|[\r\n]+$/g, '');
  } catch (error) {
    throw new SetupError(`"database.password_file" cannot be read (${codeOf(error)}): check ${file}.`, {
      cause: error,
    });
  }
}

function checkPasswordFile({ password, password_file: file }: ConfigFile['database'], reject: Reject): void {
  if (file === undefined) return;
  const path = ['database', 'password_file'];
  if (password !== undefined) reject(path, 'Set "database.password" or "database.password_file", not both.');
  try {
    readPasswordFile(file);
  } catch (error) {
    reject(path, messageOf(error));
  }
}

async function readSite(keys: ConfigFile['database'], host: SiteHost, reject: Reject): Promise<WpConfig> {
  const { readWpConfig } = await import('./wp-config.js');
  try {
    return await readWpConfig(host, keys.wp_config, keys.wp_cli);
  } catch (error) {
    if (error instanceof UnavailableError) throw error;
    return reject(['database', keys.wp_config === undefined ? 'wp_cli' : 'wp_config'], (error as Error).message);
  }
}

function connectionOfSite(site: WpConfig | undefined, keys: ConfigFile['database'], reject: Reject): Connection {
  if (!site) return reject(['database'], 'Set "database.url" or "database.wp_config".');
  const needed = [
    'DB_NAME',
    'DB_USER',
    'DB_HOST',
    ...((keys.password ?? keys.password_file) === undefined ? ['DB_PASSWORD'] : []),
  ];
  const missing = needed.flatMap((name) => site.unresolved.get(name) ?? []);
  const other = keys.ssh
    ? 'Have the far WP-CLI tell them, with "init --wp-cli" or "database.wp_cli: true", or give the database yourself, with "init --url" or "database.url".'
    : 'Or set "database.url".';
  if (missing.length > 0) reject(['database', 'wp_config'], `${missing.join(' ')} ${other}`);
  return site.connection;
}

const connectionOfUrl = (url: string, reject: Reject): Connection =>
  parseDatabaseUrl(url) ??
  reject(['database', 'url'], '"database.url" must look like mysql://user:password@host:3306/database, with no query.');
