import type { Scope } from '../../model/scope.js';
import type { Sql } from '../../wordpress/sql.js';
import type { StoredOrder } from '../orders/stored.js';

/** An option, the value that means yes, and whether that holds where the option was never saved. */
export type Switch = readonly [option: string, on: string, byDefault: boolean];

/** The options in which a plugin keeps what it writes around an order's number, each time it shows one. */
export interface NumberFormat extends Readonly<
  Record<'prefix' | 'datePrefix' | 'width' | 'suffix' | 'dateSuffix', string>
> {
  /** The meta key of the bare number. */
  readonly key: string;
  readonly enabled: Switch;
  /** Whether it writes around the id of an order that has no number too. Without this, it always does. */
  readonly formatsIds?: Switch;
  /** Whether it takes the id even where there is a number. */
  readonly ignoresKey?: Switch;
}

/** A plugin that changes what the tables mean. Add one to `PLUGINS`. What it left behind counts even once it is off. */
export interface Plugin {
  readonly name: string;
  /** Its folders or main files. */
  readonly folders: readonly string[];
  /** An option that shows it to be in use where it runs as a library, inside another plugin. */
  readonly trace?: string;
  /** How we allow for it, as a sentence for `doctor` and the docs. */
  readonly effect: string;
  /** The meta keys of an order's number, the best first. */
  readonly numberKeys?: readonly string[];
  readonly numberFormat?: NumberFormat;
  /** For a marketplace, which repeats an order as child orders. */
  readonly copies?: {
    /** A SELECT that finds a row if the shop has any. */
    any(scope: Scope): Sql;
    isCopy(child: StoredOrder): Sql;
  };
  /** For a plugin that keeps a copy of a product for each language: the original's id, or undefined where it has no data. */
  originalOf?(scope: Scope, productId: Sql): Sql | undefined;
  /** The same for a term, by its `term_taxonomy_id`. */
  originalTermOf?(scope: Scope, taxonomy: string, id: Sql): Sql | undefined;
  /** A SELECT of the ids of a product in every language. */
  translationsOf?(scope: Scope, productId: number): Sql | undefined;
  readonly productTypes?: readonly string[];
}
