import type { App } from '../app.js';
import type { Config } from '../config/config.js';
import { counted, paint, plain, plainLines } from '../diagnostics/terminal.js';
import { codeOf, messageOf, SetupError, UnavailableError } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import { checkAbilities, checkOAuth, checkRedis, checkStateDir, checkSwitches, checkUsers } from './checks/access.js';
import { checkExchangeRates } from './checks/currencies.js';
import { checkDatabase, checkOrderStore } from './checks/database.js';
import { error, type Finding } from './checks/finding.js';
import { checkHubHome, checkMembership } from './checks/hub.js';
import { checkPlugins } from './checks/plugins.js';
import { checkCoverage, checkRelations } from './checks/relations.js';
import { configOf, withAppOf } from './open-app.js';
import { print, printJson, type Flags } from './output.js';

const COLOURS = { ok: 'green', warning: 'yellow', error: 'red' } as const;
const INDENT = ' '.repeat(24);

export async function run(flags: Flags): Promise<number> {
  const findings = await configOf(flags).then(
    (config) => withAppOf(config, examine),
    (cause: unknown) => {
      if (!(cause instanceof SetupError)) throw cause;
      return [error('config', cause.message)];
    },
  );
  const count = (wanted: Finding['status']): number => findings.filter(({ status }) => status === wanted).length;
  if (flags.format === 'json') {
    printJson({ findings });
  } else {
    for (const [index, { shop, status, check, message, fix }] of findings.entries()) {
      if (shop !== undefined && shop !== findings[index - 1]?.shop) print(`\n${paint('bold', shop)}`);
      print(
        `${paint(COLOURS[status], status.padEnd(8))} ${check.padEnd(14)} ${plainLines(message).replaceAll('\n', `\n${INDENT}`)}`,
      );
      if (fix) print(`${INDENT}${paint('bold', plain(fix))}`);
    }
    print(
      `\n${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}.${count('error') === 0 ? ' Next: flavor-mcp serve' : ''}`,
    );
  }
  return count('error') > 0 ? 1 : 0;
}

async function examine(app: App): Promise<Finding[]> {
  const config = app.config();
  const ofShops = app.shops().map(async (shop) => {
    const findings = await examineShop(config, shop);
    return findings.map((finding) => ({ shop: shop.config.name, ...finding }));
  });
  const findings = (await Promise.all(ofShops)).flat();
  return [checkStateDir(config), ...findings];
}

async function examineShop(config: Config, shop: OpenShop): Promise<Finding[]> {
  if (shop.config.problem) return [error('config', shop.config.problem)];
  try {
    await shop.catalog.reload();
    const site = await shop.site();
    return [
      ...(await checkDatabase(shop, site)),
      ...(await checkOrderStore(shop, site)),
      ...checkPlugins(site),
      ...(await checkExchangeRates(shop, site)),
      ...checkSwitches(shop, site),
      ...checkOAuth(shop.config, site),
      ...(await checkRedis(shop, site)),
      ...checkAbilities(shop, site),
      ...(await checkRelations(shop, site)),
      ...(await checkCoverage(shop, site)),
      ...(await checkUsers(shop, site)),
      ...(await checkMembership(shop)),
      ...(await checkHubHome(config, shop, site)),
    ];
  } catch (cause) {
    if (!(cause instanceof UnavailableError) && codeOf(cause) === undefined) throw cause;
    return [error('connection', messageOf(cause))];
  }
}
