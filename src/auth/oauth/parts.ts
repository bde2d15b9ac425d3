import type { Settings } from '../../config/config.js';
import { valueAt } from '../../diagnostics/json.js';
import type { Caller } from '../../pipeline/pipeline.js';
import type { Site } from '../../wordpress/site.js';
import type { Passwords } from '../passwords.js';
import type { RefusalLog } from '../refusal-log.js';
import type { Addresses } from './addresses.js';
import type { OAuthRecords } from './records.js';

export interface OAuthParts {
  readonly settings: Settings;
  readonly addresses: Addresses;
  readonly site: () => Promise<Site>;
  /** While the database is down, the site as it last was. It finds a sign-in and names the site, and grants nothing. */
  readonly lastKnownSite: () => Promise<Site>;
  readonly recordsOf: (site: Site) => OAuthRecords;
  readonly passwords: Passwords;
  /** Throws for a user whom the endpoint would refuse. */
  readonly admit: (caller: Caller) => Caller;
  readonly refusals: RefusalLog;
  /** Logs an error that nobody expected. */
  readonly onFault: (error: unknown) => void;
}

/** A field of a form or a query. One that is absent, or given twice, is empty. */
export function field(source: unknown, name: string): string {
  const value = valueAt(source, [name]);
  return typeof value === 'string' ? value : '';
}
