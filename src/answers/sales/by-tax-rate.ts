// The group by tax rate. A part goes in. Out comes each rate that applied to it, with that rate's tax and what it was charged on.
import { asId, isYes, orZero } from '../../model/meta.js';
import { rounded } from '../../model/money.js';
import { asBytes } from '../../model/planner.js';
import { decoded } from '../../model/values.js';
import { percentOf } from '../../woocommerce/orders/line-amounts.js';
import { storedLine, sumOfLines, type StoredLine } from '../../woocommerce/orders/stored-line.js';
import { rateKeyOf, taxAtRate } from '../../woocommerce/orders/tax-lines.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { AddColumn, Grouping, Split } from './grouping.js';
import type { Parts } from './parts.js';

const GOODS = ['line_item', 'fee'];

function splitByRate({ scope, ledger: { entry, converted }, amounts, ofLine }: Parts): Split {
  const rate = storedLine(scope, 'rate');
  const taxOf = (line: StoredLine): Sql => taxAtRate(line, rate);

  /** An order's editor writes 0 for the rates that a line lacks. A refund's line has the rates of the line that was sold. */
  function appliesTo(line: StoredLine): Sql {
    const sold = storedLine(scope, 'sold');
    const tax = sql`COALESCE(IF(${line.orderId} = ${entry.order_id}, NULL,
      (SELECT ${taxOf(sold)} FROM ${sold.from} WHERE ${sold.id} = ${asId(line.meta('_refunded_item_id'))})), ${taxOf(line)})`;
    return sql`CASE SIGN(ABS(${tax})) WHEN 1 THEN TRUE WHEN 0 THEN ${percentOf(scope, rate)} <=> 0 ELSE FALSE END`;
  }

  const lineId = ofLine?.((line) => line.line_id);
  /** Over the part's own lines: all of an entry's, one product line, or the fees and shipping that are left. */
  function sumOf(types: readonly string[], amountOf: (line: StoredLine) => Sql): Sql {
    const line = storedLine(scope, 'taxed');
    const isOwn = lineId ? sql`IF(${lineId} IS NULL, ${line.type} <> 'line_item', ${line.id} = ${lineId})` : sql`TRUE`;
    return sql`${entry.sign} * ${orZero(sql`(
      SELECT SUM(${amountOf(line)}) FROM ${line.from} WHERE ${line.orderId} = ${entry.source_id} AND ${asBytes(line.type)} IN (${types}) AND ${isOwn})`)}`;
  }
  /** An order's own tax line is `rate` itself. A refund's must be looked for. */
  function ofTaxLines(key: string): Sql {
    const ofRefund = sumOfLines(
      scope,
      entry.source_id,
      'tax',
      (line) => sql`IF(${rateKeyOf(line)} = ${rateKeyOf(rate)}, ${line.amount(key)}, 0)`,
    );
    return sql`${entry.sign} * IF(${entry.source_id} = ${entry.order_id}, ${rate.amount(key)}, ${ofRefund})`;
  }

  const ifRated = (value: Sql, otherwise: Sql | number = 0): Sql =>
    sql`IF(${rate.id} IS NULL, ${otherwise}, ${converted(value)})`;
  const taxOnGoods = (column: AddColumn): Sql =>
    column('goods_tax', ifRated(lineId ? sumOf(GOODS, taxOf) : ofTaxLines('tax_amount'), amounts.tax));
  const taxOnShipping = (column: AddColumn): Sql =>
    column('shipping_tax', ifRated(lineId ? sumOf(['shipping'], taxOf) : ofTaxLines('shipping_tax_amount')));
  const tax = (column: AddColumn): Sql => sql`(${taxOnGoods(column)} + ${taxOnShipping(column)})`;
  /** WooCommerce spreads a negative fee over the order's tax classes, and records only the tax on each share. */
  function netOf(line: StoredLine): Sql {
    const total = line.amount('_line_total');
    const isSpread = sql`${line.type} = 'fee' AND SIGN(${total}) = IF(${line.orderId} = ${entry.order_id}, -1, 1)
      AND NOT ${isYes(rate.meta('compound'))}`;
    const share = sql`COALESCE(100 * ${taxOf(line)} / NULLIF(${percentOf(scope, rate)}, 0), ${total})`;
    const net = sql`CASE WHEN ${line.type} = 'shipping' THEN ${line.amount('cost')} WHEN ${isSpread} THEN ${share} ELSE ${total} END`;
    return rounded(scope, net, entry.order_currency);
  }
  const own = storedLine(scope, 'own');
  const isOfLine =
    lineId && sql`AND (${lineId} IS NULL OR (SELECT ${appliesTo(own)} FROM ${own.from} WHERE ${own.id} = ${lineId}))`;
  return {
    key: sql`CONCAT(${rateKeyOf(rate)}, ' @', COALESCE(${percentOf(scope, rate)}, ''))`,
    name: rate.name,
    join: sql`LEFT JOIN ${rate.from} ON ${rate.of(entry.order_id, 'tax')} ${isOfLine ?? sql``}`,
    amounts: {
      tax,
      total: (column) => sql`(${column('untaxed', sql`${amounts.total} - ${amounts.tax}`)} + ${tax(column)})`,
      taxable: (column) =>
        column(
          'taxable',
          ifRated(
            sumOf([...GOODS, 'shipping'], (line) => sql`IF(${appliesTo(line)}, ${netOf(line)}, 0)`),
            sql`${amounts.total} - ${amounts.tax} - ${amounts.gift_cards_sold}`,
          ),
        ),
      shipping_tax: taxOnShipping,
    },
  };
}

/**
 * A group is a rate at one percentage. `tax` is that rate's alone; net sales are those of the orders that it applied to.
 * Where no rate applied, all of the turnover is `taxable`.
 */
export const byTaxRate: Grouping = {
  overlaps: true,
  split: splitByRate,
  label({ key, name }) {
    if (key === null) return { key, label: 'No tax rate', rate: null };
    const [, id = '', percent] = /^(.*) @(.*)$/s.exec(key) ?? [];
    const rate = percent ? Number(percent) : null;
    return { key: id, label: `${decoded(name ?? `Tax rate ${id}`)}${rate === null ? '' : ` (${rate}%)`}`, rate };
  },
};
