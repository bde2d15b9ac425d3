import { LRUCache } from 'lru-cache';
import type { Settings } from '../config/config.js';
import type { Caller } from '../pipeline/pipeline.js';
import { sql, type Rows } from '../wordpress/sql.js';
import { can, createLookUp, PII_CAPABILITY, type User } from '../wordpress/users.js';

const REMEMBER_MS = 60_000;

/** Undefined for a user who is gone, or whom this operator may not know by name. */
export type LoginOf = (userId: number) => Promise<string | undefined>;

/** The log holds ids alone. A customer's login is personal, so a masked operator is told only those of the staff. */
export function createLogins({ server, console: own }: Settings, rows: Rows): (operator: Caller) => LoginOf {
  const lookUp = createLookUp(rows);
  const users = new LRUCache<number, { readonly user?: User }>({ max: 1000, ttl: REMEMBER_MS });
  const staff = [server.capability, own.capability, 'edit_posts'];

  return ({ site, user: operator }) =>
    async (id) => {
      if (!users.has(id)) users.set(id, { user: await lookUp(site, sql`u.ID = ${id}`) });
      const user = users.get(id)?.user;
      const isNamed = can(site, operator, PII_CAPABILITY) || (user && staff.some((one) => can(site, user, one)));
      return isNamed ? user?.login : undefined;
    };
}
