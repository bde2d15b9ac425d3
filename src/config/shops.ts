// The keys under `shops`, each laid over the top-level ones.
import type { Problem } from '../diagnostics/diagnostic.js';
import { isObject, type JsonObject } from '../diagnostics/json.js';
import type { ConfigFile } from './config.gen.js';

/** A name is part of a URL and a folder's name. One of digits alone would lose its place in the config's order. */
const NAME = /^(?!\d+$)[a-z\d][a-z\d_-]{0,62}$/;
/** Deep enough for `database.ssh.user`, and not so deep that a field could inherit `personal: false`. */
const MERGED_LEVELS = 3;
const OF_ONE_CONNECTION = ['url', 'wp_config', 'password', 'password_file', 'socket'];

function merge(base: unknown, own: unknown, levels: number): unknown {
  if (levels === 0 || !isObject(base) || !isObject(own)) return own;
  const merged = Object.entries(own).map(([key, value]) => [key, merge(base[key], value, levels - 1)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** A shop that names its own database must not inherit the address or password of another. */
export function withDefaults(defaults: JsonObject, own: JsonObject): JsonObject {
  const hasOwnDatabase =
    isObject(own.database) && ('url' in own.database || 'wp_config' in own.database || own.database.wp_cli === true);
  const inherited = Object.entries(isObject(defaults.database) ? defaults.database : {}).filter(
    ([key]) => !hasOwnDatabase || !OF_ONE_CONNECTION.includes(key),
  );
  return structuredClone(
    merge({ ...defaults, database: Object.fromEntries(inherited) }, own, MERGED_LEVELS) as JsonObject,
  );
}

export function checkNames(names: readonly string[], hub: ConfigFile['hub']): Problem[] {
  const problem = (path: string[], message: string, fix: string): Problem => ({
    rule: 'invalid-value',
    path,
    message,
    fix,
  });
  return [
    ...names
      .filter((name) => !NAME.test(name))
      .map((name) =>
        problem(['shops', name], `"${name}" cannot be a shop's name.`, 'Use lower-case letters, digits, - and _.'),
      ),
    ...(hub?.shop !== undefined && !names.includes(hub.shop)
      ? [problem(['hub', 'shop'], '"hub.shop" names no shop under "shops".', 'Name the site where hub users sign in.')]
      : []),
  ];
}
