import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Caller } from '../pipeline/pipeline.js';
import { keepFresh } from '../wordpress/fresh.js';
import { matchesHash } from '../wordpress/password-hash.js';
import type { Site } from '../wordpress/site.js';
import { sql, type Rows } from '../wordpress/sql.js';
import { createLookUp, findUser, type User } from '../wordpress/users.js';
import { limitFailedSignIns } from './failed-sign-ins.js';
import { wrongCredentials } from './refusal.js';

const MAX_REMEMBERED = 5000;
const MAX_HASHINGS = 100;
const MAX_LOGIN_LENGTH = 400;

export interface Credentials {
  readonly login: string;
  readonly password: string;
}

export interface SignedIn extends Caller {
  /** Stands for one Application Password, and is of no use for guessing it. Old entries have no uuid to serve as that. */
  readonly passwordId: string;
}

export interface Passwords {
  signIn(credentials: Credentials, address: string): Promise<SignedIn>;
  /** The user, for as long as WordPress still lists that Application Password. */
  resume(site: Site, userId: number, passwordId: string): Promise<Caller | undefined>;
}

const idOf = (storedHash: string): string => hash('sha256', storedHash);

const mayEnter = (site: Site, user: User | undefined): user is User =>
  site.usesApplicationPasswords && user?.isBlocked === false;

export interface SiteReader {
  readonly current: () => Promise<Site>;
  /** Begins a new read, whose result `current` then gives too. */
  readonly anew: () => Promise<Site>;
}

export function createPasswords(rows: Rows, sites: SiteReader, failuresPerMinute: number): Passwords {
  /** A site's first Application Password is what switches them on, so for one that is right, "off" may be a moment old. */
  const confirmed = (site: Site): Site | Promise<Site> => (site.usesApplicationPasswords ? site : sites.anew());
  const limited = limitFailedSignIns(failuresPerMinute);
  const lookUp = createLookUp(rows);
  const keeping = { max: MAX_REMEMBERED, readsAhead: true };
  const byLogin = keepFresh((login, site: Site) => findUser(lookUp, site, login), keeping);
  const byId = keepFresh((id, site: Site) => lookUp(site, sql`u.ID = ${Number(id)}`), keeping);
  /** A client that starts with many requests at once costs one hashing. */
  const hashMatches = keepFresh((_key, [bare, stored]: [string, string]) => matchesHash(bare, stored), {
    max: MAX_HASHINGS,
  });
  /** Which stored hash a credential matched. It spares the hashing, and never the check that the hash is still there. */
  const matched = new LRUCache<string, { readonly storedHash: string; readonly passwordId: string }>({
    max: MAX_REMEMBERED,
  });

  async function recognize(key: string, login: string): Promise<SignedIn | undefined> {
    const known = matched.get(key);
    if (!known) return undefined;
    const site = await sites.current();
    const user = await byLogin(login, site);
    if (mayEnter(site, user) && user.passwordHashes.includes(known.storedHash))
      return { site, user, passwordId: known.passwordId };
    matched.delete(key);
    return undefined;
  }

  /** The user is read anew, since the password may have been made a moment ago. */
  async function verify(key: string, { login, password }: Credentials): Promise<SignedIn> {
    const recent = await sites.current();
    const user = login.length > MAX_LOGIN_LENGTH ? undefined : await findUser(lookUp, recent, login);
    // WordPress shows the password in groups, and ignores all but letters and digits.
    const bare = password.replaceAll(/[^A-Za-z\d]/g, '');
    if (!user || bare === '') throw wrongCredentials();
    for (const storedHash of user.passwordHashes) {
      if (!(await hashMatches(key + storedHash, [bare, storedHash]))) continue;
      const site = await confirmed(recent);
      if (!mayEnter(site, user)) break;
      const passwordId = idOf(storedHash);
      matched.set(key, { storedHash, passwordId });
      // Their next request is recognized, and should find the user read already.
      byLogin(login, site).catch(() => {});
      return { site, user, passwordId };
    }
    throw wrongCredentials();
  }

  return {
    // Hosted agents share addresses, so credentials that were right before do not wait on another's failures.
    async signIn(credentials, address) {
      const key = hash('sha256', JSON.stringify([credentials.login, credentials.password]));
      const known = await recognize(key, credentials.login);
      return (
        known ?? limited(address, async () => (await recognize(key, credentials.login)) ?? verify(key, credentials))
      );
    },
    async resume(recentSite, userId, passwordId) {
      const holds = (user: User | undefined): boolean =>
        user?.passwordHashes.some((stored) => idOf(stored) === passwordId) ?? false;
      const recent = await byId(String(userId), recentSite);
      const user = holds(recent) ? recent : await lookUp(recentSite, sql`u.ID = ${userId}`);
      if (!holds(user)) return undefined;
      const site = await confirmed(recentSite);
      return mayEnter(site, user) ? { site, user } : undefined;
    },
  };
}
