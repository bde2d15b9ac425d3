// What a way to group a report is: parts go in, and each one's key comes out. A group's row goes in, and its label comes out.
import type { Personal } from '../../model/column.js';
import type { Unit } from '../../wordpress/periods.js';
import type { Sql } from '../../wordpress/sql.js';
import type { PartAmount, Parts } from './parts.js';
import type { Days } from './period.js';
import type { ReportQuery } from './report-query.js';

/** Makes a value a column of the parts, and gives the reference to it. */
export type AddColumn = (name: string, value: Sql) => Sql;

/** How a grouping puts the parts into its groups. */
export interface Split {
  readonly key: Sql;
  readonly name?: Sql;
  /** A LEFT JOIN. Where groups overlap, a part that it matches nothing for must keep its whole amounts. */
  readonly join?: Sql;
  /** The amounts that are not the whole part's. Each is written with `column`, so that what they share is read once. */
  readonly amounts?: Partial<Record<PartAmount, (column: AddColumn) => Sql>>;
}

export interface Group {
  readonly key: string | null;
  /** The name that its parts carry, if they all carry the same. */
  readonly name: string | null;
  /** What `Grouping.lookUp` found. */
  readonly found: string | null;
  readonly first_order_id: number | null;
}

export interface GroupLabel {
  key: string | null;
  label: string;
  customer_id?: number | null;
  customer_key?: string | null;
  full_name?: Personal | null;
  /** A tax rate's percentage. */
  rate?: number | null;
}

/** One way to group a report. Add one to `GROUPINGS`. */
export interface Grouping {
  /** Its null key is then what belongs to no product, which is not ranked among the others. */
  readonly needsLines?: boolean;
  /** Whether a part can be in several of its groups. */
  readonly overlaps?: true;
  /** Whether its groups come in the order of their keys, unless they are ranked. */
  readonly hasOwnOrder?: true;
  /** For a time group, whose key is its first day. */
  readonly unit?: Unit;
  /** `isNow` tells a part of the period from one of the previous period. */
  split(parts: Parts, query: ReportQuery, isNow: Sql): Split;
  /** A text to fetch for each group that is shown. `orderId` is the group's last order. */
  lookUp?(query: ReportQuery, key: Sql, orderId: Sql): Sql;
  /** The same for the key itself, where the one that was grouped by must not leave the database. */
  shownKey?(query: ReportQuery, orderId: Sql): Sql;
  label(group: Group, query: ReportQuery): GroupLabel;
  /** For a time group: its days that lie in the period. */
  daysOf?(key: string, query: ReportQuery): Days;
}
