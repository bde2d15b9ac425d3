// What a line's amounts are made of, for the lines of orders and for revenue alike.
import { asDecimal, asId } from '../../model/meta.js';
import { rounded } from '../../model/money.js';
import type { Scope } from '../../model/scope.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { StoredLine } from './stored-line.js';

/** Gives the amount under one meta key. */
export type AmountReader = (key: string) => Sql;

export const QUANTITY_KEY = '_qty';
export const COST_KEY = '_cogs_value';

const total = (amountIn: AmountReader): Sql => amountIn('_line_total');

export const LINE_AMOUNTS = {
  total,
  tax: (amountIn) => amountIn('_line_tax'),
  /** WooCommerce raises it to the total, so an import that lacks one has no negative discount. */
  subtotal: (amountIn) => sql`GREATEST(${amountIn('_line_subtotal')}, ${total(amountIn)})`,
} satisfies Record<string, (amountIn: AmountReader) => Sql>;

/** WooCommerce stores a line's amounts unrounded, and shows them rounded. */
export const shownAmounts =
  (line: StoredLine, currency: Sql): AmountReader =>
  (key) =>
    rounded(line.scope, line.amount(key), currency);

/** Of a tax line. Old orders do not record the percentage that they were charged. The rate's present one is the best that there is. */
export function percentOf({ site, table }: Scope, rate: StoredLine): Sql {
  const present = site.hasTable('woocommerce_tax_rates')
    ? sql`(SELECT tax_rate FROM ${table('woocommerce_tax_rates')} WHERE tax_rate_id = ${asId(rate.meta('rate_id'))})`
    : sql`NULL`;
  return sql`COALESCE(${asDecimal(rate.meta('rate_percent'))}, ${asDecimal(present)})`;
}
