import { dirname, normalize } from 'node:path';
import { unescape } from 'node:querystring';
import type { Machine } from './machine.js';

export const MAX_TEXT_LENGTH = 10_000;

/** What a config has built up as it runs, beside its constants and variables. */
export interface Runtime {
  readonly machine: Machine;
  /** From the `.env` files that it has loaded. */
  readonly dotenv: Map<string, PhpValue>;
  /** Set when one of those could not be read. Any variable may then be in it, so no fallback applies. */
  dotenvProblem?: Unknown;
  /** What Bedrock's `Config::define` holds until `Config::apply`. */
  readonly pending: Map<string, PhpValue>;
}

/** A value that only running PHP would tell. */
export class Unknown {
  constructor(
    readonly why: string,
    /** An environment variable that is not set here: false in a condition, so that a fallback applies. */
    readonly isUnset = false,
  ) {}
}

export type PhpValue = string | number | boolean | null | Unknown | PhpArray;

/** An array with an unknown part is unknown as a whole. */
export type PhpArray = ReadonlyMap<string, PhpValue>;

export const isArray = (value: PhpValue | undefined): value is PhpArray => value instanceof Map;

/** With `key` null, the entry takes the next free number, as in `$list[] = …`. */
export function withEntry(array: PhpValue, key: PhpValue, value: PhpValue): PhpValue {
  const unknown = [array, key, value].find((part) => part instanceof Unknown);
  if (unknown || !isArray(array)) return unknown ?? new Unknown('it is not an array');
  const next = (): number => Math.max(-1, ...[...array.keys()].map(Number).filter(Number.isInteger)) + 1;
  return new Map(array).set(toText(key ?? next()), value);
}

export const BUILT_IN_CONSTANTS: ReadonlyMap<string, PhpValue> = new Map<string, PhpValue>([
  ['MYSQLI_CLIENT_SSL', 2048],
  ['MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT', 64],
  ['MYSQLI_CLIENT_COMPRESS', 32],
  ['DIRECTORY_SEPARATOR', '/'],
]);

export const isTruthy = (value: PhpValue): boolean =>
  isArray(value) ? value.size > 0 : !(value instanceof Unknown) && Boolean(value) && value !== '0';

export function toText(value: PhpValue): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  return value === true ? '1' : '';
}

export function environment({ machine, dotenv, dotenvProblem }: Runtime, name: string): PhpValue {
  const value = dotenv.get(name) ?? machine.variable(name) ?? dotenvProblem;
  return value ?? new Unknown(`it comes from the environment variable ${name}, which is not set here`, true);
}

/** What Bedrock's `env()` makes of these words. */
const ENV_WORDS = new Map<string, PhpValue>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** As `parse_url` has them: not decoded, and absent where the URL has none. */
const URL_PARTS =
  /^(?<scheme>[\w+.-]+):\/\/(?:(?<user>[^:/?#]*)(?::(?<pass>[^/?#]*))?@)?(?<host>\[.*?\]|[^:/?#]+)(?::(?<port>\d+))?(?<path>\/[^?#]*)?(?:\?(?<query>[^#]*))?(?:#.*)?$/;

function parseUrl(url: string): PhpValue | undefined {
  const parts = URL_PARTS.exec(url)?.groups;
  return parts && new Map(Object.entries(parts).filter(([, part]) => part !== undefined));
}

/** Undefined for a function that is not known. */
export function callFunction(runtime: Runtime, name: string, values: readonly PhpValue[]): PhpValue | undefined {
  const { machine } = runtime;
  const [first, second = null] = values;
  if (name === 'explode' && typeof first === 'string' && typeof second === 'string' && values.length === 2)
    return new Map(second.split(first).map((part, index) => [String(index), part]));
  if (typeof first !== 'string') return first instanceof Unknown ? first : undefined;
  switch (name) {
    case 'getenv':
      return environment(runtime, first);
    case 'env': {
      const value = environment(runtime, first);
      if (value instanceof Unknown) return value.isUnset && values.length > 1 ? second : value;
      const word = toText(value).toLowerCase();
      return ENV_WORDS.has(word) ? ENV_WORDS.get(word) : value;
    }
    case 'parse_url':
      return values.length === 1 ? parseUrl(first) : undefined;
    case 'substr':
      return values.length === 2 && typeof second === 'number' ? first.slice(second) : undefined;
    case 'ltrim':
      return second === '/' ? first.replace(/^\/+/, '') : undefined;
    case 'urldecode':
      return unescape(first.replaceAll('+', ' '));
    case 'rawurldecode':
      return unescape(first);
    case 'base64_decode':
      return Buffer.from(first, 'base64').toString();
    case 'realpath':
      return normalize(first).replace(/(?<=.)\/$/, '');
    case 'getenv_docker':
      return dockerEnvironment(runtime, first, second);
    case 'dirname':
      return Array.from({ length: Math.min(Number(second ?? 1), 20) }).reduce<string>((path) => dirname(path), first);
    case 'file_exists':
    case 'is_file':
    case 'is_readable':
      return machine.exists(first);
    case 'file_get_contents':
      return readSecretFile(machine, first);
    case 'trim':
      return values.length === 1 ? first.trim() : undefined;
    default:
      return undefined;
  }
}

/** The official image's helper: NAME_FILE names a file that holds the value, and wins over NAME. */
function dockerEnvironment(runtime: Runtime, name: string, fallback: PhpValue): PhpValue {
  const file = environment(runtime, `${name}_FILE`);
  if (isTruthy(file)) {
    const secret = readSecretFile(runtime.machine, toText(file));
    return typeof secret === 'string' ? secret.replace(/[\r\n]+$/, '') : secret;
  }
  const value = environment(runtime, name);
  // The image's defaults for the account are placeholders such as "example username".
  return value instanceof Unknown && !toText(fallback).startsWith('example ') ? fallback : value;
}

function readSecretFile(machine: Machine, file: string): PhpValue {
  try {
    return machine.read(file).toString();
  } catch {
    return new Unknown(`it comes from ${file}, which cannot be read here`);
  }
}
