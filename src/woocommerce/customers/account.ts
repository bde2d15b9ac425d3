import { metaOf, nullIfEmpty } from '../../model/meta.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';

export type Account = Readonly<Record<'first_name' | 'last_name' | 'email' | 'phone' | 'company' | 'country', Sql>>;

/** What a shop account says of its customer. The users table has the alias `u`. */
export function accountOf(scope: Scope): Account {
  const meta = (keys: string | readonly string[]): Sql => metaOf(scope, 'usermeta', sql`u.ID`, keys);
  return {
    first_name: meta(['first_name', 'billing_first_name']),
    last_name: meta(['last_name', 'billing_last_name']),
    email: nullIfEmpty(sql`u.user_email`),
    phone: meta('billing_phone'),
    company: meta('billing_company'),
    country: meta('billing_country'),
  };
}
