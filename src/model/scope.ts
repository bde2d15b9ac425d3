// What goes into every function of the model during one call: the site, its database, and what the caller may see.
import type { ConfigFile } from '../config/config.gen.js';
import type { Site } from '../wordpress/site.js';
import type { Rows, Sql } from '../wordpress/sql.js';
import type { Access } from './access.js';
import type { Pricing } from './money.js';

/** Meta values that the config or a manifest adds as columns. */
export type Fields = NonNullable<ConfigFile['fields']>;

/** What the model works from during one call. */
export interface Scope extends Pricing {
  readonly rows: Rows;
  readonly site: Site;
  readonly access: Access;
  readonly fields: Fields;
  /** What money is in where its relation does not say. Null on a site with no shop. */
  readonly shopCurrency: string | null;
  /** What a guest's `customer_key` is made with, in hexadecimal. */
  readonly secret: string;
  /** For a handler's statement: a masked caller's PII is a token, in place of the mask. */
  readonly usesTokens?: boolean;
  /** The most that the call's result may take as JSON. */
  readonly maxBytes: number;
  /** What the site writes before an amount's decimals. */
  readonly decimalSeparator: string;
  table(this: void, name: string): Sql;
}
