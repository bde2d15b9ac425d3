import type { Personal } from '../../model/column.js';
import type { Scope } from '../../model/scope.js';
import type { OpenRange } from '../../wordpress/calendar.js';
import type { Site } from '../../wordpress/site.js';
import type { Sql } from '../../wordpress/sql.js';

export type MyDataStatus = 'transmitted' | 'pending' | 'error' | 'cancelled';

export interface InvoiceQuery {
  readonly range: OpenRange;
  readonly order_id?: number;
  readonly number?: string;
  readonly mydata_status?: MyDataStatus;
}

/** An invoice as a source lists it. `id` is the source's own. */
export interface InvoiceKey {
  readonly id: number;
  readonly order_id: number;
  /** UTC. */
  readonly issued_at: string | null;
}

/** What the document itself says. A null total or name is taken from the order. */
export interface InvoiceDocument {
  number: string | null;
  type: string | null;
  total: string | null;
  counterpart_name: Personal | null;
  notes: Personal | null;
  mydata: { status: MyDataStatus; mark: string | null; uid: string | null; test: boolean | null } | null;
}

/** A plugin that issues invoices. Add one to `INVOICE_SOURCES`, and its folder to the manifest's `any_plugin`. */
export interface InvoiceSource {
  readonly hasMyData: boolean;
  isActive(site: Site): boolean;
  /** The newest `count` matches, ties by id descending, and how many there are, counted up to the cap. */
  find(scope: Scope, query: InvoiceQuery, count: number): Promise<{ keys: InvoiceKey[]; total: number }>;
  /** A SELECT of `order_id`, `amount` (NULL for the order's total), `is_credit` and `is_test`, for each document that matches. */
  amounts(scope: Scope, query: InvoiceQuery): Sql;
  /** By `id`. */
  read(scope: Scope, keys: readonly InvoiceKey[]): Promise<Map<number, InvoiceDocument>>;
}
