import { OVERRIDE_KEYS, type DatabaseConfig } from '../../config/database.js';
import type { OpenShop } from '../../hosting/shop.js';
import { orderStorageOf, setting } from '../../woocommerce/settings.js';
import { textOf } from '../../wordpress/php-serialized.js';
import type { Site } from '../../wordpress/site.js';
import { identifier, sql } from '../../wordpress/sql.js';
import { zoneNamed } from '../../wordpress/time-zones.js';
import { error, ok, warning, type Finding } from './finding.js';

const HARMLESS_PRIVILEGES = ['SELECT', 'USAGE', 'SHOW VIEW'];
/** The `db_version` of WordPress 5.6, which brought Application Passwords. */
const APPLICATION_PASSWORDS_SINCE = 49_752;
const LARGE_SHOP_ORDERS = 200_000;

export async function checkDatabase({ database, config: { source } }: OpenShop, site: Site): Promise<Finding[]> {
  const { host, port, socket, name, user, tls } = database.config;
  const [server] = await database.control<{ version: string; account: string }>(
    sql`SELECT VERSION() AS version, CURRENT_USER() AS account`,
  );
  const grants = (await database.control<Record<string, string>>(sql`SHOW GRANTS`)).flatMap((row) =>
    Object.values(row),
  );
  return [
    ok(
      'connection',
      `${user} at ${socket ?? `${host}:${port}`}, database ${name}${tls ? ', with TLS' : ''}${source.ssh ? `, over SSH to ${source.ssh.host}` : ''}`,
    ),
    ok(
      'prefix',
      `${site.prefix}${site.network ? ` (multisite, blog ${database.config.blogId})` : ''}: ${site.name}, ${site.url}, ${site.timezone}`,
    ),
    ...checkTimeZone(site),
    ...checkOverrides(database.config, site),
    checkVersions(server?.version ?? '', site),
    checkGrants(grants, name, server?.account.split('@').at(-1) ?? 'localhost'),
  ];
}

/** What we do for want of a setting that only PHP could work out. */
const WITHOUT: Readonly<Record<string, string>> = {
  WP_HOME: 'The stored address is used, which on a copy may be that of the live shop.',
  WP_SITEURL: 'The stored address is used, which on a copy may be that of the live shop.',
  $super_admins: 'Nobody counts as a super admin.',
  $wp_user_roles: 'No role grants anything.',
  PRIMARY_NETWORK_ID: 'The first network counts as the main one.',
};

function checkOverrides({ overrides }: DatabaseConfig, { network }: Site): Finding[] {
  const idle = network ? ['WP_HOME', 'WP_SITEURL'] : ['$super_admins', 'PRIMARY_NETWORK_ID'];
  return [...overrides.unknown]
    .filter(([name]) => !idle.includes(name))
    .map(([name, why]) => {
      const key = OVERRIDE_KEYS.get(name);
      const fix = key ? `Set "database.${key}" in the config.` : 'Write it as a plain value in wp-config.php.';
      return warning('wp-config.php', `${why} ${WITHOUT[name]}`, fix);
    });
}

function checkVersions(version: string, site: Site): Finding {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const isMariaDb = version.includes('MariaDB');
  const schema = textOf(site.options.get('db_version'));
  const shop = site.hasPlugin('woocommerce')
    ? `WooCommerce ${setting(site, 'woocommerce_version', '(version unknown)')}`
    : 'no WooCommerce';
  const message = `${isMariaDb ? 'MariaDB' : 'MySQL'} ${version.split('-')[0]}, WordPress schema ${schema || 'unknown'}, ${shop}`;
  if (isMariaDb ? major * 100 + minor < 1006 : major < 8)
    return error('versions', message, 'Upgrade to MariaDB 10.6 or MySQL 8, or later.');
  return schema && Number(schema) < APPLICATION_PASSWORDS_SINCE
    ? error('versions', message, 'Upgrade to WordPress 5.6 or later.')
    : ok('versions', message);
}

/** Only the privileges are shown: a line of SHOW GRANTS can hold a password's hash. */
function checkGrants(grants: readonly string[], database: string, host: string): Finding {
  const privileges = grants.flatMap(
    (line) =>
      /^GRANT (.+?) ON /
        .exec(line)?.[1]
        ?.replaceAll(/ \(.*?\)/g, '')
        .split(', ') ?? [],
  );
  const wider = [...new Set(privileges)].filter((privilege) => !HARMLESS_PRIVILEGES.includes(privilege));
  if (wider.length === 0) return ok('account', 'It can only read.');
  const account = sql`'flavor_reader'@${host}`;
  const statements = sql`CREATE USER ${account} IDENTIFIED BY 'choose-a-password'; GRANT SELECT ON ${identifier(database)}.* TO ${account};`;
  return warning(
    'account',
    `It may write (${wider.slice(0, 4).join(', ')}). Only a SELECT-only account is a boundary; name one in "database.url".`,
    statements.text,
  );
}

export async function checkOrderStore({ database }: OpenShop, site: Site): Promise<Finding[]> {
  if (!site.hasPlugin('woocommerce')) return [ok('order store', 'None: WooCommerce is not active.')];
  if (orderStorageOf(site) === 'posts') return [ok('order store', 'posts')];
  if (!site.hasTable('wc_orders')) {
    return [
      error(
        'order store',
        `HPOS is on, and ${site.table('wc_orders')} is missing.`,
        'Check WooCommerce, Settings, Advanced, Features, and that the account may read that table.',
      ),
    ];
  }
  const table = site.table('wc_order_operational_data');
  const [facts] = await database.control<{ orders: number; indexes: number }>(sql`
    SELECT table_rows AS orders, (
      SELECT COUNT(*) FROM information_schema.statistics
      WHERE table_schema = DATABASE() AND table_name = ${table} AND column_name = 'date_paid_gmt' AND seq_in_index = 1) AS indexes
    FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ${table}`);
  if (!facts || facts.orders < LARGE_SHOP_ORDERS || facts.indexes > 0) return [ok('order store', 'HPOS')];
  const index = sql`CREATE INDEX date_paid ON ${identifier(table)} (date_paid_gmt);`;
  return [
    ok(
      'order store',
      'HPOS. Reports by paid date read every order; an index of your own would spare that.',
      index.text,
    ),
  ];
}

function checkTimeZone({ options, timezone }: Site): Finding[] {
  const name = textOf(options.get('timezone_string'));
  if (name === '' || zoneNamed(name)) return [];
  const message = `The site's time zone "${name}" is not known, so days go by the offset ${timezone}.`;
  return [warning('time zone', message, 'Choose a city under Settings, General.')];
}
