// What a report can show. A measure is what the database sums, and a figure is a measure, or one over another, as it is shown.
import Big from 'big.js';
import { money, type Decimal, type Pricing } from '../../model/money.js';
import type { Scope } from '../../model/scope.js';
import { MONEY_FIGURES, soldOf } from '../../woocommerce/revenue/revenue.js';
import { identifier, sql, type Sql } from '../../wordpress/sql.js';
import type { PartAmount } from './parts.js';

/** What a measure is written with. Each aggregate covers one group's parts in one period. */
export interface Tally {
  readonly scope: Scope;
  /** `amountOf` may only add and subtract amounts, since it is given their sums: once the orders', and once the refunds'. */
  readonly sum: (amountOf: (part: Readonly<Record<PartAmount | 'is_refund', Sql>>) => Sql) => Sql;
  readonly parts: () => Sql;
  /** Refunds count as neither. */
  readonly orders: () => Sql;
  readonly customers: () => Sql;
}

type Measure = (tally: Tally) => Sql;

const ofRevenue =
  (name: keyof typeof MONEY_FIGURES): Measure =>
  ({ sum, scope }) =>
    sum((part) => MONEY_FIGURES[name].of(part, scope));

const ofAmount =
  (name: PartAmount): Measure =>
  ({ sum }) =>
    sum((part) => part[name]);

const givenBack =
  (name: PartAmount): Measure =>
  ({ sum }) =>
    sum((part) => sql`IF(${part.is_refund}, -${part[name]}, 0)`);

export const MEASURES = {
  /** Above 0 where there is any order or refund. */
  parts: ({ parts }) => parts(),
  orders: ({ orders }) => orders(),
  customers: ({ customers }) => customers(),
  items: ofAmount('items'),
  refunded_items: givenBack('items'),
  total_sales: ofRevenue('total_sales'),
  net_sales: ofRevenue('net_sales'),
  tax: ofRevenue('tax'),
  shipping: ofRevenue('shipping'),
  discount: ofRevenue('discount'),
  refunds: ofRevenue('refunds'),
  fees: ofAmount('fees'),
  gift_cards_used: ofAmount('gift_cards_used'),
  gift_cards_sold: ofAmount('gift_cards_sold'),
  sold: ({ sum }) => sum(soldOf),
  taxable: ofAmount('taxable'),
  shipping_tax: ofAmount('shipping_tax'),
  refunded_tax: givenBack('tax'),
  costed: ofAmount('costed'),
  uncosted_sales: ({ sum }) => sum((part) => sql`${MONEY_FIGURES.net_sales.of(part)} - ${part.costed}`),
  cost: ofAmount('cost'),
  profit: ({ sum }) => sum((part) => sql`${part.costed} - ${part.cost}`),
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;

interface Figure {
  readonly type: 'number' | 'money' | 'percentage';
  /** Absent for those of every sales report. One that is `named` is given where `columns` names it. */
  readonly only?: 'named' | 'tax_rate' | 'profit';
  /** One measure over another. Without this, a figure is the measure of its own name. */
  readonly ratio?: readonly [MeasureName, MeasureName];
}

/** A report's figures. Each can be named in `columns` and `orderby`. */
const FIGURES = {
  orders: { type: 'number' },
  customers: { type: 'number' },
  items: { type: 'number' },
  refunded_items: { type: 'number' },
  total_sales: { type: 'money' },
  net_sales: { type: 'money' },
  tax: { type: 'money' },
  shipping: { type: 'money' },
  discount: { type: 'money' },
  refunds: { type: 'money' },
  average_order_value: { type: 'money', ratio: ['sold', 'orders'] },
  fees: { type: 'money', only: 'named' },
  gift_cards_used: { type: 'money', only: 'named' },
  gift_cards_sold: { type: 'money', only: 'named' },
  taxable: { type: 'money', only: 'tax_rate' },
  shipping_tax: { type: 'money', only: 'tax_rate' },
  refunded_tax: { type: 'money', only: 'tax_rate' },
  uncosted_sales: { type: 'money', only: 'profit' },
  cost: { type: 'money', only: 'profit' },
  profit: { type: 'money', only: 'profit' },
  margin: { type: 'percentage', only: 'profit', ratio: ['profit', 'costed'] },
} satisfies Record<string, Figure>;

export type FigureName = keyof typeof FIGURES;

interface Shown {
  number: number;
  money: string;
  percentage: number | null;
}

export type AllFigures = { [Name in FigureName]: Shown[(typeof FIGURES)[Name]['type']] };

type Only<Kind> = { [Name in FigureName]: (typeof FIGURES)[Name] extends { only: Kind } ? Name : never }[FigureName];

/** `columns` leaves some out. */
export type Figures = Omit<AllFigures, Only<string>> & Partial<Pick<AllFigures, Only<'named' | 'tax_rate'>>>;
export type ProfitFigures = Pick<AllFigures, 'net_sales' | Only<'profit'>>;

export const figuresOf = (only?: Figure['only']): FigureName[] =>
  Object.entries<Figure>(FIGURES).flatMap(([name, figure]) => (figure.only === only ? (name as FigureName) : []));

export type Side = 'now' | 'was';
export type Sums = Partial<Record<`${Side}_${MeasureName}`, Decimal | null>>;

export const measuresOf = (name: FigureName): readonly MeasureName[] =>
  (FIGURES[name] as Figure).ratio ?? [name as MeasureName];

/** Null for a ratio that divides by zero. */
export function valueOf(name: FigureName, sums: Sums, side: Side): Big | null {
  const [amount = new Big(0), per] = measuresOf(name).map((measure) => new Big(sums[`${side}_${measure}`] ?? 0));
  return per ? (per.eq(0) ? null : amount.div(per)) : amount;
}

/** The same, over a row of `selectSums`. */
export function valueInSql(name: FigureName, side: Side): Sql {
  const [amount = sql`0`, per] = measuresOf(name).map((measure) => identifier(`${side}_${measure}`));
  return per ? sql`${amount} / NULLIF(${per}, 0)` : amount;
}

export function toFigures<Name extends FigureName>(
  shop: Pricing,
  names: readonly Name[],
  sums: Sums & { readonly currency: string },
  side: Side,
): Pick<AllFigures, Name> {
  const SHOW: { [Type in keyof Shown]: (value: Big | null) => Shown[Type] } = {
    number: Number,
    money: (value) => money(shop, value, sums.currency),
    percentage: (value) => value && value.times(100).round(2).toNumber(),
  };
  const shown = names.map((name) => [name, SHOW[FIGURES[name].type](valueOf(name, sums, side))]);
  return Object.fromEntries(shown) as Pick<AllFigures, Name>;
}
