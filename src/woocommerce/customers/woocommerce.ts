import { metaOf } from '../../model/meta.js';
import { countUpToCap, TOTAL_CAP } from '../../model/paging.js';
import { materialized, startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { allOf, anyOf, identifier, joinSql, sql, when, type Sql } from '../../wordpress/sql.js';
import { ordersAmong } from '../orders/every.js';
import { customerIds, distinctIds, idsByEmail, idsByPerson } from '../orders/ids.js';
import { readRecentTime } from '../orders/newest.js';
import { isListed, isListedRow, readStatuses, type Statuses } from '../orders/statuses.js';
import { createdIn } from '../orders/stored.js';
import type { PersonalSearch } from '../personal-search.js';
import { orderView, type OrderView } from '../relations/orders.js';
import { accountOf, type Account } from './account.js';
import { emailDigest, ERASED_EMAIL, latestOrderId } from './identity.js';
import type { ContactRow, CustomerSource, PeopleFilter } from './source.js';

/** How many of the newest orders and accounts are searched first, for each person that a page needs. */
const ROWS_A_PERSON = 20;

const DETAILS = ['first_name', 'last_name', 'email', 'phone', 'company', 'country'] as const;

/** The orders whose billing details match, as a FROM clause with the alias `o`. */
const ordersFound = (scope: Scope, o: OrderView, search: PersonalSearch): Sql =>
  startingFrom(distinctIds(idsByPerson(scope, search, ['billing'])), o);

/** Users who match by their account, or by the billing details of one of their orders. */
function usersFound(scope: Scope, search: PersonalSearch): Sql {
  const o = orderView(scope, 'o');
  const account = accountOf(scope);
  const tests = [
    search.email?.(sql`u.user_email`),
    search.phone?.(account.phone),
    search.name?.(account.first_name, account.last_name),
    search.company?.(account.company),
  ].filter((test) => test !== undefined);
  const ids = distinctIds([
    sql`SELECT u.ID AS id FROM ${scope.table('users')} u WHERE ${anyOf(tests)}`,
    sql`SELECT ${o.customer_id} AS id FROM ${ordersFound(scope, o, search)}`,
  ]);
  return startingFrom(ids, { from: sql`${scope.table('users')} u`, id: sql`u.ID` });
}

const hasCustomerRole = (scope: Scope): Sql =>
  sql`LOCATE('"customer"', ${metaOf(scope, 'usermeta', sql`u.ID`, `${scope.site.prefix}capabilities`)}) > 0`;

/** Users with the customer role, and any other user who has ordered. One such user makes the posts store read every order. */
function registered(scope: Scope, { search, country }: PeopleFilter, among = sql`TRUE`): Sql {
  return sql`
    SELECT CAST(u.ID AS SIGNED) AS ref, CAST(u.ID AS SIGNED) AS user_id, NULL AS email, u.user_registered AS added_at
    FROM ${search ? usersFound(scope, search) : sql`${scope.table('users')} u`}
    WHERE ${allOf(
      among,
      sql`${hasCustomerRole(scope)} OR u.ID IN (${customerIds(scope)})`,
      when(country, (code) => sql`${accountOf(scope).country} = ${code}`),
    )}`;
}

/** A condition that keeps at least the newest `count` of `registered`, and few more. */
async function amongNewestUsers(scope: Scope, count: number): Promise<Sql> {
  const [edge] = await scope.rows<{ at: string }>(sql`
    SELECT user_registered AS at
    FROM (SELECT ID, user_registered FROM ${scope.table('users')} ORDER BY user_registered DESC LIMIT ${count * ROWS_A_PERSON}) u
    WHERE ${hasCustomerRole(scope)} ORDER BY user_registered DESC LIMIT 1 OFFSET ${count - 1}`);
  return edge ? sql`u.user_registered >= ${edge.at}` : sql`TRUE`;
}

async function countEveryone(scope: Scope, statuses: Statuses): Promise<number> {
  const o = orderView(scope, 'o');
  const everyGuest = sql`
    SELECT DISTINCT ${emailDigest(o.email)} FROM ${o.from} WHERE ${isListed(o, statuses)} AND ${o.customer_id} IS NULL AND ${o.email} <> ${ERASED_EMAIL}`;
  const [users, allGuests] = await Promise.all([
    countUpToCap(scope.rows, registered(scope, {})),
    countUpToCap(scope.rows, everyGuest),
  ]);
  return users + allGuests;
}

/** A guest's `ref` is the id of their latest order, negated. `among` keeps some of the listed orders. */
function guests(scope: Scope, { search, country }: PeopleFilter, among?: Sql): Sql {
  const o = orderView(scope, 'o');
  // A search finds a guest by any of their orders, and the latest of all of them still stands for the guest.
  const emailsFound = (found: PersonalSearch): Sql =>
    sql`SELECT email FROM ${materialized(sql`SELECT DISTINCT ${o.email} AS email FROM ${ordersFound(scope, o, found)}`)} emails WHERE email <> ''`;
  // A whole e-mail has found all of their orders already.
  const ordersOfFound = (found: PersonalSearch): Sql =>
    found.email && !found.isPartial
      ? ordersFound(scope, o, found)
      : startingFrom(distinctIds([idsByEmail(scope, (email) => sql`${email} IN (${emailsFound(found)})`)]), o);
  const { o: own, from } =
    (search ?? among) ? { o, from: () => (search ? ordersOfFound(search) : o.from) } : ordersAmong(scope);
  const [email, isGuests] = [own.email, sql`${own.customer_id} IS NULL`];
  const placed = materialized(sql`
    SELECT ${o.id} AS id, ${email} AS email, ${o.createdAt} AS at FROM ${from()} WHERE ${allOf(among ?? isListedRow(o), isGuests)}`);
  return sql`
    SELECT -id AS ref, NULL AS user_id, email, at AS added_at FROM (
      SELECT ${latestOrderId(sql`at`, sql`id`)} AS id, MAX(email) AS email, MAX(at) AS at
      FROM ${placed} placed WHERE email <> ${ERASED_EMAIL} GROUP BY ${emailDigest(sql`placed.email`)}
    ) latest
    WHERE ${allOf(when(country, (code) => sql`(SELECT ${o.country} FROM ${o.from} WHERE ${o.id} = latest.id) = ${code}`))}`;
}

export const wooCommerce: CustomerSource = {
  name: 'woocommerce',
  claimsUsersOrders: false,
  isActive: () => true,
  statuses: async () => [],
  people: (scope, filter) => joinSql([registered(scope, filter), guests(scope, filter)], ' UNION ALL '),

  /** Grouping every order by e-mail takes a large shop many seconds, and the newest guests are in its newest orders. */
  async newest(scope, count) {
    const [statuses, since, newestUsers, withRole] = await Promise.all([
      readStatuses(scope),
      readRecentTime(scope, count * ROWS_A_PERSON),
      amongNewestUsers(scope, count),
      countUpToCap(scope.rows, sql`SELECT 1 FROM ${scope.table('users')} u WHERE ${hasCustomerRole(scope)}`),
    ]);
    const o = orderView(scope, 'o');
    const withGuestsOf = (orders?: Sql): Sql =>
      joinSql([registered(scope, {}, newestUsers), guests(scope, {}, orders)], ' UNION ALL ');
    return {
      recent: withGuestsOf(allOf(isListed(o, statuses), createdIn(o, { start: since ?? null, end: null }))),
      since,
      enough: withGuestsOf(),
      // No order is read if the role alone takes the count past the cap.
      total: async () => (withRole > TOTAL_CAP ? withRole : countEveryone(scope, statuses)),
    };
  },

  async contacts(scope, people) {
    const o = orderView(scope, 'o');
    const read = async (sign: 1 | -1, id: Sql, source: Account, from: Sql): Promise<ContactRow[]> => {
      const ids = people.map(({ ref }) => sign * ref).filter((own) => own > 0);
      if (ids.length === 0) return [];
      const details = DETAILS.map((name) => sql`${source[name]} AS ${identifier(name)}`);
      return scope.rows(
        sql`SELECT ${sign} * CAST(${id} AS SIGNED) AS id, ${details} FROM ${from} WHERE ${id} IN (${ids})`,
      );
    };
    const found = await Promise.all([
      read(1, sql`u.ID`, accountOf(scope), sql`${scope.table('users')} u`),
      read(-1, o.id, o, o.from),
    ]);
    return new Map(
      found
        .flat()
        .map((row) => [row.id, { ...row, id: row.id > 0 ? row.id : null, job_title: null, status: null, notes: null }]),
    );
  },
};
