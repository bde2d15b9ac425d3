// What wp-config.php puts in the place of what the database stores, as far as it bears on who may sign in, and where.
import type { PhpScope } from './php-evaluate.js';
import { isArray, isTruthy, toText, Unknown, type PhpArray, type PhpValue } from './php-values.js';

export interface Overrides {
  readonly usersTable?: string;
  readonly userMetaTable?: string;
  readonly home?: string;
  readonly siteUrl?: string;
  readonly isAdminOverTls?: boolean;
  readonly superAdmins?: readonly string[];
  readonly mainNetworkId?: number;
  /** In the form of the roles option. */
  readonly roles?: PhpArray;
  /** Capabilities that nobody holds, super admins included. */
  readonly withheld?: readonly string[];
  /** Each setting that is there but cannot be worked out, with a sentence on why. */
  readonly unknown: ReadonlyMap<string, string>;
}

const FILE_EDITS = ['edit_files', 'edit_plugins', 'edit_themes'];

/** As WordPress's `map_meta_cap` has it. */
const WITHHELD_BY: Readonly<Record<string, readonly string[]>> = {
  DISALLOW_UNFILTERED_HTML: ['unfiltered_html', 'edit_css'],
  DISALLOW_FILE_EDIT: FILE_EDITS,
  DISALLOW_FILE_MODS: [
    ...FILE_EDITS,
    ...['update', 'delete', 'install', 'upload'].flatMap((verb) => [`${verb}_plugins`, `${verb}_themes`]),
    'update_core',
    'install_languages',
    'update_languages',
  ],
};

/** What cannot be worked out grants nothing: the stored value is known not to be the one in force. */
export function overridesOf({ constants, variables }: PhpScope): Overrides {
  const unknown = new Map<string, string>();
  function read(name: string): PhpValue {
    const value = (name.startsWith('$') ? variables.get(name.slice(1)) : constants.get(name)) ?? null;
    if (value instanceof Unknown) unknown.set(name, `${name} of wp-config.php cannot be worked out: ${value.why}.`);
    return value;
  }
  const text = (name: string): string | undefined => toText(read(name)) || undefined;
  const url = (name: string): string | undefined => text(name)?.replace(/[/\\]+$/, '');
  const mayBeOn = (name: string): boolean => {
    const value = constants.get(name) ?? null;
    return value instanceof Unknown ? !value.isUnset : isTruthy(value);
  };
  const [admins, roles] = [read('$super_admins'), read('$wp_user_roles')];
  const asArray = (value: PhpValue): PhpArray => (isArray(value) ? value : new Map());

  return {
    usersTable: text('CUSTOM_USER_TABLE'),
    userMetaTable: text('CUSTOM_USER_META_TABLE'),
    home: url('WP_HOME'),
    siteUrl: url('WP_SITEURL'),
    isAdminOverTls: ['FORCE_SSL_ADMIN', 'FORCE_SSL_LOGIN'].some((name) => isTruthy(constants.get(name) ?? null)),
    superAdmins: admins === null ? undefined : [...asArray(admins).values()].filter((one) => typeof one === 'string'),
    mainNetworkId: Number.parseInt(text('PRIMARY_NETWORK_ID') ?? '', 10) || undefined,
    roles: roles instanceof Unknown || isTruthy(roles) ? asArray(roles) : undefined,
    withheld: Object.entries(WITHHELD_BY).flatMap(([name, capabilities]) => (mayBeOn(name) ? capabilities : [])),
    unknown,
  };
}
