import { createApp, type App } from '../app.js';
import { DEFAULT_CONFIG_FILE, loadConfig, type Config } from '../config/config.js';
import { SetupError } from '../errors.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { OpenShop } from '../hosting/shop.js';
import { can, createLookUp, findUser, readUsersHolding } from '../wordpress/users.js';
import { checkConfig, chooseShop } from './folders.js';
import { untilStopped, type Flags } from './output.js';

/** With --shop, as if the file had no other. */
export async function configOf({ config: file, shop }: Flags): Promise<Config> {
  const config = await loadConfig(file ?? DEFAULT_CONFIG_FILE, checkConfig);
  return shop === undefined ? config : { ...config, shops: [chooseShop(config.shops, shop)] };
}

/** Closes the app when `work` ends. */
export async function withAppOf<T>(
  config: Config,
  work: (app: App) => Promise<T>,
  echo?: (lines: string) => void,
): Promise<T> {
  const app = await createApp(config, echo);
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}

/** On the config's shops, or on a private one, whose masked user is then the `usual` caller. */
export async function withApp(flags: Flags, work: (app: App, usual?: string) => Promise<number>): Promise<number> {
  if (!flags.demo && flags.dump === undefined) return withAppOf(await configOf(flags), work);
  const stopped = untilStopped();
  const { withPrivateShop } = await import('./private-shop.js');
  return withPrivateShop(flags, stopped, ({ config, masked }) =>
    withAppOf(config, (app) => Promise.race([work(app, masked.login), stopped.then(() => 130)])),
  );
}

/** The one shop that a command is about. */
export function onlyShopOf({ shops, config }: App): OpenShop {
  const chosen = chooseShop(config().shops, undefined);
  return shops().find((shop) => shop.config.name === chosen.name) as OpenShop;
}

/** For a command that does one job in one shop, with the abilities loaded. */
export const withShop = (flags: Flags, work: (shop: OpenShop, usual?: string) => Promise<number>): Promise<number> =>
  withApp(flags, async (app, usual) => {
    const shop = onlyShopOf(app);
    await shop.catalog.reload();
    await shop.site();
    return work(shop, usual);
  });

/** No password is asked: whoever can read the config can read the database. Without a login, the first administrator. */
export async function callerNamed(
  { database, site: currentSite }: OpenShop,
  login: string | undefined,
): Promise<Caller> {
  const site = await currentSite();
  const user =
    login === undefined
      ? (await readUsersHolding(database.control, site, 'administrator', 100)).find((candidate) =>
          can(site, candidate, 'administrator'),
        )
      : await findUser(createLookUp(database.control), site, login);
  if (!user)
    throw new SetupError(
      login === undefined ? 'The site has no administrator: name a user.' : `The site has no user "${login}".`,
    );
  return { site, user };
}
