// A ledger goes in. Out come its parts: its entries, cut as finely as a report needs, each with its amounts.
import { aliased, onDemand, selectedColumns } from '../../model/derived.js';
import { bothWays, THEN_JOIN } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { openLines, type LedgerLine } from '../../woocommerce/revenue/ledger-lines.js';
import type { Ledger } from '../../woocommerce/revenue/ledger.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';

type OfLine = (line: LedgerLine) => Sql;

interface AmountRule {
  /** A product line's. Without this, no line has any. */
  readonly ofLine?: OfLine;
  /** The whole entry's. Without this, it is the sum of its lines'. */
  readonly ofEntry?: keyof Ledger['entry'];
}

const AMOUNTS = {
  items: { ofLine: (line) => line.items },
  total: { ofLine: (line) => sql`(${line.untaxed} + ${line.tax})`, ofEntry: 'total' },
  tax: { ofLine: (line) => line.tax, ofEntry: 'tax' },
  shipping: { ofEntry: 'shipping' },
  fees: { ofEntry: 'fees' },
  discount: { ofLine: (line) => line.discount, ofEntry: 'discount' },
  gift_cards_used: { ofEntry: 'gift_cards_used' },
  gift_cards_sold: { ofLine: (line) => line.gift_cards_sold, ofEntry: 'gift_cards_sold' },
  cost: { ofLine: (line) => sql`COALESCE(${line.cost}, 0)` },
  /** The net sales that have a recorded cost. */
  costed: { ofLine: (line) => sql`IF(${line.cost} IS NULL, 0, ${line.net_sales})` },
} satisfies Record<string, AmountRule>;

export type Amount = keyof typeof AMOUNTS;

const RULES: Readonly<Record<Amount, AmountRule>> = AMOUNTS;

/** What a figure can be summed from. A tax rate's group adds the last two. */
export type PartAmount = Amount | 'taxable' | 'shipping_tax';

/** The ledger's own columns stay in reach. */
export interface Parts {
  readonly scope: Scope;
  readonly ledger: Ledger;
  readonly amounts: Readonly<Record<Amount, Sql>>;
  /** Absent where a part is a whole entry. What it gives is NULL for the part that belongs to no product. */
  readonly ofLine?: (valueOf: OfLine) => Sql;
  /** Called last, since what was used decides what it reads. */
  from(): Sql;
}

const ZERO = sql`0`;

/** Such an amount needs no column. */
export const isAlwaysZero = (amount: Sql): boolean => amount.text === ZERO.text;

export const wholeEntries = (ledger: Ledger): Parts => ({
  scope: ledger.revenue.scope,
  ledger,
  amounts: onDemand(RULES, (name, { ofEntry }) =>
    name === 'items' ? ledger.entry.items : ofEntry ? ledger.entry[ofEntry] : ZERO,
  ),
  from: () => ledger.from(),
});

/** Each product line is a part, and nothing else is. */
export function linesAlone(ledger: Ledger): Parts {
  const lines = openLines(ledger);
  return {
    scope: ledger.revenue.scope,
    ledger,
    amounts: onDemand(RULES, (_name, { ofLine }) => ofLine?.(lines.line) ?? ZERO),
    ofLine: (valueOf) => valueOf(lines.line),
    from: () => lines.from(),
  };
}

/**
 * Each product line is a part. What is left of an entry after its lines is one more, so that the parts add up to it.
 * A window gives each line the sums of its entry's lines, and the entry's first line is then taken twice: as itself, and as the rest.
 */
export function linesAndRest(ledger: Ledger): Parts {
  const lines = openLines(ledger);
  const { entry } = ledger;
  const windows = selectedColumns<undefined>(sql`ledger`);
  const overEntry = (name: string, aggregate: Sql): Sql =>
    windows.column(name, () => sql`${aggregate} OVER (PARTITION BY ${entry.entry_id}, ${entry.source_id})`);
  const rests = new Map<Amount, Sql>();
  function amountOf(name: Amount, rule: AmountRule): Sql {
    const ofEntry = rule.ofEntry && entry[rule.ofEntry];
    if (ofEntry && isAlwaysZero(ofEntry)) return ZERO;
    const ofLine = rule.ofLine?.(lines.line);
    if (!ofEntry) return sql`IF(side.is_line, ${ofLine ?? ZERO}, 0)`;
    const rest = ofLine ? sql`${ofEntry} - ${overEntry(`lines_${name}`, sql`SUM(${ofLine})`)}` : ofEntry;
    rests.set(name, rest);
    return sql`IF(side.is_line, ${ofLine ?? ZERO}, ${rest})`;
  }
  // Whether an entry has a rest goes by its total and tax too, whichever figures were asked for.
  for (const name of ['total', 'tax', 'shipping'] as const) amountOf(name, RULES[name]);
  // An order that holds nothing and cost nothing is still an order.
  const isEmptyOrder = sql`${lines.line.line_id} IS NULL AND NOT ${entry.is_refund}`;
  const isFirstRow = sql`${overEntry('line_number', sql`ROW_NUMBER()`)} = 1`;
  return {
    scope: ledger.revenue.scope,
    ledger,
    amounts: onDemand(RULES, amountOf),
    ofLine: (valueOf) => sql`IF(side.is_line, ${valueOf(lines.line)}, NULL)`,
    from() {
      const hasRest = anyOf([isEmptyOrder, ...[...rests.values()].map((rest) => sql`${rest} <> 0`)]);
      return sql`(SELECT ledger.*, ${windows.list(undefined).map(aliased)} FROM ${lines.from(true)}) ledger
        ${THEN_JOIN} ${bothWays(sql`is_line`)} side ON IF(side.is_line, ${lines.line.line_id} IS NOT NULL, ${isFirstRow} AND ${hasRest})`;
    },
  };
}
