import { hash } from 'node:crypto';
import { decodeHTMLStrict } from 'entities';
import type { DatabaseConfig } from '../config/database.js';
import type { Overrides } from '../config/overrides.js';
import { UnavailableError } from '../errors.js';
import type { Database } from './database.js';
import { entriesOf, isTruthy, maybeUnserialize, textOf, textsOf, type PhpData } from './php-serialized.js';
import { escapeLike, identifier, sql, type Rows } from './sql.js';
import { timeZoneOf } from './time-zones.js';

export const AI_ACCESS_OPTION = 'flavor_core_ai_mcp_enabled';

const NETWORK_TABLES = ['blogs', 'blogmeta', 'site', 'sitemeta', 'signups', 'registration_log'];
const CUSTOM_TABLES = 'grant SELECT on it, or correct "database.users_table" and "database.usermeta_table"';
const CORE_OPTIONS = [
  AI_ACCESS_OPTION,
  ...'blogname home siteurl timezone_string gmt_offset start_of_week db_version'.split(' '),
  ...'active_plugins stylesheet template using_application_passwords'.split(' '),
];

/** A table's columns in their order, by name in lower case. `type` is the SQL type, in lower case. */
export type TableColumns = ReadonlyMap<string, { readonly name: string; readonly type: string }>;

/** The site as it was at one moment. */
export interface Site {
  /** Tells this site from others in a shared Redis, and is the same on each replica. */
  readonly key: string;
  readonly name: string;
  readonly url: string;
  /** Where WordPress itself, and so wp-admin, is. */
  readonly wordpressUrl: string;
  readonly timezone: string;
  /** The day that the copy of a backup takes for today. */
  readonly asOf?: string;
  readonly prefix: string;
  /** The main files of those that are active. */
  readonly plugins: readonly string[];
  readonly themes: readonly string[];
  /** Only the options that were asked for when the site was read. */
  readonly options: ReadonlyMap<string, PhpData>;
  readonly roles: ReadonlyMap<string, PhpData>;
  /** Capabilities that wp-config.php takes from everyone. */
  readonly withheld: readonly string[];
  readonly usesApplicationPasswords: boolean;
  readonly network?: Network;
  readonly isMariaDb: boolean;
  /** For each table that was asked about when the site was read. A missing table has none. */
  readonly columns: ReadonlyMap<string, TableColumns>;
  table(this: void, name: string): string;
  hasTable(name: string): boolean;
  /** By folder, or by main file, since a site can rename a plugin's folder. */
  hasPlugin(name: string): boolean;
}

interface Network {
  readonly id: number;
  readonly superAdmins: readonly string[];
  /** Archived, spam or deleted: open to super admins alone. */
  readonly isBlogClosed: boolean;
  readonly plugins: readonly string[];
  readonly usesApplicationPasswords: boolean;
}

/** What else to read with the site. */
export interface SiteRequest {
  readonly options: readonly string[];
  readonly tables: (table: Site['table']) => readonly string[];
}

export async function readSite(database: Database, wanted: SiteRequest): Promise<Site> {
  const { config, control } = database;
  const { overrides } = config;
  const prefix = config.blogId === 1 ? config.basePrefix : `${config.basePrefix}${config.blogId}_`;
  const table = (name: string): string => {
    if (name === 'users') return overrides.usersTable ?? `${config.basePrefix}users`;
    if (name === 'usermeta') return overrides.userMetaTable ?? `${config.basePrefix}usermeta`;
    return (NETWORK_TABLES.includes(name) ? config.basePrefix : prefix) + name;
  };
  const isPrefixed = [table('users'), table('usermeta')].every((name) => name.startsWith(config.basePrefix));
  const tables = await listTables(control, isPrefixed ? config.basePrefix : '');
  const hasTable = (name: string): boolean => tables.has(table(name).toLowerCase());
  if (!hasTable('options')) throw await wrongPrefix(control, config, table('options'));
  for (const name of [overrides.usersTable, overrides.userMetaTable])
    if (name && !tables.has(name.toLowerCase())) throw missingTable(config, name, CUSTOM_TABLES);

  const rolesOption = `${prefix}user_roles`;
  const options = await readOptions(control, table('options'), [...CORE_OPTIONS, rolesOption, ...wanted.options]);
  const isMultisite = config.multisite ?? (hasTable('blogs') && hasTable('sitemeta'));
  const network = isMultisite ? await readNetwork(control, table, config) : undefined;
  const plugins = [...textsOf(options.get('active_plugins')), ...(network?.plugins ?? [])];
  const pluginNames = new Set(plugins.flatMap((file) => file.replace(/\.php$/, '').split('/')));
  const text = (name: string): string => textOf(options.get(name));
  // On a network, WordPress ignores WP_HOME and WP_SITEURL.
  const { home, siteUrl = text('siteurl') }: Partial<Overrides> = network ? {} : overrides;

  return {
    key: hash('sha256', JSON.stringify([config.name, prefix, text('siteurl').replace(/^https?:/, '')])).slice(0, 16),
    name: decodeHTMLStrict(text('blogname')),
    url: home ?? (text('home') || siteUrl),
    wordpressUrl: overrides.isAdminOverTls ? siteUrl.replace(/^http:/, 'https:') : siteUrl,
    timezone: timeZoneOf(text('timezone_string'), text('gmt_offset')),
    asOf: config.asOf,
    prefix,
    plugins,
    themes: [text('stylesheet'), text('template')],
    options,
    roles: entriesOf((overrides.roles as PhpData | undefined) ?? options.get(rolesOption)),
    withheld: overrides.withheld ?? [],
    usesApplicationPasswords: network?.usesApplicationPasswords ?? isTruthy(options.get('using_application_passwords')),
    network,
    isMariaDb: database.isMariaDb(),
    columns: await readColumns(
      control,
      wanted.tables(table),
      (name) => !name.startsWith(config.basePrefix) || tables.has(name.toLowerCase()),
    ),
    table,
    hasTable,
    hasPlugin: (name) => pluginNames.has(name),
  };
}

