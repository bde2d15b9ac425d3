import { asBytes, shortText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';

const KEY_DIGITS = 20;

/** What WooCommerce writes into every order whose personal data it erases. It is nobody's. */
export const ERASED_EMAIL = 'deleted@site.invalid';

const normal = (email: Sql): Sql => sql`NULLIF(REPLACE(LOWER(TRIM(${email})), ${ERASED_EMAIL}, ''), '')`;

/**
 * The same for one address in any letter case, and NULL for none. A digest, because the tables that it joins have
 * different collations, and each of those would also merge addresses that differ by an accent. It is never output.
 */
export const emailDigest = (email: Sql): Sql => sql`CAST(UNHEX(SHA2(${normal(email)}, 256)) AS BINARY(32))`;

/** Equal to `emailDigest` where that is not NULL, and half the work, since NULLIF works its value out twice. */
export const bareDigest = (email: Sql): Sql => sql`CAST(UNHEX(SHA2(LOWER(TRIM(${email})), 256)) AS BINARY(32))`;

/** The WordPress user, else the e-mail, else NULL. Without the secret, nobody can test a guess of a guest's e-mail. */
export const customerKey = ({ secret }: Scope, userId: Sql, email: Sql): Sql =>
  sql`COALESCE(CONCAT('user:', ${userId}), CONCAT('guest:', LEFT(SHA2(CONCAT(${secret}, ${normal(email)}), 256), ${KEY_DIGITS})))`;

/** WordPress takes no longer e-mail. */
const IDENTITY_BYTES = 100;

/** Equal where `customer_key` is, and needs no digest, so it serves to count and group many orders. It is never output. */
export const identityOf = (o: Readonly<Record<'id' | 'customer_id' | 'email', Sql>>): Sql =>
  shortText(
    asBytes(sql`COALESCE(CONCAT('u', ${o.customer_id}), CONCAT('g', ${normal(o.email)}), CONCAT('o', ${o.id}))`),
    IDENTITY_BYTES,
  );

export function userIdIn(key: string | number): number | undefined {
  const digits = /^user:(\d{1,15})$/.exec(String(key))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** A guest is their latest order. Over a group of orders, this gives its id. */
export const latestOrderId = (createdAt: Sql, id: Sql): Sql =>
  sql`CAST(RIGHT(MAX(CONCAT(COALESCE(${createdAt}, 0), LPAD(${id}, 20, '0'))), 20) AS SIGNED)`;
