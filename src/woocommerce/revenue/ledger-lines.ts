// A ledger goes in. Out comes the same with a row for each product line of its entries.
import { onDemand } from '../../model/derived.js';
import { asDecimal, asId, metaOf, orZero, withPoint, type Read } from '../../model/meta.js';
import { decimalsOf, rounded } from '../../model/money.js';
import { materialized, shortText } from '../../model/planner.js';
import { anyOf, identifier, sql, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { COST_KEY, LINE_AMOUNTS, QUANTITY_KEY, type AmountReader } from '../orders/line-amounts.js';
import { attributeOfLine, type SoldLine } from '../orders/sold-line.js';
import { originalOf } from '../plugins.js';
import { CARD_SALE_KEYS } from './gift-cards.js';
import type { Ledger } from './ledger.js';
import { GIVEN_BACK_KEY, selectLines, type MetaColumn } from './line-meta.js';

interface LineReader {
  readonly ledger: Ledger;
  /** A meta value of the line as `cast` makes it, or NULL. A key is always cast in the same way. */
  readonly own: (key: string, cast: Read) => Sql;
  /** The same of the line that was sold. For a refund's line, that is the one that it gives back. */
  readonly sold: (key: string, cast: Read) => Sql;
}

/** The decimals of the order's currency are worked out once for each entry. */
const roundedFor = (ledger: Ledger, amount: Sql): Sql =>
  sql`ROUND(${amount}, ${ledger.ofOrder('decimals', (o) => decimalsOf(o.scope, o.currency))})`;

/** Rounded, as WooCommerce shows it, and still in the order's currency. */
const amountsOf =
  ({ ledger, own }: LineReader): AmountReader =>
  (key) =>
    sql`${ledger.entry.sign} * ${roundedFor(ledger, orZero(own(key, asDecimal)))}`;

const items = ({ ledger, own }: LineReader): Sql => sql`${ledger.entry.sign} * ${orZero(own(QUANTITY_KEY, asDecimal))}`;

/** Once a product is deleted, a refund's line is written with product 0, while the sold line keeps the id. */
const soldId = ({ ledger, own, sold }: LineReader, key: string): Sql =>
  originalOf(ledger.revenue.scope, sql`COALESCE(NULLIF(${own(key, asId)}, 0), NULLIF(${sold(key, asId)}, 0))`);

const untaxed = (line: LineReader): Sql => line.ledger.converted(LINE_AMOUNTS.total(amountsOf(line)));

function ifUntaxedCard(line: LineReader, then: Sql, otherwise: Sql): Sql {
  if (!line.ledger.revenue.hasGiftCards) return otherwise;
  const isCard = anyOf(CARD_SALE_KEYS.map((key) => sql`${line.sold(key, asDecimal)} IS NOT NULL`));
  return sql`IF(${isCard} AND ${orZero(line.sold('_line_tax', asDecimal))} = 0, ${then}, ${otherwise})`;
}

const COLUMNS = {
  line_id: () => sql`ledger.line_id`,
  product_id: (line) => soldId(line, '_product_id'),
  variation_id: (line) => soldId(line, '_variation_id'),
  items,
  untaxed,
  net_sales: (line) => ifUntaxedCard(line, sql`0`, untaxed(line)),
  gift_cards_sold: (line) => ifUntaxedCard(line, untaxed(line), sql`0`),
  tax: (line) => line.ledger.converted(LINE_AMOUNTS.tax(amountsOf(line))),
  discount(line) {
    const { entry, converted } = line.ledger;
    const lowering = sql`(${LINE_AMOUNTS.subtotal(amountsOf(line))} - ${LINE_AMOUNTS.total(amountsOf(line))})`;
    const ofCoupons = roundedFor(line.ledger, sql`${lowering} * ${entry.coupon_share}`);
    return sql`IF(${entry.discount} = 0, 0, ${converted(ofCoupons)})`;
  },
  // A refund's own cost is often wrong, so each unit gives back its sold line's. No currency plugin converts a cost.
  cost(line) {
    const { revenue, entry } = line.ledger;
    const whole = line.sold(COST_KEY, asDecimal);
    const share = sql`${items(line)} * ${whole} / NULLIF(${line.sold(QUANTITY_KEY, asDecimal)}, 0)`;
    return rounded(revenue.scope, sql`COALESCE(${share}, 0 * ${whole})`, entry.currency);
  },
} satisfies Record<string, (line: LineReader) => Sql>;

export interface LedgerLine extends SoldLine, Readonly<Record<keyof typeof COLUMNS, Sql>> {}

/** The ledger's own columns stay, with the whole entry's values. */
export interface LedgerLines {
  readonly line: LedgerLine;
  /** With `keepsBare`, an entry that has no lines still has one row, whose `line_id` is NULL. */
  from(keepsBare?: boolean): Sql;
}

export function openLines(ledger: Ledger): LedgerLines {
  const { scope } = ledger.revenue;
  const columns = new Map<string, MetaColumn>();
  const own: LineReader['own'] = (key, cast) => {
    const isAmount = key.startsWith('_line_') || key === QUANTITY_KEY;
    const name = columns.get(key)?.name ?? identifier(`meta_${columns.size}`);
    columns.set(key, { name, key, cast, clean: isAmount ? withPoint(scope) : undefined });
    return sql`ledger.${name}`;
  };
  const sold: LineReader['sold'] = (key, cast) => {
    const givenBack = own(GIVEN_BACK_KEY, asId);
    return sql`IF(${givenBack} IS NULL, ${own(key, cast)}, ${cast(metaOf(scope, LINE_META, givenBack, key))})`;
  };
  const values = onDemand(COLUMNS, (_name, expression) => expression({ ledger, own, sold }));
  const attribute: SoldLine['attribute'] = (chosen) =>
    attributeOfLine(scope, chosen, values, (key) => sold(key, (text) => shortText(text, 100)));
  return {
    line: Object.assign(values, { attribute }),
    from: (keepsBare = false) => sql`${materialized(selectLines(ledger, [...columns.values()], keepsBare))} ledger`,
  };
}