export async function readOptions(rows: Rows, table: string, names: readonly string[]): Promise<Map<string, PhpData>> {
  const found = await rows<{ option_name: string; option_value: string }>(
    sql`SELECT option_name, option_value FROM ${identifier(table)} WHERE option_name IN (${names})`,
  );
  return new Map(found.map((row) => [row.option_name, maybeUnserialize(row.option_value)]));
}

export async function readColumns(
  rows: Rows,
  wanted: readonly string[],
  isThere: (table: string) => boolean = () => true,
): Promise<Site['columns']> {
  const columns = new Map(
    wanted.map((table) => [table.toLowerCase(), new Map<string, { name: string; type: string }>()]),
  );
  const tables = wanted.filter(isThere);
  const found =
    tables.length === 0
      ? []
      : await rows<Record<'owner' | 'name' | 'type', string>>(sql`
          SELECT LOWER(table_name) AS owner, column_name AS name, LOWER(CAST(data_type AS CHAR)) AS type
          FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN (${tables})
          ORDER BY ordinal_position`);
  for (const { owner, name, type } of found) columns.get(owner)?.set(name.toLowerCase(), { name, type });
  return new Map(wanted.map((table) => [table, columns.get(table.toLowerCase()) ?? new Map()]));
}

/** In lower case: a server with `lower_case_table_names` lists them so whatever the prefix. */
async function listTables(rows: Rows, prefix: string): Promise<Set<string>> {
  const found = await rows<Record<string, string>>(sql`SHOW TABLES LIKE ${`${escapeLike(prefix)}%`}`);
  return new Set(found.flatMap((row) => Object.values(row).map((name) => name.toLowerCase())));
}

async function wrongPrefix(rows: Rows, config: DatabaseConfig, missing: string): Promise<UnavailableError> {
  const prefixes = [...(await listTables(rows, ''))].flatMap((name) => /^(\w*)usermeta$/.exec(name)?.[1] ?? []);
  const change =
    config.blogId !== 1 && prefixes.includes(config.basePrefix)
      ? 'correct "database.blog_id"'
      : `set "database.table_prefix" to the site's $table_prefix${prefixes.length > 0 ? ` (found: ${prefixes.join(', ')})` : ''}`;
  return missingTable(config, missing, change);
}

function missingTable(config: DatabaseConfig, missing: string, change: string): UnavailableError {
  const advice = `The database "${config.name}" has no table ${missing}: ${change}.`;
  return new UnavailableError("The shop's tables are unavailable. Try again shortly.", advice, { needsRestart: true });
}

async function readNetwork(rows: Rows, table: Site['table'], { blogId, overrides }: DatabaseConfig): Promise<Network> {
  const main = overrides.mainNetworkId ?? sql`(SELECT MIN(site_id) FROM ${identifier(table('sitemeta'))})`;
  // The in-use flag belongs to the main network; the others to the blog's own.
  const found = await rows<{ id: number; is_closed: number; meta_key: string | null; meta_value: string | null }>(sql`
    SELECT b.site_id AS id, (b.deleted <> 0 OR b.archived <> 0 OR b.spam <> 0) AS is_closed, m.meta_key, m.meta_value
    FROM ${identifier(table('blogs'))} b
    LEFT JOIN ${identifier(table('sitemeta'))} m
      ON m.meta_key IN ('site_admins', 'active_sitewide_plugins', 'using_application_passwords')
      AND m.site_id = IF(m.meta_key = 'using_application_passwords', ${main}, b.site_id)
    WHERE b.blog_id = ${blogId} ORDER BY m.meta_id DESC`);
  const meta = new Map(found.map((row) => [row.meta_key, maybeUnserialize(row.meta_value ?? '')]));
  return {
    id: found[0]?.id ?? 1,
    superAdmins: overrides.superAdmins ?? (meta.has('site_admins') ? textsOf(meta.get('site_admins')) : ['admin']),
    isBlogClosed: found[0]?.is_closed !== 0,
    plugins: [...entriesOf(meta.get('active_sitewide_plugins')).keys()],
    usesApplicationPasswords: isTruthy(meta.get('using_application_passwords')),
  };
}
