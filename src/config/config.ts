import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Path, Problem } from '../diagnostics/diagnostic.js';
import { formatLine } from '../diagnostics/format.js';
import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import { checkKeys } from '../diagnostics/schema-check.js';
import { readYamlFile } from '../diagnostics/yaml-file.js';
import { SetupError } from '../errors.js';
import type { ConfigFile } from './config.gen.js';
import { sourceOf, type DatabaseSource, type Reject } from './database.js';
import { checkNames, withDefaults } from './shops.js';

export const DEFAULT_CONFIG_FILE = 'config.yaml';

/** The config file but for its databases and shops, with defaults filled in and paths made absolute. */
export interface Settings extends Readonly<Omit<ConfigFile, 'abilities' | 'database'>> {
  readonly abilities: Readonly<
    ConfigFile['abilities'] & {
      dirs: string[];
      areDirsNamed: boolean;
      /** Whether the usual `explore` is served where the folders have none. Only the demo and a backup do that. */
      offersExplore?: boolean;
    }
  >;
}

type FileSettings = Settings & Pick<ConfigFile, 'database'>;

export interface ShopConfig extends Settings {
  /** Its key under `shops`. The one shop of a config without them has none. */
  readonly name?: string;
  readonly signIn?: { readonly login: string; readonly password: string };
  readonly source: DatabaseSource;
  /** What is wrong with its keys. It then has the top-level settings, and its database never opens. */
  readonly problem?: string;
  /** Changes when its keys do. */
  readonly version: string;
}

export interface Config extends Settings {
  readonly hasShops: boolean;
  /** In the file's order. */
  readonly shops: readonly ShopConfig[];
}

/** What only the layers above can judge of settings that the schema takes. */
export type Check = (settings: ConfigFile) => Problem[];

export async function loadConfig(file: string, check: Check = () => []): Promise<Config> {
  const { settings, shops, reject } = readSettings(file, check, () => true);
  if (settings.oauth.enabled) checkPublicUrl(settings.server.public_url, reject);
  return shops ? { ...settings, hasShops: true, shops } : withOneShop(settings, reject);
}

/** For commands that need no database, so that CI can run them without its secrets. */
export function readOfflineSettings(
  file: string,
  check: Check,
  needed: readonly string[],
): Settings & { readonly shops?: readonly ShopConfig[] } {
  const { settings, shops } = readSettings(file, check, ([key]) => needed.includes(String(key)));
  return { ...settings, shops };
}

/** A config from keys that were put together in code. Paths start at `folder`. */
export async function configFrom(keys: object, folder = '.'): Promise<Config> {
  const reject: Reject = (_path, message) => {
    throw new SetupError(message);
  };
  const unset: Problem[] = [];
  const filled = expandVariables(JSON.parse(JSON.stringify(keys)), [], unset);
  for (const { path, message, fix } of [...unset, ...checkKeys('config', filled)]) reject(path, `${message} ${fix}`);
  return withOneShop(withAbsolutePaths(filled as ConfigFile, folder), reject);
}

/** With no other shop to serve, a mistake in the database's keys stops the start. */
async function withOneShop(settings: FileSettings, reject: Reject): Promise<Config> {
  const source = sourceOf(settings.database, reject);
  const known = source.ssh ? undefined : await source.resolve();
  const shop = { ...settings, version: '', source: known ? { resolve: async () => known } : source };
  return { ...settings, hasShops: false, shops: [shop] };
}

