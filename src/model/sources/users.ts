// `site.users`. It is in TypeScript because roles and sessions are serialized, and their keys go by the table prefix.
import { allOf, sql, subquery, type Sql } from '../../wordpress/sql.js';
import type { Column, Columns, Stored } from '../column.js';
import { groupsOf } from '../lists.js';
import { fromUnix, metaOf, nullIfEmpty } from '../meta.js';
import { THEN_JOIN } from '../planner.js';
import type { Scope } from '../scope.js';
import type { StoredRelation } from '../stored-relation.js';
import { literally } from '../values.js';

export const grantsKey = ({ site }: Scope): string => `${site.prefix}capabilities`;

/** The stored list mixes roles with single capabilities. WordPress takes those keys that name a role, in their order. */
function rolesOf({ scope }: Stored): Sql {
  const { site } = scope;
  const roleOrAnything = `(?s-i)s:[0-9]+:("(?:${[...site.roles.keys()].map(literally).join('|')})");|.`;
  const quoted = metaOf(
    scope,
    'usermeta',
    sql`u.ID`,
    grantsKey(scope),
    (grants) => sql`REGEXP_REPLACE(${grants}, ${roleOrAnything}, ${groupsOf(site, 1)})`,
  );
  return sql`CONCAT('[', REPLACE(COALESCE(${quoted}, ''), '""', '","'), ']')`;
}

/** Only the times leave the row, which also holds tokens and addresses. */
function lastLoginOf({ scope }: Stored): Sql {
  const times = sql`REGEXP_REPLACE(sessions.meta_value, '(?s)s:5:"login";i:([0-9]+;)|.', ${groupsOf(scope.site, 1)})`;
  return fromUnix(subquery`
    SELECT MAX(login.at) FROM ${scope.table('usermeta')} sessions
    ${THEN_JOIN} JSON_TABLE(CONCAT('[', REPLACE(COALESCE(${times}, ''), ';', ','), '0]'), '$[*]' COLUMNS (at BIGINT PATH '$')) login
    WHERE sessions.user_id = u.ID AND sessions.meta_key = 'session_tokens'`);
}

const nameIn = (key: string, meaning: string) =>
  ({
    type: 'name',
    class: 'personal',
    meaning,
    sql: ({ scope }) => metaOf(scope, 'usermeta', sql`u.ID`, key),
  }) satisfies Column<Stored>;

const COLUMNS = {
  id: { type: 'integer', notNull: true, meaning: "The user's id.", sql: () => sql`u.ID` },
  role: {
    type: 'text',
    meaning: 'Their first role, such as administrator. A user can have several, so ask roles who has one.',
    sql: (user) => sql`NULLIF(SUBSTRING_INDEX(SUBSTRING_INDEX(${rolesOf(user)}, '"', 2), '"', -1), '[]')`,
  },
  roles: { type: 'list', notNull: true, meaning: 'All their roles.', sql: rolesOf },
  registered_at: {
    type: 'time',
    meaning: 'When the account was made.',
    sql: () => sql`IF(u.user_registered >= '1000-01-01', u.user_registered, NULL)`,
  },
  last_login_at: {
    type: 'time',
    meaning: 'When their newest session began. WordPress forgets a session at sign-out, so NULL does not mean never.',
    sql: lastLoginOf,
  },
  login: { type: 'text', class: 'personal', meaning: 'Their login.', sql: () => sql`u.user_login` },
  email: { type: 'text', class: 'personal', meaning: 'Their e-mail.', sql: () => nullIfEmpty(sql`u.user_email`) },
  display_name: {
    type: 'name',
    class: 'personal',
    meaning: 'The name that the site shows.',
    sql: () => nullIfEmpty(sql`u.display_name`),
  },
  first_name: nameIn('first_name', 'Their first name.'),
  last_name: nameIn('last_name', 'Their last name.'),
} satisfies Columns<Stored>;

/** A network shares its users table. A user belongs to each site for which they have a list of roles, even an empty one. */
const isMember = (scope: Scope): Sql =>
  sql`EXISTS (SELECT 1 FROM ${scope.table('usermeta')} grants WHERE grants.user_id = u.ID AND grants.meta_key = ${grantsKey(scope)})`;

/** For the users table as `u`. The copy of a backup has two accounts of ours, with no password and no date. */
export const isUserOfSite = (scope: Scope): Sql =>
  allOf(
    scope.site.network && isMember(scope),
    scope.site.asOf !== undefined && sql`u.user_pass <> '*' OR u.user_registered >= '1000-01-01'`,
  );

export const users: StoredRelation<Stored, typeof COLUMNS> = {
  oneRowFor: 'each user of this site',
  columns: COLUMNS,
  meta: { table: () => 'usermeta', isOfUsers: true, id: () => sql`u.ID` },
  source: (scope) => ({
    row: { scope },
    from: () => sql`${scope.table('users')} u`,
    where: isUserOfSite(scope),
  }),
};
