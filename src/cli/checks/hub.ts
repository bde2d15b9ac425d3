import type { Config } from '../../config/config.js';
import { AbilityError, UnavailableError } from '../../errors.js';
import { memberOf } from '../../hub/member.js';
import type { OpenShop } from '../../hosting/shop.js';
import type { Site } from '../../wordpress/site.js';
import { can, createLookUp, findUser, PII_CAPABILITY } from '../../wordpress/users.js';
import { error, ok, warning, type Finding } from './finding.js';

export async function checkMembership(shop: OpenShop): Promise<Finding[]> {
  const { name, signIn } = shop.config;
  if (name === undefined) return [];
  if (!signIn) return [ok('hub', 'This shop is not in the hub, since it has no "sign_in".')];
  try {
    const { site, user } = await memberOf(shop, name, signIn).signIn();
    const sight = can(site, user, PII_CAPABILITY) ? 'who sees personal data' : 'for whom personal data is masked';
    return [ok('hub', `The hub calls this shop as ${user.login}, ${sight}.`)];
  } catch (cause) {
    if (!(cause instanceof AbilityError) || cause instanceof UnavailableError) throw cause;
    return [error('hub', cause.message, `Correct "shops.${name}.sign_in", or that user in WordPress.`)];
  }
}

/** For the shop where hub users sign in. */
export async function checkHubHome({ hub }: Config, { config, database }: OpenShop, site: Site): Promise<Finding[]> {
  if (!hub || hub.shop !== config.name) return [];
  const { capability } = config.server;
  const lookUp = createLookUp(database.control);
  const users = await Promise.all(hub.users.map((login) => findUser(lookUp, site, login)));
  const shutOut = hub.users.filter((login, index) => {
    const user = users[index];
    return user?.login.toLowerCase() !== login.toLowerCase() || !can(site, user, capability);
  });
  return [
    warning(
      'hub',
      `Whoever administers ${hub.shop} (${site.url}) can reach every shop in the hub.`,
      '"hub.shop" must be your own site, never that of a client.',
    ),
    ...shutOut.map((login) =>
      error(
        'hub',
        `"hub.users" names ${login}, and no such login here holds ${capability}.`,
        'Correct the login, or grant that.',
      ),
    ),
  ];
}
