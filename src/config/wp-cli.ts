// Asks a host's WP-CLI for the settings that its wp-config.php does not hold. Out come constants and variables by name.
import { isObject } from '../diagnostics/json.js';
import { SetupError } from '../errors.js';
import type { SiteHost } from './machine.js';
import type { PhpScope } from './php-evaluate.js';
import type { PhpValue } from './php-values.js';

const NEEDED = ['DB_NAME', 'DB_USER', 'DB_PASSWORD', 'DB_HOST', 'table_prefix'];
const CONSTANTS = [
  'DB_NAME DB_USER DB_PASSWORD DB_HOST DB_CHARSET MYSQL_CLIENT_FLAGS MULTISITE PRIMARY_NETWORK_ID WP_HOME WP_SITEURL',
  'CUSTOM_USER_TABLE CUSTOM_USER_META_TABLE DISALLOW_FILE_EDIT DISALLOW_FILE_MODS DISALLOW_UNFILTERED_HTML',
].flatMap((line) => line.split(' '));
const VARIABLES = ['table_prefix', 'super_admins'];
const NOT_FOUND = 127;

/** It prints what `wp config list` would. */
const PRINT_SETTINGS = [
  '$all = array();',
  `foreach (${JSON.stringify(CONSTANTS)} as $n) if (defined($n)) $all[] = array("name" => $n, "value" => constant($n));`,
  `foreach (${JSON.stringify(VARIABLES)} as $n) if (isset($GLOBALS[$n])) $all[] = array("name" => $n, "value" => $GLOBALS[$n]);`,
  'echo "\\n", json_encode($all), "\\n";',
].join(' ');

/** The first runs only wp-config.php. A host that defines the account before that file needs the second, which starts WordPress. */
const QUESTIONS = [
  ['config', 'list', '--format=json'],
  ['eval', PRINT_SETTINGS, '--skip-plugins', '--skip-themes'],
];

export async function askWpCli(runWpCli: NonNullable<SiteHost['runWpCli']>, wpConfig?: string): Promise<PhpScope> {
  for (const question of QUESTIONS) {
    const { code, output } = await runWpCli(question, wpConfig);
    if (code === NOT_FOUND)
      throw new SetupError('The far machine has no "wp" command on the PATH of an SSH command. Set "database.url".');
    const settings = settingsIn(output);
    const named = (names: readonly string[]): Map<string, PhpValue> =>
      new Map([...settings].filter(([name]) => names.includes(name)));
    if (NEEDED.every((name) => settings.has(name))) return { constants: named(CONSTANTS), variables: named(VARIABLES) };
  }
  // What it printed may hold the password.
  throw new SetupError(
    `The far WP-CLI did not tell the database's settings. Log in and run "wp option get home" in ${wpConfig === undefined ? 'the home folder, or name the site with "database.wp_config"' : "the site's folder"}, to see why.`,
  );
}

/** PHP's warnings may stand around the JSON. */
function settingsIn(output: string): Map<string, PhpValue> {
  try {
    const list = JSON.parse(/\[\{"name".*\}\]/.exec(output)?.[0] ?? '[]') as { name: string; value: unknown }[];
    return new Map(list.map(({ name, value }) => [name, phpValueOf(value)]));
  } catch {
    return new Map();
  }
}

const phpValueOf = (value: unknown): PhpValue =>
  Array.isArray(value) || isObject(value)
    ? new Map(Object.entries(value).map(([key, part]) => [key, phpValueOf(part)]))
    : (value as PhpValue);
