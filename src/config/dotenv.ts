// Loads `.env` files into a config's environment, as phpdotenv does. Its quoting and `${NAME}` differ from Node's dotenv.
import { join } from 'node:path';
import { environment, isArray, MAX_TEXT_LENGTH, toText, Unknown, type PhpValue, type Runtime } from './php-values.js';

/** A name, then a value in single quotes, in double quotes or bare. A bare one ends at a space or a `#`. */
const ENTRY = /^[ \t]*(?:export[ \t]+)?['"]?([\w.]+)['"]?[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\[^])*)"|([^\s#]*))/gm;
const ESCAPES: Readonly<Record<string, string>> = { f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** As phpdotenv's factories take them: folders, then names, then whether the first file that is found is the only one. */
export function loadDotenv(runtime: Runtime, method: string, values: readonly PhpValue[]): void {
  const listOf = (value: PhpValue): PhpValue[] => (isArray(value) ? [...value.values()] : [value]);
  const hasRepository = method === 'create' && typeof values[0] !== 'string' && values.length > 1;
  const [folders = null, names, stopsAtFirst = true] = values.slice(hasRepository ? 1 : 0);
  const unknown = [folders, names].find((value) => value instanceof Unknown);
  if (unknown)
    runtime.dotenvProblem = new Unknown(`it comes from a .env file whose place is not known, since ${unknown.why}`);
  if (unknown || folders === null) return;
  const files = listOf(folders)
    .flatMap((folder) => listOf(names ?? '.env').map((name) => join(toText(folder), toText(name))))
    .filter((file) => runtime.machine.exists(file));
  const overrides = /(?<!im)mutable/.test(method);
  for (const file of stopsAtFirst ? files.slice(0, 1) : files) loadEnvFile(runtime, file, overrides);
}

/** Unless `overrides`, a variable of the process wins. A later file wins over an earlier one. */
export function loadEnvFile(runtime: Runtime, file: string, overrides = false): void {
  let text: string;
  try {
    text = new TextDecoder().decode(runtime.machine.read(file)).replaceAll(/\r\n?/g, '\n');
  } catch {
    runtime.dotenvProblem = new Unknown(`it comes from ${file}, which cannot be read`);
    return;
  }
  // A name that is not set stays as it was written.
  const filled = (written: string, name: string): string => {
    const value = environment(runtime, name);
    return typeof value === 'string' ? value : written;
  };
  for (const [, name = '', single, double, bare] of text.matchAll(ENTRY)) {
    const value =
      single ??
      bare?.replaceAll(/\$\{([\w.]+)\}/g, filled) ??
      (double ?? '').replaceAll(/\\([^])|\$\{([\w.]+)\}/g, (written, escaped?: string, inner = '') =>
        escaped === undefined ? filled(written, inner as string) : (ESCAPES[escaped] ?? escaped),
      );
    const bounded = value.length > MAX_TEXT_LENGTH ? new Unknown('it is too long') : value;
    if (overrides || runtime.machine.variable(name) === undefined) runtime.dotenv.set(name, bounded);
  }
}
