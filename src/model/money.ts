// An amount and its currency go in. Out it comes with the decimals of that currency, as text or as SQL.
import Big from 'big.js';
import { sql, type Sql } from '../wordpress/sql.js';

/** A DECIMAL as the driver gives it. */
export type Decimal = string | number;

export interface Pricing {
  readonly currency: string;
  readonly decimals: number;
}

/** The currencies to which ISO 4217 does not give two decimals. */
const ISO_DECIMALS = [
  { decimals: 0, codes: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF'.split(' ') },
  { decimals: 3, codes: 'BHD IQD JOD KWD LYD OMR TND'.split(' ') },
  { decimals: 4, codes: 'CLF UYW'.split(' ') },
];
const USUAL_DECIMALS = 2;

/** The shop's own for its currency. For another, the greater of those and the currency's. */
function decimalsIn(shop: Pricing, currency: string): number {
  if (currency === shop.currency) return shop.decimals;
  return Math.max(
    shop.decimals,
    ISO_DECIMALS.find(({ codes }) => codes.includes(currency))?.decimals ?? USUAL_DECIMALS,
  );
}

/** Rounded half away from zero, as PHP does, and never "-0.00". */
export function money(shop: Pricing, amount: Decimal | Big | null | undefined, currency = shop.currency): string {
  const decimals = decimalsIn(shop, currency);
  return new Big(amount ?? 0)
    .round(decimals, Big.roundHalfUp)
    .toFixed(decimals)
    .replace(/^-(?=[0.]+$)/, '');
}

/** With the shop's decimals, or more where the value has more. */
export const unrounded = (shop: Pricing, amount: Decimal): string =>
  new Big(amount).eq(money(shop, amount)) ? money(shop, amount) : new Big(amount).toFixed();

/** The same as `decimalsIn`, in SQL. */
export function decimalsOf(shop: Pricing, currency: Sql): Sql {
  const unusual = ISO_DECIMALS.flatMap(({ codes }) => codes).filter(
    (code) => decimalsIn(shop, code) !== decimalsIn(shop, ''),
  );
  const codes = [shop.currency, ...unusual];
  const places = ['', ...codes].map((code) => decimalsIn(shop, code));
  return sql`CAST(ELT(FIELD(${currency}, ${codes}) + 1, ${places}) AS SIGNED)`;
}

/** The same rounding as `money`, in SQL. */
export const rounded = (shop: Pricing, amount: Sql, currency: Sql): Sql =>
  sql`ROUND(${amount}, ${decimalsOf(shop, currency)})`;

/** The shop's own currency first, then the others by code. */
export const currencyOrder =
  (own: string) =>
  (a: string, b: string): number =>
    Number(b === own) - Number(a === own) || a.localeCompare(b);
