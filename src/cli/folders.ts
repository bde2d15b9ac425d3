import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  DEFAULT_CONFIG_FILE,
  readOfflineSettings,
  type Check,
  type Settings,
  type ShopConfig,
} from '../config/config.js';
import { didYouMean } from '../diagnostics/diagnostic.js';
import { displayPath } from '../diagnostics/format.js';
import { SetupError } from '../errors.js';
import { statOf } from '../manifest/discover.js';
import { checkFields } from '../manifest/rules/fields.js';
import { UsageError, type Flags } from './output.js';

export const checkConfig: Check = ({ fields }) => checkFields(fields);

/** The shop that --shop names, which may be left out where there is only one. */
export function chooseShop(shops: readonly ShopConfig[], name: string | undefined): ShopConfig {
  const [shop, another] = shops.filter((one) => one.name === (name ?? one.name));
  if (shop && !another) return shop;
  const names = shops.flatMap((one) => one.name ?? []);
  if (names.length === 0) throw new UsageError('The config has no "shops", so there is no shop to name with --shop.');
  const problem =
    name === undefined ? 'Name a shop with --shop.' : `There is no shop "${name}".${didYouMean(name, names)}`;
  throw new UsageError(`${problem} The shops are: ${names.join(', ')}.`);
}

/**
 * The config, if there is one, for a command that works without. Only `keys` need their variables set.
 * With --shop it is that shop's, and otherwise the top level.
 */
export function optionalSettings(
  { config, shop: name }: Flags,
  ...keys: (keyof Settings)[]
): (Settings & { readonly shops?: readonly ShopConfig[] }) | undefined {
  if (config === undefined && name === undefined && !existsSync(DEFAULT_CONFIG_FILE)) return undefined;
  const settings = readOfflineSettings(config ?? DEFAULT_CONFIG_FILE, checkConfig, keys);
  if (name === undefined) return settings;
  const shop = chooseShop(settings.shops ?? [], name);
  if (shop.problem) throw new SetupError(shop.problem);
  return shop;
}

/** Those named, else the config's, else ./abilities.d. */
export function abilityFolders(named: readonly string[], flags: Flags): readonly string[] {
  if (named.length > 0) return named.map((folder) => resolve(folder));
  return optionalSettings(flags, 'abilities')?.abilities.dirs ?? [resolve('abilities.d')];
}

/** A misspelt path, or a package that was not installed, would otherwise just mean fewer tools. */
export const missingFolders = ({ abilities: { dirs, areDirsNamed } }: Settings): string[] =>
  dirs
    .filter((folder) => areDirsNamed && !statOf(folder))
    .map((folder) => `The folder ${displayPath(folder)}, which abilities.dirs names, does not exist.`);
