import type { Personal } from '../../model/column.js';
import type { Scope } from '../../model/scope.js';
import type { Site } from '../../wordpress/site.js';
import type { Sql } from '../../wordpress/sql.js';
import type { PersonalSearch } from '../personal-search.js';

export const MAX_NOTES = 20;

export interface PeopleFilter {
  readonly search?: PersonalSearch;
  readonly country?: string;
  readonly status?: string;
}

/** A row of `CustomerSource.people`. */
export interface Person {
  /** What the source finds the person by again. */
  readonly ref: number;
  readonly user_id: number | null;
  /** The address whose orders are this person's, beside those of `user_id`. */
  readonly email: string | null;
}

/** A person on a page, with the key that their own user or address gives. */
export interface KeyedPerson extends Person {
  readonly customer_key: string | null;
  readonly added_at?: string | null;
}

export interface ContactNote {
  title: Personal | null;
  text: Personal | null;
}

type Details = Record<'first_name' | 'last_name' | 'email' | 'phone' | 'company' | 'job_title', Personal | null> &
  Record<'status' | 'country', string | null>;

export type Contact = Details & { id: number | null; notes: ContactNote[] | null };

export interface Newest {
  /** As `CustomerSource.people`. It holds everyone who was added at `since` or later, or everyone at all if that is absent. */
  readonly recent: Sql;
  readonly since?: string;
  /** For when too few were added since then. */
  readonly enough: Sql;
  total(): Promise<number>;
}

/** A place where customers are kept. Add one to `CUSTOMER_SOURCES`. */
export interface CustomerSource {
  readonly name: string;
  /** Whether a person's e-mail also claims orders that a signed-in user placed with it. */
  readonly claimsUsersOrders: boolean;
  isActive(site: Site): boolean;
  statuses(scope: Scope): Promise<string[]>;
  /** A SELECT of `Person`'s columns and `added_at`, which puts the newest first. */
  people(scope: Scope, filter: PeopleFilter): Sql;
  /** For a source that is slow to list whole: a quick way to the newest `count` of its unfiltered people. */
  newest?(scope: Scope, count: number): Promise<Newest>;
  /** By `ref`. */
  contacts(scope: Scope, people: readonly Person[]): Promise<Map<number, Contact>>;
}

export type ContactRow = Details & { id: number };
