import { batched } from './batch.js';
import { entriesOf, isTruthy, maybeUnserialize, textOf, type PhpData } from './php-serialized.js';
import type { Site } from './site.js';
import { identifier, joinSql, sql, type Rows, type Sql } from './sql.js';

export const PII_CAPABILITY = 'flavor_view_customer_pii';
export const COST_CAPABILITY = 'flavor_view_cost';

export interface User {
  readonly id: number;
  readonly login: string;
  /** Marked spam or deleted on multisite. WordPress's REST API lets such a user in; we do not. */
  readonly isBlocked: boolean;
  /** Roles and single capabilities, in stored order. */
  readonly grants: ReadonlyMap<string, PhpData>;
  /** Of the user's Application Passwords. */
  readonly passwordHashes: readonly string[];
}

interface UserRow {
  asked: number;
  id: number;
  login: string;
  is_blocked: number;
  grants: string | null;
  passwords: string | null;
}

/** The first user who meets a condition, which may use the alias `u` for the users table. */
export type LookUp = (site: Site, where: Sql) => Promise<User | undefined>;

function selectUsers(site: Site, where: Sql, limit: number, asked = 0): Sql {
  const meta = (key: string): Sql => sql`(
    SELECT meta_value FROM ${identifier(site.table('usermeta'))}
    WHERE user_id = u.ID AND CAST(meta_key AS BINARY) = ${key} ORDER BY umeta_id + 0 LIMIT 1)`;
  return sql`
    SELECT ${asked} AS asked, u.ID AS id, u.user_login AS login,
      ${site.network ? sql`u.spam <> 0 OR u.deleted <> 0` : 0} AS is_blocked,
      ${meta(`${site.prefix}capabilities`)} AS grants, ${meta('_application_passwords')} AS passwords
    FROM ${identifier(site.table('users'))} u WHERE ${where} ORDER BY u.ID + 0 LIMIT ${limit}`;
}

const userOf = (row: UserRow): User => ({
  id: row.id,
  login: row.login,
  isBlocked: row.is_blocked !== 0,
  grants: entriesOf(maybeUnserialize(row.grants ?? '')),
  passwordHashes: [...entriesOf(maybeUnserialize(row.passwords ?? '')).values()].map((entry) =>
    textOf(entriesOf(entry).get('password')),
  ),
});

/** Look-ups that are wanted at the same time share one statement. */
export function createLookUp(rows: Rows): LookUp {
  const read = batched(async (asked: readonly (readonly [Site, Sql])[]) => {
    const selects = asked.map(([site, where], index) => sql`(${selectUsers(site, where, 1, index)})`);
    const found = await rows<UserRow>(joinSql(selects, ' UNION ALL '));
    const users = new Map(found.map((row) => [row.asked, userOf(row)]));
    return asked.map((_, index) => users.get(index));
  });
  return (site, where) => read([site, where]);
}

/** By login, and only then by e-mail, as WordPress does. */
export async function findUser(lookUp: LookUp, site: Site, typed: string): Promise<User | undefined> {
  const login = cleanLogin(typed);
  // An old utf8mb3 table cannot be compared with an emoji, and holds no such login.
  if (login === '' || login === '0' || /[^\0-\uffff]/u.test(login)) return undefined;
  const byLogin = await lookUp(site, sql`u.user_login = ${login}`);
  if (byLogin || !/^[\w!#$%&'*+/=?^`{|}~.-]+@[a-z\d-]+(\.[a-z\d-]+)+$/i.test(typed)) return byLogin;
  return lookUp(site, sql`u.user_email = ${typed}`);
}

/** Users whose stored grants name one of these roles or capabilities, and the super admins. */
export async function readUsersHolding(rows: Rows, site: Site, capability: string, limit: number): Promise<User[]> {
  const roles = [...site.roles.keys()].filter((role) => isTruthy(capabilitiesOfRole(site, role).get(capability)));
  const mentions = [capability, ...roles].map((name) => sql`LOCATE(${`"${name}"`}, meta_value)`);
  const where = sql`u.ID IN (
      SELECT user_id FROM ${identifier(site.table('usermeta'))}
      WHERE meta_key = ${`${site.prefix}capabilities`} AND GREATEST(0, ${mentions}) > 0)
    OR u.user_login IN (${site.network?.superAdmins ?? []})`;
  return (await rows<UserRow>(selectUsers(site, where, limit))).map(userOf);
}

/** WordPress's `sanitize_user`. It also folds accents, which the column's collation does for us. */
function cleanLogin(typed: string): string {
  return typed
    .replaceAll(/<(script|style)[^>]*>.*?<\/\1>/gis, '')
    .replaceAll(/<(?!\s)[^>]*(>|$)/g, '')
    .replaceAll(/%[\da-f]{2}/gi, '')
    .replaceAll(/&.+?;/g, '')
    .replaceAll(/[ \t-\r]+/g, ' ')
    .replaceAll(/^ | $/g, '');
}

const capabilitiesOfRole = (site: Site, role: string): ReadonlyMap<string, PhpData> =>
  entriesOf(entriesOf(site.roles.get(role)).get('capabilities'));

/** A role counts whatever its value; a later role overrides an earlier one, and the user's own entry overrides both. */
function isGranted(site: Site, user: User, capability: string): boolean {
  if (user.grants.has(capability)) return isTruthy(user.grants.get(capability));
  let granted = false;
  for (const role of user.grants.keys()) {
    const value = capabilitiesOfRole(site, role).get(capability);
    if (value !== undefined) granted = isTruthy(value);
  }
  return granted;
}

/** As WordPress answers, except that a super admin sees personal data and cost only by an explicit grant. */
export function can(site: Site, user: User, capability: string): boolean {
  if (capability === 'do_not_allow' || site.withheld.includes(capability) || user.isBlocked) return false;
  const isSuperAdmin = site.network?.superAdmins.includes(user.login) ?? false;
  if (isSuperAdmin && capability !== PII_CAPABILITY && capability !== COST_CAPABILITY) return true;
  if (site.network?.isBlogClosed && !isSuperAdmin) return false;
  return capability === 'exist' || isGranted(site, user, capability);
}