function readSettings(
  file: string,
  check: Check,
  isNeeded: (path: Path) => boolean,
): { settings: FileSettings; shops?: ShopConfig[]; reject: Reject } {
  if (!existsSync(file)) {
    throw new SetupError(
      `There is no ${file}: write one with "flavor-mcp init --wp-config FILE", or name one with --config.`,
    );
  }
  const { documents, diagnostics } = readYamlFile(resolve(file));
  const [document, second] = documents;
  if (diagnostics.length > 0) throw new SetupError(diagnostics.map(formatLine).join('\n'));
  if (!document) throw new SetupError(`${file} is empty: it needs database.url or database.wp_config.`);
  if (second) throw new SetupError(`${file}:${second.locate([]).line} starts a second YAML document: keep only one.`);

  const folder = dirname(resolve(file));
  const describe = (problems: readonly Problem[]): string =>
    problems.map((one) => formatLine({ ...document.locate(one.path), severity: 'error', ...one }).trim()).join('\n');
  const rejectUnder =
    (...at: Path): Reject =>
    (path, message) => {
      throw new SetupError(describe([{ rule: 'invalid-value', path: [...at, ...path], message, fix: '' }]));
    };
  const unset: Problem[] = [];
  const written = expandVariables(document.data, [], unset);
  const data = structuredClone(written);
  const invalid = checkKeys('config', data);
  const explainedByUnset = (problem: Problem): boolean => unset.some(({ path }) => path.join() === problem.path.join());
  const found = [
    ...unset.filter(({ path }) => isNeeded(path[0] === 'shops' ? path.slice(2) : path)),
    ...invalid.filter((one) => !explainedByUnset(one)),
  ];
  const problems = found.filter(({ path }) => path[0] !== 'shops' || path.length === 1);
  if (!invalid.some(({ path }) => path[0] === 'fields') && isObject(data))
    problems.push(...check(data as unknown as ConfigFile));
  const slip = invalid.length > 0 ? document.findSlip() : undefined;
  if (problems.length > 0) throw new SetupError(slip ? formatLine(slip) : describe(problems));

  const settings = withAbsolutePaths(data as ConfigFile, folder);
  const { shops, hub: _hub, ...defaults } = written as JsonObject;
  const misnamed = checkNames(Object.keys(shops ?? {}), settings.hub);
  if (misnamed.length > 0) throw new SetupError(describe(misnamed));

  /** A mistake in one shop's keys costs that shop alone. */
  function shopOf(name: string, given: unknown): ShopConfig {
    const { sign_in: account, ...own } = isObject(given) ? given : {};
    const part = (key: string): string => String(valueAt(account, [key]));
    const signIn = account === undefined ? undefined : { login: part('user'), password: part('password') };
    try {
      const wrong = found.filter(({ path }) => path[0] === 'shops' && path[1] === name);
      if (wrong.length > 0) throw new SetupError(slip ? formatLine(slip) : describe(wrong));
      const keys = withDefaults(defaults, own) as unknown as ConfigFile;
      const unsound = [...checkKeys('config', keys).filter(({ path }) => isNeeded(path)), ...check(keys)];
      if (unsound.length > 0)
        throw new SetupError(describe(unsound.map((one) => ({ ...one, path: ['shops', name, ...one.path] }))));
      const merged = withAbsolutePaths(keys, folder);
      const version = hash('sha256', JSON.stringify([merged, signIn]));
      return { ...merged, name, signIn, version, source: sourceOf(merged.database, rejectUnder('shops', name)) };
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      const { message: problem } = error;
      return { ...settings, name, signIn, problem, version: problem, source: { resolve: () => Promise.reject(error) } };
    }
  }

  return {
    settings,
    shops: isObject(shops) ? Object.entries(shops).map(([name, given]) => shopOf(name, given)) : undefined,
    reject: rejectUnder(),
  };
}

/** Runs after parsing, so that a password with ": " or "#" in it cannot break the YAML. */
function expandVariables(value: unknown, path: Path, unset: Problem[]): unknown {
  if (Array.isArray(value)) return value.map((item, index) => expandVariables(item, [...path, index], unset));
  if (isObject(value)) {
    // A key with nothing after it counts as absent, as when a section's lines are all commented out.
    const given = Object.entries(value).filter(([key, child]) => child !== null || isGuard(key));
    return Object.fromEntries(given.map(([key, child]) => [key, expandVariables(child, [...path, key], unset)]));
  }
  if (typeof value !== 'string') return value;
  const text = value.replaceAll(/\$\{(\w+)(?::-([^{}]*))?\}/g, (whole, name: string, fallback?: string) => {
    const variable = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    const found = fallback === undefined ? variable : variable || fallback;
    if (found === undefined) {
      const message = `"${path.join('.')}" uses the environment variable ${name}, which is not set.`;
      unset.push({ rule: 'unset-variable', path, message, fix: `Set it, or write \${${name}:-default}.` });
    }
    return found ?? whole;
  });
  return text !== value && /^(true|false)$/.test(text) ? text === 'true' : text;
}

/** Left empty, these keys would fall back to a default that lets more through, so they must have a value. */
const isGuard = (key: string): boolean =>
  ['allow', 'license', 'tiers', 'tls', 'ai_access', 'capability', 'super_admins', 'ssh'].includes(key);

function withAbsolutePaths(data: ConfigFile, folder: string): FileSettings {
  const absolute = (path: string | undefined): string | undefined => path && resolve(folder, path);
  const { database, abilities } = data;
  const { ssh } = database;
  const fromHome = (path: string | undefined): string | undefined => absolute(path?.replace(/^~(?=\/)/, homedir));
  return {
    ...data,
    state_dir: resolve(folder, data.state_dir),
    abilities: {
      ...abilities,
      dirs: (abilities.dirs ?? ['abilities.d']).map((dir) => resolve(folder, dir)),
      areDirsNamed: abilities.dirs !== undefined,
    },
    database: {
      ...database,
      ssh: ssh && { ...ssh, key_file: fromHome(ssh.key_file), known_hosts: fromHome(ssh.known_hosts) },
      wp_config: ssh ? database.wp_config : absolute(database.wp_config),
      password_file: absolute(database.password_file),
      socket: ssh ? database.socket : absolute(database.socket),
      server_public_key: absolute(database.server_public_key),
      tls: database.tls && { ...database.tls, ca: absolute(database.tls.ca) },
    },
  };
}

function checkPublicUrl(url: string | undefined, reject: Reject): void {
  if (url === undefined) reject(['oauth', 'enabled'], 'OAuth needs "server.public_url", the address that clients use.');
  if (!URL.canParse(url) || !/^(https:|http:\/\/(localhost|127\.0\.0\.1)([:/]|$))/.test(url)) {
    reject(['server', 'public_url'], 'OAuth needs "server.public_url" to be an https: address, except on loopback.');
  }
}
