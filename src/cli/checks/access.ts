import { accessSync, constants, existsSync } from 'node:fs';
import { whyCallbackFails } from '../../auth/oauth/addresses.js';
import { whyAiAccessIsOff, whyLicenceFails } from '../../catalog/availability.js';
import { reportAbilities } from '../../catalog/report.js';
import type { Settings } from '../../config/config.js';
import { shellWord } from '../../diagnostics/terminal.js';
import { codeOf, messageOf } from '../../errors.js';
import type { OpenShop } from '../../hosting/shop.js';
import { currentLogFile } from '../../state/audit-log.js';
import { ensureStateDirectory } from '../../state/state-directory.js';
import { AI_ACCESS_OPTION, type Site } from '../../wordpress/site.js';
import { can, PII_CAPABILITY, readUsersHolding, type User } from '../../wordpress/users.js';
import { missingFolders } from '../folders.js';
import { error, ok, warning, type Finding } from './finding.js';

const MAX_USERS = 200;

export function checkSwitches({ config }: OpenShop, site: Site): Finding[] {
  const off = whyAiAccessIsOff(config, site);
  const isSitesSwitch = config.ai_access !== false && site.options.has(AI_ACCESS_OPTION);
  const licence = whyLicenceFails(config, site);
  return [
    off
      ? error(
          'AI access',
          off,
          isSitesSwitch ? `wp option update ${AI_ACCESS_OPTION} 1` : 'Set "ai_access: true" in the config.',
        )
      : ok('AI access', 'on'),
    licence
      ? error('licence', licence, 'Renew it, or remove "license" from the config.')
      : ok('licence', config.license ? 'valid' : 'none is needed'),
  ];
}

export function checkOAuth({ oauth, server }: Settings, { wordpressUrl }: Site): Finding[] {
  if (!oauth.enabled) return [];
  const noCallback = whyCallbackFails(server.public_url ?? '');
  const fix =
    'Give "server.public_url" an https: address. Until then, people can paste a password on the consent page.';
  const notOverTls = `WordPress is at ${wordpressUrl}. Without HTTPS it makes no Application Password, unless its environment type is "local".`;
  return [
    noCallback ? warning('OAuth', noCallback, fix) : ok('OAuth', `People sign in at ${server.public_url}.`),
    ...(wordpressUrl.startsWith('http:') ? [warning('OAuth', notOverTls, 'Serve wp-admin over HTTPS.')] : []),
  ];
}

export function checkStateDir({ state_dir: folder }: Settings): Finding {
  try {
    ensureStateDirectory(folder);
    for (const path of [folder, currentLogFile(folder)].filter(existsSync)) accessSync(path, constants.W_OK);
    return ok('state_dir', `${folder} is writable.`);
  } catch (cause) {
    return error(
      'state_dir',
      `${folder} cannot be written (${codeOf(cause)}), so no call would be answered.`,
      'Give this user that folder, or set "state_dir" to another.',
    );
  }
}

export async function checkRedis({ config, store }: OpenShop, site: Site): Promise<Finding[]> {
  if (!config.redis_url) return [];
  return store.check(site.key).then(
    () => [ok('Redis', 'It answers.')],
    (cause: unknown) => [error('Redis', 'Calls are refused while it is away.', messageOf(cause))],
  );
}

export function checkAbilities({ catalog, config }: OpenShop, site: Site): Finding[] {
  const abilities = reportAbilities(catalog, site);
  const off = abilities.filter(({ available, problem }) => !available && !problem);
  const reasons = [...new Set(off.map(({ reason }) => reason))];
  return [
    ok('abilities', `${abilities.filter(({ available }) => available).length} of ${abilities.length} are on.`),
    ...missingFolders(config).map((message) =>
      warning('abilities', message, 'Correct the path, or install the package.'),
    ),
    ...reasons.map((reason) => {
      const slugs = off.filter((ability) => ability.reason === reason).map(({ slug }) => slug);
      return ok('abilities', `Off: ${slugs.join(', ')}. ${reason}`);
    }),
    ...abilities.flatMap(({ slug, file, problem }) =>
      problem ? error('abilities', `${slug ?? file} did not load: ${problem}`, 'flavor-mcp validate') : [],
    ),
  ];
}

export async function checkUsers({ config, database }: OpenShop, site: Site): Promise<Finding[]> {
  const { capability } = config.server;
  const able = (await readUsersHolding(database.control, site, capability, MAX_USERS)).filter((user) =>
    can(site, user, capability),
  );
  const ready = able.filter((user) => site.usesApplicationPasswords && user.passwordHashes.length > 0);
  const unmasked = able.filter((user) => can(site, user, PII_CAPABILITY));
  const names = (users: readonly User[]): string => users.map(({ login }) => login).join(', ');
  const wp = (command: string): string => `wp ${command}${site.network ? ` --url=${shellWord(site.url)}` : ''}`;
  const create = `Create an Application Password at ${site.wordpressUrl}/wp-admin/profile.php#application-passwords-section`;
  const example = [...ready, ...able].find((user) => !unmasked.includes(user));

  const signIn =
    able.length === 0
      ? error(
          'sign-in',
          `Nobody holds ${capability}, which "server.capability" asks for.`,
          wp(`user add-cap LOGIN ${shellWord(capability)}`),
        )
      : ready.length === 0
        ? warning(
            'sign-in',
            `Nobody can sign in: none of those who hold ${capability} (${names(able)}) has an Application Password.`,
            create,
          )
        : ok('sign-in', `These can sign in: ${names(ready)}.`);
  const seeing = unmasked.length > 0 ? `These see personal data: ${names(unmasked)}.` : 'It is masked for everyone.';
  return [
    signIn,
    ok(
      'personal data',
      `${seeing} To unmask it for a user:`,
      wp(`user add-cap ${shellWord(example?.login ?? 'LOGIN')} ${PII_CAPABILITY}`),
    ),
  ];
}
