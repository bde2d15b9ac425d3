// An order's tax line goes in. Out come the rate that it is known by, and a line's tax at that rate.
// WooCommerce's own rates have ids. A tax service writes the id 0, and keys each line's taxes by the rate's code.
import { asDecimal, metaOf } from '../../model/meta.js';
import { asBytes, shortText } from '../../model/planner.js';
import { convertible } from '../../wordpress/collations.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { storedLine, sumOfLines, type StoredLine } from './stored-line.js';
import type { StoredOrder } from './stored.js';

/** As text, or NULL for a tax service's. MariaDB remembers a subquery's answer, unless that is a TEXT. */
const rateIdOf = ({ scope, id }: StoredLine): Sql =>
  metaOf(scope, LINE_META, id, 'rate_id', (text) => shortText(sql`NULLIF(${text}, '0')`, 80));

/** The rate's id, or else its code. */
export const rateKeyOf = (rate: StoredLine): Sql =>
  sql`COALESCE(${rateIdOf(rate)}, ${convertible(shortText(rate.name, 80))})`;

export function hasTaxRate({ scope, id }: StoredOrder, keys: readonly string[]): Sql {
  const rate = storedLine(scope, 'charged');
  return sql`(SELECT 1 FROM ${rate.from} WHERE ${rate.of(id, 'tax')} AND ${rateKeyOf(rate)} IN (${keys}) LIMIT 1)`;
}

/** A line keeps its taxes as a serialized map, under `total` or, in old orders, bare. */
const pairsIn = (serialized: Sql): Sql =>
  sql`SUBSTRING_INDEX(SUBSTRING_INDEX(SUBSTRING_INDEX(${serialized}, '"total";', -1), '}', 1), '{', -1)`;

const lastAmountIn = (pairs: Sql): Sql =>
  asDecimal(sql`NULLIF(REPLACE(SUBSTRING_INDEX(${pairs}, ':', -1), '"', ''), '')`);

function taxById(pairs: Sql, rateId: Sql): Sql {
  // A pattern that changes is compiled for each row, so it is kept for a rate that is not the line's first.
  return lastAmountIn(sql`CASE LOCATE(CONCAT('i:', ${rateId}, ';'), ${asBytes(pairs)}) WHEN 0 THEN NULL WHEN 1 THEN SUBSTRING_INDEX(${pairs}, ';', 2)
    ELSE REGEXP_SUBSTR(${pairs}, CONCAT('^([^;]*;[^;]*;)*?i:', ${rateId}, ';[^;]*')) END`);
}

/** Where a line's codes are not those of its order's tax lines, each rate has the share of its tax that it has of the order's. */
function taxByCode(pairs: Sql, rate: StoredLine, line: StoredLine): Sql {
  const { scope } = rate;
  const text = asBytes(sql`UPPER(${pairs})`);
  const markOf = ({ name }: StoredLine): Sql => asBytes(sql`UPPER(CONCAT(':"', ${name}, '";'))`);
  const own = lastAmountIn(sql`SUBSTRING_INDEX(SUBSTRING_INDEX(${text}, ${markOf(rate)}, -1), ';', 1)`);

  const overRates = (amountOf: (one: StoredLine) => Sql): Sql => sumOfLines(scope, rate.orderId, 'tax', amountOf);
  const isShipping = sql`${line.type} = 'shipping'`;
  const taxOf = (one: StoredLine): Sql =>
    sql`IF(${isShipping}, ${one.amount('shipping_tax_amount')}, ${one.amount('tax_amount')})`;
  const share = sql`IF(${isShipping}, ${line.amount('total_tax')}, ${line.amount('_line_tax')}) * ${taxOf(rate)} / ${overRates(taxOf)}`;
  return sql`CASE WHEN LOCATE(${markOf(rate)}, ${text}) THEN ${own}
    WHEN ${overRates((one) => sql`LOCATE(${markOf(one)}, ${text})`)} = 0 THEN NULLIF(${asDecimal(share)}, 0) END`;
}

/** A product's, fee's or shipping line's tax at the rate of a tax line. NULL if it lacks the rate. */
export function taxAtRate(line: StoredLine, rate: StoredLine): Sql {
  const key = asBytes(sql`IF(${asBytes(line.type)} = 'shipping', 'taxes', '_line_tax_data')`);
  return metaOf(line.scope, LINE_META, line.id, key, (text) => {
    const [pairs, rateId] = [pairsIn(text), rateIdOf(rate)];
    return sql`COALESCE(${taxById(pairs, rateId)}, IF(${rateId} IS NULL, ${taxByCode(pairs, rate, line)}, NULL))`;
  });
}
