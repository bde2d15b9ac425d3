import { codeOf, SetupError } from '../errors.js';
import type { Connection } from './connection.js';
import type { Machine, SiteHost } from './machine.js';
import { overridesOf, type Overrides } from './overrides.js';
import { evaluatePhpFile, Unknown, type PhpScope } from './php-evaluate.js';
import { finishedText } from './php-strings.js';
import { askWpCli } from './wp-cli.js';

const MYSQLI_CLIENT_SSL = 2048;
const MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT = 64;

export interface WpConfig {
  readonly connection: Connection;
  readonly tablePrefix?: string;
  readonly multisite?: boolean;
  readonly charset?: string;
  readonly overrides: Overrides;
  readonly tls?: { readonly verify: boolean };
  /** Each needed setting that could not be worked out, with a sentence on why. */
  readonly unresolved: ReadonlyMap<string, string>;
}

/** Reads a wp-config.php without running it. With `asksWpCli`, what the host's WP-CLI says wins, and the file is optional. */
export async function readWpConfig(host: SiteHost, file: string | undefined, asksWpCli = false): Promise<WpConfig> {
  const scopes = [
    ...(file === undefined ? [] : [await host.visit(file, evaluate)]),
    ...(asksWpCli && host.runWpCli ? [await askWpCli(host.runWpCli, file)] : []),
  ];
  return settingsOf({
    constants: new Map(scopes.flatMap(({ constants }) => [...constants])),
    variables: new Map(scopes.flatMap(({ variables }) => [...variables])),
  });
}

function settingsOf({ constants, variables }: PhpScope): WpConfig {
  const unresolved = new Map<string, string>();
  const optional = (name: string): string | undefined => {
    const value = constants.get(name);
    return typeof value === 'string' ? value : undefined;
  };
  const needed = (name: string): string => {
    const value = name.startsWith('$') ? variables.get(name.slice(1)) : constants.get(name);
    if (value === null && name === 'DB_PASSWORD') return '';
    const isText = typeof value === 'string' || typeof value === 'number';
    const text = isText ? finishedText(String(value)) : undefined;
    if (text !== undefined) return text;
    const why = value instanceof Unknown ? value.why : isText ? 'it is not UTF-8' : 'it is not set to text there';
    unresolved.set(name, `${name} of wp-config.php cannot be worked out: ${why}.`);
    return '';
  };

  const connection = {
    name: needed('DB_NAME'),
    user: needed('DB_USER'),
    password: needed('DB_PASSWORD'),
    ...parseHost(needed('DB_HOST')),
  };
  const tablePrefix = needed('$table_prefix');
  if (!/^\w*$/.test(tablePrefix)) unresolved.set('$table_prefix', '$table_prefix may hold only letters, digits and _.');
  const flags = Number(constants.get('MYSQL_CLIENT_FLAGS'));
  return {
    connection,
    tablePrefix: unresolved.has('$table_prefix') ? undefined : tablePrefix,
    multisite: isMultisite(constants),
    charset: optional('DB_CHARSET'),
    overrides: overridesOf({ constants, variables }),
    tls: flags & MYSQLI_CLIENT_SSL ? { verify: !(flags & MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT) } : undefined,
    unresolved,
  };
}

function evaluate(machine: Machine, file: string): PhpScope {
  try {
    return evaluatePhpFile(machine, file);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(`${file} cannot be read (${codeOf(error) ?? 'it is nested too deeply'}).`);
  }
}

/** Undefined leaves it to the tables: the constants may sit in a file that could not be followed. */
function isMultisite(constants: PhpScope['constants']): boolean | undefined {
  const flag = constants.get('MULTISITE');
  if (flag instanceof Unknown) return undefined;
  if (flag !== undefined) return Boolean(flag) && flag !== '0';
  return ['SUBDOMAIN_INSTALL', 'VHOST', 'SUNRISE'].some((name) => constants.has(name)) || undefined;
}

/** As WordPress reads DB_HOST: a socket starts at the first ":/", and an IPv6 address takes a port only in brackets. */
function parseHost(text: string): Pick<Connection, 'host' | 'port' | 'socket'> {
  const socketAt = text.indexOf(':/');
  const address = socketAt === -1 ? text : text.slice(0, socketAt);
  const pattern = address.split(':').length > 2 ? /^\[?([\da-f:]+)(?:\]:(\d+))?/i : /^([^:/]*)(?::(\d+))?/;
  const [, host, port = '3306'] = pattern.exec(address) ?? [];
  return {
    host: host || 'localhost',
    port: Number(port),
    socket: socketAt === -1 ? undefined : text.slice(socketAt + 1),
  };
}
