// What an entry of the table of filters is, and what it gives for the values that were sent.
import type { AbilityError } from '../../errors.js';
import type { ModelScope } from '../../model/model.js';
import type { SoldLine } from '../../woocommerce/orders/sold-line.js';
import type { OrderView } from '../../woocommerce/relations/orders.js';
import type { Ledger } from '../../woocommerce/revenue/ledger.js';
import type { Sql } from '../../wordpress/sql.js';

export type Match = 'all' | 'any';

/** A test of a ledger's entry, with the join that it needs. */
export interface EntryTest {
  readonly join: Sql;
  readonly where: Sql;
}

/** What a filter keeps. A report keeps only the lines that pass, and a list of orders the orders that hold such a line. */
export interface Condition {
  readonly ofOrder?: (o: OrderView) => Sql;
  /** The same as `ofOrder`, in a way that is quicker for a report. */
  readonly ofEntry?: (ledger: Ledger) => EntryTest;
  readonly ofLine?: (line: SoldLine) => Sql;
  /** What `ofLine` asks of a product that has no line. */
  readonly ofProduct?: (productId: Sql) => Sql;
  /** A SELECT of `id`, without repeats, that finds by an index just the orders that a list keeps. */
  readonly orderIds?: Sql;
  /** The stored statuses that it names. They count, even those that revenue or a list leaves out. */
  readonly statuses?: readonly string[];
}

export interface Filter {
  /**
   * For any of these values. Pairs of a name and a value are the exception: by `match`, each name must have one of its
   * values, or any name.
   */
  condition(scope: ModelScope, values: readonly string[], match: Match): Condition | Promise<Condition>;
  /** Whether the shop has ever had the value. It can read every order. */
  has?(this: void, scope: ModelScope, value: string): Promise<boolean>;
  /** What to say of a value that it has not. Without this, `condition` refuses such a value. */
  refusal?(this: void, scope: ModelScope, value: string): AbilityError | Promise<AbilityError>;
  /** `text` can itself hold a comma or begin with `!`, and so can `pairs`, which are written `name:value`. Default: ids or codes. */
  readonly takes?: 'text' | 'pairs';
  /** Whether a well-formed value can be no slip of the pen, so that a list may name some that the shop has never had. */
  readonly allowsUnused?: true;
  readonly isForListsOnly?: true;
}
